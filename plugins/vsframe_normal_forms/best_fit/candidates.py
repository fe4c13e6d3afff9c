"""Listing the terms that can be part of an optimal union."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import vsframe
from vsframe_normal_forms.best_fit.problem import FitProblem
from vsframe_normal_forms.terms import Term

_MAX_LEVEL_OPERATIONS = 1_000_000_000
_MAX_CANDIDATE_CELLS = 8_000_000
_MAX_DOMINANCE_OPERATIONS = 1_000_000_000
_MAX_DOMINANCE_TERMS = 3000


class Candidates(NamedTuple):
    """Terms, with a row of `matches` and of `overlaps` for each, as `FitProblem` defines them."""

    terms: list[Term]
    costs: NDArray[np.float64]
    matches: NDArray[np.bool_]
    overlaps: NDArray[np.bool_]


def list_candidates(problem: FitProblem, penalty: float, cutoff: float) -> Candidates | None:
    """Return terms that include those of some optimal union, if its objective is below `cutoff`.

    Each literal costs `penalty`. Return `None` if the terms are too many to hold.
    """
    gains, attributes = problem.gains, problem.attributes
    included, excluded = np.maximum(gains, 0), np.maximum(-gains, 0)
    matrix = problem.matches.T.astype(np.float64)
    # Without a penalty, a term with ≠ is no better than the terms with = of which it is the union.
    is_useful = (np.array(problem.literals, np.intp) > 0) | (penalty > 0)
    prefixes, levels = np.zeros((1, 0), np.intp), [np.zeros((1, 0), np.intp)]
    for length in range(1, problem.index.k + 1):
        vsframe.checkpoint()
        if len(prefixes) * max(matrix.size, 100 * len(gains)) > _MAX_LEVEL_OPERATIONS:
            return None
        # No refinement improves a term that overlaps no excluded row.
        overlaps = problem.overlaps[prefixes].all(axis=1)
        prefixes = prefixes[(overlaps & (gains < 0)).any(axis=1)]
        covers = problem.matches[prefixes].all(axis=1)
        last_attributes = attributes[prefixes].max(axis=1, initial=-1)
        is_viable = (attributes > last_attributes[:, None]) & is_useful
        is_viable &= (covers * included) @ matrix > penalty * length
        costs = problem.unavoidable_cost + (covers * excluded) @ matrix + penalty * length
        levels.append(_extend_prefixes(prefixes, is_viable & (costs < cutoff)))
        prefixes = _extend_prefixes(prefixes, is_viable)
        if sum(map(len, levels)) * len(gains) > _MAX_CANDIDATE_CELLS:
            return None
    terms = [problem.get_term(term) for level in levels for term in level.tolist()]
    candidates = Candidates(
        terms,
        penalty * np.array(list(map(len, terms)), np.float64),
        np.vstack([problem.matches[level].all(axis=1) for level in levels]),
        np.vstack([problem.overlaps[level].all(axis=1) for level in levels]),
    )
    return _remove_dominated(candidates, gains > 0)


def _extend_prefixes(prefixes: NDArray[np.intp], is_chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
    parents, literals = np.nonzero(is_chosen)
    return np.column_stack([prefixes[parents], literals])


def _remove_dominated(candidates: Candidates, is_included: NDArray[np.bool_]) -> Candidates:
    """Drop each term for which another, at no more cost, gains every row and loses no other."""
    terms, costs, matches, overlaps = candidates
    if len(terms) > _MAX_DOMINANCE_TERMS or len(terms) * matches.size > _MAX_DOMINANCE_OPERATIONS:
        return candidates
    vsframe.checkpoint()
    may_be_wrong = (overlaps != is_included).astype(np.float32)
    may_be_right = (matches == is_included).astype(np.float32)
    dominates = (may_be_wrong @ may_be_right.T == 0) & (costs[:, None] <= costs)
    # Of terms that dominate each other, the first is kept.
    is_kept = ~(dominates & ~np.tril(dominates.T)).any(axis=0)
    kept_terms = [terms[i] for i in np.flatnonzero(is_kept)]
    return Candidates(kept_terms, costs[is_kept], matches[is_kept], overlaps[is_kept])
