import json
import subprocess
import sys

import pytest

from tests.io.factories import write_workbook
from vsframe.trees import load


@pytest.fixture
def tennis(examples):
    return examples / "playtennis.csv"


@pytest.fixture
def run_json(run):
    def as_json(*args):
        result = run("tree", *args, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return as_json


def test_json_has_the_documented_keys(run_json, tennis):
    actual = run_json(tennis, "--trace")
    keys = ("root", "nodes", "leaves", "train_correct", "test_correct")
    assert [actual[key] for key in keys] == ["Outlook", 8, 5, 14, None]
    assert actual["rules"][0]["text"] == "IF Outlook = Overcast THEN Yes"
    assert [rule["support"] for rule in actual["rules"]] == [4, 2, 3, 3, 2]
    assert actual["trace"][0]["entropy"] == pytest.approx(0.940286, abs=1e-6)


def test_test_option_scores_another_table(run_json, shared):
    train, test = (shared / "datasets" / f"monks-1-{part}.csv" for part in ("train", "test"))
    actual = run_json(train, "--method", "id3", "--categorical", "all", "--test", test)
    assert actual["test_correct"] == 358
    assert list(map(sum, actual["test"]["confusion"])) == [216, 216]


def test_target_may_have_any_name_and_index(run_json, tennis, tmp_path):
    rows = [line.split(",")[1:] for line in tennis.read_text().splitlines()]
    rows[0][0], rows[0][-1] = "class", "go"
    (tmp_path / "t.csv").write_text("\n".join(",".join([r[0], r[-1], *r[1:-1]]) for r in rows))
    actual = run_json(tmp_path / "t.csv", "--target", "go", "--test", tmp_path / "t.csv")
    assert (actual["root"], actual["nodes"], actual["test_correct"]) == ("class", 8, 14)


def test_unseen_test_values_are_classified(run, tennis, tmp_path):
    (tmp_path / "new.csv").write_text(
        "Outlook,Temperature,Humidity,Wind,PlayTennis\nFog,Hot,High,Weak,No\nRain,?,High,?,Yes\n"
    )
    lines = run("tree", tennis, "--test", tmp_path / "new.csv").stdout.splitlines()
    assert lines[-4] == "Test: 1 of 2 rows right (50.0%)."
    assert [line.split() for line in lines[-2:]] == [["No", "0", "1"], ["Yes", "0", "1"]]


def test_cost_option_overrides_the_schema(run, run_json, tennis, tmp_path):
    schema = tmp_path / "costs.toml"
    schema.write_text('[attributes]\nOutlook = {values = ["Sunny", "Overcast", "Rain"], cost = 9}')
    assert run_json(tennis, "--schema", schema, "--criterion", "nunez")["root"] == "Humidity"
    actual = run_json(tennis, "--schema", schema, "--criterion", "nunez", "--cost", "Outlook=0.5")
    assert (actual["root"], actual["expected_cost"]) == ("Outlook", pytest.approx(0.5 + 10 / 14))
    assert "did not steer" in run("tree", tennis, "--cost", "Wind=2").stderr


def test_validation_is_a_fraction_or_a_table(run_json, tennis):
    pruning = (tennis, "--method", "id3", "--prune", "reduced-error", "--validation")
    assert run_json(*pruning, tennis)["nodes"] == 8
    assert sum(rule["support"] for rule in run_json(*pruning, 0.5)["rules"]) == 7


def test_single_leaf_and_truncated_output_are_reported(run, tennis):
    assert "single leaf. The depth is limited to 0" in run("tree", tennis, "--max-depth", 0).stdout
    cut = run("tree", tennis, "--limit", 2, "--rules").stdout
    assert "and 5 more branches" in cut
    assert "and 3 more rules" in cut


def test_save_does_not_overwrite_another_file(run, tennis, tmp_path):
    assert run("tree", tennis, "--save", tmp_path / "tree.json").exit_code == 0
    assert load(tmp_path / "tree.json").size == 8
    (tmp_path / "notes.txt").write_text("mine")
    assert run("tree", tennis, "--save", tmp_path / "notes.txt").exit_code == 2
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_control_characters_are_escaped(run, tmp_path):
    (tmp_path / "t.csv").write_text('mark,class\n"\x1b[31m[/red]",yes\n<b>,no\n')
    text = run("tree", tmp_path / "t.csv", "--method", "id3", "--rules", "--trace").stdout
    assert "\x1b" not in text
    assert "mark = \\x1b[31m[/red]: yes (1)" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--cost", "Wind"], "COLUMN=NUMBER"),
        (["--cost", "Wnd=2"], "Did you mean 'Wind'"),
        (["--cv", 15], "14 rows cannot make 15 folds"),
        (["--min-cases", 0], "--min-cases must be a number, 1 or more; got 0"),
        (["--validation", 0.3], "--prune reduced-error"),
        (["--test", "absent.csv"], "no file absent.csv"),
    ],
)
def test_invalid_options_exit_with_status_2(run, tennis, options, message):
    result = run("tree", tennis, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_small_tree_does_not_import_numba(tennis):
    script = (
        "import sys, vsframe; vsframe.jit.COMPILE_THRESHOLD_SECONDS = 5;"
        "data = vsframe.read_table(sys.argv[1]); vsframe.trees.grow(data).predict(data);"
        "print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tennis]).strip() == b"False"


def test_a_limit_of_zero_is_no_limit(run, tennis):
    everything = run("tree", tennis, "--rules").stdout
    assert run("tree", tennis, "--rules", "--limit", 0).stdout == everything


def test_positive_sets_one_class_against_the_rest(run, run_json, tmp_path):
    table, saved = tmp_path / "grades.csv", tmp_path / "tree.json"
    table.write_text("hours,grade\n1,C\n2,C\n5,B\n6,B\n9,A\n10,A")
    actual = run_json(table, "--positive", "A", "--test", table, "--save", saved)
    assert (actual["leaves"], actual["test"]["confusion"]) == (2, [[2, 0], [0, 4]])
    assert "not A" in run("classify", saved, table).stdout
    predictions = json.loads(run("classify", saved, table, "--json").stdout)["predictions"]
    assert [item["label"] for item in predictions] == [False] * 4 + [True] * 2
    assert run_json(table)["leaves"] == 3


def test_test_table_may_be_another_sheet(run_json, tmp_path):
    train, test = [[n, n > 5] for n in range(1, 21, 2)], [[0, False], [30, False]]
    (book := tmp_path / "book.xlsx").write_bytes(
        write_workbook([["n", "y"], *train], [["n", "y"], *test])
    )
    actual = run_json(book, "--test", f"{book}:Sheet2")
    assert (actual["train"]["rows"], actual["test"]["rows"], actual["test_correct"]) == (10, 2, 1)


def test_empty_save_path_is_refused(run, tennis):
    result = run("tree", tennis, "--save", "")
    assert (result.exit_code, "is empty" in result.stderr) == (2, True)
