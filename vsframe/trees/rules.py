"""If-then rules."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal, NamedTuple

from attrs import Factory, frozen

from vsframe.data.attributes import Attribute, Numeric
from vsframe.data.temporal import TemporalValue, parse_moment
from vsframe.trees.encoding import get_categories
from vsframe.trees.nodes import UNSET


class Condition(NamedTuple):
    """The test on one branch: `attribute`, `operator` and `value`. A missing value fails it."""

    attribute: str
    operator: Literal["=", "!=", "<=", ">"]
    value: Any

    def holds(self, value: Any) -> bool:
        if value is None:
            return False
        if self.operator in ("=", "!="):
            return bool(value == self.value) == (self.operator == "=")
        if isinstance(self.value, TemporalValue) and (moment := parse_moment(value)) is not None:
            value = self.value.from_moment(moment)
        return bool(value <= self.value if self.operator == "<=" else value > self.value)

    def __str__(self) -> str:
        value = str(self.value)
        text = value if self.operator in ("=", "!=") else value.removesuffix(".0")
        return f"{self.attribute} {self.operator} {text}"


def get_branch_conditions(
    attribute: Attribute, threshold: Any, category: int = UNSET
) -> list[Condition]:
    """Return the condition on each branch of a split, from its fields in `Nodes`."""
    name = attribute.name
    if isinstance(attribute, Numeric):
        value = attribute.to_value(threshold)
        return [Condition(name, "<=", value), Condition(name, ">", value)]
    values = get_categories(attribute)
    if category != UNSET:
        return [Condition(name, "=", values[category]), Condition(name, "!=", values[category])]
    return [Condition(name, "=", value) for value in values]


def extend_path(conditions: Iterable[Condition], last: Condition) -> tuple[Condition, ...]:
    """Return the conjunction of `conditions` and `last`, without a condition that one implies."""
    conditions = tuple(conditions)
    if any(_implies(condition, last) for condition in conditions):
        return conditions
    return (*(condition for condition in conditions if not _implies(last, condition)), last)


def _implies(first: Condition, second: Condition) -> bool:
    if first.attribute != second.attribute:
        return False
    if first.operator == "=":
        return second.holds(first.value)
    if first.operator != second.operator:
        return False
    return bool(first.value == second.value) or (
        first.operator != "!=" and second.holds(first.value)
    )


@frozen
class Rule:
    """If all the `conditions` hold, then `label`.

    `counts` has the weight of each class among the training rows that the rule decides, and
    `correct` is the weight of those that have its label.
    """

    conditions: tuple[Condition, ...]
    label: Hashable
    counts: tuple[float, ...]
    correct: float = Factory(lambda rule: max(rule.counts), takes_self=True)

    @property
    def support(self) -> float:
        return sum(self.counts)

    @property
    def accuracy(self) -> float | None:
        """`correct` over `support`, or `None` if the rule decides no training row."""
        return self.correct / self.support if self.support else None

    def __str__(self) -> str:
        if not self.conditions:
            return f"OTHERWISE {self.label}"
        return f"IF {' AND '.join(map(str, self.conditions))} THEN {self.label}"
