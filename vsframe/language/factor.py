"""The small lattice of constraints on one attribute, from which a product language is built."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import reduce
from typing import Any, Final

import numpy as np

from vsframe.data.attributes import Attribute
from vsframe.data.column import Array
from vsframe.errors import BadInput, Unlistable
from vsframe.language.chains import Chain
from vsframe.language.levels import LevelEncoding
from vsframe.language.notation import quote
from vsframe.runtime.bitset import flags_to_mask
from vsframe.runtime.timeout import checkpoint

_MAX_CONSTRAINTS = 1_000_000
_MAX_ENCODED_CONSTRAINTS = 256
_MAX_ENCODED_VALUES = 1000


class Sentinel(Enum):
    ANY = "?"
    EMPTY = "∅"

    def __repr__(self) -> str:
        return self.value

    __str__ = __repr__
    __hash__ = object.__hash__  # Enum's own is written in Python, and hypotheses are hashed often


ANY: Final = Sentinel.ANY
"""The constraint that every value meets."""

EMPTY: Final = Sentinel.EMPTY
"""The hypothesis that covers nothing."""


class Factor(ABC):
    """The constraints on one `attribute`. Each is hashable and allows at least one value.

    Write the constraint that allows every value as `ANY`, and in no other way. The product handles
    `ANY` itself, so only `without` ever receives it.
    """

    is_lattice = True
    """Set it to `False`, and override `generalize`, if two constraints can have several joins."""

    interchangeable_values = False
    """Whether one unseen value of the attribute is as good as another."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute

    @abstractmethod
    def least(self, value: Any) -> Any:
        """Return the tightest constraint that allows `value`."""

    @abstractmethod
    def allows(self, c: Any, value: Any) -> bool:
        """Return whether `value` satisfies the constraint `c`."""

    @abstractmethod
    def join(self, a: Any, b: Any) -> Any:
        """Return the tightest constraint that allows whatever `a` or `b` does."""

    @abstractmethod
    def meet(self, a: Any, b: Any) -> Any:
        """Return the constraint that allows what both `a` and `b` do, or `EMPTY`."""

    @abstractmethod
    def without(self, c: Any, value: Any) -> Iterable[Any]:
        """Return all the loosest constraints within `c` that do not allow `value`."""

    @abstractmethod
    def count(self) -> int | float:
        """Return the number of constraints, `ANY` included, or `math.inf`."""

    def includes(self, a: Any, b: Any) -> bool:
        """Return whether `a` allows whatever `b` does."""
        return bool(self.join(a, b) == a)

    def generalize(self, c: Any, value: Any) -> Iterable[Any]:
        """Return all the tightest constraints that allow `value` and whatever `c` does."""
        least = self.least(value)
        return [ANY if least is ANY else self.join(c, least)]

    def allows_each(self, c: Any, values: Array) -> Array:
        """Return `allows(c, value)` for each entry of `values`. Override it to vectorize."""
        return np.fromiter((self.allows(c, value) for value in values.tolist()), bool, len(values))

    def enclose(self, values: Array) -> Any:
        """Return the tightest constraint that allows all the distinct `values`."""
        first, *rest = values.tolist()
        c = self.least(first)
        for value in rest:
            if c is not ANY:
                (c,) = self.generalize(c, value)
        return c

    def list_minimal_constraints(self) -> list[Any]:
        if not 0 < len(self.attribute.values) <= _MAX_CONSTRAINTS:
            raise Unlistable(
                f"S cannot be listed: a positive example has no value for attribute"
                f" {self.attribute.name}, which has too many values to try each."
            )
        least = {self.least(value): value for value in self.attribute.values}
        return [c for c, value in least.items() if not list(self.without(c, value))]

    def constraints(self) -> list[Any]:
        """Return every constraint. Each is reached from `ANY` by excluding values."""
        if self.count() > _MAX_CONSTRAINTS or not self.attribute.values:
            raise Unlistable(f"The constraints on {self.attribute.name} cannot be listed.")
        constraints, seen = [ANY], {ANY}
        for c in constraints:
            checkpoint()
            allowed = (v for v in self.attribute.values if c is ANY or self.allows(c, v))
            new = dict.fromkeys(d for v in allowed for d in self.without(c, v) if d not in seen)
            constraints += new
            seen.update(new)
        return constraints

    def count_tests(self, c: Any) -> int:
        """Return the complexity of `c`. Override `encode_levels` together with this."""
        return 1

    def encode_levels(self, values: Array) -> LevelEncoding | None:
        """Encode the constraints for the best-fit kernel, given the distinct `values` of the rows.

        `None` selects the generic search. Override it for an attribute with thousands of values.
        """
        if type(self).count_tests is not Factor.count_tests:
            return None
        if self.attribute.values and self.count() <= _MAX_ENCODED_CONSTRAINTS:
            return self._encode_choice(values)
        if self.is_lattice and len(values) <= _MAX_ENCODED_VALUES:
            return self._encode_meets(values)
        return None

    def _encode_choice(self, values: Array) -> LevelEncoding:
        """Use one chain for each constraint, of which at most one is below its top."""
        choices = [c for c in self.constraints() if c is not ANY]
        heights = np.array([~self.allows_each(c, values) for c in choices], np.int8)
        return LevelEncoding(
            heights.reshape(len(choices), len(values)),
            [1] * len(choices),
            lambda levels: choices[levels.index(0)],
            min_sum=len(choices) - 1,
        )

    def _encode_meets(self, values: Array) -> LevelEncoding:
        """In a lattice, every split is a meet of loosest constraints that exclude one value."""
        allowed = {}
        for c in {c: None for value in values.tolist() for c in self.without(ANY, value)}:
            checkpoint()
            allowed[c] = self.allows_each(c, values)
        chains: list[list[Any]] = []
        masks = {c: flags_to_mask(flags) for c, flags in allowed.items()}
        for c in sorted(masks, key=lambda c: masks[c].bit_count()):
            if chain := next((chain for chain in chains if not masks[chain[-1]] & ~masks[c]), None):
                chain.append(c)
            else:
                chains.append([c])

        def decode(levels: list[int]) -> Any:
            pairs = zip(chains, levels, strict=True)
            tests = [chain[level] for chain, level in pairs if level < len(chain)]
            return reduce(lambda a, b: a if a is EMPTY else self.meet(a, b), tests)

        heights = np.array([np.sum([~allowed[c] for c in chain], axis=0) for chain in chains])
        shape = len(chains), len(values)
        return LevelEncoding(heights.reshape(shape), list(map(len, chains)), decode)

    def describe(self, c: Any) -> str:
        return quote(c)

    def to_json(self, c: Any) -> Any:
        return c if isinstance(c, str | int | float) else str(c)

    def parse(self, text: str) -> Any:
        """Optional: return the constraint that `describe` writes as `text`."""
        raise NotImplementedError

    def chains(self, c: Any) -> Sequence[Chain]:
        """Optional, with `rise`: return the constraints looser than `c`, as a product of chains."""
        raise NotImplementedError

    def rise(self, c: Any, stops: Sequence[Any]) -> Any:
        """Raise `c` on each chain to just below its entry in `stops`; `None` is no stop."""
        raise NotImplementedError


def listed_values(attribute: Attribute) -> Sequence[Any]:
    """Return the values of `attribute`, or raise `BadInput` if it does not list them."""
    if not attribute.values:
        raise BadInput(
            f"This language needs a list of the values of {attribute.name}. List them in the"
            " schema, leave the column out, or choose another language."
        )
    return attribute.values
