"""Selecting the solver from what a language offers. No other module depends on a solver's class."""

from functools import partial
from typing import Any

from vsframe.algorithms.find_s import has_unique_cover
from vsframe.data.dataset import Dataset
from vsframe.language.capabilities import get_capabilities
from vsframe.language.complement import ComplementLanguage
from vsframe.language.enumerated import EnumeratedLanguage
from vsframe.language.protocol import Language
from vsframe.solvers.base import Solver
from vsframe.solvers.bounded import BoundedErrorSolver
from vsframe.solvers.chains.negatives_only import NegativesOnlySolver
from vsframe.solvers.chains.partial_anchor import PartialAnchorSolver
from vsframe.solvers.chains.solver import Chained
from vsframe.solvers.complement import ComplementSolver
from vsframe.solvers.generic import Solution
from vsframe.solvers.listed import ListedSolver
from vsframe.solvers.partitioned import PartitionedSolver


def select_solver(
    language: Language, data: Dataset, max_objective: float = 0, penalty: float = 0
) -> Solver[Any]:
    """Return the solver of the hypotheses whose objective on `data` is at most `max_objective`.

    The defaults give the strict version space. Nothing is computed until it is requested.
    """
    if isinstance(language, ComplementLanguage):
        flipped = data.relabelled(~data.is_positive())
        base = select_solver(language.base, flipped, max_objective, penalty)
        return ComplementSolver(language, data, base)
    capabilities = get_capabilities(language)
    is_strict = max_objective == 0 and penalty == 0
    solver: Solver[Any] | None = None
    if (
        is_strict
        and capabilities.solve
        and (capabilities.solves_incomplete_rows or data.instances.is_complete().all())
    ):
        solver = capabilities.solve(data)
    uses_operators = is_strict and capabilities.has_operators
    if solver is None and capabilities.solve_bounded and not uses_operators:
        solver = capabilities.solve_bounded(data, max_objective, penalty)
    if solver is not None:
        return solver
    if isinstance(language, EnumeratedLanguage) and language.is_listable:
        return ListedSolver(language, data, max_objective, penalty)
    if not capabilities.has_operators:
        return BoundedErrorSolver(language, data, max_objective, penalty)
    if not is_strict:
        solve_strict = partial(select_solver, language)
        return PartitionedSolver(language, data, max_objective, penalty, solve_strict)
    if capabilities.chains:
        if has_unique_cover(language, data):
            return Chained(language, data)
        if data.is_positive().any():
            return (PartialAnchorSolver if capabilities.factors else Solution)(language, data)
        if capabilities.factors or (capabilities.count and data.instances.is_complete().all()):
            return NegativesOnlySolver(language, data)
    return Solution(language, data)
