"""Labelled instances."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, field, fields, frozen

from vsframe.data.attributes import Attribute, Integer, Opaque, Real, Text
from vsframe.data.column import Array, Column
from vsframe.data.instances import Instances
from vsframe.data.python_input import Row, convert_values, encode_column, encode_table
from vsframe.data.schema import Instance, Schema
from vsframe.data.source_cells import SourceCells
from vsframe.data.source_metadata import SourceMetadata
from vsframe.errors import BadInput, format_option, some_of


class Example(NamedTuple):
    """One row of the two-class view."""

    x: Instance
    label: bool
    row: int


@frozen(eq=False, repr=False)
class Dataset:
    """Instances with their labels, however many classes there are.

    `positive` is the label that selects the two-class view, or `None` if none is chosen yet.
    `rows` numbers the rows from 1 as they stood in the table, and a subset keeps its numbers.
    `weights` has a float for each row, or is `None` if the rows are unweighted.
    Iterating gives the `Example`s of the two-class view.
    """

    schema: Schema
    instances: Instances
    labels: Column
    positive: Hashable
    rows: Array
    origin: SourceMetadata = field(factory=SourceMetadata)
    weights: Array | None = None
    source_cells: SourceCells | None = field(default=None, kw_only=True)

    @classmethod
    def from_rows(
        cls,
        instances: Iterable[Row],
        labels: Iterable[Any],
        schema: Schema | None = None,
        *,
        positive: Hashable = None,
        weights: Iterable[float] | None = None,
    ) -> "Dataset":
        """Create a dataset from Python values, whose text is not altered.

        Args:
            instances: Tuples or dicts, or else a data frame, an array or a dict of columns.
            labels: One for each instance.
            schema: The attributes; by default they are inferred.
            positive: The label of the concept. True and False need none.
            weights: A non-negative number for each instance.
        """
        if schema is None:
            table = encode_table(instances)
            if not table.columns or not len(table.columns[0]):
                raise BadInput("instances has no rows to infer the attributes from. Give a schema.")
            encoded = Instances(tuple(map(convert_values, table.columns)))
        else:
            encoded = Instances.of(instances, schema)
        classes = encode_labels(labels, len(encoded))
        if schema is None:
            schema = Schema(map(Column.infer_attribute, encoded.columns, table.get_names()))
        else:
            schema = widen_schema(schema, encoded)
        if positive is None and set(classes.values.tolist()) <= {False, True}:
            positive = True
        rows = np.arange(1, len(encoded) + 1)
        weight_array = validate_weights(weights, len(rows))
        return Dataset(schema, encoded, classes, positive, rows, weights=weight_array)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Example]:
        return map(Example, self.instances, self.is_positive().tolist(), self.rows.tolist())

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} rows: {some_of(self.schema.names)}>"

    def is_positive(self) -> Array:
        """Return the mask of the positive examples."""
        classes = self.labels.values.tolist()
        if self.positive is None:
            raise BadInput(
                f"In {self.origin.name}, which label is the concept? Column {self.origin.target}"
                f" has {some_of(classes)}. Choose one with {format_option('positive')}."
            )
        return self.labels.map_to_rows(
            np.array([label == self.positive for label in classes], bool)
        )

    def get_weights(self) -> Array:
        """Return each row's weight, which is 1 if the rows are unweighted."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def take(self, rows: Array | Sequence[int] | slice) -> "Dataset":
        """Return the examples at `rows`: indices from 0, a slice or a mask."""
        if not isinstance(rows, slice | np.ndarray):
            rows = np.array(rows, np.intp)
        return evolve(
            self,
            instances=self.instances.take(rows),
            labels=self.labels.take(rows),
            rows=self.rows[rows],
            weights=None if self.weights is None else self.weights[rows],
            source_cells=self.source_cells and self.source_cells.take(rows),
        )

    def complete(self) -> "Dataset":
        """Return the rows that have no missing value."""
        is_complete = self.instances.is_complete()
        return self if is_complete.all() else self.take(is_complete)

    def relabelled(self, is_positive: Array) -> "Dataset":
        """Return the same rows, labelled True or False by the mask `is_positive`."""
        labels = Column(np.array([False, True], object), is_positive.astype(np.int8))
        return evolve(self, labels=labels, positive=True)

    def appended(self, x: Row, label: bool) -> "Dataset":
        """Return the dataset with instance `x` added, at weight 1, in amortized constant time.

        `label` is True or False, and is stored as the table's own class.
        """
        return _AppendedDataset.create(self, None, x, label)

    def concat(self, other: "Dataset") -> "Dataset":
        """Return both two-class views over the merged schema, with `other`'s rows renumbered."""
        is_positive = np.concatenate([self.is_positive(), other.is_positive()])
        is_weighted = self.weights is not None or other.weights is not None
        combined = Dataset(
            self.schema.merge(other.schema),
            self.instances.concat(other.instances),
            self.labels.concat(other.labels),
            self.positive,
            np.concatenate([self.rows, other.rows + self.rows.max(initial=0)]),
            self.origin,
            np.concatenate([self.get_weights(), other.get_weights()]) if is_weighted else None,
            source_cells=SourceCells.concat(
                self.source_cells, len(self), other.source_cells, len(other)
            ),
        )
        return combined if self.positive == other.positive else combined.relabelled(is_positive)

    def restore_text(self, language_schema: Schema) -> "Dataset":
        """Undo the reader's changes to the columns that are `Opaque` in `language_schema`.

        They become `Text`, so that later instances are not altered either. Returns `self` if
        there is no such column.
        """
        attributes, columns = list(self.schema), list(self.instances.columns)
        indices = [
            index
            for index, (own, viewed) in enumerate(zip(attributes, language_schema, strict=True))
            if isinstance(viewed, Opaque) and not own.declared and not isinstance(own, Text)
        ]
        for index in indices:
            name, cost = attributes[index].name, attributes[index].cost
            if self.source_cells:
                columns[index] = self.source_cells.restore_column(name, columns[index])
            attributes[index] = Text(name, cost=cost).widened(
                columns[index].get_present_values().tolist()
            )
        if not indices:
            return self
        return evolve(self, schema=Schema(attributes), instances=Instances(tuple(columns)))


