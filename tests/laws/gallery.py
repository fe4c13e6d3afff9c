"""Plausibly broken languages, each with the law that should be the first to fail.

"a|b" allows either law, where that depends on the sample.
"""

import math
from fractions import Fraction
from functools import cached_property
from itertools import count, product

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from examples.convex_hulls import ConvexHulls, compute_hull
from examples.terms import Terms, has_same_functor
from tests.languages import MidSizedSets, Prefixes, TwoRuns, make_letter_attributes
from vsframe import (
    ANY,
    EMPTY,
    BoundedErrorSolver,
    Categorical,
    Chain,
    EnumeratedLanguage,
    Goal,
    Integer,
    Numeric,
    Opaque,
    Schema,
    Solution,
    fits_row,
)
from vsframe.laws import SCHEMAS
from vsframe_conjunctive import Conjunctive, ValueOrAny
from vsframe_disjunctive import Disjunctive, Memorized
from vsframe_interval import Interval, Ranges

WEATHER = SCHEMAS["categories"]
WIDE = Schema(make_letter_attributes(*[3] * 12))
LINE = Schema([Integer("x", 1, 5)])
GRID = SCHEMAS["integers"]
REALS = SCHEMAS["reals"]
WORDS = Schema([Opaque("word", strategy=st.text("ab", max_size=5))])
GALLERY = []


def register_fault(law, *schemas):
    def register_language(language):
        GALLERY.extend((language, schema, law) for schema in schemas or [WEATHER])
        return language

    return register_language


class Plain:
    """Conjunctions as a student writes them, and right. `None` covers nothing."""

    def __init__(self, schema):
        self.schema = schema

    def most_general(self):
        return [("?",) * len(self.schema)]

    def most_specific(self):
        return [None]

    def covers(self, h, x):
        return h is not None and all(c in ("?", v) for c, v in zip(h, x, strict=True))

    def more_general_or_equal(self, a, b):
        return b is None or Plain.covers(self, a, b)

    def min_generalizations(self, h, x):
        return [tuple(c if c == v else "?" for c, v in zip(h or x, x, strict=True))]

    def min_specializations(self, h, x):
        return [
            (*h[:i], value, *h[i + 1 :])
            for i, attribute in enumerate(self.schema)
            for value in attribute.values
            if h[i] == "?" and value != x[i]
        ] or [None]


def build_interval_variant(ranges):
    class Boxes(Interval):
        def factor(self, attribute):
            return (ranges if isinstance(attribute, Numeric) else ValueOrAny)(attribute)

    Boxes.__name__ = ranges.__name__
    return Boxes


# Evaluation.


@register_fault("covers_many_agrees", GRID)
class VectorizesStrictInequality(EnumeratedLanguage):
    def hypotheses(self):
        return [(i, limit) for i, attribute in enumerate(self.schema) for limit in attribute.values]

    def covers(self, h, x):
        return x[h[0]] >= h[1]

    def covers_many(self, h, columns):
        return columns[h[0]] > h[1]


@register_fault("covers_many_agrees")
class VectorizesBottomAsScalar(Plain):
    def covers_many(self, h, columns):
        if h is None:
            return False
        return np.array([self.covers(h, x) for x in zip(*columns, strict=True)])


@register_fault("fits_incomplete_agrees", WEATHER, WIDE)
class MissingValueMatchesAlways(Plain):
    def fits_incomplete(self, h, x, label):
        return label == (
            h is not None and all(v is None or c in ("?", v) for c, v in zip(h, x, strict=True))
        )


@register_fault("fits_many_agrees", WEATHER, WIDE)
class MissingValueMatchesNever(Plain):
    def fits_many(self, h, instances, labels):
        return np.array([self.covers(h, x) for x in instances]) == labels


# The order.


@register_fault("reflexive")
class StrictOrder(Plain):
    def more_general_or_equal(self, a, b):
        return a != b and super().more_general_or_equal(a, b)


@register_fault("order_implies_covers", WEATHER, WIDE)
class CountsWildcards(Plain):
    def more_general_or_equal(self, a, b):
        return b is None or (a is not None and a.count("?") >= b.count("?"))


