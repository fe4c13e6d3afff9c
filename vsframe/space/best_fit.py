"""The hypothesis with the least objective, its margins, and the rows that it makes suspect."""

import math
import warnings
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from attrs import field, frozen

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.errors import BudgetSpent, EmptySpace, UnprovenWarning
from vsframe.language.capabilities import get_capabilities
from vsframe.language.description import describe_by_name
from vsframe.language.protocol import Language
from vsframe.language.spec import LanguageSpec
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import (
    DEFAULT_TIMEOUT_SECONDS,
    Tier,
    get_timeout,
    limit_time,
    use_timeout,
)
from vsframe.solvers.best_fit.alternatives import Alternatives
from vsframe.solvers.best_fit.dispatch import select_minimizer
from vsframe.solvers.best_fit.penalty import choose_penalty
from vsframe.solvers.best_fit.scoring import RowScorer
from vsframe.solvers.best_fit.search import FitSearch, Goal, get_tolerance
from vsframe.solvers.dispatch import select_solver
from vsframe.space.error_bound import Penalty
from vsframe.space.imputation import iter_imputations
from vsframe.space.problem import Problem, Rows
from vsframe.space.schema_extension import find_new_values

_IMPUTATION_COUNT = 5


class Margins(NamedTuple):
    """The margins of some instances. Each field has one entry for each instance.

    `values` are the margins, and `is_exact` marks those that are proven. `covering` and `excluding`
    are the best hypotheses found that label the instance positive and negative. Where none was
    found the entry is `None`, and the margin is infinite.
    """

    values: Array
    is_exact: Array
    covering: list[Any]
    excluding: list[Any]


class Suspect(NamedTuple):
    """A training `row` whose `margin` favours the other label."""

    row: int
    margin: float
    is_exact: bool


@frozen(eq=False, repr=False)
class BestFit:
    """The best `hypothesis` that a search found. Make one with `vsframe.find_best`.

    `objective` is the weighted `error_count` plus `penalty` times `complexity`. No hypothesis of
    the language has an objective below `lower_bound`, and `is_optimal` says that the two meet. If
    they do not, `has_timed_out` says whether a longer `timeout` could help.
    """

    _problem: Problem = field(alias="problem")
    hypothesis: Any
    error_count: float
    complexity: int
    penalty: float
    objective: float
    lower_bound: float
    is_optimal: bool
    timeout: float | None
    has_timed_out: bool

    @property
    def spec(self) -> LanguageSpec:
        return self._problem.spec

    @property
    def language(self) -> Language:
        return self._problem.language

    @property
    def data(self) -> Dataset:
        """The rows that were fitted."""
        return self._problem.evidence

    def get_error_mask(self) -> Array:
        """Flag the rows of `data` that the hypothesis does not fit."""
        scorer = RowScorer(self.language, self.data.instances, self.data.is_positive())
        return ~scorer.compute_fits(self.hypothesis)

    def predict(self, xs: Rows) -> list[bool]:
        """Return whether the hypothesis covers each of `xs`.

        Where that depends on a missing value, it is the majority over five completions that take
        their values from the most similar training rows.
        """
        instances = self._problem.encode_instances(xs)
        find_new_values(self.language, self.data.schema, instances)  # raises for an invalid value
        labels = self._has_label(instances, True)
        rows = np.flatnonzero(~instances.is_complete())
        # A row has both labels or, if its completions cannot be listed, neither.
        if len(rows := rows[labels[rows] == self._has_label(instances.take(rows), False)]):
            completions = iter_imputations(
                self.language.schema, self.data.instances, instances.take(rows), _IMPUTATION_COUNT
            )
            labels[rows] = (
                np.mean([self._has_label(part, True) for part in completions], axis=0) > 0.5
            )
        predictions: list[bool] = labels.tolist()
        return predictions

    def _has_label(self, instances: Instances, label: bool) -> Array:
        """Flag the `instances` that have a completion to which the hypothesis gives `label`."""
        scorer = RowScorer(self.language, instances, np.full(len(instances), label))
        return np.array(scorer.compute_fits(self.hypothesis))

    def compute_margins(self, xs: Rows) -> list[float]:
        """Return the least objective with each of `xs` forced negative, less that with it positive.

        It warns if a margin is not proven within the timeout; `bound_margins` says which.
        """
        margins = self.bound_margins(xs)
        _warn_of_estimates(margins.is_exact.tolist(), "margins", "bound_margins")
        return [_to_number(value) for value in margins.values.tolist()]

    def bound_margins(self, xs: Rows) -> Margins:
        """Return the margins of `xs` that four times the timeout allows, marking those proven."""
        instances = self._problem.encode_instances(xs)
        objectives, is_exact = (
            np.full((2, len(instances)), math.inf),
            np.zeros(len(instances), bool),
        )
        hypotheses = np.full((2, len(instances)), None, object)
        with (
            suppress(BudgetSpent),
            track_task("Computing margins"),
            use_timeout(self.timeout),
            limit_time(Tier.FALLBACK),
        ):
            for rows, wider, part in self._problem.group_by_schema(instances, is_anchored=True):
                fit = (
                    self if wider is None else search_best(Problem(self.spec, wider), self.penalty)
                )
                alternatives = fit._find_alternatives(part)
                objectives[:, rows] = alternatives.upper[:, alternatives.groups]
                hypotheses[:, rows] = alternatives.hypotheses[:, alternatives.groups]
                is_settled = np.asarray(alternatives.get_settled_mask().all(axis=0))
                is_exact[rows] = is_settled[alternatives.groups] & fit.is_optimal
        is_known = np.isfinite(objectives).any(axis=0)
        values = np.subtract(
            objectives[0], objectives[1], out=np.zeros(len(instances)), where=is_known
        )
        tolerance = get_tolerance(float(self.data.get_weights().sum()))
        # Drop the rounding error of sums, and of `objective`, which keeps 12 digits.
        values[abs(values) <= 5 * tolerance] = 0
        values = values.round(max(9, -round(math.log10(tolerance))))
        return Margins(values, is_exact, hypotheses[1].tolist(), hypotheses[0].tolist())

    def _find_alternatives(self, instances: Instances) -> Alternatives:
        solver = select_solver(self.language, self.data, math.inf, self.penalty)
        alternatives = Alternatives(self.language, self.data, instances, self.penalty)
        alternatives.offer(self.hypothesis, self.objective)
        # Where this hypothesis has the label, a search could only repeat the one that found it.
        alternatives.lower[:] = np.where(
            alternatives.upper < math.inf, float(self.objective), float(self.lower_bound)
        )
        with suppress(BudgetSpent):
            solver.find_alternatives(alternatives)
        return alternatives

    def find_suspects(self) -> list[Suspect]:
        """Return the training rows whose margin opposes their label, the largest margin first."""
        wrong = self.data.take(self.get_error_mask())
        margins = self.bound_margins(wrong.instances)
        opposition = np.where(wrong.is_positive(), -margins.values, margins.values)
        is_unknown = np.isinf(opposition) & ~margins.is_exact  # no rival was found in time
        return [
            Suspect(
                int(wrong.rows[i]), _to_number(margins.values.item(i)), bool(margins.is_exact[i])
            )
            for i in np.lexsort((-opposition, is_unknown)).tolist()
            if opposition[i] > 0
        ]

    def rank_suspects(self) -> list[int]:
        """Return the row numbers of `find_suspects`, warning if their order is not proven."""
        suspects = self.find_suspects()
        _warn_of_estimates(
            [suspect.is_exact for suspect in suspects], "suspects' margins", "find_suspects"
        )
        return [suspect.row for suspect in suspects]

    def __repr__(self) -> str:
        proof = "optimal" if self.is_optimal else f"lower bound {self.lower_bound:g}"
        rule = describe_by_name(self.language, self.hypothesis)
        errors = "1 error" if self.error_count == 1 else f"{self.error_count:g} errors"
        return f"<BestFit {rule}: {errors}, objective {self.objective:g}, {proof}>"


