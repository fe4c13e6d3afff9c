"""The state of one anytime search: the best hypothesis so far, and a proven lower bound."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np
from attrs import define, evolve

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.language.protocol import Language, get_complexity
from vsframe.solvers.best_fit.scoring import RowScorer

_MAX_FORCED_COMPLEXITY = 2**16


class Goal(Enum):
    """What the caller of a search needs: any hypothesis, a good one, the best, or the simplest."""

    ANY = auto()  # any hypothesis below the cutoff
    GOOD = auto()  # a good hypothesis for little effort, without a proof
    BEST = auto()  # the least objective
    SIMPLEST = auto()  # the least complexity among those with the least objective


def get_tolerance(total_weight: float) -> float:
    """Return the difference within which two objectives are equal, given rounding in sums."""
    return 1e-9 * min(1, total_weight or 1) + 1e-12 * total_weight


@define(eq=False)
class Targets:
    """`rows` that each need a hypothesis that fits it, with an objective below its own cutoff.

    With `needs_any` the first such hypothesis settles a row, and otherwise it lowers the cutoff. A
    search spends `node_count`, and leaves in `lower_bounds` what it has proven for each row.
    """

    rows: Array
    cutoffs: Array
    needs_any: bool
    node_count: int
    lower_bounds: Array | float = 0.0


class Minimizer(ABC):
    """Minimizes the objective on the rows of `data`, for any weights. It may cache an encoding."""

    def __init__(self, language: Language, data: Dataset) -> None:
        self.language, self.data, self.labels = language, data, data.is_positive()
        self.scorer = RowScorer(language, data.instances, self.labels)
        self.total_weight = float(data.get_weights().sum())
        self.tolerance = get_tolerance(self.total_weight)

    @abstractmethod
    def minimize(self, search: "FitSearch") -> None:
        """Advance `search` until it is complete, makes no progress, or times out."""

    def find_fixed_fits(self, weights: Array, penalty: float, cutoff: float) -> Array:
        """Return 1 for rows that every hypothesis below `cutoff` fits, and -1 for those none fits.

        It uses only cheap arguments, and gives 0 wherever they do not decide.
        """
        return np.zeros(len(weights), np.int8)

    def iter_target_fits(
        self, weights: Array, penalty: float, targets: Targets
    ) -> Iterator[tuple[Any, float]]:
        """Yield hypotheses that improve `targets`, with their objectives, from one shared search.

        The default finds and proves nothing, which leaves each target to a search of its own.
        """
        return iter(())

    def needs_more_terms(self, weights: Array, term_count: int) -> bool:
        """Return whether every union of `term_count` hypotheses errs on a row that has a weight.

        Like `find_fixed_fits` it is incomplete: `False` proves nothing.
        """
        return False

    def list_trivial_hypotheses(self) -> list[Any]:
        """Return hypotheses that are known without a search."""
        return []

    def get_forcing_weight(self, penalty: float) -> float:
        """Return a row weight above the objective of any hypothesis that fits that row."""
        return 3 * (self.total_weight or 1) + penalty * _MAX_FORCED_COMPLEXITY


class FitSearch:
    """What `minimize_errors` receives: a problem, and the methods that record its progress.

    The objective is the total weight of the rows of `data` that a hypothesis does not fit, plus
    `penalty` times its complexity. Only objectives below `cutoff` matter, and it falls with each
    better offer. `hint` is a hypothesis that was good on a similar problem, or `None`. An instance
    whose label is forced is a row with a weight above the cutoff.
    """

    def __init__(
        self,
        minimizer: Minimizer,
        weights: Array,
        penalty: float,
        goal: Goal = Goal.BEST,
        cutoff: float = math.inf,
        hint: Any = None,
    ) -> None:
        self.minimizer, self.row_weights, self.penalty = minimizer, weights, penalty
        self.goal, self.cutoff, self.hint = goal, cutoff, hint
        self.hypothesis: Any = None
        self.objective, self.error_count, self.complexity = math.inf, math.inf, 0
        self.lower_bound = 0.0

    @cached_property
    def data(self) -> Dataset:
        """The rows that have a weight, with `get_weights()` giving it."""
        return evolve(self.minimizer.data, weights=self.row_weights).take(self.row_weights > 0)

    @property
    def has_result(self) -> bool:
        return self.objective < math.inf

    @property
    def is_complete(self) -> bool:
        """Whether the lower bound has reached the cutoff, so that nothing is left to find."""
        return self.lower_bound >= self.cutoff - self.minimizer.tolerance

    def offer(self, h: Any) -> float:
        """Keep `h` if it is the best so far, and return its objective.

        Of equal objectives the lower complexity is kept, and then the earlier offer.
        """
        error_count = float(self.row_weights[~self.minimizer.scorer.compute_fits(h)].sum())
        complexity = get_complexity(self.minimizer.language, h)
        objective, tolerance = error_count + self.penalty * complexity, self.minimizer.tolerance
        is_simpler_tie = (
            abs(objective - self.objective) <= tolerance and complexity < self.complexity
        )
        if objective < self.cutoff - tolerance or is_simpler_tie:
            self.hypothesis, self.objective = h, objective
            self.error_count, self.complexity = error_count, complexity
            self.cutoff = -math.inf if self.goal is Goal.ANY else objective
        return objective

    def report_bound(self, lower_bound: float) -> None:
        """Record a proof that no hypothesis has an objective below `lower_bound`."""
        self.lower_bound = max(self.lower_bound, min(lower_bound, self.cutoff))

    def mark_complete(self) -> None:
        """Record a proof that no hypothesis has an objective below `cutoff`."""
        self.report_bound(math.inf)

    def run(self) -> "FitSearch":
        """Run the minimizer. At a timeout this raises, and the attributes keep the progress."""
        if self.hint is not None:
            self.offer(self.hint)
        if not self.is_complete or self.goal is Goal.SIMPLEST:
            self.minimizer.minimize(self)
        return self
