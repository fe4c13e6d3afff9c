"""Reports, as a browser shows them."""

import json

import pytest

from tests.render.factories import SPECIAL_STRINGS, read_table_rows, write_csv

STEP = ".step:visible"


def read_inputs(page):
    table = page.locator("h2:text('Inputs') + div")
    return [(title, text.split("\n")) for title, text in read_table_rows(table)]


def test_each_step_shows_what_the_trace_computed(open_report, run, examples):
    table = examples / "enjoysport.csv"
    traced = json.loads(run("learn", table, "--trace", "--json").stdout)
    page, diagrams = open_report("learn", table), set()
    for expected in traced["trace"]:
        page.keyboard.press("ArrowRight")
        step = page.locator(STEP)
        assert step.locator("h3").inner_text().startswith(f"Row {expected['row']},")
        assert [row[1:] for row in read_table_rows(step)[1:]] == [
            [h.get(name, "?") for name in traced["attributes"]]
            for h in expected["S"] + expected["G"]
        ]
        reasons = step.locator(".reason").all_text_contents()
        for shown, change in zip(reasons, expected["changes"], strict=True):
            assert shown.startswith(f"{change['boundary']}: {change['action']}")
            assert change["reason"] in shown
        boxes = step.locator("svg .node").count()
        assert boxes == (expected["size"] if expected["size"] <= 40 else 2)
        diagrams.add(boxes)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert len(diagrams) == 4


def test_buttons_keys_and_menu_change_the_step(open_report, examples):
    page = open_report("learn", examples / "enjoysport.csv")
    title = page.locator(f"{STEP} h3").inner_text
    page.keyboard.press("ArrowLeft")
    assert title() == "Start"
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Next").click()
    assert title() == "Row 2, positive"
    page.get_by_role("button", name="Back").click()
    assert title() == "Row 1, positive"
    page.get_by_role("combobox").select_option(index=4)
    page.get_by_role("combobox").press("ArrowRight")
    assert title() == "Row 4, positive"
    page.get_by_role("combobox").press("ArrowLeft")
    assert title() == "Row 3, negative"
    page.emulate_media(media="print")
    assert page.locator(STEP).count() == 5


def test_without_scripts_every_step_is_there(open_report, examples):
    page = open_report("learn", examples / "enjoysport.csv", java_script_enabled=False)
    assert page.locator(STEP).count() == 5
    assert page.locator("nav").is_hidden()


def test_an_empty_space_shows_its_conflict(open_report, examples):
    page = open_report("learn", examples / "playtennis.csv")
    titles = [
        row[0] for row in read_table_rows(page.locator("h2:text('The conflict') ~ div").first)
    ]
    assert " ".join(titles).split() == ["Row", "1", "(−)", "Row", "3", "(+)", "Row", "4", "(+)"]
    assert page.get_by_text("But that covers row 1").is_visible()
    assert "vsframe explain" in page.locator("h2:text('What to do next') + p").inner_text()
    page.get_by_role("combobox").select_option(index=4)
    assert "S and G are empty" in page.locator(STEP).inner_text()
    assert page.locator(".step").count() == 5


def test_unchanged_rows_are_one_step_that_keeps_the_diagram(open_report, tmp_path):
    unchanged = [["x", "p", "yes"]] * 5000
    table = write_csv(tmp_path / "long.csv", [["a", "b", "c"], *unchanged, ["y", "q", "no"]])
    page = open_report("learn", table)
    page.get_by_role("combobox").select_option(index=30)
    assert page.locator(f"{STEP} h3").inner_text() == "Rows 30 to 5,000"
    assert page.locator(f"{STEP} svg .node").count() == 4
    page.keyboard.press("ArrowRight")
    assert page.locator(f"{STEP} svg .node").count() == 3


def test_a_page_says_all_that_the_terminal_says(open_report, run, examples):
    for table, option in (("playtennis", "--sizes"), ("playtennis", "--slack=1")):
        arguments = "learn", examples / f"{table}.csv", option
        page_text = "".join(open_report(*arguments).locator("main").text_content().split())
        lines = [line for line in run(*arguments).stdout.splitlines() if "⟨" not in line]
        assert len(lines) > 5
        assert [line for line in lines if "".join(line.split()) not in page_text] == []