@register_fault("order_implies_covers")
class WrongForOnePairOfValues(Plain):
    def more_general_or_equal(self, a, b):
        if a and b and (a[0], b[0]) == ("Cloudy", "Rainy"):
            b = ("Cloudy", *b[1:])
        return super().more_general_or_equal(a, b)


@register_fault("covers_implies_order")
class OnlyOneStepApart(Plain):
    def more_general_or_equal(self, a, b):
        near = not (a and b) or a.count("?") - b.count("?") <= 1
        return near and super().more_general_or_equal(a, b)


@register_fault("transitive", WIDE)
class OnlyAFewStepsApart(Plain):
    def more_general_or_equal(self, a, b):
        near = not (a and b) or a.count("?") - b.count("?") <= 8
        return near and super().more_general_or_equal(a, b)


@register_fault("covers_implies_order", Schema(make_letter_attributes(2, 1)))
class IgnoresAttributesWithOneValue(Plain):
    pass


@register_fault("antisymmetric", WEATHER, WIDE)
class ListsInTheOrderSeen:
    """Sets of instances held as tuples, so one set has many representations."""

    def __init__(self, schema):
        self.schema = schema

    def most_general(self):
        return [None]

    def most_specific(self):
        return [()]

    def covers(self, h, x):
        return h is None or x in h

    def more_general_or_equal(self, a, b):
        return a is None or (b is not None and set(a) >= set(b))

    def min_generalizations(self, h, x):
        return [(*h, x)]

    def min_specializations(self, h, x):
        return Prefixes.min_specializations(self, h, x)


@register_fault("tops_extreme", LINE)
class OneTopOfSeveral(MidSizedSets):
    def most_general(self):
        return super().most_general()[:1]


@register_fault("bottoms_extreme")
class StartsFromAnInstance(Plain):
    def most_specific(self):
        return [next(self.schema.instances())]


@register_fault("repeatable")
class KeepsAnIterator(Plain):
    def __init__(self, schema):
        super().__init__(schema)
        self.tops = iter(super().most_general())

    def most_general(self):
        return self.tops


# The operators.


@register_fault("generalizations_sound", WEATHER, WIDE)
class WidensOneAttribute(Plain):
    def min_generalizations(self, h, x):
        if h is None:
            return [x]
        i = next(i for i, c in enumerate(h) if c not in ("?", x[i]))
        return [(*h[:i], "?", *h[i + 1 :])]


@register_fault("generalizations_minimal", WEATHER, WIDE)
class JumpsToTheTop(Plain):
    def min_generalizations(self, h, x):
        return [x] if h is None else self.most_general()


@register_fault("generalizations_minimal", WORDS)
class DropsALetterTooMany(Prefixes):
    def min_generalizations(self, h, x):
        return [x[0] if h is None else super().min_generalizations(h, x)[0][:-1]]


@register_fault("generalizations_minimal", Terms.example_schema)
class NoSharedVariables(Terms):
    """Plotkin's least general generalization, with a new variable for every mismatch."""

    def min_generalizations(self, h, x):
        variables = count()

        def anti_unify(a, b):
            if not has_same_functor(a, b):
                return next(variables)
            return a[0], *map(anti_unify, a[1:], b[1:])

        return [self.parse_row(x) if h is EMPTY else anti_unify(h, self.parse_row(x))]


@register_fault("generalizations_minimal|generalizations_complete", ConvexHulls.example_schema)
class BoundingBoxes(ConvexHulls):
    def min_generalizations(self, h, x):
        return [self.join(h, (x,))]

    def join(self, a, b):
        if a is ANY or b is ANY or not a + b:
            return super().join(a, b)
        return compute_hull(product(*((min(c), max(c)) for c in zip(*a, *b, strict=True))))


@register_fault("generalizations_antichain")
class OneCopyForEachMismatch(Plain):
    def min_generalizations(self, h, x):
        wrong = [c for c, v in zip(h or x, x, strict=True) if c not in ("?", v)]
        return super().min_generalizations(h, x) * max(1, len(wrong))


@register_fault("generalizations_complete", LINE)
class TakesTheFirstWay(TwoRuns):
    def min_generalizations(self, h, x):
        return super().min_generalizations(h, x)[:1]


