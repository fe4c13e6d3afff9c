"""Best fit and slack on inferred schemas: unseen values, dates, weights and empty input."""

import random
from datetime import date, timedelta
from itertools import product

import numpy as np
import pytest
from attrs import evolve

import vsframe
from tests import brute
from tests.languages import Prefixes, make_letter_attributes
from vsframe import Categorical, Dataset, Opaque, Schema, Verdict
from vsframe.language.protocol import CoreProtocolView
from vsframe_interval import Interval

CHOICES = {
    "conjunctive": brute.list_values_or_any,
    "value-set": lambda attribute: brute.list_subsets(attribute.values),
}


def list_completions(schema, x):
    return product(*(a.values if v is None else [v] for a, v in zip(schema, x, strict=True)))


def compute_objectives(name, data, x):
    """Return the weighted errors of each concept, on the schema of `data` widened by `x`."""
    schema = Schema(
        Categorical(attribute.name, sorted({*attribute.values, value} - {None}))
        for attribute, value in zip(data.schema, x, strict=True)
    )
    concepts = brute.list_product_concepts(schema, CHOICES[name.removeprefix("complement ")])
    if name.startswith("complement"):
        concepts = {frozenset(schema.instances()) - concept for concept in concepts}
    return schema, {
        concept: sum(
            weight
            for (y, label, _), weight in zip(data, data.weights, strict=True)
            if all((z in concept) != label for z in list_completions(schema, y))
        )
        for concept in concepts
    }


@pytest.mark.parametrize("name", [*CHOICES, "complement conjunctive"])
def test_margins_labels_and_votes_of_unseen_values_agree_with_brute_force(name):
    language = name.replace(" conjunctive", "(conjunctive)")
    for seed in range(6):
        rng = random.Random(seed)
        rows = [("a", "a"), ("b", "b")]
        rows += [tuple(rng.choices(["a", "b", None], [3, 3, 1], k=2)) for _ in range(4)]
        labels = [rng.random() < seed % 3 / 3 for _ in rows]
        weights = rng.choices([0, 0.25, 1, 1.5], k=len(rows))
        data, slack = Dataset.from_rows(rows, labels, weights=weights), seed % 2
        space = vsframe.learn(data, language, slack=slack)
        xs = [("c", "a"), ("a", "c"), ("d", "d"), ("b", "a"), ("c", None), (None, "b")]
        answers = space.best.compute_margins(xs), space.classify_many(xs), space.vote_many(xs)
        for x, margin, verdict, vote in zip(xs, *answers, strict=True):
            schema, objectives = compute_objectives(name, data, x)
            completions, minimum = list(list_completions(schema, x)), min(objectives.values())
            excluding, covering = (
                min(objectives[c] for c in objectives for y in completions if (y in c) == label)
                for label in (False, True)
            )
            assert margin == excluding - covering, (seed, x)
            space_members = (c for c in objectives if objectives[c] <= minimum + slack)
            expected = brute.Space(frozenset(space_members))
            assert vote == sum(map(expected.vote, completions)) / len(completions), (seed, x)
            assert verdict.label == {0: False, 1: True}.get(vote), (seed, x)


@pytest.mark.parametrize(
    "convert",
    [float, lambda n: n * 10**30, lambda n: date(2020, 2, 25) + timedelta(n)],
    ids=["real", "large integer", "date"],
)
def test_the_best_interval_depends_only_on_the_order_of_values(convert):
    rows = [(convert(2 * n), "constant") for n in range(8)]
    data = Dataset.from_rows(rows, [bool(label) for label in (0, 0, 1, 1, 0, 1, 1, 0)])
    space = vsframe.learn(data, "interval", slack=0)
    xs = [(convert(n), "constant") for n in (-9, 3, 5, 8, 99)]
    assert (space.best.error_count, space.best.is_optimal) == (1, True)
    assert space.best.compute_margins(xs) == [-2, 0, 1, 1, -1]
    assert [verdict.label for verdict in space.classify_many(xs)] == [
        False,
        None,
        True,
        True,
        False,
    ]
    assert space.best.predict([xs[0], xs[2], (convert(5), None)]) == [False, True, True]
    assert space.best.rank_suspects() == [5]


