import csv
import io
import json

import pytest

from tests import instances


def learn_json(run, *arguments):
    result = run("learn", *arguments, "--json")
    assert result.exit_code == 0
    return json.loads(result.stdout)


def test_json_lists_both_boundaries(run, examples):
    result = learn_json(run, examples / "enjoysport.csv")
    assert (result["positives"], result["negatives"], result["status"]) == (3, 1, "partial")
    assert result["S"] == [{"Sky": "Sunny", "AirTemp": "Warm", "Wind": "Strong"}]
    assert sorted(result["G"], key=str) == [{"AirTemp": "Warm"}, {"Sky": "Sunny"}]
    assert (result["size"], result["G_complete"]) == (6, True)
    boxes = learn_json(run, examples / "rectangles.csv", "--language", "interval")
    assert boxes["S"] == [{"x": {">=": 4, "<=": 6}, "y": {">=": 3, "<=": 5}}]


def test_a_schema_alone_is_the_space_of_no_examples(run, examples):
    result = learn_json(run, "--schema", examples / "enjoysport.toml")
    assert (result["size"], result["S"], result["G"]) == (973, [None], [{}])


def test_a_limit_cuts_listings_and_nothing_else(run, examples):
    result = learn_json(run, examples / "enjoysport.csv", "--limit", 1, "--members")
    assert (len(result["G"]), result["G_complete"], result["G_count"]) == (1, False, 2)
    assert (len(result["members"]), result["members_count"], result["size"]) == (1, 6, 6)
    assert "showing 1 of 2" in run("learn", examples / "enjoysport.csv", "--limit", 1).stdout


def test_an_empty_space_is_a_result_that_never_predicts(run, examples):
    cars = examples / "economy-car.csv"
    result = learn_json(run, cars)
    assert (result["status"], result["emptied_at"], result["size"]) == ("empty", 7, 0)
    refused = run("classify", cars, cars)
    assert (refused.exit_code, refused.stdout) == (1, "")


def test_find_s_listing_and_trace_match_the_book(run, examples):
    result = learn_json(run, examples / "economy-car.csv", "--method", "find-s")
    assert (result["hypothesis"], result["contradicted"]) == (
        {"Origin": "Japan", "Type": "Economy"},
        [7],
    )
    listed = learn_json(run, examples / "enjoysport.csv", "--method", "list-then-eliminate")
    assert len(listed["members"]) == 6
    traced = learn_json(run, examples / "enjoysport.csv", "--trace")
    assert [step["size"] for step in traced["trace"]] == [64, 32, 28, 6]


def test_huge_and_infinite_sizes_are_null_in_json(run, tmp_path):
    rows = instances.build_differing_instances(14, [(), range(14)])
    (wide := tmp_path / "wide.csv").write_text(f"{','.join(rows[0])},yes\n{','.join(rows[1])},no")
    result = learn_json(run, wide, "--language", "disjunctive")
    assert (result["size"], result["size_kind"], result["log2_size"]) == (
        None,
        "too large",
        2**14 - 2,
    )
    assert "2^16382" in run("learn", wide, "--language", "disjunctive").stdout.replace(",", "")
    (real := tmp_path / "real.csv").write_text("0.5,yes\n1.5,no")
    result = learn_json(run, real, "--language", "interval")
    assert (result["size"], result["size_kind"], result["G"]) == (
        None,
        "infinite",
        [{"1": {"<": 1.5}}],
    )


def test_a_vote_is_one_only_when_unanimous(run, tmp_path):
    rows = instances.build_differing_instances(70, [(), range(70)])
    (tmp_path / "a.csv").write_text(f"{','.join(rows[0])},no\n{','.join(rows[1])},yes")
    (tmp_path / "new.csv").write_text(",".join("a" * 69 + "b"))
    result = run("classify", tmp_path / "a.csv", tmp_path / "new.csv", "--json")
    (prediction,) = json.loads(result.stdout)["predictions"]
    assert (prediction["label"], prediction["vote"]) == (None, 1 / (2**70 - 1))


def test_classify_gives_the_books_votes(run, examples):
    files = examples / "enjoysport.csv", examples / "enjoysport-new.csv"
    predictions = json.loads(run("classify", *files, "--json").stdout)["predictions"]
    assert [(p["label"], p["vote"]) for p in predictions] == [
        (True, 1),
        (False, 0),
        (None, 0.5),
        (None, 1 / 3),
    ]
    rows = list(csv.DictReader(io.StringIO(run("classify", *files, "--csv").stdout)))
    assert [row["majority"] for row in rows] == ["positive", "negative", "tie", "negative"]


