"""The page of `vsframe compare`, as a browser shows it."""

import json
import re

from tests.render.factories import SPECIAL_STRINGS, read_table_rows, write_csv

OPTIONS = "--repeats", 3, "--sizes", "4,10"


def test_the_page_opens_with_the_terminals_answer(open_report, run, examples):
    learners = "conjunctive,taxonomy,id3,k-dnf:k=0"
    command = "compare", examples / "playtennis.csv", "--learners", learners, *OPTIONS
    page, printed = open_report(*command), run(*command).stdout
    rows = read_table_rows(page.locator("table").first)
    assert sorted(row[0] for row in rows) == ["conjunctive", "id3"]
    assert rows == [re.split(r"  +", line) for line in printed.split("\n\n")[1].splitlines()[1:]]

    text = " ".join(page.locator("main").inner_text().split())
    conclusion, *notes = printed.partition("\nLearning curves\n")[0].split("\n\n")[2:]
    for line in "\n".join([conclusion, *notes]).splitlines():
        assert " ".join(line.split()) in text
    assert "k-dnf:k=0 is left out" in text
    lead = page.locator(".lead").first
    assert "majority class" in lead.inner_text()
    assert lead.bounding_box()["y"] < page.locator("table").first.bounding_box()["y"] < 700

    accuracy, complexity, shares = page.locator("svg").all_text_contents()
    assert "Learning curves on playtennis.csv" in accuracy
    assert "Accuracy against complexity" in complexity
    assert "space empty" in shares
    assert ["conjunctive", "145"] in [row[:2] for row in read_table_rows(page)]  # 4·4·3·3 + 1
    page.get_by_text("All the figures").click()
    assert "Best right" in page.locator("details pre").inner_text()


def test_the_page_names_its_inputs_without_directories(open_report, examples):
    table, language = examples / "playtennis.csv", examples.parent / "two_conjunctions.py"
    options = "--learners", f"{language}:TwoConjunctions", "--sizes", 2, "--repeats", 1
    page = open_report("compare", table, "--test", table, *options, "--budget", 0.2, "--seed", 7)
    inputs = dict(read_table_rows(page.locator("table").last))
    assert inputs["Training"].startswith("playtennis.csv, 14 rows")
    assert inputs["Test"].startswith("playtennis.csv, 14 rows")
    assert (inputs["Target"], inputs["Positive label"]) == ("PlayTennis", "Yes")
    assert {"--seed 7", "--sizes 2"} <= set(inputs["Options"].splitlines())
    assert read_table_rows(page)[0][0].startswith("two_conjunctions.py:TwoConjunctions")


def test_the_matrix_page_has_the_accuracies_of_the_json(open_report, run, examples):
    options = "--targets", "conjunctive", "--learners", "conjunctive,id3", *OPTIONS
    command = "compare", examples / "playtennis.csv", *options
    page = open_report(*command)
    ranking = json.loads(run(*command, "--json").stdout)["targets"]["conjunctive"]["ranking"]
    assert "Which bias" in page.locator("svg").first.text_content()
    cells = dict(read_table_rows(page.locator("table").nth(1)))
    assert cells == {
        entry["learner"]: "=" * entry["is_tied"] + f"{100 * entry['accuracy']:.1f}"
        for entry in ranking
    }


def test_markup_in_a_rule_stays_text(open_report, tmp_path):
    markup = next(text for text in SPECIAL_STRINGS if "<" in text)
    rows = [[markup, "label"], *[["a", "yes"], ["b", "no"]] * 10]
    table = write_csv(tmp_path / "table.csv", rows)
    page = open_report("compare", table, "--learners", "id3", *OPTIONS)
    assert f"IF {markup} = " in page.locator("main").inner_text()
