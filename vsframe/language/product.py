"""A language whose hypotheses put one constraint on each attribute."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, Literal

import numpy as np
from attrs import evolve

from vsframe.data.attributes import Attribute, Numeric, Opaque
from vsframe.data.column import Array
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance, Schema
from vsframe.errors import TooLarge, Unlistable
from vsframe.language.capabilities import Capabilities, inspect_capabilities
from vsframe.language.chains import Chain
from vsframe.language.factor import ANY, EMPTY, Factor, Sentinel
from vsframe.language.notation import bracket
from vsframe.language.parsing import parse_conjunction

Conjunction = tuple[Any, ...] | Literal[Sentinel.EMPTY]
"""One constraint for each attribute, or the one hypothesis that covers nothing."""

_MAX_GENERALIZATIONS = 4096


class ProductLanguage(ABC):
    """The product of one `Factor` for each attribute. A subclass says which, in `factor`."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.factors = tuple(map(self.factor, schema))
        # A factor may see its attribute differently, for example as a line and not as a list.
        self.schema = Schema(factor.attribute for factor in self.factors)
        self._chain_slices: tuple[Conjunction, list[slice]] = (EMPTY, [])

    @cached_property
    def capabilities(self) -> Capabilities:
        """The product has a capability of its own only if every factor supports it."""
        names = [
            name
            for name in ("parse", "chains")
            if any(getattr(type(f), name) is getattr(Factor, name) for f in self.factors)
        ]
        if not all(factor.is_lattice for factor in self.factors):
            names += ["join", "meet", "enclose", "chains"]
        changes: dict[str, Any] = {"factors": self.factors}
        if self._overrides("covers"):  # the factors no longer define the hypotheses
            names += ["fits_many", "fits_incomplete", "adjust_to_incomplete", "complexity"]
            changes = {}
        changes |= {name: None for name in names if not self._overrides(name)}
        return evolve(inspect_capabilities(self), **changes)

    def _overrides(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(ProductLanguage, name)

    @abstractmethod
    def factor(self, attribute: Attribute) -> Factor:
        """Return the constraints that this language can put on `attribute`."""

    # The six methods.

    def most_general(self) -> list[Conjunction]:
        return [(ANY,) * len(self.factors)]

    def most_specific(self) -> list[Conjunction]:
        return [EMPTY]

    def covers(self, h: Conjunction, x: Instance) -> bool:
        if h is EMPTY:
            return False
        for i, c in enumerate(h):
            if c is not ANY and not self.factors[i].allows(c, x[i]):
                return False
        return True

    def more_general_or_equal(self, a: Conjunction, b: Conjunction) -> bool:
        if a is EMPTY or b is EMPTY:
            return b is EMPTY
        for i, c in enumerate(a):
            if c is not ANY and (b[i] is ANY or not self.factors[i].includes(c, b[i])):
                return False
        return True

    def min_generalizations(self, h: Conjunction, x: Instance) -> list[Conjunction]:
        if h is EMPTY:
            return [tuple(f.least(value) for f, value in zip(self.factors, x, strict=True))]
        # Only the constraints that exclude x change, and on a wide schema those are few.
        factors, choices = self.factors, {}
        for i in [i for i, c in enumerate(h) if c is not ANY and not factors[i].allows(c, x[i])]:
            choices[i] = factors[i].generalize(h[i], x[i])
        constraints = list(h)
        generalizations: list[Conjunction] = []
        for choice in product(*choices.values()):
            for i, c in zip(choices, choice, strict=True):
                constraints[i] = c
            generalizations.append(tuple(constraints))
        return generalizations

    def min_specializations(self, h: Conjunction, x: Instance) -> list[Conjunction]:
        assert h is not EMPTY  # h covers x
        specializations: list[Conjunction] = [
            (*h[:i], c, *h[i + 1 :])
            for i, factor in enumerate(self.factors)
            for c in factor.without(h[i], x[i])
        ]
        return specializations or [EMPTY]

    # Incomplete rows. Only `ANY` allows every completion of a value, and any constraint allows one.

    def fits_incomplete(self, h: Conjunction, x: Instance, label: bool) -> bool:
        if h is EMPTY:
            return not label
        for factor, c, value in zip(self.factors, h, x, strict=True):
            if c is not ANY and not (
                label if _is_missing(factor, value) else factor.allows(c, value)
            ):
                return not label
        return label

    def fits_many(self, h: Conjunction, instances: Instances, labels: Array) -> Array:
        if h is EMPTY:
            return ~labels
        is_covered = np.ones(len(labels), bool)
        for factor, c, column in zip(self.factors, h, instances.columns, strict=True):
            if c is not ANY:
                is_allowed = column.map_to_rows(factor.allows_each(c, column.values))
                is_covered &= is_allowed | (labels & (column.codes < 0))
        return np.asarray(is_covered == labels)

    def adjust_to_incomplete(self, h: Conjunction, x: Instance, label: bool) -> list[Conjunction]:
        pairs = list(zip(self.factors, x, strict=True))
        if h is EMPTY:
            choices = [
                f.list_minimal_constraints() if _is_missing(f, value) else [f.least(value)]
                for f, value in pairs
            ]
            if math.prod(map(len, choices)) > _MAX_GENERALIZATIONS:
                raise TooLarge(
                    f"An incomplete positive example splits S into over {_MAX_GENERALIZATIONS:,}"
                    " hypotheses."
                )
            return list(product(*choices))
        if label:
            choices = [
                [c] if _is_missing(f, value) else list(_generalize(f, c, value))
                for (f, value), c in zip(pairs, h, strict=True)
            ]
            return list(product(*choices))
        specializations: list[Conjunction] = [
            (*h[:i], c, *h[i + 1 :])
            for i, (f, value) in enumerate(pairs)
            for c in (
                _list_proper_constraints(f) if _is_missing(f, value) else f.without(h[i], value)
            )
        ]
        return specializations or [EMPTY]

    def complexity(self, h: Conjunction) -> int:
        return sum(factor.count_tests(c) for factor, c in self._iter_constraints(h))

    # The lattice.

    def join(self, a: Conjunction, b: Conjunction) -> Conjunction:
        if a is EMPTY or b is EMPTY:
            return b if a is EMPTY else a
        return tuple(
            ANY if c is ANY or d is ANY else factor.join(c, d)
            for factor, c, d in zip(self.factors, a, b, strict=True)
        )

    def meet(self, a: Conjunction, b: Conjunction) -> Conjunction:
        if a is EMPTY or b is EMPTY:
            return EMPTY
        constraints = tuple(
            d if c is ANY else c if d is ANY else factor.meet(c, d)
            for factor, c, d in zip(self.factors, a, b, strict=True)
        )
        return EMPTY if EMPTY in constraints else constraints

    def count(self) -> int | float:
        counts = [factor.count() for factor in self.factors]
        return math.inf if math.inf in counts else math.prod(counts) + 1

    def hypotheses(self) -> Iterator[Conjunction]:
        yield from product(*(factor.constraints() for factor in self.factors))
        yield EMPTY

    # The kernel.

    def enclose(self, instances: Instances) -> Conjunction:
        columns = zip(self.factors, instances.columns, strict=True)
        return tuple(factor.enclose(column.get_present_values()) for factor, column in columns)

    def chains(self, s: Conjunction) -> list[Chain]:
        return [chain for factor, c in self._iter_constraints(s) for chain in factor.chains(c)]

    def rise(self, s: Conjunction, stops: Sequence[Any]) -> Conjunction:
        assert s is not EMPTY  # s covers something
        return tuple(
            ANY if c is ANY else factor.rise(c, stops[chain_slice])
            for factor, c, chain_slice in zip(
                self.factors, s, self._get_chain_slices(s), strict=True
            )
        )

    def _get_chain_slices(self, s: tuple[Any, ...]) -> list[slice]:
        """Return each attribute's slice of the chains. Cached, as one `s` is raised many times."""
        cached_s, slices = self._chain_slices
        if cached_s is not s:
            slices, start = [], 0
            for factor, c in zip(self.factors, s, strict=True):
                end = start if c is ANY else start + len(factor.chains(c))
                slices.append(slice(start, end))
                start = end
            self._chain_slices = s, slices
        return slices

    # Notation.

    def cells(self, h: Conjunction) -> list[str]:
        if h is EMPTY:
            return [str(EMPTY)] * len(self.factors)
        unconstrained = str(ANY)
        return [
            unconstrained if c is ANY else f.describe(c)
            for f, c in zip(self.factors, h, strict=True)
        ]

    def describe(self, h: Conjunction) -> str:
        return bracket(self.cells(h))

    def parse(self, text: str) -> Conjunction:
        h: Conjunction = parse_conjunction(self.factors, text)
        return h

    def to_json(self, h: Conjunction) -> dict[str, Any] | None:
        if h is EMPTY:
            return None
        return {factor.attribute.name: factor.to_json(c) for factor, c in self._iter_constraints(h)}

    def _iter_constraints(self, h: Conjunction) -> Iterator[tuple[Factor, Any]]:
        pairs: Iterable[tuple[Factor, Any]] = (
            () if h is EMPTY else zip(self.factors, h, strict=True)
        )
        return ((factor, c) for factor, c in pairs if c is not ANY)


def _generalize(factor: Factor, c: Any, value: Any) -> Iterable[Any]:
    return [c] if c is ANY or factor.allows(c, value) else factor.generalize(c, value)


def _is_missing(factor: Factor, value: Any) -> bool:
    return value is None and not isinstance(factor.attribute, Opaque)


def _list_proper_constraints(factor: Factor) -> Iterable[Any]:
    """Return the loosest constraints of `factor` other than `ANY`, and perhaps others."""
    attribute = factor.attribute
    values = attribute.values
    if isinstance(attribute, Numeric) and not 0 < len(values) <= _MAX_GENERALIZATIONS:
        values = [attribute.min, attribute.max]
    if not values or None in values:
        raise Unlistable(
            f"G cannot be listed: a negative example lacks {attribute.name}, so any bound on"
            f" {attribute.name} excludes it, and no such bound is the loosest."
        )
    return {c: None for value in values for c in factor.without(ANY, value)}
