"""Selecting the minimizer for a language."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.language.capabilities import get_capabilities
from vsframe.language.complement import Complement, ComplementLanguage
from vsframe.language.enumerated import EnumeratedLanguage
from vsframe.language.protocol import Language
from vsframe.language.union import UnionLanguage
from vsframe.solvers.best_fit.level_problem import encode_problem
from vsframe.solvers.best_fit.level_search import LevelMinimizer
from vsframe.solvers.best_fit.list_search import ListMinimizer
from vsframe.solvers.best_fit.operator_search import OperatorMinimizer
from vsframe.solvers.best_fit.search import FitSearch, Minimizer, Targets
from vsframe.solvers.best_fit.union_search import UnionMinimizer

_MAX_HYPOTHESES_TO_LIST = 10_000  # in a language that could also be searched by its operators


def select_minimizer(language: Language, data: Dataset) -> Minimizer:
    """Return the fastest minimizer that `language` supports, for the rows of `data`."""
    capabilities = get_capabilities(language)
    if isinstance(language, ComplementLanguage):
        base = select_minimizer(language.base, data.relabelled(~data.is_positive()))
        return _ComplementMinimizer(language, data, base)
    if capabilities.minimize_errors:
        return _CustomMinimizer(language, data)
    if isinstance(language, UnionLanguage) and not language.is_cheap_to_score(len(data)):
        return UnionMinimizer(language, data, partial(select_minimizer, language.base))
    if isinstance(language, EnumeratedLanguage):
        return ListMinimizer(language, data, language.list_descriptions)
    factors, hypotheses, count = capabilities.factors, capabilities.hypotheses, capabilities.count
    if factors and (problem := encode_problem(factors, data.instances, data.is_positive())):
        return LevelMinimizer(language, data, problem)
    if hypotheses and count and count() <= _MAX_HYPOTHESES_TO_LIST:
        return ListMinimizer(language, data, lambda: list(hypotheses()))
    return OperatorMinimizer(language, data)


class _CustomMinimizer(Minimizer):
    def minimize(self, search: FitSearch) -> None:
        assert self.scorer.capabilities.minimize_errors
        self.scorer.capabilities.minimize_errors(search)


class _ComplementMinimizer(Minimizer):
    """A complement fits the rows that its operand fits with the labels flipped."""

    def __init__(self, language: Language, data: Dataset, base: Minimizer) -> None:
        super().__init__(language, data)
        self.base = base
        self.find_fixed_fits = base.find_fixed_fits  # type: ignore[method-assign]

    def iter_target_fits(
        self, weights: Array, penalty: float, targets: Targets
    ) -> Iterator[tuple[Any, float]]:
        fits = self.base.iter_target_fits(weights, penalty, targets)
        return ((Complement(h), objective) for h, objective in fits)

    def list_trivial_hypotheses(self) -> list[Any]:
        return list(map(Complement, self.base.list_trivial_hypotheses()))

    def minimize(self, search: FitSearch) -> None:
        hint = None if search.hint is None else search.hint.operand
        cutoff = search.cutoff + (2 * self.tolerance if search.has_result else 0)
        inner = FitSearch(self.base, search.row_weights, search.penalty, search.goal, cutoff, hint)
        try:
            inner.run()
        finally:
            if inner.has_result:
                search.offer(Complement(inner.hypothesis))
            search.report_bound(inner.lower_bound)
