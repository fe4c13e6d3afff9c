import math
import random
import runpy
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from scipy.spatial import ConvexHull

import vsframe
from examples.terms import parse_term
from tests import brute
from tests.conftest import ROOT
from tests.languages import KINDS
from tests.laws.factories import build_runner
from tests.plugins.test_against_brute_force import check_space
from vsframe import BadInput, Dataset, Unlistable
from vsframe.language.spec import resolve_language

EXAMPLES = {
    "prefixes": ("Prefixes", "words.csv", "inter*"),
    "convex_hulls": ("ConvexHulls", "pond.csv", "(1, 1) (5, 1) (6, 3) (2, 5)"),
    "terms": ("Terms", "sums.csv", "(plus(?1, zero), ?1)"),
    "two_conjunctions": (
        "TwoConjunctions",
        "picnic.csv",
        "⟨?, Weekend, Strong⟩ ∨ ⟨Sunny, ?, Weak⟩",
    ),
}


BEST_FIT_EXAMPLES = {
    "m_of_n": ("MOfN", "1 of {Outlook = Overcast, Humidity = Normal}: 2 errors"),
    "decision_lists": ("DecisionLists", "else if Humidity = High then False, else True: 2 errors"),
    "half_spaces": ("HalfSpaces", "> 0: 2 errors"),
}


def get_language_reference(file):
    return f"{ROOT}/examples/{file}.py:{(EXAMPLES | BEST_FIT_EXAMPLES)[file][0]}"


@pytest.mark.parametrize("file", EXAMPLES | BEST_FIT_EXAMPLES)
def test_every_law_passes_without_a_warning(file):
    language = resolve_language(get_language_reference(file)).factory
    schema = getattr(language, "example_schema", vsframe.laws.SCHEMAS["categories"])
    results = list(map(build_runner(language(schema)).run_law, vsframe.laws.LAWS))
    assert [result for result in results if result.failure or result.warning] == []


@pytest.mark.parametrize("file", EXAMPLES)
def test_the_script_and_the_command_print_the_specific_boundary(file, run, examples, capsys):
    _, table, specific = EXAMPLES[file]
    runpy.run_path(f"{ROOT}/examples/{file}.py", run_name="__main__")
    assert f"S: {specific}\n" in capsys.readouterr().out
    assert (
        specific
        in run("learn", examples / table, "--language", get_language_reference(file)).stdout
    )


@pytest.mark.parametrize("file", BEST_FIT_EXAMPLES)
def test_the_script_prints_an_optimal_fit(file, capsys):
    runpy.run_path(f"{ROOT}/examples/{file}.py", run_name="__main__")
    assert f"{BEST_FIT_EXAMPLES[file][1]}, objective 2, optimal" in capsys.readouterr().out


def test_m_of_n_matches_a_plain_filter_on_vote(shared):
    data = vsframe.read_table(shared / "datasets" / "vote.arff", positive="democrat").complete()
    is_yes, labels = np.array(list(data.instances)) == "y", data.is_positive()
    tests = np.hstack([is_yes, ~is_yes]).T.astype(int)
    expected = min(
        np.count_nonzero((tests[list(indices)].sum(axis=0) >= m) != labels)
        for n in (1, 2, 3)
        for indices in combinations(range(len(tests)), n)
        for m in range(1, n + 1)
    )
    fit = vsframe.find_best(data, get_language_reference("m_of_n"), timeout=None)
    assert (fit.error_count, fit.is_optimal) == (expected, True)


def test_decision_lists_find_the_main_term_of_monks_3(shared):
    """The published target is (a5 ≠ 4 and a2 ≠ 3) or (a5 = 3 and a4 = 1), which adds 12 rows."""
    data = vsframe.read_table(shared / "datasets" / "monks-3-test.csv")
    fit = vsframe.find_best(data, get_language_reference("decision_lists"), timeout=None)
    assert fit.predict(data) == [x[4] != 4 and x[1] != 3 for x in data.instances]
    assert (fit.error_count, fit.is_optimal) == (12, True)


