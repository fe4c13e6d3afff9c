"""Deciding whether a table's first row is a header: by column types first, then by values."""

from collections.abc import Sequence
from functools import cached_property

from attrs import frozen

from vsframe.io.inference.boolean_labels import BOOLEAN_WORDS, find_boolean_pair
from vsframe.io.inference.column_types import parse_cell_moment
from vsframe.io.inference.normalization import MISSING_TOKENS, format_cell
from vsframe.io.inference.numbers import is_missing_number, is_numeral, parse_number
from vsframe.io.row_source import Line

_MAX_COLUMN_COUNT = 1000  # in a wider table, the rest add no evidence


def is_ordered_value(cell: str) -> bool:
    """Return whether `cell` is a number, a date or a time."""
    return is_numeral(cell) or parse_cell_moment(cell) is not None


@frozen(eq=False)
class FirstRow:
    """A `line` with the lines `below` it. The labels are in column `label_index`."""

    line: Line
    below: Sequence[Line]
    label_index: int

    def is_header(self) -> bool | None:
        """Return whether the line is a header, or None if the evidence conflicts."""
        ordered_columns = [i for i in self._cells if self._get_column_type(i) == "ordered"]
        numbers = [self._cells[i] for i in ordered_columns if is_ordered_value(self._cells[i])]
        has_word_above_numbers = any(
            not is_ordered_value(cell) and not is_missing_number(cell)
            for cell in map(self._cells.get, ordered_columns)
            if cell
        )
        has_number_above_words = not self._label_fits and any(
            is_ordered_value(cell) and self._get_column_type(i) == "text"
            for i, cell in self._cells.items()
        )
        types_say_header = has_word_above_numbers or has_number_above_words
        if numbers:
            names_a_column = types_say_header or self._is_foreign_to_boolean(self.label_index)
            if _are_column_numbers(numbers) and not self._label_fits:
                return True if names_a_column or len(numbers) > 2 else None
            return None if names_a_column else False
        if types_say_header:
            label = self._keys.get(self.label_index, "")
            is_boolean = label in BOOLEAN_WORDS and len(label) > 1  # a column y may hold y and n
            return None if self._label_fits and (is_boolean or self._recurring_attributes) else True
        return not self._values_say_data()

    @property
    def only_label_recurs(self) -> bool:
        """Whether the label is the only sign that the line is data."""
        has_numbers = any(is_ordered_value(self._cells[i]) for i in self._attribute_indices)
        return bool(self.below) and not self._recurring_attributes and not has_numbers

    @cached_property
    def recurring_indices(self) -> set[int]:
        """The columns that have the line's cell again."""
        return {index for index, key in self._keys.items() if key in self._column_keys[index]}

    def is_above_boolean_pair(self, index: int) -> bool:
        keys = self._column_keys.get(index, ())
        return len(keys) == 2 and find_boolean_pair(keys) is not None

    def _values_say_data(self) -> bool:
        indices = self._attribute_indices
        if self._label_fits:  # unless this is a truth table whose last column is called F
            is_long = len(indices) > 1 and len({tuple(line.cells) for line in self.below}) > 2
            return not (is_long and all(map(self._is_foreign_to_boolean, indices)))
        decimals = [i for i in indices if isinstance(parse_number(self._cells[i]), float)]
        is_all_numbers = all(map(is_numeral, self._cells.values()))
        if is_all_numbers and _are_column_numbers(list(self._cells.values())):
            return False
        return is_all_numbers or 2 * len({*self._recurring_attributes, *decimals}) > len(indices)

    def _is_foreign_to_boolean(self, index: int) -> bool:
        """Return whether the cell is another word above a column of yes and no."""
        if index not in self._cells or is_missing_number(cell := self._cells[index]):
            return False
        keys = self._column_keys[index]
        is_foreign = not is_numeral(cell) and not find_boolean_pair({self._keys[index], *keys})
        return is_foreign and bool(find_boolean_pair(keys)) and (len(keys) > 1 or len(cell) < 3)

    def _get_column_type(self, index: int) -> str:
        keys = [key for key in self._column_keys[index] if not is_missing_number(key)]
        are_ordered = {is_ordered_value(key.upper()) for key in keys}
        return "ordered" if are_ordered == {True} else "text" if are_ordered == {False} else ""

    @cached_property
    def _label_fits(self) -> bool:
        """Whether the label recurs below, or completes a pair such as yes and no."""
        if (label := self._keys.get(self.label_index)) is None:
            return False
        labels = self._column_keys[self.label_index]
        return label in labels or bool(find_boolean_pair({label, *labels}))

    @property
    def _attribute_indices(self) -> list[int]:
        return [index for index in self._cells if index != self.label_index]

    @property
    def _recurring_attributes(self) -> set[int]:
        return self.recurring_indices - {self.label_index}

    @cached_property
    def _cells(self) -> dict[int, str]:
        return {
            index: cell
            for index, cell in enumerate(self.line.cells)
            if (index < _MAX_COLUMN_COUNT or index == self.label_index)
            and cell not in MISSING_TOKENS
        }

    @cached_property
    def _keys(self) -> dict[int, str]:
        return {index: _normalize_cell(cell) for index, cell in self._cells.items()}

    @cached_property
    def _column_keys(self) -> dict[int, set[str]]:
        """The distinct cells below each cell, without a header that joined files repeat."""
        indices = {*self._cells, self.label_index}
        others = [line for line in self.below if line.cells != self.line.cells]
        keys = {index: _collect_keys(others, index) for index in indices}
        labels, label = keys[self.label_index], self._keys.get(self.label_index)
        if len(others) == len(self.below) or any(
            keys[i] and all(map(is_numeral, keys[i])) and not is_numeral(cell)
            for i, cell in self._cells.items()
        ):
            return keys
        if len(labels) == 2 and find_boolean_pair(labels) and label not in BOOLEAN_WORDS:
            return keys
        return {index: _collect_keys(self.below, index) for index in indices}


def _collect_keys(lines: Sequence[Line], index: int) -> set[str]:
    cells = {line.cells[index] for line in lines if index < len(line.cells)}
    return {_normalize_cell(cell) for cell in cells if cell not in MISSING_TOKENS}


def _normalize_cell(cell: str) -> str:
    number = parse_number(cell)
    return cell.casefold() if number is None else format_cell(number)


def _are_column_numbers(cells: Sequence[str]) -> bool:
    """Return whether `cells` are 0, 1, ... or 1, 2, ..., as pandas and R name columns."""
    numbers = [str(number) for number in range(len(cells) + 1)]
    return len(cells) > 1 and list(cells) in (numbers[:-1], numbers[1:])