@register_fault("specializations_sound", REALS)
@build_interval_variant
class ClosesTheCut(Ranges):
    def without(self, c, value):
        c = self.all if c is ANY else c
        return [self.make_range(c.lower, (value, True)), self.make_range((-value, True), c.upper)]


@register_fault("specializations_minimal", WEATHER, WIDE)
class AlwaysAddsTheBottom(Plain):
    def min_specializations(self, h, x):
        return {*super().min_specializations(h, x), None}


@register_fault("specializations_minimal", REALS)
@build_interval_variant
class StepsBackByEpsilon(Ranges):
    def without(self, c, value):
        c = self.all if c is ANY else c
        below, above = (value - 1e-9, True), (-value - 1e-9, True)
        sides = self.make_range(c.lower, below), self.make_range(above, c.upper)
        return [side for side in sides if side is not EMPTY]


@register_fault("specializations_antichain")
class RepeatsItself(Plain):
    def min_specializations(self, h, x):
        return super().min_specializations(h, x) * 2


@register_fault("specializations_complete", WEATHER, WIDE)
class AssumesTwoValues(Plain):
    def min_specializations(self, h, x):
        steps = super().min_specializations(h, x)
        by_attribute = {tuple(c == "?" for c in step or ()): step for step in steps}
        return list(by_attribute.values())


@register_fault("specializations_complete")
class ForgetsTheBottom(Plain):
    def min_specializations(self, h, x):
        return [step for step in super().min_specializations(h, x) if step]


@register_fault(
    "specializations_complete",
    Schema([*WEATHER, Categorical("Day", ["Mon", "Tue", "Wed", "Thu", "Fri"])]),
)
class MissesOnePairOfValues(Plain):
    def min_specializations(self, h, x):
        steps = super().min_specializations(h, x)
        return [step for step in steps if not step or (x[3], step[3]) != ("Thu", "Tue")]


@register_fault("specializations_complete", GRID, REALS)
@build_interval_variant
class CutsFromOneSide(Ranges):
    def without(self, c, value):
        return super().without(c, value)[:1]


class Traversable(Plain):
    """Correct immediate generalizations, and a correct complexity."""

    def immediate_generalizations(self, h):
        if h is None:
            return self.schema.instances()
        return [(*h[:i], "?", *h[i + 1 :]) for i, c in enumerate(h) if c != "?"]

    def complexity(self, h):
        return 0 if h is None else len(h) - h.count("?")


@register_fault("immediate_generalizations_sound")
class GeneralizesToItself(Traversable):
    def immediate_generalizations(self, h):
        return [*super().immediate_generalizations(h), h]


@register_fault("immediate_generalizations_complete", WEATHER, WIDE)
class NeverDropsTheLastTest(Traversable):
    def immediate_generalizations(self, h):
        return (g for g in super().immediate_generalizations(h) if h is None or g[-1] == h[-1])


@register_fault("adjustments_exact")
class ImputesTheFirstValue(Plain):
    def adjust_to_incomplete(self, h, x, label):
        y = tuple(a.values[0] if v is None else v for a, v in zip(self.schema, x, strict=True))
        return (self.min_generalizations if label else self.min_specializations)(h, y)


# The lattice.


@register_fault("join_least")
class JoinsToTheTop(Plain):
    def join(self, a, b):
        return a if a == b else self.most_general()[0]


@register_fault("meet_greatest")
class MeetGivesUp(Plain):
    def meet(self, a, b):
        above = self.more_general_or_equal
        return b if above(a, b) else a if above(b, a) else None


@register_fault("join_least", LINE)
class JoinsWithoutALattice(TwoRuns):
    def join(self, a, b):
        return min((c for c in self.concepts if c >= a | b), key=len)


# The capabilities.


@register_fault("describe_distinct")
class DescribesWithoutNames(Plain):
    def describe(self, h):
        return "nothing" if h is None else f"{len(h) - h.count('?')} tests"


@register_fault("parse_undoes_describe", GRID)
class ParsesNumbersAsText(Plain):
    def describe(self, h):
        return " ".join(map(str, h or ()))

    def parse(self, text):
        return tuple(text.split()) or None


