"""For each instance and each label, the best hypothesis that gives the instance that label.

Margins and unanimous labels both follow from these. Each hypothesis that one search finds is
offered to every instance, which settles most of them without a search of their own.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from vsframe.data.column import Array, Column, group_equal_rows, to_object_array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.errors import BudgetSpent
from vsframe.language.protocol import Language
from vsframe.runtime.timeout import STEPS_PER_SECOND, Tier, attempt, budget, checkpoint, count_steps
from vsframe.solvers.best_fit.dispatch import select_minimizer
from vsframe.solvers.best_fit.scoring import RowScorer
from vsframe.solvers.best_fit.search import FitSearch, Goal, Minimizer, Targets, get_tolerance

_STEP_LIMITS = (2, 32, None)  # so that one hard instance does not starve the others
_SHARED_NODE_COUNT = 20_000
_MIN_ROWS_TO_SHARE = 2000  # for margins: with fewer, a search for each one is faster


class Alternatives:
    """Bounds on the least objective, on `data`, with one of `instances` forced to one label.

    `upper`, `lower` and `hypotheses` are indexed by label (0 or 1) and then by instance. `upper` is
    the objective of the hypothesis. With a finite `max_objective`, any hypothesis within it settles
    an entry, and so does a lower bound above it. An incomplete instance has a label if one of its
    completions does. `best` is the best hypothesis without any forced label, or `None`.
    """

    def __init__(
        self,
        language: Language,
        data: Dataset,
        instances: Instances,
        penalty: float,
        max_objective: float = math.inf,
    ) -> None:
        self.language, self.data, self.penalty = language, data, penalty
        first, self.groups = group_equal_rows(
            (c.codes + 1 for c in instances.columns), len(instances)
        )
        self.instances, self.max_objective = instances.take(first), max_objective
        self.tolerance = get_tolerance(float(data.get_weights().sum()))
        self.upper, self.lower = np.full((2, len(first)), math.inf), np.zeros((2, len(first)))
        self.hypotheses = np.full((2, len(first)), None, object)
        self.best: Any = None
        labels = np.arange(2 * len(first)) >= len(first)
        self.scorer = RowScorer(language, instances.take(np.tile(first, 2)), labels)

    def offer(self, h: Any, objective: float) -> None:
        """Record `h`, which has this `objective`, for every entry that it improves."""
        if objective < self.upper.min(initial=math.inf):
            self.best = h
        is_better = self.scorer.compute_fits(h).reshape(2, -1) & (objective < self.upper)
        self.upper[is_better], self.hypotheses[is_better] = objective, to_object_array([h])

    def get_settled_mask(self, index: Any = ...) -> Array:
        """Flag the entries, or those at `index`, that need no further search."""
        upper, lower, limit = (
            self.upper[index],
            self.lower[index],
            self.max_objective + self.tolerance,
        )
        if limit < math.inf:
            return np.asarray((upper <= limit) | (lower > limit))
        return np.asarray(lower >= upper - self.tolerance)


def search_alternatives(alternatives: Alternatives) -> None:
    """Settle `alternatives` by a shared search, and then by one for each entry that is still open.

    In the latter, a heavy row forces the entry's label.
    """
    if alternatives.get_settled_mask().all():
        return
    data, penalty = alternatives.data, alternatives.penalty
    minimizer = select_minimizer(alternatives.language, _append_forcing_rows(alternatives))
    weights, count = minimizer.data.get_weights().copy(), len(alternatives.instances)
    for h in minimizer.list_trivial_hypotheses():  # so that a timeout leaves finite margins
        alternatives.offer(h, FitSearch(minimizer, weights, penalty).offer(h))
    forcing_weight = minimizer.get_forcing_weight(penalty)
    is_bounded = alternatives.max_objective < math.inf
    cutoff = forcing_weight
    if is_bounded:
        cutoff = min(cutoff, alternatives.max_objective + 3 * minimizer.tolerance)
        _search_together(alternatives, minimizer, [cutoff], len(data) + _SHARED_NODE_COUNT)
    entries = np.argwhere(~alternatives.get_settled_mask()).tolist()
    shares_margin_search = not is_bounded and len(data) >= _MIN_ROWS_TO_SHARE
    for step_limit in _STEP_LIMITS:
        if shares_margin_search and step_limit:
            # Small margins first. Each large one gets a first estimate before this resumes.
            cutoffs = alternatives.upper.min() + minimizer.total_weight * 2.0 ** np.arange(-9, 1)
            tier = Tier.AUXILIARY if step_limit == _STEP_LIMITS[0] else Tier.FALLBACK
            attempt(partial(_search_together, alternatives, minimizer, cutoffs, len(data)), tier)
        unfinished = []
        ordered = (
            _iter_highest_first(entries, alternatives.upper) if shares_margin_search else entries
        )
        for done, (label, index) in enumerate(ordered):
            if alternatives.get_settled_mask((label, index)):
                continue
            checkpoint(done / len(entries))
            weights[row := len(data) + label * count + index] = forcing_weight
            search = FitSearch(
                minimizer,
                weights.copy(),
                penalty,
                Goal.ANY if is_bounded else Goal.BEST,
                min(cutoff, alternatives.upper[label, index]),
                alternatives.best,
            )
            weights[row] = 0
            if not _run_search(search, step_limit, alternatives, (label, index), forcing_weight):
                unfinished.append([label, index])
            elif is_bounded and search.is_complete and not search.has_result:
                # Every member gives the other label, so forcing it prunes and loses nothing.
                weights[len(data) + (1 - label) * count + index] = forcing_weight
        entries = unfinished


def _iter_highest_first(entries: list[list[int]], upper: Array) -> Iterator[list[int]]:
    """Yield `entries` by `upper`, which each search lowers: the highest is the worst estimate."""
    heap = [(-upper[label, index], label, index) for label, index in entries]
    heapq.heapify(heap)
    while heap:
        key, label, index = heapq.heappop(heap)
        if key == -upper[label, index]:
            yield [label, index]
        else:
            heapq.heappush(heap, (-upper[label, index], label, index))


def _search_together(
    alternatives: Alternatives, minimizer: Minimizer, cutoffs: Iterable[float], node_count: int
) -> None:
    """Search for all open entries at once, below each of `cutoffs`, for at most `node_count`."""
    weights, lower = minimizer.data.get_weights(), alternatives.lower.reshape(-1)
    for cutoff in cutoffs:
        is_open = ~alternatives.get_settled_mask() & (alternatives.lower < cutoff)
        if not len(entries := np.flatnonzero(is_open)) or not node_count:
            continue
        targets = Targets(
            len(alternatives.data) + entries,
            np.minimum(alternatives.upper.ravel()[entries], cutoff),
            alternatives.max_objective < math.inf,
            node_count,
        )
        try:
            for h, objective in minimizer.iter_target_fits(weights, alternatives.penalty, targets):
                alternatives.offer(h, objective)
        finally:
            lower[entries] = np.maximum(lower[entries], targets.lower_bounds)
        node_count = targets.node_count


def _run_search(
    search: FitSearch,
    step_limit: int | None,
    alternatives: Alternatives,
    entry: tuple[int, int],
    forcing_weight: float,
) -> bool:
    """Record what `search` finds within `step_limit`. Return whether it ran to its end."""
    counter: AbstractContextManager[None] = count_steps() if step_limit else nullcontext()
    try:
        with counter, budget(step_limit and step_limit / STEPS_PER_SECOND):
            search.run()
    except BudgetSpent:
        checkpoint()  # raises again if the caller's deadline has passed too
        return False
    finally:
        if search.has_result:
            alternatives.offer(search.hypothesis, search.objective)
        is_impossible = search.lower_bound >= forcing_weight - alternatives.tolerance
        bound = math.inf if is_impossible else search.lower_bound
        alternatives.lower[entry] = max(alternatives.lower[entry], bound)
    return True


def _append_forcing_rows(alternatives: Alternatives) -> Dataset:
    """Return the data followed by each instance with each label, at weight 0."""
    data, scorer = alternatives.data, alternatives.scorer
    labels = np.concatenate([data.is_positive(), scorer.labels])
    return evolve(
        data,
        instances=data.instances.concat(scorer.instances),
        labels=Column(to_object_array([False, True]), labels.astype(np.int8)),
        positive=True,
        source_cells=None,
        rows=np.arange(1, len(labels) + 1),
        weights=np.concatenate([data.get_weights(), np.zeros(len(scorer.labels))]),
    )
