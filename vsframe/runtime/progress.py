"""Progress of long work: an algorithm names its task, and each checkpoint calls the callback."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar

from vsframe.runtime.clock import read_clock
from vsframe.runtime.context import set_context

ProgressCallback = Callable[[str, float | None], None]
"""Receives the task's name and, where it is known, the fraction done."""

_task = ContextVar("task", default=("Working", math.inf))  # name and start time
_callback: ContextVar[ProgressCallback | None] = ContextVar("progress_callback", default=None)


def track_task(name: str) -> AbstractContextManager[None]:
    """Give the work in this block a `name`, such as "Counting the space"."""
    return set_context(_task, (name, read_clock()))


def use_progress_callback(callback: ProgressCallback) -> AbstractContextManager[None]:
    """Call `callback` at each checkpoint in this block."""
    return set_context(_callback, callback)


def get_task_name() -> str:
    return _task.get()[0]


def get_task_seconds() -> float:
    """Return the seconds since the innermost task began."""
    return max(0.0, read_clock() - _task.get()[1])


def report_progress(fraction_done: float | None) -> None:
    if callback := _callback.get():
        callback(get_task_name(), fraction_done)
