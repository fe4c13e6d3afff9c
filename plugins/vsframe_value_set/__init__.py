"""Conjunctions that allow any set of values of each attribute, such as ⟨{Sunny, Cloudy}, ?⟩."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, compress
from typing import Any

import numpy as np

import vsframe
from vsframe import (
    ANY,
    EMPTY,
    Attribute,
    Chain,
    Dataset,
    Factor,
    LevelEncoding,
    ProductLanguage,
    notation,
)
from vsframe_value_set.lookup import ValueSetSolver

Values = frozenset[Any]

_MIN_VALUES_FOR_LOOKUP = 300
_MAX_VALUES = 100_000
_MAX_SEARCHED_VALUES = 5000


class Subsets(Factor):
    """Some of the attribute's values. All of them are `?`."""

    interchangeable_values = True

    def __init__(self, attribute: Attribute) -> None:
        super().__init__(attribute)
        self.values = vsframe.listed_values(attribute)
        if len(self.values) > _MAX_VALUES:
            raise vsframe.BadInput(
                f"value-set takes at most {_MAX_VALUES:,} values of an attribute, and"
                f" {attribute.name} has {len(self.values):,}. Leave it out, or use interval."
            )

    def make_constraint(self, values: Iterable[Any]) -> Any:
        """Return the canonical form of the constraint that allows `values`."""
        c = frozenset(values)
        return ANY if len(c) == len(self.values) else c or EMPTY

    def least(self, value: Any) -> Any:
        return self.make_constraint([value])

    def allows(self, c: Values, value: Any) -> bool:
        return value in c

    def includes(self, a: Values, b: Values) -> bool:
        return a >= b

    def join(self, a: Values, b: Values) -> Any:
        return self.make_constraint(a | b)

    def meet(self, a: Values, b: Values) -> Any:
        return self.make_constraint(a & b)

    def without(self, c: Any, value: Any) -> list[Values]:
        rest = frozenset(self.values if c is ANY else c) - {value}
        return [rest] if rest else []

    def count(self) -> int:
        return (1 << len(self.values)) - 1

    def enclose(self, values: Any) -> Any:
        return self.make_constraint(values.tolist())

    def chains(self, c: Values) -> list[Chain]:
        """One step for each value that c lacks, which only that value needs."""
        return [
            Chain(self.attribute.name, partial(_is_equal, v)) for v in self._get_excluded_values(c)
        ]

    def rise(self, c: Values, stops: Sequence[Any]) -> Any:
        steps = zip(self._get_excluded_values(c), stops, strict=True)
        return self.make_constraint(c.union(value for value, stop in steps if stop is None))

    def _get_excluded_values(self, c: Values) -> list[Any]:
        return [value for value in self.values if value not in c]

    def encode_levels(self, values: Any) -> LevelEncoding:
        """Each value is a chain of one step, from excluded to allowed. At least one is allowed."""
        used = values.tolist()
        if len(used) > _MAX_SEARCHED_VALUES:
            raise vsframe.TooLarge(
                f"The best set of values is searched among at most {_MAX_SEARCHED_VALUES:,}, and"
                f" {self.attribute.name} has {len(used):,}. Leave it out or, for numbers, use rule."
            )
        # The unused values need two chains: with one allowed and one excluded, a set is not `?`.
        unused = self._get_excluded_values(frozenset(used))
        groups = [*([value] for value in used), *filter(None, [unused[:1], unused[1:]])]

        def decode(levels: list[int]) -> Any:
            return self.make_constraint(chain.from_iterable(compress(groups, levels)))

        heights = np.eye(len(groups), len(used), dtype=np.int8)
        return LevelEncoding(heights, [1] * len(groups), decode, min_sum=1)

    def describe(self, c: Values) -> str:
        text = ", ".join(notation.quote(value) for value in self.values if value in c)
        return text if len(c) == 1 else f"{{{text}}}"

    def parse(self, text: str) -> Any:
        inner = text[1:-1].strip() if text[:1] + text[-1:] == "{}" else text
        parts = notation.split(inner) if inner or not text else []
        return self.make_constraint(notation.unquote(part, self.values) for part in parts)

    def to_json(self, c: Values) -> list[Any]:
        return [Factor.to_json(self, value) for value in self.values if value in c]


def _is_equal(value: Any, values: Any) -> Any:
    # NumPy would take a tuple for several values.
    return values == (np.fromiter([value], object) if isinstance(value, tuple) else value)


class ValueSet(ProductLanguage):
    """The concept allows some set of values of each attribute, whatever the others are."""

    interchangeable_values = True
    solves_incomplete_rows = True

    def factor(self, attribute: Attribute) -> Factor:
        return Subsets(attribute)

    def solve(self, data: Dataset) -> ValueSetSolver | None:
        value_count = sum(len(attribute.values) for attribute in self.schema)
        is_large = value_count > _MIN_VALUES_FOR_LOOKUP
        columns, is_positive = data.instances.columns, data.is_positive()
        if is_large and all((column.codes[is_positive] >= 0).any() for column in columns):
            return ValueSetSolver(self, data)
        return None


@vsframe.hookimpl
def vsframe_languages() -> dict[str, type[ValueSet]]:
    return {"value-set": ValueSet}


@vsframe.hookimpl
def vsframe_factors() -> dict[str, type[Factor]]:
    return {"set": Subsets}
