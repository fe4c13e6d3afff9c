"""The space of an `EnumeratedLanguage`, by evaluating its hypotheses on the rows."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from vsframe.algorithms.boundary import Boundary
from vsframe.data.column import Array
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.language.enumerated import EnumeratedLanguage
from vsframe.language.incomplete import fits_row
from vsframe.language.protocol import H
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.best_fit.list_search import ListMinimizer
from vsframe.solvers.best_fit.scoring import RowScorer
from vsframe.solvers.bounded import BoundedErrorSolver

_BLOCK_SIZE = 1024
_MIN_ROWS_TO_VECTORIZE = 32


class ListedSolver(BoundedErrorSolver[H]):
    language: EnumeratedLanguage[H]

    @cached_property
    def _descriptions(self) -> list[H]:
        """The members before equivalent ones are merged, which labels do not need."""
        with track_task("Evaluating the hypotheses"):
            if self.penalty or self.max_objective >= self.weights.min(initial=np.inf):
                return self._filter_by_objective()
            return self._filter_by_rows()

    def _filter_by_objective(self) -> list[H]:
        minimizer = ListMinimizer(self.language, self.data, self.language.list_descriptions)
        return [
            minimizer.hypotheses[start + index]
            for start, objectives in minimizer.iter_objectives(self.weights, self.penalty)
            for index in np.flatnonzero(objectives <= self.max_objective + self.tolerance).tolist()
        ]

    def _filter_by_rows(self) -> list[H]:
        """Most hypotheses fail on one of the first few rows, if those are in a random order."""
        rows, descriptions = self.scorer.distinct_rows, self.language.list_descriptions()
        rows = [rows[index] for index in np.random.default_rng(0).permutation(len(rows)).tolist()]
        rows.sort(key=lambda row: row[0].count(None))
        members: list[H] = []
        for start in range(0, len(descriptions), _BLOCK_SIZE):
            block = descriptions[start : start + _BLOCK_SIZE]
            for index, (x, label) in enumerate(rows):
                checkpoint(start / len(descriptions))
                if index == _MIN_ROWS_TO_VECTORIZE and self.capabilities.covers_many:
                    block = [h for h in block if h in self]
                    break
                if not (block := [h for h in block if fits_row(self.language, h, x, label)]):
                    break
            members += block
        return members

    @cached_property
    def is_empty(self) -> bool:
        return not self._descriptions

    @cached_property
    def _members(self) -> list[H]:
        return self.language.merge_equivalent(self._descriptions)

    def members(self) -> Iterator[H]:
        return iter(self._members)

    def _get_boundary(self, is_general: bool) -> Boundary[H]:
        if self.max_objective > 0 or not self.language.has_order:
            return super()._get_boundary(is_general)
        return Boundary(self.language.find_extremes(self._members, is_general))

    def verdicts(self, instances: Instances) -> Array:
        has_label, open_rows = np.zeros((2, len(instances)), bool), np.arange(len(instances))
        start = 0
        while start < len(self._descriptions) and len(open_rows):
            labels = np.arange(2 * len(open_rows)) >= len(open_rows)
            scorer = RowScorer(self.language, instances.take(np.tile(open_rows, 2)), labels)
            for h in self._descriptions[start : 2 * start + 2]:
                checkpoint(start / len(self._descriptions))
                has_label[:, open_rows] |= scorer.compute_fits(h).reshape(2, -1)
            start, open_rows = 2 * start + 2, np.flatnonzero(~has_label.all(axis=0))
        return np.asarray(has_label[1].astype(np.int8) - has_label[0])

    def split_votes(self, instances: Instances) -> Sequence[Fraction]:
        scorer = RowScorer(self.language, instances, np.ones(len(instances), bool))
        counts: Any = np.zeros(len(instances), np.int64)
        for done, h in enumerate(self._members):
            checkpoint(done / len(self._members))
            counts += scorer.compute_fits(h)
        return [Fraction(count, len(self._members)) for count in counts.tolist()]

    def find_member(self, x: Instance, label: bool) -> H:
        return next(h for h in self._descriptions if fits_row(self.language, h, x, label))
