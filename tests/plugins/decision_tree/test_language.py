import json
import math
import pickle
import subprocess
import sys
from collections import Counter
from datetime import date
from functools import cache
from itertools import islice

import numpy as np
import pytest

import vsframe
from tests.benchmarks.optimal_trees import encode_matrix, to_dataset
from vsframe import BadInput, Categorical, Dataset, Real, Schema, TooLarge, Verdict, trees
from vsframe.runtime.timeout import count_steps
from vsframe_decision_tree import Condition, DecisionTree, Split, graph, pair_tables, problem


@pytest.fixture
def tennis(examples):
    return vsframe.read_table(examples / "playtennis.csv")


def generate_noisy_table(row_count, column_count, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(40, size=(row_count, column_count))
    is_positive = (X[:, 0] > 20) ^ (X[:, 1] > 12) ^ (rng.random(row_count) < 0.2)
    return Dataset.from_rows(X.tolist(), is_positive.tolist())


@pytest.mark.parametrize(
    ("name", "positive", "penalty", "objective", "slack", "size"),
    [
        ("monks-1-train.csv", 1, 1, 16, 1, 40),
        ("monks-2-train.csv", 1, 2, 55, 5, 2382),
        ("monks-3-train.csv", 1, 1, 11, 1, 161),
        ("car.csv", "unacc", 17, 270, 27, 523),
    ],
)
def test_counts_equal_those_of_praxis(shared, name, positive, penalty, objective, slack, size):
    path = shared / "datasets" / name
    data = vsframe.read_table(path, positive=positive)
    data = vsframe.read_table(path, positive=positive, categorical=data.schema.names)
    space = vsframe.learn(data, "decision-tree", min_leaf_rows=1, penalty=penalty, slack=slack)
    assert (space.best.objective, space.size, space.size_unit) == (objective, size, "descriptions")
    assert min(space.solution.count_by_objective()) == objective


def test_diabetes_has_the_answers_of_the_peers(shared):
    data = vsframe.read_table(shared / "datasets" / "diabetes.arff", positive="tested_positive")
    options = {"language": "decision-tree", "timeout": None}
    assert vsframe.find_best(data, **options).error_count == 151  # ConTree
    assert (
        vsframe.find_best(data, max_depth=4, quantiles=10, **options).error_count == 142
    )  # STreeD
    binary = to_dataset(encode_matrix(data, is_binary=True), data.is_positive().astype(int))
    space = vsframe.learn(binary, max_depth=4, min_leaf_rows=1, penalty=8, slack=20, **options)
    assert space.size == 2_679_485  # PRAXIS


def test_thresholds_give_the_same_answers_without_pair_tables(monkeypatch):
    data = generate_noisy_table(150, 3)

    def compute_answers():
        space = vsframe.learn(data, "decision-tree", penalty=2, slack=2, timeout=None)
        return space.best.objective, space.size, space.vote_many(data.take(range(20)))

    expected = compute_answers()
    monkeypatch.setattr(pair_tables, "MAX_TEST_COUNT", 0)
    assert compute_answers() == expected


def test_counts_and_votes_are_exact_past_64_bits():
    @cache
    def count_trees(depth, free_count, label_count):
        """`label_count` is the number of labels that the leaf of one fixed instance may have."""
        if not depth:
            return label_count
        branches = (count_trees(depth - 1, free_count - 1, count) for count in (label_count, 2))
        return label_count + free_count * math.prod(branches)

    schema = Schema(Categorical(f"a{index}", [0, 1]) for index in range(6))
    space = vsframe.learn(schema, "decision-tree", max_depth=5).update([0] * 6, True)
    assert space.size == count_trees(5, 6, 1) > 2**63
    # Flipping the label of the one leaf that holds x pairs the members, unless it holds both.
    same_leaf_count = 1
    for depth in range(1, 6):
        same_leaf_count = 1 + depth * same_leaf_count * count_trees(depth - 1, depth, 2)
    assert space.vote([0, 0, 0, 0, 0, 1]) * space.size * 2 == space.size + same_leaf_count
    assert all(tree in space for tree in space.solution.sample_members(3))
    assert next(iter(space)) is True


def test_samples_are_uniform_and_seeded(tennis):
    space = vsframe.learn(tennis, "decision-tree", max_depth=2, penalty=1, slack=1, min_leaf_rows=1)
    draws = space.solution.sample_members(100 * space.size, seed=1)
    assert set(draws) == set(space)
    assert 65 < min(Counter(draws).values()) <= max(Counter(draws).values()) < 135
    sample = space.solution.sample_members
    assert sample(9, seed=2) == sample(9, seed=2) != sample(9, seed=3)


def test_incomplete_votes_are_solved_exactly(shared):
    data = vsframe.read_table(shared / "datasets" / "vote.arff", positive="republican")
    fit = vsframe.find_best(data, "decision-tree", timeout=None)
    assert fit.is_optimal
    fits = [fit.language.fits_incomplete(fit.hypothesis, x, label) for x, label, _ in data]
    assert fits.count(False) == fit.error_count
    assert vsframe.find_best(data.complete(), "decision-tree").error_count <= fit.error_count


def test_a_timeout_keeps_the_greedy_tree_or_better_with_a_valid_bound():
    data = generate_noisy_table(400, 8)
    optimum = vsframe.find_best(data, "decision-tree", penalty=1, timeout=None)
    with count_steps():
        fits = [vsframe.find_best(data, "decision-tree", penalty=1, timeout=t) for t in (0, 0.05)]
    assert not any(fit.is_optimal for fit in fits)
    assert all(0 < fit.lower_bound <= optimum.objective for fit in fits)
    assert optimum.objective <= fits[1].objective < fits[0].objective
    assert fits[0].complexity > 2


def test_the_strict_space_explains_and_asks(tennis):
    assert vsframe.learn(tennis, "decision-tree", max_depth=2).conflict()
    space = vsframe.learn(tennis.take(range(5)), "decision-tree", max_depth=2)
    pool = list(tennis.schema.instances())
    verdicts = space.classify_many(pool)
    undecided = [x for x, v in zip(pool, verdicts, strict=True) if v is Verdict.UNDECIDED]
    assert space.best_query(pool).instance in undecided
    assert isinstance(space.explain(undecided[0]), vsframe.Disagreement)
    assert isinstance(space.explain(tennis.instances[0]), vsframe.Proof)


def test_members_convert_to_text_and_to_trees_that_predict_alike(tennis):
    space = vsframe.learn(tennis, "decision-tree", slack=2)
    language, instances = space.language, list(tennis.schema.instances())
    for h in [*space.solution.sample_members(5), *islice(space, 2), False]:
        assert language.parse(language.describe(h)) == h
        expected = ["Yes" if language.covers(h, x) else "No" for x in instances]
        assert language.to_tree(h, tennis).predict(instances) == expected
    assert pickle.loads(pickle.dumps(space.best)).hypothesis == space.best.hypothesis


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("if Wind = Strong then yes", "expected 'else'"),
        ("if Wind = Calm then yes else no", "a test of this language"),
        ("yes no", "at its end"),
        ("if Outlook = Rain then (if Outlook = Sunny then yes else no) else no", "path decides"),
    ],
)
def test_invalid_text_is_refused(tennis, text, message):
    with pytest.raises(BadInput, match=message):
        DecisionTree(tennis.schema).parse(text)


