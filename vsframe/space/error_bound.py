"""How many errors the members of a space may make."""

import math
from numbers import Integral, Real
from typing import Any, Literal

from attrs import field, frozen

from vsframe.errors import BadInput, format_option

Penalty = float | Literal["auto"]


@frozen
class ErrorBound:
    """Either an absolute bound, `tolerate`, or a `slack` above the least objective.

    A whole `slack` is a number of errors, and a float is a share of the rows.
    """

    tolerate: int = 0
    slack: int | float | None = field(default=None, eq=repr)  # 1 is not 1.0

    def compute_slack(self, total_weight: float) -> float:
        return self.slack * total_weight if isinstance(self.slack, float) else self.slack or 0


def create_error_bound(tolerate: Any, slack: Any) -> ErrorBound | None:
    """Validate the arguments of `learn`. Return `None` for a strict space."""
    validate_count("tolerate", tolerate)
    if slack is None:
        return ErrorBound(int(tolerate)) if tolerate else None
    if tolerate:
        raise BadInput(
            f"Give {format_option('tolerate', tolerate)} or {format_option('slack', slack)},"
            " not both."
        )
    is_count = isinstance(slack, Integral)
    if not _is_number(slack) or not 0 <= slack <= (math.inf if is_count else 1):
        raise BadInput(
            f"{format_option('slack')} must be a whole number of errors, or a share of the rows"
            f" from 0.0 to 1.0; got {slack!r}."
        )
    return ErrorBound(slack=int(slack) if is_count else float(slack))


def validate_count(name: str, value: Any, minimum: int = 0) -> None:
    """Raise `BadInput` unless `value`, of the parameter `name`, is an integer from `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise BadInput(
            f"{format_option(name)} must be a whole number, {minimum} or more; got {value!r}."
        )


def validate_penalty(penalty: Any) -> Penalty:
    if isinstance(penalty, str) and penalty == "auto":
        return "auto"
    if not _is_number(penalty) or not 0 <= penalty < math.inf:
        raise BadInput(
            f"{format_option('penalty')} must be a number, 0 or more, or 'auto'; got {penalty!r}."
        )
    return int(penalty) if isinstance(penalty, Integral) else float(penalty)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
