"""The set of instances with the least objective.

A hypothesis lists either its positives or its negatives, so there are two problems: which
instances to list with that label. A complete row is decided by itself, and incomplete rows are
searched in independent groups.
"""

from collections import defaultdict
from collections.abc import Mapping

import vsframe
from vsframe import FitSearch, Goal, Instance
from vsframe_disjunctive.rows import Domain, OverlapIndex, group_connected
from vsframe_disjunctive.subset import Subset
from vsframe_disjunctive.witness_search import WeightedRow, WitnessSearch

_TIE_BREAK_SHARE = 1e-4
"""The share of the smallest row weight that is added to the penalty to prefer short lists."""

_TIE_BREAK_STEPS_PER_ROW = 32
_MAX_STEPS_PER_ROW = 1024


def minimize_errors(domain: Domain, search: FitSearch) -> None:
    """Offer sets of instances of `domain` to `search`, and report what is proven."""
    for is_negated in (False, True):
        search.offer(Subset.of(domain, (), is_negated))
    data = search.data
    weights: dict[bool, dict[Instance, float]] = {
        True: defaultdict(float),
        False: defaultdict(float),
    }
    labelled_weights = zip(data.is_positive().tolist(), data.get_weights().tolist(), strict=True)
    for x, (label, weight) in zip(data.instances, labelled_weights, strict=True):
        if weight:
            weights[label][x] += weight

    def make_problems(penalty: float) -> list[_ListingProblem]:
        return [_ListingProblem(domain, label, weights, penalty) for label in (True, False)]

    problems = make_problems(search.penalty)
    for problem in problems:
        search.offer(problem.improve(2))
    search.report_bound(min(problem.lower_bound for problem in problems))
    if search.goal is Goal.GOOD:
        return
    if search.goal is Goal.SIMPLEST and any(problem.has_choices for problem in problems):
        min_weight = min(min(rows.values(), default=1) for rows in weights.values())
        for problem in make_problems(search.penalty + _TIE_BREAK_SHARE * min_weight):
            search.offer(problem.improve(_TIE_BREAK_STEPS_PER_ROW))
    steps_per_row = 2
    while unproven := [p for p in problems if p.lower_bound < min(p.cost, search.cutoff) - 1e-9]:
        search.report_bound(min(problem.lower_bound for problem in problems))
        if all(problem.is_finished for problem in unproven):
            return  # only some completions of a row were tried
        steps_per_row = min(4 * steps_per_row, _MAX_STEPS_PER_ROW)
        for problem in unproven:
            search.offer(problem.improve(steps_per_row))
    search.mark_complete()


class _ListingProblem:
    """Which instances to list with `label`, given the `weights` of the rows with each label."""

    def __init__(
        self,
        domain: Domain,
        label: bool,
        weights: Mapping[bool, Mapping[Instance, float]],
        penalty: float,
    ) -> None:
        self._domain, self._label = domain, label
        included, surcharges = weights[label], weights[not label]
        excluded = _select_violable_rows(domain, surcharges, list(included))
        excluded_index = OverlapIndex(domain, [row.x for row in excluded])
        incomplete = {x: None for x in included if domain.list_missing(x)}
        incomplete_index = OverlapIndex(domain, list(incomplete))

        self._listed, self._fixed_cost, undecided, hit = [], 0.0, [], 0
        for row_number, (x, weight) in enumerate(included.items()):
            if row_number % 256 == 255:
                vsframe.checkpoint()
            if x in incomplete:
                continue
            cost = penalty + surcharges.get(x, 0)
            hits = incomplete_index.find_overlapping(x) if incomplete else 0
            if weight > cost and not (excluded and excluded_index.find_overlapping(x)):
                self._listed.append(x)
                self._fixed_cost += cost
                hit |= hits
            elif weight <= cost and not hits:
                self._fixed_cost += weight
            else:
                undecided.append(x)
        undecided += [x for row_index, x in enumerate(incomplete) if not hit >> row_index & 1]

        rows = [*(WeightedRow(x, included[x]) for x in undecided), *excluded]
        index = OverlapIndex(domain, [row.x for row in rows])
        self._searches: list[WitnessSearch] = []
        for group in group_connected([index.find_overlapping(row.x) for row in rows]):
            if group_included := [rows[i] for i in group if i < len(undecided)]:
                group_excluded = [rows[i] for i in group if i >= len(undecided)]
                if len(self._searches) % 16 == 15:
                    vsframe.checkpoint()
                self._searches.append(
                    WitnessSearch(domain, group_included, group_excluded, surcharges, penalty)
                )

    @property
    def has_choices(self) -> bool:
        return bool(self._searches)

    @property
    def cost(self) -> float:
        return self._fixed_cost + sum(search.cost for search in self._searches)

    @property
    def lower_bound(self) -> float:
        return self._fixed_cost + sum(search.lower_bound for search in self._searches)

    @property
    def is_finished(self) -> bool:
        return all(search.is_finished for search in self._searches)

    def improve(self, steps_per_row: int) -> Subset:
        """Continue the search of each group, and return the best hypothesis so far."""
        vsframe.checkpoint()
        listed = list(self._listed)
        for search in self._searches:
            search.run_steps(steps_per_row)
            listed += search.listed
        return Subset.of(self._domain, listed, negated=not self._label)


def _select_violable_rows(
    domain: Domain, weights: Mapping[Instance, float], included: list[Instance]
) -> list[WeightedRow]:
    """Return the incomplete rows of `weights` that witnesses of `included` rows could fill."""
    if not (incomplete := [x for x in weights if domain.list_missing(x)]):
        return []
    index = OverlapIndex(domain, included)
    return [
        WeightedRow(x, weights[x])
        for x in incomplete
        if domain.count_completions(x) <= index.find_overlapping(x).bit_count()
    ]
