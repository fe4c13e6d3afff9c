import math
import pickle
import random
from fractions import Fraction

import pytest

import vsframe
from tests.languages import Prefixes
from vsframe import BadInput, Categorical, Dataset, Integer, Opaque, Real, Schema, Verdict


def learn_examples(examples, language="conjunctive", schema=None):
    xs, labels = zip(*examples, strict=True)
    return vsframe.learn(Dataset.from_rows(xs, labels, schema), language)


def test_a_verdict_cannot_be_used_as_a_bool():
    with pytest.raises(TypeError, match="undecided"):
        bool(Verdict.POSITIVE)


@pytest.mark.parametrize("language", ["conjunctive", "interval", "disjunctive", "value-set"])
def test_new_values_are_answered_as_if_the_schema_had_them(language):
    for seed in range(12):
        rng = random.Random(seed)
        examples = [
            ((rng.choice("ab"), rng.choice("ab"), "a"), seed % 3 > 0 and rng.random() < 0.5)
            for _ in range(3)
        ]
        space = learn_examples(examples, language)
        if space.is_empty:
            continue
        new_instances = [tuple(rng.choices("abcd", k=3)) for _ in range(8)]
        for x, verdict, vote in zip(
            new_instances,
            space.classify_many(new_instances),
            space.vote_many(new_instances),
            strict=True,
        ):
            columns = [{*values} for values in zip(x, *(x for x, _ in examples), strict=True)]
            schema = Schema(
                Categorical(str(j), sorted(values if len(values) > 1 else {*values, "other"}))
                for j, values in enumerate(columns)
            )
            declared = learn_examples(examples, language, schema)
            assert (verdict, vote) == (declared.classify(x), declared.vote(x))


def test_negatives_alone_leave_an_unseen_value_undecided():
    space = learn_examples([(("a",), False), (("b",), False)])
    assert space.has_converged
    assert space.classify(("c",)) is Verdict.UNDECIDED


def test_a_declared_attribute_is_closed():
    space = learn_examples(
        [(("Sunny",), True)], schema=Schema([Categorical("Sky", ["Sunny", "Rainy"])])
    )
    with pytest.raises(
        BadInput, match=r"Row 2: 'Rain' is not a value of Sky.*Did you mean 'Rainy'"
    ):
        space.classify_many([("Sunny",), ("Rain",)])
    with pytest.raises(BadInput, match="not a value of Sky"):
        space.update(("Snowy",), True)


def test_integers_widen_to_reals_but_not_to_text():
    space = learn_examples([((4,), True), ((1,), False), ((8,), False)], "interval")
    assert (space.size, space.vote((6,))) == (12, Fraction(1, 2))
    assert space.vote((5.5,)) == Fraction(5, 8)
    assert space.update((4.5,), True).size == math.inf
    for operation in space.classify, lambda x: space.update(x, True):
        with pytest.raises(BadInput, match="'four' is not"):
            operation(("four",))


def test_real_votes_follow_the_prior_over_bounds():
    space = learn_examples([((4.0,), True), ((6.0,), True), ((1.0,), False)], "interval")
    assert space.vote((2.0,)) == Fraction(1, 3)  # uniform down to the negative
    assert space.vote((16.0,)) == Fraction(5, 15)  # w / (w + d), with the spread w = 5
    adjacent_floats = [math.nextafter(1, 2), math.nextafter(4, 0), math.nextafter(6, 7), 1e308]
    assert all(0 < vote < 1 for vote in space.vote_many([(x,) for x in adjacent_floats]))
    assert space.vote_many([(1.0,), (4.0,)]) == [0, 1]
    bounded = learn_examples([((4.0,), True)], "interval", Schema([Real("x", 0, 5)]))
    assert bounded.vote((5,)) == Fraction(1, 101)


def test_real_votes_agree_with_sampling_the_prior():
    rng = random.Random(0)
    negatives = [(0, 5), (10, 5), (5, 0), (5, 10), (2, 8), (7, 7), (8, 3), (3, 1)]
    examples = [((5, 5), True)] + [(x, False) for x in negatives]
    space = learn_examples(examples, "interval", Schema([Real("x"), Real("y")]))
    boxes = [[(rng.uniform(0, 5), rng.uniform(5, 10)) for _ in "xy"] for _ in range(20_000)]

    def covers(box, x):
        return all(low <= v <= high for (low, high), v in zip(box, x, strict=True))

    members = [box for box in boxes if not any(covers(box, x) for x in negatives)]
    for x in (6, 6), (3.5, 4), (5, 8.5):
        covering_fraction = sum(covers(box, x) for box in members) / len(members)
        assert float(space.vote(x)) == pytest.approx(covering_fraction, abs=0.02)


@pytest.mark.parametrize("e", [1e-3, 1e-12, 1e-200])
def test_negatives_very_close_to_s(e):
    positives = [((0.0, 0.0, 0.0), True), ((-1.0, -1.0, -1.0), True)]
    negatives = [(x, False) for x in [(e, e, 0.0), (e, 0.0, e), (0.0, e, e)]]
    vote = learn_examples(positives + negatives, "interval").vote((e / 2, 0.0, 0.0))
    assert float(vote) == pytest.approx(
        2 / 3, abs=max(e, 1e-12)
    )  # one chain, and half of two others


@pytest.mark.parametrize("language", ["conjunctive", "value-set"])
def test_no_answer_depends_on_the_rest_of_a_batch(language):
    space = learn_examples([(("a", "x"), True), (("b", "x"), True), (("a", "y"), False)], language)
    batch = [(None, "x"), ("c", "x"), ("a", None), ("a", "z"), ("c", None)]
    assert space.vote_many(batch) == list(map(space.vote, batch))


