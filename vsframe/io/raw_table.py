"""A table whose cells have not been interpreted, whatever its source."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from vsframe.data.attributes import Attribute
from vsframe.data.column import Array
from vsframe.data.source_cells import RawColumn
from vsframe.errors import BadInput, did_you_mean, format_option, some_of
from vsframe.io.inference.normalization import get_name_key, normalize_name


@frozen
class Declarations:
    """What a file says about its columns, by name. The user's options take precedence.

    An attribute that is not `declared` gives only the column's type.
    """

    attributes: Mapping[str, Attribute] = field(factory=dict)
    categorical: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    target: str | None = None
    weight: str | None = None


@frozen(eq=False)
class RawTable:
    """Named columns of cells as written. Without a header they are named 1, 2, ...

    `rows` numbers the data rows. `decimal` is the decimal mark that the table shows, and
    `delimiter` its separator, if any. `weights` are those that the format itself has.
    """

    name: str
    names: tuple[str, ...]
    columns: tuple[RawColumn, ...]
    has_header: bool
    rows: Array
    declarations: Declarations = field(factory=Declarations)
    weights: Array | None = None
    decimal: str = ""
    delimiter: str = ""
    notes: tuple[str, ...] = ()
    encoding: str = ""

    @classmethod
    def from_columns(
        cls, name: str, header: Sequence[str] | None, columns: Sequence[RawColumn], **fields: Any
    ) -> "RawTable":
        """Create table `name`. A column that `header` does not name is called by its number."""
        if not columns:
            raise BadInput(f"{name} has no columns. Give a table with a row for each example.")
        header_names = map(normalize_name, header or [""] * len(columns))
        names = tuple(own or str(number) for number, own in enumerate(header_names, 1))
        rows = np.arange(1, len(columns[0]) + 1)
        return cls(name, names, tuple(columns), header is not None, rows, **fields)

    def take(self, mask: Array) -> "RawTable":
        if mask.all():
            return self
        indices = np.flatnonzero(mask)
        return evolve(
            self,
            columns=tuple(column.take(indices) for column in self.columns),
            rows=self.rows[indices],
            weights=None if self.weights is None else self.weights[indices],
        )

    def add_note(self, note: str) -> "RawTable":
        return evolve(self, notes=(*self.notes, note))

    def find_column(self, name: str) -> int | None:
        """Find the column called `name`, or else one that differs only in case and spacing."""
        similar = self._indices_by_key.get(get_name_key(name), [])
        matches = [index for index in similar if self.names[index] == name] or similar
        if len(matches) > 1:
            raise BadInput(
                f"In {self.name}, columns {matches[0] + 1} and {matches[1] + 1} are both named"
                f" {name!r}. Rename one."
            )
        return matches[0] if matches else None

    @cached_property
    def _indices_by_key(self) -> Mapping[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            indices.setdefault(get_name_key(name), []).append(index)
        return indices

    def get_column_index(self, name: str, parameter: str) -> int:
        """Resolve `name`, a column's name or number from 1, which the user gave as `parameter`."""
        if (index := self.find_column(name)) is not None:
            return index
        if name in map(str, range(1, len(self.names) + 1)):
            return int(name) - 1
        no_header = f" It was read without a header (see {format_option('header')})."
        raise BadInput(
            f"{self.name} has no column {name!r} for {format_option(parameter)}."
            f"{did_you_mean(name, self.names)}{'' if self.has_header else no_header}"
            f" Its columns are {some_of(self.names)}."
        )

    def make_cell_error(self, index: int, mask: Array, message: str) -> BadInput:
        """Return the error about column `index` in the first row under `mask`."""
        row = self.rows[mask.argmax()]
        return BadInput(f"In {self.name}, row {row}, column {self.names[index]}: {message}")