@pytest.mark.parametrize("language", ["conjunctive", "complement(rule)", "k-dnf", "decision-tree"])
def test_an_empty_table_and_an_empty_batch_have_answers(language):
    space = vsframe.learn(Schema(make_letter_attributes(2, 1)), language, slack=0)
    fit = space.best
    assert (fit.objective, fit.is_optimal, fit.find_suspects()) == (0, True, [])
    assert fit.predict([]) == fit.compute_margins([]) == []
    assert space.classify_many([]) == space.vote_many([]) == space.best_queries([]) == []
    assert space.classify(("a", "a")) is Verdict.UNDECIDED


class WordPrefixes(Prefixes):
    def __init__(self, schema):
        super().__init__(Schema([Opaque(schema[0].name)]))


def test_an_opaque_column_arrives_as_written(tmp_path):
    (tmp_path / "codes.csv").write_text("code,label\n0071,yes\n0072,yes\n71,no\n")
    (tmp_path / "new.csv").write_text("code\n00790\n790\n")
    space = vsframe.learn(vsframe.read_table(tmp_path / "codes.csv"), WordPrefixes)
    space.save(tmp_path / "space.json")
    for copy in (space, vsframe.load(tmp_path / "space.json", WordPrefixes)):
        assert list(copy.S) == ["007"]
        xs = vsframe.read_instances(tmp_path / "new.csv", copy.schema, copy.data.origin)
        assert [verdict.label for verdict in copy.classify_many(xs)] == [True, False]
        assert list(copy.update(("0010",), True).S) == ["00"]


@pytest.mark.parametrize(
    "language", [Interval, lambda schema: CoreProtocolView(Interval(schema))], ids=["fast", "six"]
)
def test_predict_imputes_a_missing_real_from_the_nearest_rows(language):
    rows = [(n + 0.5, "low" if n < 6 else "high") for n in range(12)]
    rows += [(6.25, "low"), (5.75, "high")]
    fit = vsframe.find_best(Dataset.from_rows(rows, [x > 6 for x, _ in rows]), language)
    assert fit.predict([(None, "low"), (None, "high")]) == [False, True]


@pytest.mark.parametrize("weight", [1e-12, 0.1, 2.0**700])
def test_margins_scale_with_the_weights(examples, weight):
    data = vsframe.read_table(examples / "economy-car.csv")
    weighted = evolve(data, weights=np.full(len(data), weight))
    expected = [weight * margin for margin in vsframe.find_best(data).compute_margins(data)]
    assert vsframe.find_best(weighted).compute_margins(data) == pytest.approx(expected, 1e-9, 0)


def test_constraints_that_the_seen_values_do_not_reach_are_not_miscounted():
    class Residues(vsframe.Factor):
        """A constraint is a set of remainders modulo 4."""

        def least(self, value):
            return frozenset([value % 4])

        def allows(self, c, value):
            return value % 4 in c

        def join(self, a, b):
            return vsframe.ANY if len(a | b) == 4 else a | b

        def meet(self, a, b):
            return a & b or vsframe.EMPTY

        def without(self, c, value):
            rest = (frozenset(range(4)) if c is vsframe.ANY else c) - {value % 4}
            return [rest] if rest else []

        def count(self):
            return 15

    class Modular(vsframe.ProductLanguage):
        def factor(self, attribute):
            return Residues(attribute)

    space = vsframe.learn(vsframe.Dataset.from_rows([(0,), (1,)], [True, False]), Modular)
    assert space.S != space.G
    assert not space.has_converged
    with pytest.raises(vsframe.Unlistable, match="from the values seen"):
        _ = space.size