@pytest.mark.parametrize(("species", "error_count"), [("setosa", 0), ("virginica", 1)])
def test_half_spaces_separate_only_setosa_in_iris(shared, species, error_count):
    """Only setosa is linearly separable from the rest, as the table's header says."""
    data = vsframe.read_table(shared / "datasets" / "iris.arff", positive=f"Iris-{species}")
    fit = vsframe.find_best(data, get_language_reference("half_spaces"), timeout=None)
    assert (fit.error_count, fit.is_optimal) == (error_count, True)


def test_half_spaces_claim_no_conflict_between_adjacent_floats():
    rows = [(1.0,), (math.nextafter(1.0, 2),)]
    fit = vsframe.find_best(
        Dataset.from_rows(rows, [False, True]), get_language_reference("half_spaces")
    )
    assert fit.lower_bound == 0


@pytest.mark.parametrize("kind", KINDS)
def test_two_conjunctions_against_brute_force(kind):
    schema = resolve_language(get_language_reference("two_conjunctions")).factory.example_schema
    pairs = combinations_with_replacement(
        brute.list_product_concepts(schema, brute.list_values_or_any), 2
    )
    check_space(
        get_language_reference("two_conjunctions"),
        schema,
        {a | b for a, b in pairs},
        kind,
        trial_count=4,
    )


def test_prefixes_against_brute_force():
    words = ["".join(letters) for n in range(5) for letters in product("ab", repeat=n)]
    concepts = {frozenset(w for w in words if w.startswith(prefix)) for prefix in words}
    rng, short = random.Random(0), [word for word in words if len(word) < 4]
    for _ in range(60):
        examples = [(word, rng.random() < 0.5) for word in rng.sample(short, 3)]
        truth = brute.Space.from_examples(concepts | {frozenset()}, examples)
        data = brute.make_dataset(None, [((word,), label) for word, label in examples])
        space = vsframe.learn(data, get_language_reference("prefixes"), alphabet="ab")
        for boundary, expected in ((space.S, truth.S), (space.G, truth.G)):
            covers = space.language.covers
            assert {frozenset(w for w in words if covers(h, (w,))) for h in boundary} == expected
        if truth.members:
            assert [space.classify([w]).label for w in short] == list(map(truth.label, short))


def test_a_word_outside_the_alphabet_is_refused():
    with pytest.raises(BadInput, match="alphabet"):
        _ = vsframe.learn(
            Dataset.from_rows([("café",)], [True]), get_language_reference("prefixes")
        ).S


def test_convex_hulls_against_qhull():
    rng = random.Random(0)
    points = [(rng.random(), rng.random()) for _ in range(40)]
    data = Dataset.from_rows([*points, (2.0, 2.0)], [True] * 40 + [False])
    space = vsframe.learn(data, get_language_reference("convex_hulls"))
    assert [set(s) for s in space.S] == [{points[i] for i in ConvexHull(points).vertices}]
    assert [space.classify(x).label for x in [(0.5, 0.5), (3, 3), (-1, 0)]] == [True, False, None]
    with pytest.raises(Unlistable):
        _ = space.G


def test_terms_find_the_equality_in_monks_1(shared):
    """The published target is a1 = a2 or a5 = 1."""
    data = vsframe.read_table(shared / "datasets" / "monks-1-train.csv")
    rows = [row for row, x in enumerate(data.instances) if x[4] != 1]
    space = vsframe.learn(data.take(rows), get_language_reference("terms"))
    assert list(map(space.language.describe, space.S)) == ["(?1, ?1, ?2, ?3, ?4, ?5)"]


@pytest.mark.parametrize("text", ["", "f(", "f(a))", "f()", "f(a)b", "f(a)(b)", "a, b", "(a)"])
def test_malformed_terms_are_refused(text):
    with pytest.raises(BadInput, match="is not a term"):
        parse_term(text)
