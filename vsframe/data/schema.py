"""The attributes of a table, in order."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any

from attrs import evolve, field, frozen

from vsframe.data.attributes import Attribute, Integer, Numeric, Real, Temporal, Text
from vsframe.errors import BadInput, Unlistable, did_you_mean, some_of

Instance = tuple[Any, ...]
"""Plain values in the schema's order. `None` is a missing value."""

_MERGE_PRIORITY: dict[type[Attribute], int] = {Text: -1, Real: 1, Integer: 2}


def _to_tuple(attributes: Iterable[Attribute]) -> tuple[Attribute, ...]:
    return tuple(attributes)


@frozen
class Schema:
    """The attributes that describe an instance."""

    attributes: tuple[Attribute, ...] = field(converter=_to_tuple)

    def __attrs_post_init__(self) -> None:
        if not self.attributes:
            raise BadInput("There are no attributes. A table needs a column besides its label.")
        if repeated := [name for name, n in Counter(self.names).items() if n > 1]:
            raise BadInput(f"Two attributes are named {repeated[0]!r}. Rename one.")

    def __len__(self) -> int:
        return len(self.attributes)

    def __iter__(self) -> Iterator[Attribute]:
        return iter(self.attributes)

    def __getitem__(self, key: int | str) -> Attribute:
        return self.attributes[self.index(key) if isinstance(key, str) else key]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self)

    def index(self, name: str) -> int:
        """Return the position of attribute `name`."""
        if name not in self._indices:
            raise BadInput(
                f"There is no attribute {name!r}.{did_you_mean(name, self.names)}"
                f" The attributes are {some_of(self.names)}."
            )
        return self._indices[name]

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @property
    def is_finite(self) -> bool:
        """Whether every attribute lists its values."""
        return all(attribute.values for attribute in self)

    @cached_property
    def size(self) -> int | float:
        """The number of instances, or `math.inf`."""
        return math.prod(len(a.values) for a in self) if self.is_finite else math.inf

    def instances(self) -> Iterator[Instance]:
        """Iterate over every instance of a finite schema."""
        if unlisted := [attribute.name for attribute in self if not attribute.values]:
            raise Unlistable(f"The values of {some_of(unlisted)} cannot be listed.")
        return iter_product([attribute.values for attribute in self])

    def convert_numbers(self, x: Instance) -> Instance:
        """Return `x`, whose numbers were computed, with each date or time in its own type."""
        pairs = zip(self, x, strict=True)
        return tuple(a.to_value(value) if isinstance(a, Numeric) else value for a, value in pairs)

    def unlisted(self, kind: type[Numeric] = Numeric) -> "Schema":
        """Return the schema in which inferred attributes of type `kind` admit any number."""
        return Schema(a.unlisted() if isinstance(a, kind) else a for a in self)

    def merge(self, other: "Schema") -> "Schema":
        """Return the schema that also admits `other`'s instances. Declared attributes stay."""
        if self.names != other.names:
            raise BadInput(
                f"The attributes differ: {some_of(self.names)} against {some_of(other.names)}."
                " Only tables with the same attributes, in the same order, can be combined."
            )
        return Schema(map(_merge_attributes, self, other))


def iter_product(choices: Sequence[Sequence[Any]]) -> Iterator[Instance]:
    """Like `itertools.product(*choices)`, but without copying a long range into memory."""
    large_index = next((i for i, values in enumerate(choices) if len(values) > 100_000), None)
    if large_index is None:
        return product(*choices)
    return (
        (*before, value, *after)
        for before in product(*choices[:large_index])
        for value in choices[large_index]
        for after in iter_product(choices[large_index + 1 :])
    )


def _merge_attributes(a: Attribute, b: Attribute) -> Attribute:
    if a.declared and b.declared:
        if a != b and evolve(a, cost=b.cost) != b:
            raise BadInput(f"{a.name} is declared in two ways. Use one schema for both tables.")
        return a
    if type(a) is not type(b) and (isinstance(a, Temporal) or isinstance(b, Temporal)):
        raise BadInput(
            f"{a.name} is {type(a).__name__} in one table and {type(b).__name__} in the other."
            " Use one schema for both tables."
        )
    # The wider type absorbs the other, so that merging is commutative.
    a, b = sorted((a, b), key=lambda c: (not c.declared, _MERGE_PRIORITY.get(type(c), 0)))
    return a.widened(b.values)
