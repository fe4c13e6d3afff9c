"""The best-fit problem for a union of terms, as matrices of literals by distinct rows."""

from collections.abc import Iterable

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from vsframe_normal_forms.regions import make_region
from vsframe_normal_forms.terms import Term, TermIndex, group_rows

_MAX_MATRIX_CELLS = 20_000_000


@frozen(eq=False)
class FitProblem:
    """Choose terms to maximize `gains @ covered - penalty * literal count`.

    A row to include has a positive gain, and is covered by a term that covers some completion. A
    row to exclude has a negative gain, and is covered if all its completions are. `matches` says
    which rows each literal covers in that sense, and `overlaps` of which it covers a completion.
    """

    index: TermIndex
    literals: list[int]
    rows: NDArray[np.int32]
    gains: NDArray[np.float64]
    matches: NDArray[np.bool_]
    overlaps: NDArray[np.bool_]
    unavoidable_cost: float
    is_sample: bool

    @property
    def attributes(self) -> NDArray[np.intp]:
        """The attribute of each literal. They are in increasing order."""
        return np.array([self.index.attribute_of[abs(v)] for v in self.literals], np.intp)

    def keep_heaviest_rows(self, count: int) -> "FitProblem":
        """Return the relaxation that has `count` of the rows. Ties are broken at random."""
        order = np.random.default_rng(0).permutation(len(self.gains))
        kept = order[np.argsort(-np.abs(self.gains[order]), kind="stable")[:count]]
        return evolve(
            self,
            rows=self.rows[kept],
            gains=self.gains[kept],
            matches=self.matches[:, kept],
            overlaps=self.overlaps[:, kept],
        )

    def get_term(self, literal_indices: Iterable[int]) -> Term:
        return tuple(self.literals[i] for i in sorted(literal_indices))

    def find_jointly_covered(
        self, terms: list[Term], row_indices: NDArray[np.intp]
    ) -> NDArray[np.intp]:
        """Return the `row_indices` all of whose completions are in the union of `terms`."""
        region = make_region(self.index, 0, terms)
        return row_indices.compress(region.contains_many(self.rows[row_indices]))


def build_problem(
    index: TermIndex, rows: NDArray[np.int32], signed_weights: NDArray[np.float64]
) -> FitProblem:
    """Merge equal `rows`. Each of `signed_weights` is positive to include its row."""
    # An incomplete row can fit both labels, so its two labels do not cancel.
    is_separate = ~rows.all(axis=1) & (signed_weights > 0)
    keys, groups = group_rows(np.column_stack([rows, is_separate.astype(rows.dtype)]))
    included = np.bincount(groups, np.maximum(signed_weights, 0), len(keys))
    excluded = np.bincount(groups, np.maximum(-signed_weights, 0), len(keys))
    gains = (included - excluded).astype(np.float64)
    rows, gains = keys[gains != 0, :-1], gains[gains != 0]

    literals = [literal for a in range(len(index.sizes)) for literal in index.list_tests(a)]
    row_limit = _MAX_MATRIX_CELLS // max(1, len(literals))
    if is_sample := len(rows) > row_limit:
        kept, gains = _sample_by_priority(gains, row_limit)
        rows = rows[kept]
    overlaps = np.empty((len(literals), len(rows)), bool)
    matches, columns = np.empty_like(overlaps), np.ascontiguousarray(rows.T)
    for i, literal in enumerate(literals):
        column = columns[index.attribute_of[abs(literal)]]
        overlaps[i] = ((column == abs(literal)) == (literal > 0)) | (column == 0)
        matches[i] = overlaps[i] & ((column != 0) | (gains > 0))
    unavoidable_cost = float(np.minimum(included, excluded).sum())
    return FitProblem(index, literals, rows, gains, matches, overlaps, unavoidable_cost, is_sample)


def _sample_by_priority(
    gains: NDArray[np.float64], count: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return `count` row indices, with unbiased gains (Duffield, Lund and Thorup, 2007)."""
    priorities = np.abs(gains) / (1 - np.random.default_rng(0).random(len(gains)))
    order = np.argsort(-priorities)
    kept, threshold = order[:count], priorities[order[count]]
    return kept, np.sign(gains[kept]) * np.maximum(np.abs(gains[kept]), threshold)