@register_fault("cells_distinct")
class NoCellsForTheBottom(Plain):
    def cells(self, h):
        return list(h or ())


@register_fault("json_distinct")
class JsonConfusesTopAndBottom(Conjunctive):
    def to_json(self, h):
        return super().to_json(h) or {}


@register_fault("json_distinct")
class JsonHoldsASet(Plain):
    def to_json(self, h):
        return set(enumerate(h or ()))


@register_fault("hypotheses_lists_all", LINE)
class ListsAllButOne(TwoRuns):
    def hypotheses(self):
        return self.concepts[1:]


@register_fault("count_agrees")
class CountsEveryFormOfTheBottom(Conjunctive):
    def count(self):
        return math.prod(len(attribute.values) + 2 for attribute in self.schema)


@register_fault("enclose_agrees")
class EnclosesFirstAndLast(Plain):
    def enclose(self, instances):
        return self.min_generalizations(instances[0], instances[len(instances) - 1])[0]


@register_fault("solve_boundaries", GRID, REALS)
@build_interval_variant
class RisesOntoTheStop(Ranges):
    def rise(self, c, stops):
        down, up = stops
        lower = self.all.lower if down is None else (down, False)
        return self.make_range(lower, self.all.upper if up is None else (up, True))


@register_fault("solve_members", GRID)
@build_interval_variant
class ChainsPassTheBound(Ranges):
    def chains(self, c):
        down, up = super().chains(c)
        return [down, Chain(up.attribute, up.height, up.floor, up.top + (up.top > up.floor))]


def build_disjunctive_variant(solution):
    class Sets(Disjunctive):
        def solve(self, data):
            return solution(self, data)

    Sets.__name__ = solution.__name__
    return Sets


@register_fault("solve_convergence")
@build_disjunctive_variant
class NeverConverges(Memorized):
    @cached_property
    def has_converged(self):
        return False


@register_fault("solve_members", Schema(make_letter_attributes(3, 3)))
@build_disjunctive_variant
class CountsRepeatedRows(Memorized):
    @cached_property
    def size(self):
        repeats = len(self.data) - len(self.inside) - len(self.outside)
        return 0 if self.is_empty else 2 ** (self.log2_size + repeats)


@register_fault("solve_verdicts")
@build_disjunctive_variant
class UnseenIsNegative(Memorized):
    def verdict(self, x):
        return 1 if x in self.inside else -1


@register_fault("solve_votes")
@build_disjunctive_variant
class VotesLikeTheLabels(Memorized):
    def split_votes(self, instances):
        return [Fraction(len(self.positives) + 1, len(self.data) + 2)] * len(instances)


@register_fault("keeps_agrees")
class KeepsInLowerCase(Plain):
    keeps = "g"


@register_fault("values_interchangeable", Schema(make_letter_attributes(5)))
class OrdersItsValues(TwoRuns):
    interchangeable_values = True


# A solver, in a language whose operators give no reference answer.


def list_conjunctions(schema):
    return [None, *product(*(("?", *attribute.values) for attribute in schema))]


class FilteringSolver(Solution):
    """List-Then-Eliminate, which is correct."""

    @cached_property
    def consistent(self):
        return [h for h in list_conjunctions(self.language.schema) if h in self]

    @cached_property
    def is_empty(self):
        return not self.consistent

    def verdict(self, x):
        labels = {self.language.covers(h, x) for h in self.consistent}
        return (True in labels) - (False in labels)


class SolverOnly(Plain):
    solver = FilteringSolver
    min_generalizations = min_specializations = Prefixes.min_specializations
    hypothesis_strategy = st.sampled_from(list_conjunctions(WEATHER))

    def solve(self, data):
        return self.solver(self, data)


def build_solver_only_variant(solver):
    return type(solver.__name__, (SolverOnly,), {"solver": solver})


@register_fault("training_labels_kept")
@build_solver_only_variant
class InvertsEveryVerdict(FilteringSolver):
    def verdict(self, x):
        return -super().verdict(x)


