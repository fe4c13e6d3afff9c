"""Cutting a set down until no member can be spared."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

from vsframe.runtime.timeout import checkpoint

T = TypeVar("T")


def find_minimal_subset(items: Sequence[T], is_sufficient: Callable[[list[T]], bool]) -> list[T]:
    """Items that suffice, none of which can be left out, in order. Early ones are preferred.

    All the items together must suffice, and so must any superset of items that do. The last item
    of the shortest sufficient prefix is needed, so k of n items take O(k log n) trials.
    """
    needed: list[T] = []
    rest = list(items)

    def is_prefix_sufficient(length: int) -> bool:
        checkpoint()
        return is_sufficient(rest[:length] + needed)

    while rest and not is_prefix_sufficient(0):
        length = len(rest)
        if length > 1 and is_prefix_sufficient(length - 1):
            end = 1
            while end < length - 1 and not is_prefix_sufficient(end):
                end *= 2
            length = bisect_left(
                range(min(end, length - 1)), True, end // 2 + 1, key=is_prefix_sufficient
            )
        needed.insert(0, rest[length - 1])
        del rest[length - 1 :]
    return needed
