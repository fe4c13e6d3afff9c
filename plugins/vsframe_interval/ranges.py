"""The ranges of one numeric attribute."""

import math
import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
from attrs import frozen

from vsframe import (
    ANY,
    EMPTY,
    Attribute,
    BadInput,
    Chain,
    Factor,
    Integer,
    LevelEncoding,
    Numeric,
    notation,
)

_BOUND = r"[-+.\d][^<>=≤≥]*?"  # a number, a date or a time
_SIGNS = {"≤": "<=", "≥": ">="}


@frozen
class Range:
    """The numbers from `low` to `high`. An open end leaves its number out; integers have none."""

    low: float
    high: float
    low_open: bool = False
    high_open: bool = False

    def __contains__(self, x: float) -> bool:
        above = self.low < x if self.low_open else self.low <= x
        return above and (x < self.high if self.high_open else x <= self.high)

    # Each end as a pair that sorts from tight to loose.

    @property
    def lower(self) -> tuple[float, bool]:
        return -self.low, not self.low_open

    @property
    def upper(self) -> tuple[float, bool]:
        return self.high, not self.high_open


class Ranges(Factor):
    attribute: Numeric

    interchangeable_values = True

    def __init__(self, attribute: Attribute) -> None:
        if not isinstance(attribute, Numeric):
            raise BadInput(f"A range needs numbers or dates, and {attribute.name} has neither.")
        super().__init__(attribute.unlisted())  # a bound may lie between the numbers in the table
        self.is_integer = isinstance(attribute, Integer)
        low = -math.inf if attribute.min is None else attribute.min
        high = math.inf if attribute.max is None else attribute.max
        self.all = Range(low, high)

    def make_range(self, lower: tuple[float, bool], upper: tuple[float, bool]) -> Any:
        """Return the canonical form of the range from `lower` to `upper`."""
        (low, low_closed), (high, high_closed) = map(self._normalize_end, (lower, upper))
        low = 0 - low  # not -low, which would print 0 as -0.0
        if low > high or (low == high and not (low_closed and high_closed)):
            return EMPTY
        to_value = self.attribute.to_value
        c = Range(to_value(low), to_value(high), not low_closed, not high_closed)
        return ANY if c == self.all else c

    def _normalize_end(self, end: tuple[float, bool]) -> tuple[float, bool]:
        x, closed = end
        if not self.is_integer or x == math.inf:
            return end
        return math.floor(x) if closed else math.ceil(x) - 1, True

    def least(self, value: float) -> Any:
        return self.make_range((-value, True), (value, True))

    def allows(self, c: Range, value: float) -> bool:
        return value in c

    def includes(self, a: Range, b: Range) -> bool:
        return a.lower >= b.lower and a.upper >= b.upper

    def join(self, a: Range, b: Range) -> Any:
        return self.make_range(max(a.lower, b.lower), max(a.upper, b.upper))

    def meet(self, a: Range, b: Range) -> Any:
        return self.make_range(min(a.lower, b.lower), min(a.upper, b.upper))

    def without(self, c: Any, value: float) -> list[Range]:
        c = self.all if c is ANY else c
        sides = self.make_range(c.lower, (value, False)), self.make_range((-value, False), c.upper)
        return [side for side in sides if side is not EMPTY]

    def count(self) -> int | float:
        width = self.all.high - self.all.low
        if width == 0:
            return 1
        return math.comb(int(width) + 2, 2) if self.is_integer and width < math.inf else math.inf

    def enclose(self, values: Any) -> Any:
        low, high = values.item(values.argmin()), values.item(values.argmax())
        return self.make_range((-low, True), (high, True))

    def chains(self, c: Range) -> list[Chain]:
        """Return a chain for each end. Lowering the low end generalizes, so it is negated."""
        name, dense = self.attribute.name, not self.is_integer
        return [
            Chain(name, operator.neg, -c.low, -self.all.low, dense),
            Chain(name, operator.pos, c.high, self.all.high, dense),
        ]

    def rise(self, c: Range, stops: Sequence[Any]) -> Any:
        down, up = stops
        lower = self.all.lower if down is None else (down, False)
        return self.make_range(lower, self.all.upper if up is None else (up, False))

    def allows_each(self, c: Range, values: Any) -> Any:
        if values.dtype == object or any(2**53 <= abs(end) < math.inf for end in (c.low, c.high)):
            return super().allows_each(c, values)
        is_above = values > c.low if c.low_open else values >= c.low
        return is_above & (values < c.high if c.high_open else values <= c.high)

    def count_tests(self, c: Range) -> int:
        return (c.lower != self.all.lower) + (c.upper != self.all.upper)

    def encode_levels(self, values: Any) -> LevelEncoding:
        """Each end is a chain over the sorted values, and the ends may not cross."""
        order = np.argsort(values)
        points = values[order].tolist()
        ranks = np.empty(len(values), np.int64)
        ranks[order] = np.arange(len(values))
        for extra in self._list_unused_values(points):
            ranks += ranks >= (index := bisect_left(points, extra))
            points.insert(index, extra)
        last = len(points) - 1
        tops = [last + (self.all.low == -math.inf), last + (self.all.high == math.inf)]

        def decode(levels: list[int]) -> Any:
            lower = self.all.lower if levels[0] == tops[0] else (-points[last - levels[0]], True)
            return self.make_range(
                lower, self.all.upper if levels[1] == tops[1] else (points[levels[1]], True)
            )

        return LevelEncoding(np.array([last - ranks, ranks]), tops, decode, last, is_one_test=False)

    def _list_unused_values(self, points: list[Any]) -> list[Any]:
        """Return the bounds that `points` lack, or else any other value that they lack."""
        extras = sorted(
            b
            for b in {self.all.low, self.all.high} - {*points[:1], *points[-1:]}
            if abs(b) < math.inf
        )
        candidates = chain(
            [points[-1] + 1, points[0] - 1] if points else [0],
            (a + 1 if self.is_integer else a / 2 + b / 2 for a, b in pairwise(points)),
        )
        unused = (
            x
            for x in candidates
            if x in self.all and bisect_left(points, x) == bisect_right(points, x)
        )
        return extras or list(islice(unused, 1))

    def to_json(self, c: Range) -> dict[str, float | str]:
        """Return the ends of `c` that are tighter than the attribute's bounds."""
        ends = {}
        if c.lower != self.all.lower:
            ends[">" if c.low_open else ">="] = self.attribute.to_json(c.low)
        if c.upper != self.all.upper:
            ends["<" if c.high_open else "<="] = self.attribute.to_json(c.high)
        return ends

    def describe(self, c: Range) -> str:
        name, ends = notation.quote(self.attribute.name), self.to_json(c)
        low, high = map(self.attribute.format_value, (c.low, c.high))
        if c.low == c.high:
            return f"{name} = {low}"
        below = f"{name} {'<' if c.high_open else '≤'} {high}"
        if len(ends) == 2:
            return f"{low} {'<' if c.low_open else '≤'} {below}"
        return below if c.lower == self.all.lower else f"{name} {'>' if c.low_open else '≥'} {low}"

    def parse(self, text: str) -> Any:
        name = re.escape(notation.quote(self.attribute.name))
        form = rf"(?:({_BOUND})\s*(<=|<|≤)\s*)?{name}\s*(<=|>=|[<>=≤≥])\s*({_BOUND})"
        if not (match := re.fullmatch(form, text, re.IGNORECASE)):
            name = self.attribute.name
            raise BadInput(
                f"{text!r} is not a range. Write 1 <= {name} < 5, {name} > 2 or {name} = 3."
            )
        lower, upper = self.all.lower, self.all.upper
        if match[1]:
            lower = min(lower, (-self.attribute.parse_value(match[1]), match[2] != "<"))
        sign, x = _SIGNS.get(match[3], match[3]), self.attribute.parse_value(match[4])
        if "<" not in sign:
            lower = min(lower, (-x, "=" in sign))
        if ">" not in sign:
            upper = min(upper, (x, "=" in sign))
        return self.make_range(lower, upper)
