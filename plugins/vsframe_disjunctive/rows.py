"""Rows as sets of instances: counting and listing their completions, and finding overlaps."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import vsframe
from vsframe import Attribute, Instance, Integer, Numeric, Opaque, Schema, bitset

_MAX_CACHED_VALUES = 1024  # of one attribute


class Domain:
    """The instances of `schema`. Unlike `Schema.size`, it counts an integer range of any length."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.sizes = list(map(_count_values, schema))
        self.instance_count = _multiply(self.sizes)
        self._can_be_missing = [not isinstance(attribute, Opaque) for attribute in schema]

    def list_missing(self, x: Instance) -> list[int]:
        """Return the attributes that `x` lacks. For an opaque attribute, `None` is a value."""
        if None not in x:
            return []
        return [a for a, value in enumerate(x) if value is None and self._can_be_missing[a]]

    def count_completions(self, x: Instance) -> int | float:
        return _multiply([self.sizes[a] for a in self.list_missing(x)])

    def iter_completions(self, x: Instance) -> Iterator[Instance]:
        """Yield the completions of `x` lazily. Of infinitely many, yield an infinite subset."""
        return self._fill_attributes(x, self.list_missing(x))

    def iter_instances(self) -> Iterator[Instance]:
        return self._fill_attributes((None,) * len(self.sizes), range(len(self.sizes)))

    def _fill_attributes(self, x: Instance, attributes: Sequence[int]) -> Iterator[Instance]:
        cells, iterators = list(x), list[Iterator[Any]]()
        while True:
            for a in attributes[len(iterators) :]:
                iterators.append(iter(_iter_values(self.schema[a])))
                cells[a] = next(iterators[-1])
            yield tuple(cells)
            while iterators and (value := next(iterators[-1], iterators)) is iterators:
                iterators.pop()
            if not iterators:
                return
            cells[attributes[len(iterators) - 1]] = value


def _multiply(sizes: Sequence[int | float]) -> int | float:
    return math.inf if math.inf in sizes else math.prod(sizes)


def _count_values(attribute: Attribute) -> int | float:
    if isinstance(attribute, Numeric) and attribute.min is not None and attribute.max is not None:
        is_discrete = isinstance(attribute, Integer) or attribute.min == attribute.max
        return int(attribute.max) - int(attribute.min) + 1 if is_discrete else math.inf
    return len(attribute.values) or math.inf


def _iter_values(attribute: Attribute) -> Iterable[Any]:
    if attribute.values:
        return attribute.values
    if not isinstance(attribute, Numeric):
        return map(str, count())
    low, high = attribute.min, attribute.max
    numbers: Iterable[float]
    if low is None or high is None:
        start = (high or 0) if low is None else low
        step = max(1, int(abs(start)) >> 30)  # large enough to change a float
        numbers = count(start, step if high is None else -step)
    elif isinstance(attribute, Integer):
        numbers = range(int(low), int(high) + 1)
    else:
        numbers = [low] if low == high else (low - low / n + high / n for n in count(2))
    return map(attribute.to_value, numbers)


class OverlapIndex:
    """Finds which of `rows` share a completion with another row, as a mask of their indices."""

    def __init__(self, domain: Domain, rows: Sequence[Instance]) -> None:
        self._domain, self._all_rows = domain, (1 << len(rows)) - 1
        self._indices: list[dict[Any, list[int]]] = [defaultdict(list) for _ in domain.sizes]
        for row_index, x in enumerate(rows):
            if row_index % 256 == 255:
                vsframe.checkpoint()
            for indices, value in zip(self._indices, x, strict=True):
                indices[value].append(row_index)
        self._row_count = len(rows)
        self._masks: list[dict[Any, int]] = [{} for _ in domain.sizes]
        self._missing = [0] * len(domain.sizes)
        for a in domain.list_missing((None,) * len(domain.sizes)):
            self._missing[a] = self._get_mask(a, None)

    def _get_mask(self, a: int, value: Any) -> int:
        """Only common values are cached: a mask for every number would take quadratic memory."""
        if (mask := self._masks[a].get(value)) is not None:
            return mask
        if not (indices := self._indices[a].get(value)):
            return 0
        flags = bytearray(indices[-1] // 8 + 1)
        for index in indices:
            flags[index >> 3] |= 1 << (index & 7)
        mask = int.from_bytes(flags, "little")
        if len(indices) * _MAX_CACHED_VALUES >= self._row_count:
            self._masks[a][value] = mask
        return mask

    def find_overlapping(self, x: Instance) -> int:
        mask, missing = self._all_rows, self._domain.list_missing(x)
        for a, value in enumerate(x):
            if mask and a not in missing:
                mask &= self._get_mask(a, value) | self._missing[a]
        return mask

    def find_contained(self, x: Instance) -> int:
        """Return the rows all of whose completions are completions of `x`."""
        mask, missing = self._all_rows, self._domain.list_missing(x)
        for a, value in enumerate(x):
            if mask and a not in missing:
                mask &= self._get_mask(a, value)
        return mask


def group_connected(neighbors: Sequence[int]) -> list[list[int]]:
    """Return the connected components of a graph that has a mask of `neighbors` for each node."""
    components, unvisited = [], (1 << len(neighbors)) - 1
    while unvisited:
        component = [(unvisited & -unvisited).bit_length() - 1]
        unvisited &= unvisited - 1
        for node in component:
            component += bitset.iter_elements(neighbors[node] & unvisited)
            unvisited &= ~neighbors[node]
        components.append(sorted(component))
    return components
