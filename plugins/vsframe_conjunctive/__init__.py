"""Mitchell's conjunctions, such as ⟨Sunny, Warm, ?, Strong, ?, ?⟩."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import vsframe
from vsframe import ANY, EMPTY, Attribute, Chain, Factor, LevelEncoding, ProductLanguage, notation

_MAX_LISTED = 1_000_000


class ValueOrAny(Factor):
    """One value, or `?` above them all."""

    interchangeable_values = True

    def __init__(self, attribute: Attribute) -> None:
        super().__init__(attribute)
        self.values = vsframe.listed_values(attribute)

    def least(self, value: Any) -> Any:
        return value if len(self.values) > 1 else ANY  # the only value allows as much as ?

    def allows(self, c: Any, value: Any) -> bool:
        return bool(c == value)

    def join(self, a: Any, b: Any) -> Any:
        return a if a == b else ANY

    def meet(self, a: Any, b: Any) -> Any:
        return a if a == b else EMPTY

    def without(self, c: Any, value: Any) -> list[Any]:
        if c is not ANY:
            return []
        if len(self.values) > _MAX_LISTED:
            raise vsframe.Unlistable(
                f"{self.attribute.name} has over {_MAX_LISTED:,} values, too many to list."
            )
        return [other for other in self.values if other != value]

    def count(self) -> int:
        return len(self.values) + 1 if len(self.values) > 1 else 1

    def parse(self, text: str) -> Any:
        return self.least(notation.unquote(text, self.values))

    def chains(self, c: Any) -> list[Chain]:
        """One step, from the value to `?`, which any other value needs."""

        def compute_heights(values: Any) -> Any:
            return np.array([value != c for value in values.tolist()], bool)

        return [Chain(self.attribute.name, compute_heights)]

    def rise(self, c: Any, stops: Sequence[Any]) -> Any:
        return ANY if stops[0] is None else c

    def allows_each(self, c: Any, values: Any) -> Any:
        return values == np.fromiter([c], object) if values.dtype == object else values == c

    def encode_levels(self, values: Any) -> LevelEncoding:
        """A value is a range of one index, with one chain for each end of the range."""
        choices = values.tolist()
        if len(choices) < len(self.values):  # one unused value stands for all the others
            used = set(choices)
            choices.append(next(value for value in self.values if value not in used))
        last, indices = len(choices) - 1, np.arange(len(values))
        top = last + 1 if len(self.values) > 1 else 0
        heights = np.array([indices, last - indices])
        return LevelEncoding(heights, [top, top], lambda levels: choices[levels[0]], last, last)


class Conjunctive(ProductLanguage):
    """The concept fixes some attributes to one value each, and ignores the rest."""

    interchangeable_values = True

    def factor(self, attribute: Attribute) -> Factor:
        return ValueOrAny(attribute)


@vsframe.hookimpl
def vsframe_languages() -> dict[str, type[Conjunctive]]:
    return {"conjunctive": Conjunctive}


@vsframe.hookimpl
def vsframe_factors() -> dict[str, type[Factor]]:
    return {"value": ValueOrAny}
