"""The timeout policy.

An entry point records the user's timeout with `use_timeout`. Each answer that could take
arbitrarily long then runs under `limit_time` or `attempt`, for the multiple of that timeout that
its `Tier` gives. Algorithms call `checkpoint`, which raises `BudgetSpent` past the deadline.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from enum import Enum
from itertools import count, islice
from numbers import Real
from typing import NamedTuple, TypeVar

from vsframe.errors import BadInput, BudgetSpent, Unanswerable
from vsframe.runtime.clock import read_clock
from vsframe.runtime.context import set_context
from vsframe.runtime.progress import get_task_name, report_progress

T = TypeVar("T")

DEFAULT_TIMEOUT_SECONDS = 4.0
STEPS_PER_SECOND = 1000
"""The checkpoints that stand for one second under `count_steps`."""


class Tier(Enum):
    """How much an answer matters, as a multiple of the user's timeout."""

    CURVE_POINT = 1 / 128  # one search of a comparison, below the largest training size
    TRIAL = 1 / 16  # one search among the hundreds of a comparison
    AUXILIARY = 1 / 4  # a detail beside the result, or a refinement of it
    NORMAL = 1  # one part of the result
    FALLBACK = 4  # a weaker answer, after the proper one has timed out
    REQUIRED = 15  # without it there is no result


class _Deadline(NamedTuple):
    at: float
    description: str = ""


_timeout: ContextVar[float | None] = ContextVar("timeout", default=DEFAULT_TIMEOUT_SECONDS)
_NO_DEADLINE = _Deadline(math.inf)
_clock_deadline = ContextVar("clock_deadline", default=_NO_DEADLINE)
_step_deadline = ContextVar("step_deadline", default=_NO_DEADLINE)
_step_counter: ContextVar[Iterator[int] | None] = ContextVar("step_counter", default=None)


def use_timeout(timeout: float | None) -> AbstractContextManager[None]:
    """Make `timeout` the user's setting in this block, in seconds. `None` is no limit."""
    if timeout is not None and not (isinstance(timeout, Real) and float(timeout) >= 0):
        raise BadInput(f"timeout must be a number of seconds, 0 or more, or None; got {timeout!r}.")
    return set_context(_timeout, timeout)


def get_timeout() -> float | None:
    """Return the user's setting, to pass it to another process or to show it."""
    return _timeout.get()


def get_tier_seconds(tier: Tier = Tier.NORMAL) -> float:
    """Return the seconds that an answer of this `tier` gets, or `math.inf`."""
    timeout = get_timeout()
    return math.inf if timeout is None else timeout * tier.value


def limit_time(tier: Tier = Tier.NORMAL) -> AbstractContextManager[None]:
    """Raise `BudgetSpent` in this block once the time for its `tier` has passed."""
    timeout = get_timeout() or 0
    description = (
        f"the {timeout:g} s allowed"
        if tier is Tier.NORMAL
        else f"the time that a timeout of {timeout:g} s gives it"
    )
    return _set_deadline(get_tier_seconds(tier), description)


def attempt(compute: Callable[[], T], tier: Tier = Tier.NORMAL) -> T | Unanswerable:
    """Return the result of `compute` within the time for `tier`, or the reason for omitting it."""
    try:
        with limit_time(tier):
            return compute()
    except Unanswerable as error:
        return error


def budget(seconds: float | None) -> AbstractContextManager[None]:
    """Within this block, work raises `BudgetSpent` once `seconds` have passed.

    `None` sets no limit, and an inner budget never outlasts an outer one.
    """
    allowed = math.inf if seconds is None else seconds
    return _set_deadline(allowed, f"the {allowed:g} s allowed")


def count_steps() -> AbstractContextManager[None]:
    """Measure the limits set within this block in checkpoints, so that load changes no result.

    Limits set outside the block still hold, in seconds.
    """
    return set_context(_step_counter, _step_counter.get() or count())


def is_counting_steps() -> bool:
    """Tell a search that it must be deterministic: one thread, and slices of a fixed size."""
    return _step_counter.get() is not None


def checkpoint(done: float | None = None, *, steps: int = 1) -> None:
    """Report that the fraction `done` is finished, and raise `BudgetSpent` past the deadline.

    Where limits are in steps, this call counts as `steps`: about one for each millisecond of work.
    """
    deadline = _clock_deadline.get()
    is_late = read_clock() > deadline.at
    if not is_late and (counter := _step_counter.get()):
        deadline = _step_deadline.get()
        is_late = next(islice(counter, steps - 1, None)) > deadline.at
    if is_late:
        raise BudgetSpent(f"{get_task_name()} takes more than {deadline.description}.")
    report_progress(done)


def _set_deadline(seconds: float, description: str) -> AbstractContextManager[None]:
    if counter := _step_counter.get():
        variable, at = _step_deadline, next(counter) + seconds * STEPS_PER_SECOND
        description = f"the steps that stand for {description}"
    else:
        variable, at = _clock_deadline, read_clock() + seconds
    return set_context(variable, min(variable.get(), _Deadline(at, description)))