def test_a_page_names_every_file_and_option(open_report, examples, tmp_path):
    first = write_csv(
        tmp_path / "a.csv", [["id", "x", "y", "kind"], [1, "a", "p", "cat"], [2, "b", "q", "dog"]]
    )
    second = write_csv(
        tmp_path / "b.csv", [["id", "x", "y", "kind"], [3, "a", "q", "cat"], [4, "?", "p", "dog"]]
    )
    language = f"{examples.parent}/two_conjunctions.py:TwoConjunctions"
    options = "--positive", "cat", "--ignore", "id", "--missing", "drop", "--language", language
    inputs = dict(read_inputs(open_report("learn", first, second, *options)))
    assert (inputs["Table"][0], inputs["Then"][0]) == ("a.csv, 2 rows", "b.csv, 2 rows")
    assert (inputs["Target"], inputs["Positive label"]) == (["kind"], ["cat"])
    assert inputs["Rows"][0].startswith("Left out 1 of 4 rows")
    expected = {"--ignore id", "--missing drop", "--language two_conjunctions.py:TwoConjunctions"}
    assert expected <= set(inputs["Options"])


def test_a_page_names_the_options_of_a_saved_space(open_report, run, examples, tmp_path):
    options = "--language", "k-dnf", "--option", "k=1", "--save", tmp_path / "saved.json"
    run("learn", examples / "enjoysport.csv", *options)
    inputs = dict(read_inputs(open_report("learn", tmp_path / "saved.json")))
    assert {"--language k-dnf", "--option k=1"} <= set(inputs["Options"])


def test_a_wide_table_names_its_attributes(open_report, run, tmp_path):
    names = ["milk", *"abcdefghijkl"]
    rows = [["true", *"x" * 12, "yes"], ["true", *"y" * 12, "yes"], ["false", *"x" * 12, "no"]]
    table = write_csv(tmp_path / "wide.csv", [[*names, "label"], *rows])
    page = open_report("learn", table)
    assert read_table_rows(page.locator("table").first)[0] == ["S", "milk = true"]
    assert "S  milk = true\n" in run("learn", table).stdout
    page.get_by_role("combobox").select_option(index=3)
    assert read_table_rows(page.locator(STEP))[0][1].startswith("⟨milk = false, a = x,")
    assert "Changed: milk." in page.locator(STEP).inner_text()


def test_each_step_shows_the_plane_of_its_own_rows(open_report, tmp_path):
    rows = [["x", "y", "inside"], [2, 2, "yes"], [6, 6, "no"]]
    page = open_report("learn", write_csv(tmp_path / "t.csv", rows), "--language", "interval")
    for row_count in range(3):
        page.get_by_role("combobox").select_option(index=row_count)
        plane = page.locator("svg:visible", has_text="Vote for positive")
        assert page.locator(f"{STEP} h3").inner_text() in plane.text_content()
        points = plane.locator(":is([clip-path], [clip-path] > *)[style*='stroke: #1b1f24']")
        assert points.count() == row_count


def test_changed_columns_are_within_the_screen(open_report, examples):
    page = open_report("learn", examples / "enjoysport.csv")
    page.get_by_role("combobox").select_option(index=4)
    cells = page.locator(f"{STEP} td.changed").all()
    assert {cell.get_attribute("data-column") for cell in cells} == {"Water", "Forecast"}
    for box in (cell.bounding_box() for cell in cells):
        assert 0 <= box["x"] < box["x"] + box["width"] <= page.viewport_size["width"]


def test_printing_opens_folded_sections(open_report, examples):
    page = open_report("tree", examples / "playtennis.csv", java_script_enabled=False)
    content = page.locator("details > :not(summary)").first
    assert not content.is_visible()
    folded_height = page.locator("details").first.bounding_box()["height"]
    page.emulate_media(media="print")
    assert page.locator("details").first.bounding_box()["height"] > 2 * folded_height


@pytest.mark.parametrize("command", [["learn"], ["tree", "--method", "id3", "--trace"]])
def test_text_stays_text(open_report, tmp_path, command):
    values = [*(text for text in SPECIAL_STRINGS), "Aword" * 40]
    header = [*values, "label"]
    table = write_csv(tmp_path / "<b>&.csv", [header, [*values, "yes"], ["z", *values[1:], "no"]])
    page = open_report(*command, table, "--header")
    assert page.locator("b").count() == 0
    assert page.locator("script").count() == 1
    assert page.title().endswith("<b>&.csv")
    text = page.locator("main").text_content()
    assert [name for name in values if name not in text] == []
    assert str(tmp_path) not in page.content()