def test_classify_accepts_a_saved_tree(run, examples, tmp_path):
    tennis = examples / "playtennis.csv"
    run("tree", tennis, "--save", tmp_path / "tree.json")
    result = json.loads(run("classify", tmp_path / "tree.json", tennis, "--json").stdout)
    labels = [line.endswith("Yes") for line in tennis.read_text().splitlines()[1:]]
    assert [prediction["label"] for prediction in result["predictions"]] == labels


def test_learning_goes_on_from_a_saved_space(run, examples, tmp_path):
    header, *rows = (examples / "rectangles.csv").read_text().splitlines()
    for name, part in ("a.csv", rows[:4]), ("b.csv", rows[4:]):
        (tmp_path / name).write_text("\n".join([header, *part]))
    saved = tmp_path / "space.json"
    learn_json(run, tmp_path / "a.csv", "--language", "interval", "--save", saved)
    assert learn_json(run, saved, tmp_path / "b.csv", "--save", saved)["size"] == 42
    assert learn_json(run, saved)["size"] == 42


def test_cells_cannot_drive_the_terminal(run, tmp_path):
    (tmp_path / "t.csv").write_text("A,B,L\n[/red]\x1b[2J,x,yes\nb,x,no\nb,y,no\n")
    result = run("learn", tmp_path / "t.csv", "--trace")
    assert "\x1b" not in result.stdout + result.stderr
    assert "[/red]" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--language", "conjuctive"], "Did you mean 'conjunctive'"),
        (["--option", "k=2"], "no options"),
        (["--option", "k"], "NAME=VALUE"),
        (["--trace", "--method", "list-then-eliminate"], "--trace"),
    ],
)
def test_bad_options_are_refused(run, examples, arguments, message):
    result = run("learn", examples / "enjoysport.csv", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_cell_may_end_in_a_backslash(run, tmp_path):
    lines = ['"it\'s ""q""",dir\\,n,label', '"a ""b""",C:\\,x,yes', "z,D:\\,y,no"]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    assert learn_json(run, tmp_path / "t.csv")["S"] == [
        {'it\'s "q"': 'a "b"', "dir\\": "C:\\", "n": "x"}
    ]


def test_a_wide_hypothesis_names_each_attribute_once(run, tmp_path):
    names = [f"long name {i}" for i in range(12)]
    (tmp_path / "t.csv").write_text(
        ",".join([*names, "y"]) + "\n" + "3," * 12 + "yes\n" + "7," * 12 + "yes"
    )
    printed = run("learn", tmp_path / "t.csv", "--language", "interval").stdout
    assert "S  3 ≤ long name 0 ≤ 7 ∧ 3 ≤ long name 1 ≤ 7" in printed


def test_csv_has_every_input_row_and_cell_as_written(run, tmp_path):
    (tmp_path / "t.csv").write_text("size,colour,ok\n1.5,Red,yes\n2.5,Blue,no\n")
    rows = [
        ["id", "size", "colour"],
        ["007", "1.50", "red"],
        ["008", "?", ""],
        ["007", "1.50", "red"],
    ]
    (tmp_path / "new.csv").write_text("\n".join(map(",".join, rows)))
    result = run("classify", tmp_path / "t.csv", tmp_path / "new.csv", "--csv")
    written = list(csv.reader(io.StringIO(result.stdout)))
    assert [row[:3] for row in written] == rows
    assert [row[3] for row in written] == ["verdict", "positive", "undecided", "positive"]


def test_a_wide_hypothesis_is_written_by_name(run, tmp_path):
    lines = [[*"abcdefghijklm", "label"], [*"x" * 13, "yes"], [*"xy", *"z" * 11, "yes"]]
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, lines)))
    result = run("learn", tmp_path / "t.csv", "--header", "--language", "value-set", "--trace")
    assert "S  a = x" in result.stdout
    assert "Row 2, positive: ⟨a = x, b = y, c = z," in result.stdout


def test_an_s_that_is_too_large_is_omitted(run, tmp_path):
    """The positive lacks 30 cells, so each of its completions is a member of S."""
    lines = [[*(f"c{i}" for i in range(31)), "label"], ["x", *"?" * 30, "yes"]]
    lines += [["y", *value * 30, "no"] for value in "ab"]
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, lines)))
    result = learn_json(run, tmp_path / "t.csv")
    assert (result["status"], result["S_complete"], "S" in result["left_out"]) == (
        "partial",
        False,
        True,
    )
    assert (result["positives"], result["incomplete_rows"]) == (1, 1)
