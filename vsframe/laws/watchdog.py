"""Stops a check when one call of the language does not return."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from vsframe.errors import BudgetSpent
from vsframe.laws.counterexample import bind_arguments, find_user_frame, format_values
from vsframe.laws.instrumented_language import InstrumentedLanguage, MethodCall
from vsframe.laws.report import format_bindings

CALL_TIMEOUT_SECONDS = 10.0
"""In CPU time, so that neither a busy machine nor a pause in a debugger counts."""

_TICKS_PER_TIMEOUT = 10


class _CallTimedOut(BaseException):
    """Not an `Exception`, so that neither the language nor a law catches it."""

    def __init__(self, call: MethodCall) -> None:
        self.method, self.arguments = call


@contextmanager
def watch_calls(language: InstrumentedLanguage) -> Iterator[None]:
    """Raise `BudgetSpent` if a call of `language` times out in this block, or did earlier."""
    if language.timeout_message:
        raise BudgetSpent(language.timeout_message)
    try:
        with _run_timer(language):
            yield
    except _CallTimedOut as error:
        language.timeout_message = _format_timeout_message(language, error)
        raise BudgetSpent(language.timeout_message) from None


@contextmanager
def _run_timer(language: InstrumentedLanguage) -> Iterator[None]:
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGVTALRM) is not signal.SIG_DFL
    ):
        yield
        return
    previous_call, tick_count = None, 0

    def handle_tick(signal_number: int, frame: FrameType | None) -> None:
        nonlocal previous_call, tick_count
        call = language.active_call
        previous_call, tick_count = call, tick_count + 1 if call is previous_call else 0
        # A method without arguments is exempt: it may list or index the whole language.
        if call and call[1] and tick_count >= _TICKS_PER_TIMEOUT:
            raise _CallTimedOut(call)

    interval = CALL_TIMEOUT_SECONDS / _TICKS_PER_TIMEOUT
    signal.signal(signal.SIGVTALRM, handle_tick)
    signal.setitimer(signal.ITIMER_VIRTUAL, interval, interval)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)


def _format_timeout_message(language: InstrumentedLanguage, error: _CallTimedOut) -> str:
    values = bind_arguments(error.method, error.arguments)
    bindings = {} if error.method == "describe" else format_values(language, values)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [
        f"The check stopped, since one call of {error.method} ran for {CALL_TIMEOUT_SECONDS:g} s.",
        *format_bindings(bindings),
        f"Look for an endless loop at {find_user_frame(frames) or error.method}."
        " Slow work that is needed only once belongs in __init__.",
    ]
    return "\n".join(lines)
