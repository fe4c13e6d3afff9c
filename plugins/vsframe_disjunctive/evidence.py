"""What the examples say about a set of instances.

A complete row fixes the label of its instance. An incomplete row needs a *witness*: a completion
with its label. It is *open* if no complete row is one. A row with more free completions than the
opposite rows can take as witnesses is always satisfiable, so its completions are never listed. The
other open rows are *tight*, and go to a SAT solver.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import vsframe
from vsframe import Instance, SatSolver
from vsframe_disjunctive.rows import Domain, OverlapIndex, group_connected


class OpenRow(NamedTuple):
    x: Instance
    label: bool
    free_count: int | float
    """The number of its completions that no complete row labels."""


class Evidence:
    """The constraints of `positives` and `negatives`, which may be incomplete, on `domain`."""

    def __init__(
        self, domain: Domain, positives: Iterable[Instance], negatives: Iterable[Instance]
    ) -> None:
        self.domain = domain
        self.complete: dict[bool, dict[Instance, None]] = {True: {}, False: {}}
        self._incomplete: dict[bool, dict[Instance, None]] = {True: {}, False: {}}
        for label, rows in ((True, positives), (False, negatives)):
            for x in rows:
                (self._incomplete if domain.list_missing(x) else self.complete)[label][x] = None
        self._possible_labels: dict[tuple[Instance, bool], bool] = {}

    @cached_property
    def _complete_indexes(self) -> dict[bool, OverlapIndex]:
        return {label: OverlapIndex(self.domain, list(xs)) for label, xs in self.complete.items()}

    def _make_open_row(self, x: Instance, label: bool) -> OpenRow | None:
        """Return the row `x` with `label`, or `None` if a complete row is a witness for it."""
        if self._complete_indexes[label].find_contained(x):
            return None
        fixed_count = self._complete_indexes[not label].find_contained(x).bit_count()
        return OpenRow(x, label, self.domain.count_completions(x) - fixed_count)

    @cached_property
    def open_rows(self) -> list[OpenRow]:
        """The open rows that no other row implies, those with the fewest free completions first."""
        rows = []
        for label, incomplete_rows in self._incomplete.items():
            index = OverlapIndex(self.domain, list(incomplete_rows))
            for row_number, x in enumerate(incomplete_rows):
                if row_number % 64 == 63:
                    vsframe.checkpoint()
                if index.find_contained(x).bit_count() == 1 and (
                    row := self._make_open_row(x, label)
                ):
                    rows.append(row)
        return sorted(rows, key=lambda row: row.free_count)

    @cached_property
    def open_index(self) -> OverlapIndex:
        return OverlapIndex(self.domain, [row.x for row in self.open_rows])

    @cached_property
    def _open_masks(self) -> dict[bool, int]:
        positives = sum(row.label << i for i, row in enumerate(self.open_rows))
        return {True: positives, False: ~positives}

    def count_surplus_completions(self, row: OpenRow) -> int | float:
        """Return how many free completions of `row` remain if each opposite row takes one."""
        opposite_rows = self.open_index.find_overlapping(row.x) & self._open_masks[not row.label]
        return row.free_count - opposite_rows.bit_count()

    def group_rows(self, rows: list[OpenRow]) -> list[list[OpenRow]]:
        """Partition `rows` into groups between which no completion is shared."""
        index = OverlapIndex(self.domain, [row.x for row in rows])
        components = group_connected([index.find_overlapping(row.x) for row in rows])
        return [[rows[i] for i in component] for component in components]

    def iter_free_completions(self, row: OpenRow) -> Iterator[Instance]:
        opposite = self.complete[not row.label]
        return (y for y in self.domain.iter_completions(row.x) if y not in opposite)

    @cached_property
    def _tight_rows(self) -> dict[OpenRow, list[Instance]]:
        """The tight rows, with their free completions. One surplus is reserved for a query."""
        return {
            row: list(self.iter_free_completions(row))
            for row in self.open_rows
            if self.count_surplus_completions(row) <= 1
        }

    @cached_property
    def variables(self) -> dict[Instance, int]:
        """The SAT variable of each unseen instance whose label may be forced."""
        instances = dict.fromkeys(y for ys in self._tight_rows.values() for y in ys)
        return {y: variable for variable, y in enumerate(instances, 1)}

    @cached_property
    def _solver(self) -> SatSolver:
        solver = SatSolver(len(self.variables))
        for row, completions in self._tight_rows.items():
            solver.add_clauses([[self._get_literal(y, row.label) for y in completions]])
        return solver

    def _get_literal(self, x: Instance, label: bool) -> int:
        return self.variables[x] if label else -self.variables[x]

    @cached_property
    def is_consistent(self) -> bool:
        return self.complete[True].keys().isdisjoint(self.complete[False]) and (
            not self._tight_rows or self._solver.solve() is not None
        )

    def allows_label(self, x: Instance, label: bool) -> bool:
        """Return whether some consistent set gives `label` to `x`, or to a completion of it."""
        if self.domain.list_missing(x):
            row = self._make_open_row(x, label)
            if row is None or self.count_surplus_completions(row) > 0:
                return True
            return any(self.allows_label(y, label) for y in self.iter_free_completions(row))
        if x not in self.variables:
            return x not in self.complete[not label]
        if (x, label) not in self._possible_labels:
            model = self._solver.solve([self._get_literal(x, label)])
            self._possible_labels[x, label] = model is not None
        return self._possible_labels[x, label]

    def find_positives(self, x: Instance, label: bool) -> list[Instance]:
        """Return a consistent set that gives `label` to `x`, an undecided instance."""
        labels = {x: label}
        if self._tight_rows:
            model = self._solver.solve([self._get_literal(x, label)] if x in self.variables else [])
            assert model is not None
            for row, completions in self._tight_rows.items():
                witness = next(y for y in completions if (self.variables[y] in model) == row.label)
                labels[witness] = row.label
        for row in self.open_rows:
            if row not in self._tight_rows:
                witnesses = self.iter_free_completions(row)
                labels[next(y for y in witnesses if labels.get(y, row.label) == row.label)] = (
                    row.label
                )
        return [*self.complete[True], *(y for y in labels if labels[y])]
