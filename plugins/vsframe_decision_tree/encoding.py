"""The candidate tests of a schema, and instances as bin numbers.

An attribute with k tests has k + 1 bins. Test j of an ordered attribute is true for bins 0 to j.
Test j of an unordered one is true for bin j alone, and its last bin is unused. A literal is a test
with an outcome: `2 * test` where it is true, and `2 * test + 1` where it is false.

A domain is the set of bins that a path still allows, as a bitmask. Paths that differ only in order
have the same domain, so it is the key of every cache.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

import vsframe
from vsframe import Attribute, BadInput, Categorical, Instances, Numeric, Schema, TooLarge
from vsframe_decision_tree.hypothesis import Array, Condition, get_comparable_column

MISSING = -1
MAX_TEST_COUNT = 200_000
_MAX_DECLARED_VALUE_COUNT = 1000  # a wider declared range is cut only at the examples' values


class Encoding:
    """The tests of `schema`, with thresholds from its values and from those of `instances`."""

    def __init__(self, schema: Schema, instances: Instances, quantiles: int | None) -> None:
        self.schema = schema
        self.test_values = [
            _select_test_values(attribute, column, quantiles)
            for attribute, column in zip(schema, instances.columns, strict=True)
        ]
        test_counts = np.array([len(values) for values in self.test_values])
        self.test_count = int(test_counts.sum())
        if self.test_count > MAX_TEST_COUNT:
            raise TooLarge(
                f"There are {self.test_count:,} candidate tests, and decision-tree takes at most"
                f" {MAX_TEST_COUNT:,}. {schema.names[test_counts.argmax()]} has"
                f" {test_counts.max():,}. Set the language option quantiles=32, or drop attributes."
            )
        # The two tests of a two-valued category are mirror images, so it has only the first.
        self.is_ordered = np.array([isinstance(a, Numeric) or len(a.values) <= 2 for a in schema])
        self.test_starts = np.append(0, test_counts.cumsum())
        self.bin_starts = self.test_starts + np.arange(len(schema) + 1)
        self.test_attributes = np.repeat(np.arange(len(schema)), test_counts)
        self.test_bins = np.arange(self.test_count) + self.test_attributes
        self.test_codes = np.arange(self.test_count) - self.test_starts[self.test_attributes]
        self.is_test_ordered = self.is_ordered[self.test_attributes]
        self.follows_threshold = self.is_test_ordered & (self.test_codes > 0)
        is_used = np.ones(self.bin_starts[-1], bool)
        is_used[self.bin_starts[1:] - 1] = self.is_ordered
        self.root_domain = pack_bits(is_used)

    def get_condition(self, test: int) -> Condition:
        index = int(self.test_attributes[test])
        value = self.test_values[index][self.test_codes[test]]
        return Condition(index, value, isinstance(self.schema[index], Numeric))

    @cached_property
    def test_indices(self) -> dict[Condition, int]:
        return {self.get_condition(test): test for test in range(self.test_count)}

    @cached_property
    def _thresholds(self) -> list[Array]:
        """The test values of each attribute, as floats if they all are, and else as objects."""
        return [
            np.fromiter(values, float if set(map(type, values)) == {float} else object)
            for values in self.test_values
        ]

    def encode_instances(self, instances: Instances) -> Array:
        """Return the bin of each cell within its attribute, with one row for each attribute."""
        codes = np.empty((len(self.schema), len(instances)), np.int32)
        for index, values in enumerate(self.test_values):
            column = get_comparable_column(instances, index).drop_unused_values()
            if isinstance(self.schema[index], Numeric):
                # Mixed types are compared as Python objects, which does not round.
                thresholds = self._thresholds[index]
                dtype = thresholds.dtype if thresholds.dtype == column.values.dtype else object
                bins: Any = thresholds.astype(dtype).searchsorted(column.values.astype(dtype))
            else:
                known = {value: code for code, value in enumerate(values)}
                bins = [known.get(value, len(values)) for value in column.values.tolist()]
            codes[index] = column.map_to_rows(np.array(bins, np.int32), MISSING)
        return codes

    def match_literal(self, literal: int, codes: Array) -> Array:
        """Return which of `codes`, the bins of the tested attribute, are known to satisfy it."""
        test, is_negated = divmod(literal, 2)
        code = int(self.test_codes[test])
        is_true = codes <= code if self.is_test_ordered[test] else codes == code
        return np.asarray((is_true != is_negated) & (codes != MISSING))

    def get_literal_mask(self, literal: int) -> int:
        """Return the bitmask that restricts a domain to `literal`."""
        test, is_negated = divmod(literal, 2)
        index, test_bin = self.test_attributes[test], int(self.test_bins[test])
        start, stop = self.bin_starts[index : index + 2].tolist()
        true_bins = (2 << test_bin) - (1 << (start if self.is_ordered[index] else test_bin))
        return ~(true_bins if is_negated else (1 << stop) - (1 << start) - true_bins)

    def find_undecided_tests(self, domain: int) -> Array:
        """Return, for each test, whether `domain` has bins on both of its sides."""
        is_allowed = unpack_bits(domain, int(self.bin_starts[-1]))
        bin_counts = np.add.reduceat(is_allowed, self.bin_starts[:-1], dtype=np.intp)
        has_false_side = np.where(
            self.is_test_ordered,
            is_allowed[self.test_bins + 1],
            bin_counts[self.test_attributes] > 1,
        )
        return np.asarray(is_allowed[self.test_bins] & has_false_side)


def check_attributes(schema: Schema) -> None:
    """Raise `BadInput` if an attribute of `schema` has no tests."""
    for attribute in schema:
        if not isinstance(attribute, Categorical | Numeric):
            raise BadInput(
                f"decision-tree tests categories, numbers and dates, but {attribute.name} is"
                f" {type(attribute).__name__}. Declare it as Categorical, or drop it."
            )


def pack_bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def unpack_bits(bits: int, count: int) -> Array:
    packed = np.frombuffer(bits.to_bytes((count + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").view(bool)


def _select_test_values(attribute: Attribute, column: Any, quantiles: int | None) -> Sequence[Any]:
    if isinstance(attribute, Categorical):
        return attribute.values if len(attribute.values) > 2 else attribute.values[:-1]
    is_listed = not attribute.declared or len(attribute.values) <= _MAX_DECLARED_VALUE_COUNT
    listed = attribute.values if is_listed else ()
    frequencies = {value: 1 for value in listed if not isinstance(value, vsframe.AnythingBut)}
    row_counts = np.bincount(column.codes + 1, minlength=len(column.values) + 1)[1:]
    is_used = row_counts > 0
    frequencies.update(
        zip(column.values[is_used].tolist(), row_counts[is_used].tolist(), strict=True)
    )
    values = sorted(frequencies)
    if quantiles is None or not values:
        return values[:-1]
    ends = np.cumsum([frequencies[value] for value in values])
    bin_count = min(quantiles, int(ends[-1]))  # more would only repeat the same ranks
    ranks = np.arange(1, bin_count) * (ends[-1] - 1) // bin_count
    indices = np.unique(np.searchsorted(ends, ranks, side="right"))
    return [values[index] for index in indices if index < len(values) - 1]
