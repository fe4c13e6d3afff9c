"""The capability that puts a language on the kernel.

Above a hypothesis s that covers something, many languages are a product of chains: a few
independent ways to grow, each a straight line. A rectangle has four, one for each side. A
hypothesis is then a height on each chain, and covers the instances that it reaches on all of them.
"""

from collections.abc import Callable
from typing import Any

from attrs import frozen

from vsframe.data.column import Array


@frozen
class Chain:
    """One direction in which a hypothesis s can be generalized, such as one side of a rectangle.

    A position in that direction is a height. s is at the height `floor`, and its generalizations
    are at the whole numbers up to `top`, which may be `math.inf`; on a `dense` chain they are at
    all the reals in between. `height` maps an array of values of the `attribute` so named to the
    height that a hypothesis needs to cover each.
    """

    attribute: str
    height: Callable[[Array], Array]
    floor: Any = 0
    top: Any = 1
    dense: bool = False