def test_dates_and_declared_numbers_are_cut_at_the_values_seen(tmp_path):
    days = [date(2024, 1, day) for day in (1, 5, 9, 20)]
    path = tmp_path / "days.csv"
    path.write_text("day,label\n" + "".join(f"{d},{'yes' if d.day > 5 else 'no'}\n" for d in days))
    fit = vsframe.find_best(vsframe.read_table(path), "decision-tree")
    assert fit.language.describe(fit.hypothesis) == "if day ≤ 2024-01-05 then no else yes"
    assert json.loads(json.dumps(fit.language.to_json(fit.hypothesis)))["value"] == "2024-01-05"
    data = Dataset.from_rows([[0.5], [1.5], [4.0]], [True, True, False], Schema([Real("x")]))
    space = vsframe.learn(data, "decision-tree", max_depth=1)
    assert list(space) == [Split(Condition(0, 1.5, True), True, False)]
    assert space.classify_many([[1.2], [2.0]]) == [Verdict.POSITIVE, Verdict.NEGATIVE]


@pytest.mark.parametrize(
    "options", [{"max_depth": -1}, {"max_depth": 2.5}, {"min_leaf_rows": True}, {"quantiles": 1}]
)
def test_invalid_options_are_named(tennis, options):
    with pytest.raises(BadInput, match=f"{next(iter(options))} must be an integer"):
        vsframe.learn(tennis, "decision-tree", **options)


