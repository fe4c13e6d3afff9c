"""The types of attribute.

A declared attribute is closed: a value outside it is an error. An inferred one lists the values
seen so far, and widens when it meets another.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from numbers import Real as Number
from typing import Any, ClassVar, Self

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from vsframe.data.temporal import (
    DateTimeValue,
    DateValue,
    TemporalValue,
    TimeValue,
    parse_moment,
)
from vsframe.errors import BadInput, did_you_mean, some_of


@frozen(repr=False)
class AnythingBut:
    """A placeholder for every value other than `value`, in a column where only that one occurs.

    Without it, "any value" and "this value" would be the same constraint.
    """

    value: Hashable

    def __repr__(self) -> str:
        return f"anything but {self.value}"


def to_python_scalar(value: Any) -> Any:
    """Convert a NumPy scalar `value`, whose arithmetic would round or wrap around."""
    if not isinstance(value, np.generic):
        return value
    return (value.astype("datetime64[us]") if isinstance(value, np.datetime64) else value).item()


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Number) and not isinstance(value, bool)


@frozen
class Attribute:
    """The base of all attribute types. `values` is empty where they cannot be listed."""

    name: str
    values: Sequence[Any] = field(default=(), kw_only=True, hash=False)
    cost: float = field(default=1, kw_only=True)
    declared: bool = field(default=True, kw_only=True)

    def admits(self, value: Any) -> bool:
        """Return whether `value` belongs to the attribute without widening it."""
        return value in self._value_set

    def admits_each(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.fromiter(map(self.admits, values.tolist()), bool, len(values))

    def refusal(self, value: object) -> str:
        """Return the error message for a `value` that is not admitted."""
        return (
            f"{value!r} is not a value of {self.name}, which takes {self._describe_domain()}."
            f"{did_you_mean(value, self.values[:1000])} Correct the value or widen the schema."
        )

    def widened(self, values: Iterable[Any]) -> "Attribute":
        """Return this attribute with `values` added. A declared one raises `BadInput`."""
        new_values = [v for v in values if not (self.admits(v) or isinstance(v, AnythingBut))]
        if not new_values:
            return self
        if self.declared:
            raise BadInput(self.refusal(new_values[0]))
        return self._infer_from([*self.values, *new_values])

    def _infer_from(self, values: list[Any]) -> "Attribute":
        inferred = infer_attribute(self.name, values, categorical=isinstance(self, Categorical))
        return evolve(inferred, cost=self.cost)

    def _describe_domain(self) -> str:
        return some_of(self.values)

    @cached_property
    def _value_set(self) -> frozenset[Any]:
        return frozenset(self.values)


def _to_parent_map(parents: Mapping[Any, Any] | Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """Copy `parents`, replacing a list of one group by that group."""
    return {
        child: groups[0] if isinstance(groups, list) and len(groups) == 1 else groups
        for child, groups in dict(parents).items()
    }


def _to_distinct_tuple(values: Iterable[Any]) -> tuple[Any, ...]:
    if isinstance(values, str):
        raise BadInput(f"Give an attribute's values as a list, not as the text {values!r}.")
    return tuple(dict.fromkeys(values))


@frozen
class Categorical(Attribute):
    """One of `values`. `parents` maps a value or a group to the group above it, or to a list."""

    values: Sequence[Any] = field(converter=_to_distinct_tuple)
    parents: Mapping[Any, Any] = field(factory=dict, converter=_to_parent_map, hash=False)

    def __attrs_post_init__(self) -> None:
        if not self.values:
            raise BadInput(f"{self.name} has no values. List at least one.")
        if self.parents:
            self._check_parents()

    def _check_parents(self) -> None:
        graph = {child: self._get_parents(child) for child in self.parents}
        groups = {group for parents in graph.values() for group in parents}
        for group in filter(self.admits, groups):
            raise BadInput(f"In {self.name}, {group!r} is a value and a parent. Rename one.")
        for child in graph:
            if child not in groups and not self.admits(child):
                raise BadInput(f"In the parents of {self.name}: {self.refusal(child)}")
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            message = f"In {self.name}, {error.args[1][0]!r} is its own ancestor. Remove the cycle."
            raise BadInput(message) from None

    def _get_parents(self, child: Any) -> list[Any]:
        parents = self.parents.get(child, [])
        return parents if isinstance(parents, list) else [parents]

    @property
    def has_multiple_parents(self) -> bool:
        """Whether some value or group has several parents, so that the groups are not a tree."""
        return any(len(self._get_parents(child)) > 1 for child in self.parents)

    def get_ancestors(self, value: Any) -> list[Any]:
        """Return `value` and then each of its ancestors once, nearest first."""
        ancestors, visited = [value], {value}
        for node in ancestors:  # the list grows, as the queue of a breadth-first search
            new_parents = [p for p in dict.fromkeys(self._get_parents(node)) if p not in visited]
            ancestors += new_parents
            visited.update(new_parents)
        return ancestors

    def lineage(self, value: Any) -> list[Any]:
        """Return the path from `value` up to its root. Each node on it must have one parent."""
        ancestors = self.get_ancestors(value)
        for node in ancestors:
            if len(self._get_parents(node)) > 1:
                raise BadInput(f"In {self.name}, {node!r} has several parents. Make it a tree.")
        return ancestors


@frozen
class Text(Categorical):
    """A category whose cells the reader keeps as written. It takes new values by default."""

    values: Sequence[Any] = field(default=(), converter=_to_distinct_tuple)
    parents: Mapping[Any, Any] = field(factory=dict, converter=_to_parent_map, hash=False)
    declared: bool = field(default=False, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.values:
            Categorical.__attrs_post_init__(self)

    def _infer_from(self, values: list[Any]) -> "Attribute":
        return evolve(self, values=infer_attribute(self.name, values, categorical=True).values)


@frozen
class Numeric(Attribute):
    """An ordered attribute. Its bounds are inclusive, and `None` is no bound."""

    min: float | None = field(default=None, converter=to_python_scalar)
    max: float | None = field(default=None, converter=to_python_scalar)

    def __attrs_post_init__(self) -> None:
        for bound in (self.min, self.max):
            if bound is not None and not self._has_valid_type(bound):
                raise BadInput(
                    f"{bound!r} cannot bound {self.name}. Use one of the {self._type_description}."
                )
        if self.min is not None and self.max is not None and self.min > self.max:
            raise BadInput(f"{self.name} has min {self.min} above max {self.max}. Swap them.")

    def admits(self, value: Any) -> bool:
        if self.values and not self.declared:
            return value in self._value_set
        return (
            self._has_valid_type(value)
            and (self.min is None or self.min <= value)
            and (self.max is None or value <= self.max)
        )

    def admits_each(self, values: NDArray[Any]) -> NDArray[Any]:
        if values.dtype == object or (self.values and not self.declared):
            return Attribute.admits_each(self, values)
        admitted = values == np.trunc(values) if isinstance(self, Integer) else np.isfinite(values)
        if self.min is not None:
            admitted &= values >= self.min
        if self.max is not None:
            admitted &= values <= self.max
        return np.asarray(admitted)

    def unlisted(self) -> Self:
        """Return the attribute as an interval of numbers, without its observed values."""
        return self if self.declared else evolve(self, values=())

    def to_value(self, number: Any) -> Any:
        """Return a computed `number` as a value of this attribute, so that a date prints as one."""
        return number

    def format_value(self, number: float) -> str:
        """Format `number`, such as a threshold or the end of a range."""
        return str(self.to_value(number)).removesuffix(".0")

    def to_json(self, number: float) -> float | str:
        """Return `number` for JSON output: unchanged, or as ISO text if it is a date or time."""
        return self.format_value(number) if isinstance(self, Temporal) else number

    def parse_value(self, text: str) -> float:
        """Parse `text` as `format_value` writes it. A whole number stays an `int`."""
        try:
            return int(text) if text.lstrip("+-").isdigit() else float(text)
        except ValueError:
            raise BadInput(f"{text!r} is not a number.") from None

    @property
    def _type_description(self) -> str:
        return "finite numbers"

    def _has_valid_type(self, value: Any) -> bool:
        return is_number(value) and -math.inf < value < math.inf

    def _describe_domain(self) -> str:
        low = "" if self.min is None else f" from {self.min}"
        high = "" if self.max is None else f" up to {self.max}"
        return self._type_description + low + high


@frozen
class Real(Numeric):
    """A real number."""


@frozen
class Integer(Numeric):
    """A whole number. With both bounds declared, `values` is the range between them."""

    def __attrs_post_init__(self) -> None:
        Numeric.__attrs_post_init__(self)
        if self.min is not None and self.max is not None:
            span = range(int(self.min), int(self.max) + 1)
            # `len` cannot measure a longer range, and nobody could list one.
            object.__setattr__(self, "values", span if span.stop - span.start < 2**62 else ())

    @property
    def _type_description(self) -> str:
        return "whole numbers"

    def _has_valid_type(self, value: Any) -> bool:
        return Numeric._has_valid_type(self, value) and value == int(value)


@frozen
class Temporal(Numeric):
    """The base of `Date`, `DateTime` and `Time`. Values and bounds may be objects or ISO text."""

    value_type: ClassVar[Any]

    def __attrs_post_init__(self) -> None:
        for name in ("min", "max"):
            object.__setattr__(self, name, self.to_value(getattr(self, name)))
        Numeric.__attrs_post_init__(self)

    def to_value(self, number: Any) -> Any:
        """Also convert date objects and ISO text. Any other value is returned unchanged."""
        if isinstance(number, self.value_type):
            return number
        if (moment := parse_moment(number)) is not None:
            value = self.value_type.from_moment(moment)
            return number if value is None else value
        return self.value_type(number) if Numeric._has_valid_type(self, number) else number

    def parse_value(self, text: str) -> float:
        value: float = self.to_value(text)
        if not self._has_valid_type(value):
            raise BadInput(self.refusal(text))
        return value

    def refusal(self, value: object) -> str:
        domain = self._describe_domain()
        return f"{value!r} is not a value of {self.name}, which takes {domain}. Correct it."

    def _infer_from(self, values: list[Any]) -> "Attribute":
        converted = {self.to_value(v) for v in values if not isinstance(v, AnythingBut)}
        if invalid_values := [v for v in converted if not isinstance(v, self.value_type)]:
            raise BadInput(self.refusal(invalid_values[0]))
        return evolve(self, values=add_placeholder(sorted(converted)))


@frozen
class Date(Temporal, Integer):
    """A calendar date."""

    value_type: ClassVar[Any] = DateValue

    def __attrs_post_init__(self) -> None:
        Temporal.__attrs_post_init__(self)
        if self.min is not None and self.max is not None:
            days = range(int(self.min), int(self.max) + 1)
            object.__setattr__(self, "values", tuple(map(DateValue, days)))

    @property
    def _type_description(self) -> str:
        return "dates such as 2024-01-31"


@frozen
class DateTime(Temporal, Real):
    """A date with a time of day, exact to the microsecond from 1700 to 2240."""

    value_type: ClassVar[Any] = DateTimeValue

    @property
    def _type_description(self) -> str:
        return "times such as 2024-01-31 09:30:00"


@frozen
class Time(Temporal, Real):
    """A time of day."""

    value_type: ClassVar[Any] = TimeValue

    min: float | None = field(default=0, converter=to_python_scalar)
    max: float | None = field(default=86_399.999999, converter=to_python_scalar)

    @property
    def _type_description(self) -> str:
        return "times such as 09:30:00"


@frozen
class Opaque(Attribute):
    """Any hashable value, never altered. The laws draw values from the Hypothesis `strategy`."""

    strategy: Any = field(default=None, eq=False)

    def admits(self, value: Any) -> bool:
        return True


_TEMPORAL_TYPES = {kind.value_type: kind for kind in (Date, DateTime, Time)}


def infer_attribute(
    name: str, observed_values: Iterable[Any], *, categorical: bool = False
) -> Attribute:
    """Infer attribute `name` from `observed_values`, sorted so that row order has no effect.

    With `categorical`, numbers are unordered categories.
    """
    values = [value for value in set(observed_values) if not isinstance(value, AnythingBut)]
    if not values:
        raise BadInput(f"Column {name} has no values. Leave it out, or declare it in a schema.")
    samples = {type(value): value for value in values}.values()
    numeric = all(map(is_number, samples))
    values.sort(key=None if numeric else lambda value: (str(value), repr(value)))
    if categorical or not numeric:
        return Categorical(name, add_placeholder(values), declared=False)
    kind: type[Numeric] = Integer if all(isinstance(value, int) for value in samples) else Real
    if len(samples) == 1 and isinstance(values[0], TemporalValue):
        kind = _TEMPORAL_TYPES[type(values[0])]
    return kind(name, values=add_placeholder(values), declared=False)


def add_placeholder(values: Sequence[Any]) -> tuple[Any, ...]:
    """Return `values`, with `AnythingBut` as the second if there is only one."""
    return (values[0], AnythingBut(values[0])) if len(values) == 1 else tuple(values)
