"""The constraints of a factor as levels on chains, the form that the best-fit kernel searches.

Unlike `Chain`, which rises from one hypothesis, these chains descend from `ANY`, so they reach
every constraint. The top level of a chain allows every value, and each lower level allows fewer.
"""

from collections.abc import Callable, Sequence
from typing import Any

from attrs import frozen

from vsframe.data.column import Array


@frozen(eq=False)
class LevelEncoding:
    """Vectors of levels that stand for every way in which a factor can split some values.

    `heights[i, j]` is the lowest level of chain `i` that allows value `j`, and `tops[i]` is its top
    level. The vector `tops` is `ANY`. Any other vector is valid if its sum is at least `min_sum`
    and at most `max_sum`, and `decode` returns its constraint. With `is_one_test`, such a
    constraint has complexity 1; otherwise each chain that is below its top counts 1.
    """

    heights: Array
    tops: Sequence[int]
    decode: Callable[[list[int]], Any]
    min_sum: int = 0
    max_sum: int | None = None
    is_one_test: bool = True