class _PendingRow(NamedTuple):
    """A node of a linked list, which the datasets of one `appended` loop share."""

    x: Instance
    label: bool
    previous: "_PendingRow | None"
    length: int


class _AppendedDataset(Dataset):
    """A dataset and some appended rows. Its fields are computed when one is first read."""

    __slots__ = ("_base", "_last_row")
    _base: Dataset
    _last_row: _PendingRow

    @classmethod
    def create(cls, base: Dataset, previous: _PendingRow | None, x: Row, label: bool) -> Dataset:
        if not isinstance(label, int | np.bool_) or label not in (False, True):
            raise BadInput(f"label must be True or False, got {label!r}.")
        if base.positive is None:
            base.is_positive()  # raises the error that lists the classes
        instance = Instances.of([x], base.schema)[0]
        for attribute, value in zip(base.schema, instance, strict=True):
            if value is not None and attribute.declared and not attribute.admits(value):
                raise BadInput(attribute.refusal(value))
        data = cls.__new__(cls)
        length = (previous.length if previous else len(base)) + 1
        object.__setattr__(data, "_base", base)
        object.__setattr__(data, "_last_row", _PendingRow(instance, bool(label), previous, length))
        return data

    def __len__(self) -> int:
        return self._last_row.length if hasattr(self, "_base") else len(self.rows)

    def appended(self, x: Row, label: bool) -> Dataset:
        if hasattr(self, "_base"):
            return self.create(self._base, self._last_row, x, label)
        return super().appended(x, label)

    def __getattr__(self, name: str) -> Any:
        """Python calls this only for a slot that is not set yet."""
        if name.startswith("_") or not hasattr(self, "_base"):
            raise AttributeError(name)
        combined = self._base.concat(self._encode_pending_rows())
        for attribute in fields(Dataset):
            object.__setattr__(self, attribute.name, getattr(combined, attribute.name))
        object.__delattr__(self, "_base")
        object.__delattr__(self, "_last_row")
        return getattr(self, name)

    def _encode_pending_rows(self) -> Dataset:
        rows: list[_PendingRow] = [self._last_row]
        while previous := rows[-1].previous:
            rows.append(previous)
        rows.reverse()
        positive = self._base.positive
        negatives = [name for name in self._base.labels.values.tolist() if name != positive]
        if len(negatives) != 1:
            negatives = [False if positive is True else f"not {positive}"]
        labels = [positive if row.label else negatives[0] for row in rows]
        instances = [row.x for row in rows]
        return Dataset.from_rows(instances, labels, self._base.schema, positive=positive)


def encode_labels(labels: Iterable[Any], row_count: int) -> Column:
    """Encode `labels`, of which there must be `row_count`, with none missing."""
    column = encode_column(labels).drop_unused_values()
    if len(column) != row_count:
        raise BadInput(f"There are {row_count} instances and {len(column)} labels.")
    if (column.codes < 0).any():
        raise BadInput(f"Row {column.codes.argmin() + 1} has no label. Leave it out.")
    return column


def validate_weights(weights: Any, row_count: int, name: str = "weights") -> Array | None:
    """Return `weights` as `row_count` non-negative floats. Errors call the parameter `name`."""
    if weights is None:
        return None
    try:
        array = np.array(list(weights) if isinstance(weights, Iterator) else weights, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise BadInput(f"{name} must be numbers: {error}.") from None
    if array.shape != (row_count,):
        raise BadInput(f"{name} must have shape ({row_count},), got {array.shape}.")
    if (is_invalid := ~np.isfinite(array) | (array < 0)).any():
        index = is_invalid.argmax()
        raise BadInput(
            f"{name} must be finite and at least 0, got {array[index]} in row {index + 1}."
        )
    return array


def widen_schema(schema: Schema, instances: Instances) -> Schema:
    """Widen `schema` to admit `instances`. A value outside a declared attribute is an error."""
    return Schema(map(_widen_attribute, schema, instances.columns))


def _widen_attribute(attribute: Attribute, column: Column) -> Attribute:
    values = column.get_present_values()
    new_values = values[~attribute.admits_each(values)].tolist()
    if new_values and attribute.declared:
        row_number = column.tolist().index(new_values[0]) + 1
        raise BadInput(f"Row {row_number}: {attribute.refusal(new_values[0])}")
    widened = attribute.widened(new_values)
    if type(widened) is Integer and not widened.declared and float in map(type, values.tolist()):
        return Real(widened.name, values=widened.values, cost=widened.cost, declared=False)
    return widened
