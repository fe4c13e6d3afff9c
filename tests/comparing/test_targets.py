import numpy as np
import pytest

from tests.comparing.factories import INSTANCES, SCHEMA, make_table
from vsframe import BadInput, Categorical, Dataset, Integer, Real, Schema, compare_targets, learn
from vsframe.comparing.learner_spec import build_language_learner
from vsframe.comparing.query_order import iter_query_order
from vsframe.comparing.synthetic_targets import compute_coverage, draw_target, sample_table
from vsframe.language.capabilities import get_capabilities
from vsframe.language.protocol import CoreProtocolView
from vsframe.language.registry import get_registry

WIDE_SCHEMA = Schema(Categorical(str(n), ["x", "y", "z"]) for n in range(4))
MIXED_SCHEMA = Schema(
    [
        Categorical("shape", list("abcd"), parents={"a": "ab", "b": "ab", "c": "cd", "d": "cd"}),
        Integer("n", 0, 4),
        Categorical("p", list("xyz")),
        *(Categorical(name, list("xy")) for name in "qr"),
    ]
)
LANGUAGES_WITH_OPERATORS = [
    name
    for name in get_registry().factories
    if get_capabilities(learn(SCHEMA, name).language).has_operators
]


def test_a_bias_learns_its_own_targets_and_empties_on_others():
    names = ["conjunctive", "value-set", "disjunctive"]
    matrix = compare_targets(WIDE_SCHEMA, names, names, repeats=5, sizes=[54])
    for n, target in enumerate(names):
        for learner in names[n:]:  # each language includes those before it
            cell = matrix.cell(target, learner)
            assert cell.wrong.value == cell.empty.value == 0
        assert matrix.cell(target, "disjunctive").abstained.value == 1
    assert matrix.cell("conjunctive", "conjunctive").right.value > 0.95
    assert matrix.cell("value-set", "conjunctive").empty.value > 0
    assert matrix.cell("disjunctive", "conjunctive").empty.value == 1
    assert len(matrix.records()) == 9


def test_a_row_does_not_depend_on_the_others():
    alone = compare_targets(SCHEMA, "k-dnf", "id3", repeats=2)
    beside = compare_targets(SCHEMA, "conjunctive,k-dnf", "rote,id3", repeats=2)
    assert alone.comparisons["k-dnf"].curves["id3"] == beside.comparisons["k-dnf"].curves["id3"]


def test_noise_flips_training_labels_only():
    clean, flipped = (
        compare_targets(WIDE_SCHEMA, "conjunctive", "id3", noise=noise, repeats=3, sizes=[54])
        for noise in (0, 1)
    )
    assert clean.cell("conjunctive", "id3").right.value > 0.95
    assert flipped.cell("conjunctive", "id3").wrong.value > 0.95


@pytest.mark.parametrize("name", LANGUAGES_WITH_OPERATORS)
def test_targets_vary_and_need_only_the_six_methods(name):
    language, rng = CoreProtocolView(learn(SCHEMA, name).language), np.random.default_rng(0)
    drawn = {
        tuple(compute_coverage(language, draw_target(language, INSTANCES, rng), INSTANCES))
        for _ in range(10)
    }
    assert len(drawn) > 4
    assert all(0.1 < np.mean(labels) < 0.9 for labels in drawn)


def test_numbers_are_drawn_within_their_bounds():
    schema = Schema([Integer("n", -3, 10**9), Real("r", 0.5, 2.0)])
    xs = set(sample_table(schema, 50, np.random.default_rng(0)).instances)
    assert len(xs) == 50
    assert all(isinstance(n, int) and -3 <= n <= 10**9 and 0.5 <= r <= 2 for n, r in xs)
    matrix = compare_targets(schema, "interval,conjunctive", "interval", repeats=2, sizes=[100])
    assert matrix.cell("interval", "interval").right.value > 0.7
    assert "needs a list of the values" in matrix.undrawn["conjunctive"]


def test_an_unbounded_number_cannot_be_drawn():
    with pytest.raises(BadInput, match="give it a min and a max"):
        compare_targets(Schema([Real("r")]))


def test_best_queries_learn_sooner():
    matrix = compare_targets(WIDE_SCHEMA, "value-set", "value-set", queries=True, sizes=[12])
    random, asked = (matrix.cell("value-set", name) for name in matrix.learners)
    assert asked.log2_size.value < random.log2_size.value / 2
    assert asked.right.value > random.right.value


def test_each_query_halves_the_space():
    xs = [INSTANCES[-1], *INSTANCES[:-1]]  # a negative first
    pool = Dataset.from_rows(xs, [x[1] == "x" for x in xs], SCHEMA)
    order = list(iter_query_order(build_language_learner("value-set"), pool))
    assert sorted(order) == list(range(len(pool)))
    order = list(iter_query_order(build_language_learner("conjunctive"), pool.take(slice(1, None))))
    sizes = [learn(pool.take(np.add(order[:n], 1))).size for n in range(1, 6)]
    assert sizes == [16, 8, 4, 2, 1]


def test_the_query_order_continues_after_the_space_empties():
    order = iter_query_order(build_language_learner("conjunctive"), make_table(noise=0.4))
    assert sorted(order) == list(range(45))


@pytest.mark.parametrize("name", get_registry().factories)
def test_on_its_own_noisy_targets_a_language_leads_or_is_tied(name):
    rivals = {name, "conjunctive", "rule-set"}
    options = {"noise": 0.05, "repeats": 3, "sizes": [160], "seconds": 1}
    matrix = compare_targets(MIXED_SCHEMA, name, sorted(rivals), **options)
    assert matrix.comparisons[name].ranking.get_entry(name).is_tied
