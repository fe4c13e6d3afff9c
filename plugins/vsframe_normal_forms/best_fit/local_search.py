"""A good union of terms, quickly: add, replace or drop one term at a time, with restarts."""

import math
import random
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

import vsframe
from vsframe_normal_forms.best_fit.problem import FitProblem
from vsframe_normal_forms.terms import Term

_Candidate = tuple[int, ...]
"""A term, as indices into the problem's literals."""

_OPERATIONS_PER_LEVEL = 30_000_000
_MIN_BEAM_WIDTH, _MAX_BEAM_WIDTH = 8, 128
_EXCLUDED_ROW_SCALES = (2, 8, 1000)
"""Each restart first weights the excluded rows by one of these, to prefer purer terms."""

_FIRST_REPORT_TERM_COUNT = 8
_MAX_DESCENT_ROUNDS = 20
_MAX_PERTURBATIONS = 12
_MAX_PERTURBATION_OPERATIONS = 1_000_000_000


class LocalSearch:
    """Searches `problem`, with a cost of `penalty`, which must be positive, for each literal."""

    def __init__(self, problem: FitProblem, penalty: float) -> None:
        self._problem, self._penalty = problem, penalty
        self._matrix = problem.matches.astype(np.float32)
        self._attributes = problem.attributes
        self._is_negated = np.array(problem.literals) < 0
        affordable_width = _OPERATIONS_PER_LEVEL // max(1, problem.matches.size)
        self._beam_width = min(max(affordable_width, _MIN_BEAM_WIDTH), _MAX_BEAM_WIDTH)
        self._operation_count = 0
        self._best: list[_Candidate] = []

    def iter_improvements(
        self, initial: Sequence[Term], has_restarts: bool
    ) -> Iterator[list[Term]]:
        """Yield successively better unions. The first descent starts from the `initial` terms."""
        positions = {literal: i for i, literal in enumerate(self._problem.literals)}
        first_start = [tuple(map(positions.__getitem__, term)) for term in initial]
        best_cost, gains = math.inf, self._problem.gains
        for terms in self._iter_solutions(first_start, has_restarts):
            gain = float(gains @ (self._count_covers(terms) > 0))
            cost = self._penalty * sum(map(len, terms)) - gain
            if cost < best_cost - self._penalty / 1024:
                self._best, best_cost = terms, cost
                yield list(map(self._problem.get_term, terms))

    def _iter_solutions(
        self, terms: list[_Candidate], has_restarts: bool
    ) -> Iterator[list[_Candidate]]:
        gains, term_limit = self._problem.gains, _FIRST_REPORT_TERM_COUNT
        # A long formula is reported while it grows, so that a timeout does not lose it.
        while len(terms := self._add_terms(terms, gains, term_limit)) >= term_limit:
            yield terms
            term_limit *= 4
        yield self._descend(terms, gains)
        for start in self._iter_restarts() if has_restarts else ():
            yield self._descend(start, gains)

    def _iter_restarts(self) -> Iterator[list[_Candidate]]:
        gains, rng = self._problem.gains, random.Random(0)
        for scale in _EXCLUDED_ROW_SCALES:
            yield self._descend([], np.where(gains < 0, gains * scale, gains))
        for _ in range(min(_MAX_PERTURBATIONS, 2 * len(self._best) + 2)):
            if self._operation_count > _MAX_PERTURBATION_OPERATIONS:
                return
            # Rebuild half of the terms under random row weights that favour purer terms.
            noise = np.random.default_rng(rng.getrandbits(32)).exponential(size=len(gains))
            noise[gains < 0] *= rng.uniform(1, 3)
            yield self._add_terms(rng.sample(self._best, len(self._best) // 2), gains * noise)

    def _count_covers(self, terms: list[_Candidate]) -> NDArray[np.intp]:
        counts = np.zeros(len(self._problem.gains), np.intp)
        for term in terms:
            counts += self._match_rows(term)
        return counts

    def _match_rows(self, term: _Candidate) -> NDArray[np.bool_]:
        return np.asarray(self._problem.matches[list(term)].all(axis=0))

    def _add_terms(
        self, terms: list[_Candidate], gains: NDArray[np.float64], term_limit: float = math.inf
    ) -> list[_Candidate]:
        """Return `terms` extended greedily, while that is profitable, to at most `term_limit`."""
        terms, gains = list(terms), gains * (self._count_covers(terms) == 0)
        while len(terms) < term_limit and (term := self._find_term(gains, 0)) is not None:
            terms.append(term)
            gains[self._match_rows(term)] = 0
        return terms

    def _descend(self, terms: list[_Candidate], gains: NDArray[np.float64]) -> list[_Candidate]:
        """Add terms, then refit each to the rows that the others leave, until nothing changes."""
        for _ in range(_MAX_DESCENT_ROUNDS):
            terms = self._add_terms(terms, gains)
            refitted, cover_counts = [], self._count_covers(terms)
            for term in terms:
                cover_counts -= self._match_rows(term)
                residual_gains = gains * (cover_counts == 0)
                profit = self._compute_profit(term, residual_gains)
                replacement = self._find_term(residual_gains, max(profit, 0))
                if replacement is not None or profit > 0:
                    refitted.append(term if replacement is None else replacement)
                    cover_counts += self._match_rows(refitted[-1])
            if refitted == terms:
                break
            terms = refitted
        return terms

    def _compute_profit(self, term: _Candidate, gains: NDArray[np.float64]) -> float:
        return float(gains @ self._match_rows(term)) - self._penalty * len(term)

    def _find_term(self, gains: NDArray[np.float64], min_profit: float) -> _Candidate | None:
        """Return the most profitable term that a beam search finds, if it exceeds `min_profit`."""
        vsframe.checkpoint()
        included_total, excluded_total = gains[gains > 0].sum(), -gains[gains < 0].sum()
        if included_total <= min_profit:
            return None
        # The beam is ranked with both labels weighted equally, which favours terms worth refining.
        balanced = np.where(gains > 0, gains / included_total, gains / (excluded_total or 1))
        weights = np.array([gains, balanced], np.float32)
        beam, finalists = list[_Candidate]([()]), list[_Candidate]([()])
        covers = np.ones((1, len(gains)), np.float32)
        for length in range(1, self._problem.index.k + 1):
            is_last = length == self._problem.index.k
            weighted = covers * weights[: 1 if is_last else 2, None]
            scores = weighted.reshape(-1, len(gains)) @ self._matrix.T
            scores = scores.reshape(len(weighted), len(beam), -1)
            self._operation_count += scores.size * len(gains)
            used_attributes = self._attributes[beam_array := np.array(beam, np.intp)]
            scores[:, (used_attributes[:, :, None] == self._attributes).any(axis=1)] = -np.inf
            # Of equally good terms, the one with the fewest ≠ is the easiest to read.
            negation_counts = self._is_negated[beam_array].sum(axis=1)[:, None] + self._is_negated
            ranks = np.where(scores[0] == scores[0].max(), negation_counts, np.inf)
            parent, literal = divmod(int(ranks.argmin()), len(self._attributes))
            finalists.append((*beam[parent], literal))
            if not is_last:
                beam = self._select_beam(beam, scores)
                covers = self._problem.matches[np.array(beam)].all(axis=1).astype(np.float32)
        best = max(finalists, key=lambda term: self._compute_profit(term, gains))
        return (
            best if self._compute_profit(best, gains) > min_profit + self._penalty / 1024 else None
        )

    def _select_beam(self, beam: list[_Candidate], scores: NDArray[np.float32]) -> list[_Candidate]:
        """Extend `beam` by one literal, alternating between the two rankings in `scores`."""
        flat_scores = scores.reshape(2, -1)
        rankings = np.argsort(-flat_scores, axis=1, kind="stable")[:, : 2 * self._beam_width]
        positions = rankings.T.ravel()
        extended: dict[_Candidate, None] = {}
        for position in positions[np.isfinite(flat_scores[0, positions])].tolist():
            parent, literal = divmod(position, len(self._attributes))
            extended[tuple(sorted((*beam[parent], literal)))] = None
            if len(extended) == self._beam_width:
                break
        return list(extended)
