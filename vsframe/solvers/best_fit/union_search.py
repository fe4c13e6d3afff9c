"""The best union of hypotheses, improved one term at a time by the base language's own search.

That gives a good union but no proof. The base minimizer may prove that the positives need too many
terms. Otherwise a search over the assignments of positives to terms follows, which is exponential.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve

from vsframe.data.column import Array, Column, group_equal_rows
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.errors import TooLarge, Unlistable
from vsframe.language.capabilities import get_capabilities
from vsframe.language.incomplete import get_operator
from vsframe.language.protocol import get_complexity
from vsframe.language.union import UnionLanguage
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.best_fit.search import FitSearch, Goal, Minimizer

# Adding the best term first prefers a wide, impure one, which later terms cannot repair. So each
# start first weighs the negatives more, by one of these factors.
_NEGATIVE_WEIGHT_FACTORS = (1, 4)
_MAX_ROWS_FOR_SLOW_START = 10_000  # beyond it a timeout is likely, and factor 1 improves fastest
_MAX_ERRORS_TO_REMOVE = 10
_REWEIGHTING_ROUND_COUNT = 40
# The starts use a sample, and only the best one is refitted on all rows.
_START_ROWS_FACTOR = 24  # times the square root of the row count
_MAX_START_ROWS = 3000
_MAX_ROWS_TO_PROVE = 24
_MAX_PROOF_EVALUATIONS = 2000
_BRANCHING_SAMPLE_SIZE = 200


class UnionMinimizer(Minimizer):
    language: UnionLanguage

    def __init__(
        self, language: UnionLanguage, data: Dataset, select_base: Callable[[Dataset], Minimizer]
    ) -> None:
        super().__init__(language, data)
        self.base, self._select_base = select_base(data), select_base
        self._coverage: dict[Any, Array] = {}
        self._evaluation_count = 0
        self._is_complete = data.instances.is_complete()

    def list_trivial_hypotheses(self) -> list[Any]:
        return [frozenset([h]) for h in self.base.list_trivial_hypotheses()]

    def minimize(self, search: FitSearch) -> None:
        self._search_unions(search)
        if search.has_result and self.language.is_mergeable:  # this lists the unions, so it is last
            search.hypothesis = self.language.create_union(search.hypothesis)

    def _search_unions(self, search: FitSearch) -> None:
        weights, goal = search.row_weights, search.goal
        search.offer(frozenset([]))
        search.report_bound(self._count_contradictions(weights))
        lightest = weights.min(initial=math.inf, where=weights > 0)
        if goal is Goal.ANY and search.cutoff <= lightest:
            self._search_without_errors(search, lightest)
        else:
            self._run_starts(search)
            is_near_zero = search.objective <= _MAX_ERRORS_TO_REMOVE * lightest
            if goal is Goal.SIMPLEST and not search.penalty and is_near_zero:
                self._search_without_errors(search, lightest)
        is_small = np.count_nonzero(weights) <= _MAX_ROWS_TO_PROVE
        needs_proof = goal is Goal.ANY or (is_small and goal is not Goal.GOOD)
        if needs_proof and get_capabilities(self.base.language).has_operators:
            with suppress(Unlistable, TooLarge):
                self._search_assignments(search)

    def _run_starts(self, search: FitSearch) -> None:
        """Improve the hint, or else a few greedy unions."""
        if search.hint is not None:
            self._improve_terms(search, self.language.list_terms(search.hint), search.row_weights)
            return
        weights = _sample_weights(search.row_weights)
        is_large = len(weights) > _MAX_ROWS_FOR_SLOW_START
        for factor in sorted(_NEGATIVE_WEIGHT_FACTORS, reverse=not is_large):
            terms: list[Any] = []
            if factor > 1:
                terms = self._improve_terms(search, [], weights * np.where(self.labels, 1, factor))
            terms = self._improve_terms(search, terms, weights)
            if search.error_count == 0 and search.goal is Goal.GOOD:
                break
        if weights is not search.row_weights and search.goal is not Goal.GOOD:
            if search.has_result:
                terms = self.language.list_terms(search.hypothesis)
            self._improve_terms(search, terms, search.row_weights)

    def _search_without_errors(self, search: FitSearch, lightest: float) -> None:
        """Keep the terms free of negatives, and add weight to the positives that they leave out."""
        if search.is_complete or search.lower_bound > 0:
            return
        has_weight, rng = search.row_weights > 0, np.random.default_rng(0)
        weights = has_weight * np.where(
            self.labels, 1.0, len(self.labels) * _REWEIGHTING_ROUND_COUNT
        )
        terms = [] if search.hint is None else self.language.list_terms(search.hint)
        minimizer, is_completed = self, np.zeros(len(weights), bool)
        for index in range(_REWEIGHTING_ROUND_COUNT):
            terms = minimizer._improve_terms(search, terms, weights)
            if search.is_complete:
                return
            is_error = has_weight & ~self.scorer.compute_fits(frozenset(terms))
            weights += is_error & self.labels
            # Terms that each exclude some completion of a negative can together cover them all.
            is_completed |= is_error & ~self.labels & ~self._is_complete
            if is_completed.any():
                data = _complete_randomly(self.data, is_completed, rng)
                minimizer = UnionMinimizer(self.language, data, self._select_base)
            if index == 1 and self.base.needs_more_terms(
                search.row_weights, self.language.max_terms
            ):
                search.report_bound(lightest)
                return

    def _count_contradictions(self, weights: Array) -> float:
        """Return the errors that complete instances with both labels make certain."""
        groups, weights = self._instance_groups, weights * self._is_complete
        totals = (np.bincount(groups, weights * flags) for flags in (self.labels, ~self.labels))
        return float(np.minimum(*totals).sum())

    @cached_property
    def _instance_groups(self) -> Array:
        columns = self.data.instances.columns
        return group_equal_rows((column.codes + 1 for column in columns), len(self.data))[1]

    def _get_coverage(self, term: Any) -> Array:
        """Flag the positives that `term` fits and the negatives that it does not."""
        if (covered := self._coverage.get(term)) is None:
            if len(self._coverage) * len(self.labels) > 1 << 27:
                self._coverage.clear()
            self._evaluation_count += 1
            covered = self._coverage[term] = self.base.scorer.compute_fits(term) == self.labels
        return covered

    def _cover_rows(self, terms: Sequence[Any]) -> Array:
        return np.asarray(
            np.any([np.zeros(len(self.labels), bool), *map(self._get_coverage, terms)], axis=0)
        )

    def _improve_terms(self, search: FitSearch, terms: list[Any], weights: Array) -> list[Any]:
        """Add, refit or drop one term at a time, until none of those lowers the objective."""
        index, unchanged_count = len(terms), 0
        while unchanged_count <= len(terms) and not search.is_complete:
            checkpoint()
            is_new = index == len(terms)
            others, old = terms[:index] + terms[index + 1 :], terms[index : index + 1]
            new = old
            if not is_new or len(terms) < self.language.max_terms:
                new = self._refit_term(old, weights * ~self._cover_rows(others), search.penalty)
            if new == old:
                unchanged_count += 1
            else:
                terms, unchanged_count = [*others[:index], *new, *others[index:]], 1
                search.offer(frozenset(terms))
            index = (index + len(new if new != old else [None])) % (len(terms) + 1)
        return terms

    def _refit_term(self, old: list[Any], weights: Array, penalty: float) -> list[Any]:
        """Return the best of no term, the one in `old`, and a new one, for the remaining rows."""
        best: list[Any] = []
        cutoff = float(weights[self.labels].sum())
        for term in old:
            objective = weights[self._get_coverage(term) != self.labels].sum()
            objective += penalty * get_complexity(self.base.language, term)
            if objective < cutoff - self.tolerance:
                best, cutoff = old, objective
        search = FitSearch(self.base, weights, penalty, Goal.GOOD, cutoff).run()
        return [search.hypothesis] if search.has_result else best

    def _search_assignments(self, search: FitSearch) -> None:
        """Find the fewest errors exactly. Each open positive joins a term or is an error."""
        weights, least = search.row_weights, math.inf
        max_evaluations = math.inf if search.goal is Goal.ANY else _MAX_PROOF_EVALUATIONS
        max_evaluations += self._evaluation_count
        stack: list[Iterator[tuple[list[Any], Array]]] = [
            iter([([], np.zeros(len(weights), bool))])
        ]
        while stack and not search.is_complete:
            checkpoint()
            if self._evaluation_count > max_evaluations:
                return
            if (node := next(stack[-1], None)) is None:
                stack.pop()
                continue
            terms, is_abandoned = node
            covered = self._cover_rows(terms)
            errors = weights[is_abandoned | (covered & ~self.labels)].sum()
            if (gap := min(least, search.cutoff) - self.tolerance - errors) <= 0:
                continue
            if len(rows := np.flatnonzero(self.labels & ~covered & ~is_abandoned & (weights > 0))):
                stack.append(
                    self._iter_assignments(terms, is_abandoned, rows, weights * ~covered, gap)
                )
            else:
                search.offer(union := frozenset(terms))
                least = min(least, weights[~self.scorer.compute_fits(union)].sum())
        search.report_bound(least)

    def _iter_assignments(
        self, terms: list[Any], is_abandoned: Array, rows: Array, weights: Array, gap: float
    ) -> Iterator[tuple[list[Any], Array]]:
        """Branch on the one of `rows` that the fewest `terms` can take within the `gap`."""
        base, instances = self.base.language, self.data.instances
        generalize, negative_weights = get_operator(base, True), weights * ~self.labels
        best_row, best_options = -1, list[list[Any]]()
        for row in sorted(
            rows[:_BRANCHING_SAMPLE_SIZE].tolist(), key=lambda r: instances[r].count(None)
        ):
            checkpoint()
            options = [
                [*terms[:index], wider, *terms[index + 1 :]]
                for index, term in enumerate(terms)
                for wider in generalize(term, instances[row])
                if negative_weights @ self._get_coverage(wider) < gap
            ]
            if best_row < 0 or len(options) < len(best_options):
                best_row, best_options = row, options
            if not options:
                break
        yield from ((option, is_abandoned) for option in best_options)
        for bottom in base.most_specific() if len(terms) < self.language.max_terms else ():
            is_covered = self._get_coverage(bottom)[best_row]
            for term in [bottom] if is_covered else generalize(bottom, instances[best_row]):
                yield [*terms, term], is_abandoned
        yield terms, is_abandoned | (np.arange(len(weights)) == best_row)


def _sample_weights(weights: Array) -> Array:
    """Keep a sample of a large table's rows, and every heavy one, at about the same total."""
    sample_size = min(_MAX_START_ROWS, 1 + _START_ROWS_FACTOR * math.isqrt(len(weights)))
    stride = len(weights) // sample_size
    if stride < 2:
        return weights
    is_heavy = weights > stride * np.median(weights)
    is_kept = np.random.default_rng(0).integers(stride, size=len(weights)) == 0
    return np.where(is_heavy, weights, weights * is_kept * stride)


def _complete_randomly(data: Dataset, mask: Array, rng: np.random.Generator) -> Dataset:
    """Give each missing cell of the rows in `mask` the value of a random row."""
    columns = []
    for column in data.instances.columns:
        codes, is_known = column.codes.copy(), column.codes >= 0
        if is_known.any():
            rows = np.flatnonzero(mask & ~is_known)
            codes[rows] = rng.choice(codes[is_known], len(rows))
        columns.append(Column(column.values, codes))
    return evolve(data, instances=Instances(tuple(columns)))
