"""The formula with the least objective: a local search, then a proof if the problem is small."""

from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from vsframe import FitSearch, Goal
from vsframe_normal_forms.best_fit.branch_and_bound import BranchAndBound
from vsframe_normal_forms.best_fit.candidates import list_candidates
from vsframe_normal_forms.best_fit.local_search import LocalSearch
from vsframe_normal_forms.best_fit.problem import FitProblem, build_problem
from vsframe_normal_forms.terms import select_by_mask
from vsframe_normal_forms.unions import find_small_member

if TYPE_CHECKING:
    from vsframe_normal_forms.language import NormalForm

_TIE_BREAK_SHARE = 1e-4
"""The share of the smallest row weight that is added to the penalty to prefer short formulas."""

_MAX_ROWS_WITHOUT_RESTARTS = 12  # the exact search is faster there
_MIN_SUBSET_ROWS = 128
_MAX_TIE_BREAK_CELLS = 20_000_000
_MAX_TIE_BREAK_NODES = 300


def minimize_errors(language: "NormalForm", search: FitSearch) -> None:
    """Offer formulas of `language` to `search`, and report what is proven about the optimum."""
    data = search.data
    signs = np.where(data.is_positive() != language.is_complemented, 1.0, -1.0)
    rows = language.index.encode_many(data.instances)
    problem = build_problem(language.index, rows, signs * data.get_weights())
    search.report_bound(problem.unavoidable_cost)
    strict_penalty = search.penalty + _TIE_BREAK_SHARE * np.abs(problem.gains).min(initial=1)
    search.offer(language.make_formula([]))
    search.offer(language.make_formula([()]))
    # A label or a margin needs one search for each instance, and has the best fit as its hint.
    has_restarts = search.hint is None or search.goal in (Goal.GOOD, Goal.SIMPLEST)
    has_restarts &= len(problem.gains) > _MAX_ROWS_WITHOUT_RESTARTS
    initial = [] if search.hint is None else search.hint.terms
    for terms in LocalSearch(problem, strict_penalty).iter_improvements(initial, has_restarts):
        search.offer(language.make_formula(terms))
        if search.is_complete and search.goal is not Goal.SIMPLEST:
            return
    if problem.is_sample or search.goal is Goal.GOOD:
        return
    if not search.is_complete:
        _prove_optimum(language, search, problem)
    if search.goal is Goal.SIMPLEST and search.is_complete:
        _shorten_optimum(language, search, problem, strict_penalty)


def _prove_optimum(language: "NormalForm", search: FitSearch, problem: FitProblem) -> None:
    """Run the exact search. If its matrices are too large, a subset of the rows gives a bound."""
    candidates = list_candidates(problem, search.penalty, search.cutoff)
    if candidates is None and not search.penalty:
        _check_consistency(language, search)
    while candidates is None:
        if search.is_complete or len(problem.gains) < _MIN_SUBSET_ROWS:
            return
        problem = problem.keep_heaviest_rows(len(problem.gains) // 4)
        candidates = list_candidates(problem, search.penalty, search.cutoff)
    exact_search = BranchAndBound(problem, candidates, search.cutoff)
    for terms in exact_search.iter_steps():
        if terms is not None:
            search.offer(language.make_formula(terms))
            exact_search.cutoff = min(exact_search.cutoff, search.cutoff)
        search.report_bound(min(exact_search.lower_bound, exact_search.cutoff))
    # The true objective is higher if rows were left out, or if minimization missed this formula.
    if exact_search.is_optimal(search.cutoff):
        search.mark_complete()
    else:
        search.report_bound(exact_search.cutoff)


def _check_consistency(language: "NormalForm", search: FitSearch) -> None:
    """Offer a formula that fits every row, or else prove that at least one is an error."""
    weights = search.data.get_weights()
    solver = language.solve(search.data.take(weights > 0))
    if solver.first_member is None:
        search.report_bound(float(weights[weights > 0].min()))
    else:
        member = find_small_member(solver.constraints.restrict(solver.first_member))
        search.offer(language.make_formula(select_by_mask(language.index.terms, member)))


def _shorten_optimum(
    language: "NormalForm", search: FitSearch, problem: FitProblem, penalty: float
) -> None:
    """Look briefly for a formula with the least objective and fewer literals."""
    cutoff = search.cutoff + (penalty - search.penalty) * search.complexity
    if problem.matches.size * len(problem.literals) > _MAX_TIE_BREAK_CELLS:
        return
    if (candidates := list_candidates(problem, penalty, cutoff)) is not None:
        for terms in islice(
            BranchAndBound(problem, candidates, cutoff).iter_steps(), _MAX_TIE_BREAK_NODES
        ):
            if terms is not None:
                search.offer(language.make_formula(terms))
