import json
import math
from fractions import Fraction

import pytest

from vsframe.comparing import BASELINES
from vsframe.demos import DEMO_NAMES, Demo
from vsframe.language.registry import get_registry


def compute_tables(name, seed=0):
    return [rows for _, rows in Demo.named(name).run(seed)]


def get_column(rows, key):
    return [row[key] for row in rows]


def test_no_bias_scores_one_half_for_every_learner():
    twins, sizes, scores = compute_tables("no-bias")
    for n, row in enumerate(twins, 3):
        pairs = [pair.split("/") for pair in row["twins"].split()]
        assert row["vote"] == Fraction(1, 2)
        assert len({h for pair in pairs for h in pair}) == 8
        assert all([i for i in range(6) if a[i] != b[i]] == [n] for a, b in pairs)
    assert get_column(sizes, "size") == [64, 32, 16, 8, 4, 2, 1]
    assert get_column(sizes, "converged") == [False] * 6 + [True]
    assert get_column(scores, "learner") == [*get_registry().factories, *BASELINES]
    assert set(get_column(scores, "score")) == {Fraction(1, 2)}
    assert all(row["right"] + row["wrong"] + row["silent"] == 64 * 3 for row in scores)
    assert scores[-1]["right"] == 96


@pytest.mark.parametrize("seed", [0, 1])
def test_overfitting_lowers_test_accuracy_until_pruned(seed):
    boundaries, stages = compute_tables("overfitting", seed)
    S, G, *conjunctive = boundaries
    assert set(get_column(boundaries, "train")) == {1}
    assert S["test"] + G["test"] == pytest.approx(1)  # no to all, and yes to all
    assert min(get_column(conjunctive, "test")) > 0.95
    *growing, by_validation, by_length = stages
    assert get_column(growing, "train") == sorted(get_column(growing, "train"))
    assert growing[-1]["train"] == 1
    assert max(get_column(growing, "test")) > growing[-1]["test"] + 0.08
    assert min(by_validation["test"], by_length["test"]) > growing[-1]["test"] + 0.05


def test_best_queries_halve_the_space():
    sizes, (asked, random) = compute_tables("halving")
    assert get_column(sizes, "best queries")[:7] == [64, 32, 16, 8, 4, 2, 1]
    assert asked["most"] == math.log2(64)
    assert random["mean"] > 3 * asked["mean"]


def test_greedy_id3_misses_the_shortest_tree():
    findings = Demo.named("greedy").run()
    _, gains, (greedy, shortest) = (rows for _, rows in findings)
    assert get_column(gains, "gain") == pytest.approx([0, 0, 0.2516], abs=1e-4)
    assert (greedy["root"], greedy["nodes"], shortest["nodes"]) == ("Coin", 9, 7)
    assert "has 7 nodes" in findings[-1][0]
    assert greedy["rows right"] == shortest["rows right"] == 6
    assert (greedy["unseen right"], shortest["unseen right"]) == (0, 2)


def test_tolerance_keeps_the_target_under_noise():
    spaces, answers = compute_tables("noise")
    assert all(row["times kept"] == row["rows"] * row["tolerate"] for row in spaces)
    few, few_tolerant, many, many_tolerant = answers
    assert few["wrong"] > 0
    assert many["empty"] == 1
    assert few_tolerant["wrong"] == many_tolerant["wrong"] == 0
    assert many_tolerant["right"] > 0.9


def test_the_general_boundary_doubles_with_each_negative():
    [rows] = compute_tables("explosion")
    assert all((row["S"], row["G"]) == (1, 2 ** row["negatives"]) for row in rows)
    assert set(get_column(rows, "labels")) == {"positive negative undecided"}
    assert rows[-1]["negatives"] == 100


def test_the_script_that_is_shown_gives_the_result(run):
    printed = json.loads(run("demo", "overfitting", "--seed", 5, "--json").stdout)
    script = {}
    exec(printed["script"], script)
    assert [rows for _, rows in script["run"](5)] == get_column(printed["findings"], "rows")
    assert get_column(printed["findings"], "rows") != compute_tables("overfitting", 0)


def test_the_script_follows_the_explanation(run):
    text = run("demo", "greedy").stdout
    assert text.index("never backtracks") < text.index("def run(") < text.index("has 7 nodes")
    assert "def run(" not in run("demo", "greedy", "--no-script").stdout


def test_demos_are_listed_and_a_typo_gets_a_suggestion(run):
    assert tuple(line.split()[0] for line in run("demo").stdout.splitlines()) == DEMO_NAMES
    result = run("demo", "nobias")
    assert result.exit_code == 2
    assert "Did you mean 'no-bias'" in result.stderr
