"""`vsframe explain`, and what `learn` and `classify` do about an empty space."""

import json
import random
from textwrap import dedent

import pytest


@pytest.fixture
def contradiction(tmp_path):
    path = tmp_path / "both.csv"
    path.write_text("size,shape,ok\nbig,ball,yes\nsmall,cube,no\nbig,ball,no\n")
    return path


def test_each_new_row_gets_a_proof_or_two_hypotheses(run, examples):
    files = examples / "enjoysport.csv", examples / "enjoysport-new.csv"
    report = json.loads(run("explain", *files, "--json").stdout)["explanations"]
    assert [(record["label"], record["rows"]) for record in report] == [
        (True, [1, 4]),
        (False, [3, 4]),
        (None, []),
        (None, []),
    ]
    assert report[2]["covering"] == {"Sky": "Sunny", "AirTemp": "Warm"}
    assert report[2]["excluding"] == {"Sky": "Sunny", "AirTemp": "Warm", "Wind": "Strong"}
    assert "But that covers row 3, which is negative." in run("explain", *files).stdout
    assert "Row 3 is this very instance" in run("explain", files[0], files[0]).stdout


def test_a_proof_that_is_out_of_reach_keeps_its_label(run, tmp_path):
    (tmp_path / "t.csv").write_text("x,y,in\n1.5,1.5,yes\n3.5,1.5,no\n")
    (tmp_path / "new.csv").write_text("x,y\n9,?\n")
    result = run(
        "explain", tmp_path / "t.csv", tmp_path / "new.csv", "--language=interval", "--json"
    )
    (report,) = json.loads(result.stdout)["explanations"]
    assert (report["label"], report["rows"]) == (False, None)
    assert "completions" in report["left_out"]


def test_a_conflict_lists_the_languages_that_fit(run, examples):
    report = json.loads(run("explain", examples / "playtennis.csv", "--json").stdout)
    assert (report["conflict"], report["contradiction"]) == ([1, 3, 4], False)
    assert "disjunctive" in report["fitting_languages"]
    assert "conjunctive" not in report["fitting_languages"]
    assert report["repairs"] == [[3, 4, 6, 12]]


def test_a_contradiction_fits_no_language(run, contradiction):
    report = json.loads(run("explain", contradiction, "--json").stdout)
    assert (report["conflict"], report["contradiction"]) == ([1, 3], True)
    assert (report["fitting_languages"], report["repairs"]) == ([], [[1], [3]])
    for command in ("explain", "learn"):
        result = run(command, contradiction)
        assert result.exit_code == 0
        assert "rows 1 and 3 are the same instance with both labels" in result.stdout
    assert json.loads(run("learn", contradiction, "--json").stdout)["conflict"] == [1, 3]


def test_a_space_with_members_has_no_conflict(run, examples):
    assert "no conflict" in run("explain", examples / "enjoysport.csv").stdout


def test_an_empty_space_proves_and_asks_nothing(run, contradiction):
    for result in (run("explain", contradiction, contradiction), run("ask", contradiction)):
        assert (result.exit_code, result.stdout) == (1, "")
        assert "rows 1 and 3" in result.stderr


def test_a_saved_space_stays_tolerant(run, examples, tmp_path):
    cars, saved = examples / "economy-car.csv", tmp_path / "cars.json"
    report = json.loads(run("learn", cars, "--tolerate", 1, "--save", saved, "--json").stdout)
    assert (report["size"], report["repairs"], report["suspects"]) == (3, [[3], [7]], [3, 7])
    assert (report["S_complete"], report["repaired"]["size"]) == (False, 2)
    result = run("classify", saved, cars, "--json")
    labels = [record["label"] for record in json.loads(result.stdout)["predictions"]]
    assert labels == [True, False, None, False, True, True, None]
    assert "tolerates 1 wrong row" in result.stderr
    assert run("classify", saved, cars, "--tolerate", 0).exit_code == 1
    assert "--tolerate K" in run("learn", cars, saved).stderr
    assert run("learn", saved, "--trace").exit_code == 2


def test_too_little_tolerance_gives_an_empty_space(run, examples):
    tennis = examples / "playtennis.csv"
    result = run("learn", tennis, "--tolerate", 3)
    assert (result.exit_code, "space is empty" in result.stdout) == (0, True)
    result = run("classify", tennis, tennis, "--tolerate", 3)
    assert (result.exit_code, "more than 3" in result.stderr) == (1, True)


def test_a_hopeless_search_stops_at_the_budget(run, tmp_path):
    rng, path = random.Random(0), tmp_path / "noise.csv"
    rows = (",".join([*rng.choices("ab", k=30), rng.choice(["yes", "no"])]) for _ in range(2000))
    path.write_text("\n".join([",".join(f"c{i}" for i in range(31)), *rows]))
    result = run("learn", path, "--tolerate", 700, "--budget", 0.1)
    assert result.stdout.startswith("It is not known whether any conjunctive hypothesis fits")
    assert "The best conjunctive hypothesis found:" in result.stdout
    result = run("classify", path, path, "--tolerate", 700, "--budget", 0.1)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "0.1 s" in result.stderr
    assert "Allow more with --budget" in result.stderr
    result = run("explain", path, "--budget", 0.2)
    assert result.exit_code == 0
    assert "Conflict:" in result.stdout
    assert "Not proven" in result.stdout


def test_an_empty_space_is_a_result_when_generalizations_are_unlistable(run, examples, tmp_path):
    (tmp_path / "own.py").write_text(
        dedent("""
        import vsframe
        from vsframe_conjunctive import Conjunctive

        class Own(Conjunctive):
            def min_generalizations(self, h, x):
                raise vsframe.Unlistable("There are too many generalizations.")
        """)
    )
    arguments = examples / "playtennis.csv", "--language", f"{tmp_path}/own.py:Own"
    result = run("learn", *arguments, "--json")
    assert (result.exit_code, json.loads(result.stdout)["status"]) == (0, "empty")
    assert run("explain", *arguments).exit_code == 0
    assert "The space is empty" in run("ask", *arguments).stderr


def test_languages_are_suggested_by_held_out_accuracy(run, tmp_path):
    """Any language that memorizes fits these rows, but only ordering `x` predicts new ones."""
    rng, path = random.Random(0), tmp_path / "threshold.csv"
    values = [round(rng.random(), 6) for _ in range(60)]
    path.write_text("x,label\n" + "".join(f"{x},{'yes' if x > 0.5 else 'no'}\n" for x in values))
    report = json.loads(run("explain", path, "--budget", 0, "--json").stdout)
    accuracies = {entry["learner"]: entry["accuracy"] for entry in report["ranking"]}
    assert "disjunctive" in report["fitting_languages"]
    assert accuracies[report["recommended_language"]] > 0.8 > 0.7 > accuracies["disjunctive"]
