"""The hypotheses whose objective is within a bound, from the search for the least objective."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from vsframe.algorithms.boundary import Boundary
from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.errors import BudgetSpent, Unanswerable, Unlistable
from vsframe.language.protocol import H, HypothesisLanguage, get_complexity
from vsframe.runtime.progress import track_task
from vsframe.solvers.base import Solver, UnprovenVerdicts
from vsframe.solvers.best_fit.alternatives import Alternatives
from vsframe.solvers.best_fit.dispatch import select_minimizer
from vsframe.solvers.best_fit.error_sets import require_complete
from vsframe.solvers.best_fit.scoring import RowScorer
from vsframe.solvers.best_fit.search import FitSearch, Goal, get_tolerance
from vsframe.solvers.limits import MAX_LISTED


class BoundedErrorSolver(Solver[H]):
    """The hypotheses of `language` whose objective on `data` is at most `max_objective`.

    The objective is the weighted errors plus `penalty` times the complexity. Emptiness and labels
    come from the language's search for the least objective. Members, the size and votes come from
    listing `hypotheses`; a subclass that `solve_bounded` returns may override any of them.
    """

    def __init__(
        self, language: HypothesisLanguage[H], data: Dataset, max_objective: float, penalty: float
    ) -> None:
        super().__init__(language, data)
        self.max_objective, self.penalty = max_objective, penalty
        self.weights = data.get_weights()
        self.tolerance = get_tolerance(float(self.weights.sum()))
        self.scorer = RowScorer(language, data.instances, data.is_positive())
        self._known_member: tuple[H, float] | None = None

    def compute_objective(self, h: H) -> float:
        """Return the weighted errors of `h` plus the penalty for its complexity."""
        errors = float(self.weights[~self.scorer.compute_fits(h)].sum())
        return errors + (self.penalty and self.penalty * get_complexity(self.language, h))

    def __contains__(self, h: H) -> bool:
        return self.compute_objective(h) <= self.max_objective + self.tolerance

    def add_member(self, h: H) -> None:
        self._known_member = h, self.compute_objective(h)

    @cached_property
    def is_empty(self) -> bool:
        if self._known_member is None:
            minimizer = select_minimizer(self.language, self.data)
            cutoff = self.max_objective + 3 * self.tolerance
            with track_task("Searching for a hypothesis that fits"):
                search = FitSearch(minimizer, self.weights, self.penalty, Goal.ANY, cutoff).run()
            if require_complete(search).has_result:
                self._known_member = search.hypothesis, search.objective
        return self._known_member is None

    @cached_property
    def S(self) -> Boundary[H]:
        return self._get_boundary(is_general=False)

    @cached_property
    def G(self) -> Boundary[H]:
        return self._get_boundary(is_general=True)

    def _get_boundary(self, is_general: bool) -> Boundary[H]:
        if self.max_objective > 0:
            raise Unlistable(
                "A space that allows errors is a union of version spaces, which one S and G do not"
                " describe."
            )
        if self.is_empty:
            return Boundary([])
        raise Unlistable("This language has no generality order on these attributes, so no S or G.")

    @cached_property
    def has_converged(self) -> bool:
        return not self.is_empty and super().has_converged

    def members(self) -> Iterator[H]:
        if self.is_empty:
            return iter(())
        hypotheses, count = self.capabilities.hypotheses, self.capabilities.count
        if not hypotheses or (count and count() > MAX_LISTED):
            raise Unlistable(
                "The members cannot be listed or counted, since this language does not list its"
                f" hypotheses, or has more than {MAX_LISTED:,}."
            )
        return self._filter_members(hypotheses())

    def verdict(self, x: Instance) -> int:
        return int(self.verdicts(Instances.of([x], self.language.schema))[0])

    def verdicts(self, instances: Instances) -> Array:
        """A label is unanimous if no hypothesis within the bound gives the other one."""
        alternatives = self._create_alternatives(instances)
        reason: Unanswerable | None = None
        try:
            self.find_alternatives(alternatives)
        except BudgetSpent as error:
            reason = error
        limit = self.max_objective + self.tolerance
        is_impossible = alternatives.lower > limit
        verdicts = (is_impossible[0].astype(np.int8) - is_impossible[1])[alternatives.groups]
        is_proven = (verdicts != 0) | np.asarray((alternatives.upper <= limit).all(axis=0))[
            alternatives.groups
        ]
        if not is_proven.all():
            message = str(reason or "This language's search ended without proving every label.")
            raise UnprovenVerdicts(message, verdicts, is_proven)
        return np.asarray(verdicts)

    def find_member(self, x: Instance, label: bool) -> H:
        alternatives = self._create_alternatives(Instances.of([x], self.language.schema))
        alternatives.lower[int(not label)] = math.inf
        self.find_alternatives(alternatives)
        member: H = alternatives.hypotheses[int(label), 0]
        return member

    def _create_alternatives(self, instances: Instances) -> Alternatives:
        alternatives = Alternatives(
            self.language, self.data, instances, self.penalty, self.max_objective
        )
        if self._known_member:
            alternatives.offer(*self._known_member)
        return alternatives