@register_fault("consistent_are_members")
@build_solver_only_variant
class PredictsFromOneMember(FilteringSolver):
    def verdict(self, x):
        return 1 if self.language.covers(self.consistent[0], x) else -1


@register_fault("verdicts_match_emptiness")
@build_solver_only_variant
class DecidesOnlyTrainingRows(FilteringSolver):
    def verdict(self, x):
        return (x in self.positives) - (x in self.negatives)


# Best fit.


@register_fault("complexity_valid")
class FractionalComplexity(Traversable):
    def complexity(self, h):
        return super().complexity(h) / len(self.schema)


@register_fault("complexity_monotone")
class CountsWildcardsAsComplexity(Plain):
    def complexity(self, h):
        return h.count("?") if h else 0


class OptimizerOnly:
    """Conjunctions without operators, by a correct exhaustive search."""

    covers, complexity = Plain.covers, Traversable.complexity

    def __init__(self, schema):
        self.schema, self.candidates = schema, list_conjunctions(schema)
        self.hypothesis_strategy = st.sampled_from(list_conjunctions(schema))

    def compute_objective(self, h, examples, weights, penalty):
        rows = zip(examples, weights, strict=True)
        errors = sum(weight for (x, label, _), weight in rows if not fits_row(self, h, x, label))
        return errors + penalty * self.complexity(h)

    def minimize_errors(self, search):
        problem = list(search.data), search.data.get_weights().tolist(), search.penalty
        search.offer(min(self.candidates, key=lambda h: self.compute_objective(h, *problem)))
        search.mark_complete()


@register_fault("best_fit_optimal")
class IgnoresWeights(OptimizerOnly):
    def compute_objective(self, h, examples, weights, penalty):
        return super().compute_objective(h, examples, [1] * len(examples), penalty)


@register_fault("best_fit_optimal")
class IgnoresPenalty(OptimizerOnly):
    def compute_objective(self, h, examples, weights, penalty):
        return super().compute_objective(h, examples, weights, 0)


@register_fault("best_fit_optimal", Schema(make_letter_attributes(2, 2)))
class TriesOnlyTheExtremes(Plain):
    def minimize_errors(self, search):
        for h in [*self.most_general(), *self.most_specific()]:
            search.offer(h)
        search.mark_complete()


@register_fault("best_fit_optimal")
class OffersNothing(OptimizerOnly):
    def minimize_errors(self, search):
        search.report_bound(0)


@register_fault("best_fit_optimal", LINE)
@build_interval_variant
class EncodesOnlyOneBound(Ranges):
    def encode_levels(self, values):
        encoding = super().encode_levels(values)
        return evolve(encoding, heights=encoding.heights * np.array([[1], [0]]))


@register_fault("lower_bound_sound")
class ReportsHeuristicAsBound(OptimizerOnly):
    def minimize_errors(self, search):
        if search.goal is not Goal.GOOD:
            return super().minimize_errors(search)
        return search.report_bound(min(map(search.offer, self.candidates[:2])))


def build_bounded_variant(solver):
    def solve_bounded(self, data, max_objective, penalty):
        return solver(self, data, max_objective, penalty)

    members = {"solve_bounded": solve_bounded, "hypotheses": lambda self: self.candidates}
    return type(solver.__name__, (OptimizerOnly,), members)


@register_fault("solve_bounded_agrees")
@build_bounded_variant
class ExcludesTheBound(BoundedErrorSolver):
    def members(self):
        return (h for h in super().members() if self.compute_objective(h) < self.max_objective)


@register_fault("solve_bounded_agrees")
@build_bounded_variant
class CountsWithoutPenalty(BoundedErrorSolver):
    @cached_property
    def size(self):
        return BoundedErrorSolver(self.language, self.data, self.max_objective, 0).size


@register_fault("binding_independent")
class BindsInPlace(OptimizerOnly):
    """It tests only the values that occur in the rows, and remembers the last rows bound."""

    values = None

    def bind_examples(self, data):
        self.values = {value for x in data.instances for value in x} | {"?"}
        return self

    def compute_objective(self, h, examples, weights, penalty):
        is_allowed = self.values is None or not h or set(h) <= self.values
        return super().compute_objective(h, examples, weights, penalty) if is_allowed else math.inf