def search_best(problem: Problem, penalty: Penalty) -> BestFit:
    """Search within the ambient timeout, and return the best hypothesis so far."""
    with track_task("Finding the best fit"):
        minimizer = select_minimizer(problem.language, problem.evidence)
        weights, hint, has_timed_out = problem.evidence.get_weights(), None, False
        with limit_time():
            if isinstance(penalty, str):
                penalty, hint = choose_penalty(minimizer)
            search = FitSearch(minimizer, weights, penalty, Goal.SIMPLEST, hint=hint)
            try:
                search.run()
            except BudgetSpent:
                has_timed_out = True
        if not search.has_result and not search.is_complete:
            with use_timeout(DEFAULT_TIMEOUT_SECONDS), limit_time(Tier.REQUIRED):  # any hypothesis
                search = FitSearch(minimizer, weights, penalty, Goal.ANY).run()
    if not search.has_result:
        raise EmptySpace(
            f"The language {problem.spec.title} offered no hypothesis on these attributes."
        )
    objective, lower_bound = _to_number(search.objective), search.lower_bound
    has_penalty = penalty and get_capabilities(problem.language).complexity
    if (weights % 1 == 0).all() and not (has_penalty and penalty % 1):  # so is every objective
        lower_bound = math.ceil(lower_bound - minimizer.tolerance)
    is_optimal = lower_bound >= search.objective - minimizer.tolerance
    return BestFit(
        problem,
        search.hypothesis,
        _to_number(search.error_count),
        search.complexity,
        penalty,
        objective,
        objective if is_optimal else _to_number(lower_bound),
        is_optimal,
        get_timeout(),
        has_timed_out,
    )


def _to_number(value: float) -> float:
    """Drop the rounding error of a sum, and return a whole number as an `int`."""
    value = float(f"{value:.12g}")
    return int(value) if value.is_integer() else value


def _warn_of_estimates(is_exact: list[bool], subject: str, method: str) -> None:
    if count := is_exact.count(False):
        warnings.warn(
            f"{count:,} of {len(is_exact):,} {subject} are estimates from the best hypotheses found"
            f" so far. {method} marks them, and a larger timeout may prove them.",
            UnprovenWarning,
            stacklevel=3,
        )
