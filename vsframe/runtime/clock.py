"""The clock that timeouts use. It does not advance while a kernel is compiled."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# The seconds spent in past pauses, and the reading during a pause. One tuple, so reads are atomic.
_state: tuple[float, float | None] = (0.0, None)
_pause_count = 0
_lock = threading.Lock()


def read_clock() -> float:
    """Return monotonic seconds, less those spent under `pause_clock`."""
    excluded_seconds, paused_reading = _state
    return time.monotonic() - excluded_seconds if paused_reading is None else paused_reading


@contextmanager
def pause_clock() -> Iterator[None]:
    """Stop the clock in this block, for every thread: the others may be waiting for this one."""
    global _state, _pause_count
    with _lock:
        _state, _pause_count = (_state[0], read_clock()), _pause_count + 1
    try:
        yield
    finally:
        with _lock:
            _pause_count -= 1
            if _pause_count == 0:
                _state = (time.monotonic() - read_clock(), None)