def test_problems_that_would_exhaust_memory_are_refused(tennis, monkeypatch):
    with pytest.raises(TooLarge, match="Set max_depth to 8 or less"):
        vsframe.learn(tennis, "decision-tree", max_depth=30)
    wide = to_dataset(np.arange(210_000).reshape(-1, 7), np.arange(30_000) % 2)
    with pytest.raises(TooLarge, match="quantiles=32"):
        vsframe.find_best(wide, "decision-tree")
    monkeypatch.setattr(graph, "_MAX_GRAPH_BYTES", 1000)
    space = vsframe.learn(tennis, "decision-tree", slack=1)
    with pytest.raises(TooLarge, match="Reduce the slack"):
        _ = space.size
    verdicts = space.classify_many(tennis)  # by one search for each instance
    monkeypatch.undo()
    assert verdicts == vsframe.learn(tennis, "decision-tree", slack=1).classify_many(tennis)


SMALL_TABLE_SCRIPT = """
import vsframe
complete = vsframe.read_table(path)
answers = []
for data in (complete, complete.appended([None, "Hot", None, "Weak"], True)):
    space = vsframe.learn(data, "decision-tree", slack=1, timeout=None)
    margins = space.best.compute_margins(complete.take([0]))
    answers += [space.size, space.vote_many(complete), margins]
"""


def test_a_small_table_gets_the_compiled_answers_without_numba(examples, monkeypatch):
    names = {"path": str(examples / "playtennis.csv")}
    script = (
        f"import sys; path = sys.argv[1]{SMALL_TABLE_SCRIPT}print(answers, 'numba' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script, names["path"]], capture_output=True)
    monkeypatch.setattr(problem, "_MAX_INTERPRETED_STEPS", 0)
    exec(SMALL_TABLE_SCRIPT, names)
    assert result.stdout.decode().strip() == f"{names['answers']} False"


def test_the_tree_command_reports_saves_and_draws_the_optimum(run, examples, tennis, tmp_path):
    command = ["tree", examples / "playtennis.csv", "--method", "optimal", "--max-depth", 2]
    saved, page = tmp_path / "tree.json", tmp_path / "tree.html"
    document = json.loads(
        run(*command, "--cv", 2, "--json", "--save", saved, "--html", page).stdout
    )
    assert (document["method"], document["train_correct"]) == ("optimal", 12)
    assert (document["best"]["error_count"], document["best"]["is_optimal"]) == (2, True)
    assert document["cv"]["rows"] == 14
    assert trees.evaluate(trees.load(saved), tennis).correct == 12
    assert "no tree of depth 2 or less does better" in page.read_text("utf-8")
    assert "Not proven optimal" in run(*command, "--budget", 1e-9).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "optimal", "--prune", "none"], "--prune does not apply to --method optimal"),
        (["--penalty", "1"], "--penalty does not apply to --method c45"),
    ],
)
def test_the_tree_command_refuses_options_of_another_method(run, examples, arguments, message):
    result = run("tree", examples / "playtennis.csv", *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_table_without_tests_has_only_the_two_leaves():
    data = Dataset.from_rows([[1.0]] * 3, [True, True, False], Schema([Real("x")]))
    space = vsframe.learn(data, "decision-tree", slack=1)
    assert (list(space), space.size, space.vote([2.0])) == ([True, False], 2, 0.5)
    assert space.best.compute_margins([[2.0]]) == [1]
