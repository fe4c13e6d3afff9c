import json

import pytest


def test_weights_count_as_rows_in_the_tree_and_its_score(run, tmp_path):
    (table := tmp_path / "pots.csv").write_text(
        "glaze,n,sold\nmatt,9,yes\nmatt,2,no\ngloss,8.5,no\ngloss,0,yes\n"
    )
    lines = run("tree", table, "--weight", "n").stdout.splitlines()
    assert lines[:2] == ["glaze = gloss: no (8.5)", "glaze = matt: yes (11/2)"]
    assert lines[-2:] == [
        "Left out 1 of 4 rows, whose weight is 0.",
        "Training: 17.5 of 19.5 weighted rows right (89.7%).",
    ]


def test_json_gives_a_date_threshold_as_iso_text(run, tmp_path):
    rows = [f"2024-03-{day:02},{'yes' if day > 9 else 'no'}" for day in (3, 7, 9, 17, 20, 28)]
    (table := tmp_path / "visits.csv").write_text("\n".join(["visited,bought", *rows]))
    report = json.loads(run("tree", table, "--json", "--trace").stdout)
    assert report["rules"][0]["conditions"][0]["value"] == "2024-03-09"
    assert report["trace"][0]["candidates"][0]["branches"][0]["value"] == "2024-03-09"


def test_tree_saved_with_missing_value_accepts_an_empty_number(run, tmp_path):
    table, new, saved = tmp_path / "t.csv", tmp_path / "new.csv", tmp_path / "tree.json"
    table.write_text("colour,size,ok\nred,1.5,no\n,2.5,no\nred,3.5,no\nred,7.5,yes\n,9.5,yes\n")
    new.write_text("colour,size\nred,\n,8.5\n")
    assert run("tree", table, "--missing", "value", "--save", saved).exit_code == 0
    rows = run("classify", saved, new, "--csv").stdout.splitlines()[1:]
    assert [row.split(",")[-2:] for row in rows] == [["no", "0.6"], ["yes", "1.0"]]


def test_missing_unknown_and_drop_grow_the_same_tree(run, tmp_path):
    (table := tmp_path / "t.csv").write_text("size,ok\n1.5,no\n,no\n3.5,no\n7.5,yes\n9.5,yes\n")
    (output,) = {run("tree", table, "--missing", mode).stdout for mode in ("unknown", "drop")}
    assert "size <= 3.5: no (2.5)" in output


@pytest.mark.parametrize(
    ("criterion", "expected"),
    [("gini", "[5, 9], Gini 0.459"), ("majority-error", "[5, 9], majority error 0.357")],
)
def test_trace_shows_the_impurity_of_the_criterion(run, examples, criterion, expected):
    output = run("tree", examples / "playtennis.csv", "--criterion", criterion, "--trace").stdout
    assert f"At the root: {expected}" in output
    assert "Entropy" not in output