def test_negatives_alone_in_an_infinite_space():
    space = learn_examples([((1.5, "a"), False), ((3.0, "b"), False)], "interval")
    assert (space.size, space.has_converged, len(space.G)) == (math.inf, False, 5)
    near_vote, far_vote, positive_vote = space.vote_many([(1.6, "a"), (90.0, "a"), (1.5, "a")])
    assert 0 == positive_vote < near_vote < far_vote < Fraction(1, 2)


def test_integers_beyond_float_precision_stay_exact():
    large_integer = 10**20
    space = learn_examples(
        [((large_integer,), True), ((large_integer + 3,), False)],
        "interval",
        Schema([Integer("n", 0, 10**30)]),
    )
    assert (space.size, space.vote((large_integer + 1,))) == (
        3 * (large_integer + 1),
        Fraction(2, 3),
    )


def test_a_long_range_is_never_listed():
    space = learn_examples([((0,), False)], "interval", Schema([Integer("n", -(10**12), 10**12)]))
    assert (space.has_converged, len(space.G)) == (False, 2)
    assert space.classify((None,)) is Verdict.UNDECIDED


def test_a_value_may_be_a_tuple():
    assert learn_examples([(((1, 2),), True), (((1, 2),), False)]).is_empty


def test_an_incomplete_negative_excludes_what_covers_all_its_completions():
    space = learn_examples([(("a", "a"), True), (("a", None), False), (("b", "b"), False)])
    assert set(space) == {("a", "a"), (vsframe.ANY, "a")}


def test_an_instance_with_very_many_completions():
    space = learn_examples(
        [(("a",) * 50, True), (("a",) + ("b",) * 49, True), (("b",) * 50, False)]
    )
    verdicts = space.classify_many([(first,) + (None,) * 49 for first in ("a", "b", None)])
    assert [verdict.label for verdict in verdicts] == [True, False, None]
    with pytest.raises(vsframe.Unanswerable, match="missing"):
        space.vote((None,) * 50)


def test_a_language_that_cannot_list_specializations():
    examples = [(("unhappy",), True), (("under",), False), (("unhurt",), True)]
    space = learn_examples(examples, Prefixes, Schema([Opaque("word")]))
    assert {"unh"} == space.S
    verdicts = space.classify_many([("unhinged",), ("undo",)])
    assert verdicts == [Verdict.POSITIVE, Verdict.NEGATIVE]
    assert (
        learn_examples(examples[::2], Prefixes, space.schema).classify(("undo",))
        is Verdict.UNDECIDED
    )
    assert space.update(("unfit",), True).emptied_at == 4
    for name in "G", "size":
        with pytest.raises(vsframe.Unlistable):
            getattr(space, name)
    trace = vsframe.trace(space.update(("unfit",), True).data, Prefixes)
    assert [step.S for step in trace] == [("unhappy",), ("unhappy",), ("unh",), ()]
    assert trace[-1].G is None
    assert "covers negative row 2" in trace[-1].changes[-1].reason


class AtLeast:
    """Has thresholds between the values of the inferred schema."""

    def __init__(self, schema):
        self.schema = schema

    def most_general(self):
        return [-math.inf]

    def most_specific(self):
        return [math.inf]

    def covers(self, h, x):
        return int(x[0]) >= h

    def more_general_or_equal(self, a, b):
        return a <= b

    def min_generalizations(self, h, x):
        return [int(x[0])]

    def min_specializations(self, h, x):
        return [int(x[0]) + 1]


@pytest.mark.parametrize("kind", [int, str])
def test_members_between_the_values_seen_are_not_miscounted(kind):
    space = learn_examples([((kind(5),), True), ((kind(2),), False)], AtLeast)
    assert (space.S, space.G, space.has_converged) == ({5}, {3}, False)
    with pytest.raises(vsframe.Unlistable, match="schema"):
        _ = space.size


def test_spaces_have_value_semantics():
    examples = [(("a", "x"), True), (("b", "x"), False), (("b", "y"), False)]
    space = learn_examples(examples)
    assert space == learn_examples(examples[::-1]) == pickle.loads(pickle.dumps(space))
    assert space == space.update(("b", "y"), False) != space.update(("a", "y"), True)
    assert len({space, learn_examples(examples[::-1])}) == 1
    with pytest.raises(AttributeError):
        space.data = None
    with pytest.raises(BadInput, match="same language"):
        space & learn_examples(examples, "disjunctive")


def test_intersection_merges_inferred_schemas():
    a, b = [(("a", 1), True), (("a", 5), False)], [(("b", 1.5), True), (("c", 0.5), False)]
    for language in "conjunctive", "interval":
        combined = learn_examples(a + b, language)
        assert (
            learn_examples(a, language) & learn_examples(b, language)
            == combined
            == learn_examples(b, language) & learn_examples(a, language)
        )


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        ([("a",), ("a", "b")], [True, False], "Row 2 has 2 values"),
        ([("a",)], [True, False], "1 instances and 2 labels"),
        (["ab"], [True], "not a tuple"),
        ([([1],)], [True], "not hashable"),
        ([("a",), ("b",)], ["cat", "dog"], "positive"),
        ([], [], "Give a schema"),
    ],
)
def test_invalid_rows_are_refused(rows, labels, message):
    with pytest.raises(BadInput, match=message):
        vsframe.learn(Dataset.from_rows(rows, labels))


@pytest.mark.parametrize(("high", "converged"), [(1.0, True), (2.0, False)])
def test_one_negative_settles_a_real_range_of_one_point(high, converged):
    schema = vsframe.Schema([vsframe.Real("x", 1.0, high)])
    space = vsframe.learn(vsframe.Dataset.from_rows([(1.0,)], [False], schema), "interval")
    assert (space.has_converged, space.best_query() is None) == (converged, converged)
