"""The thread policy: how many threads to use, and the one way to run work on them."""

import os
import threading
from collections.abc import Callable, Iterable
from contextvars import ContextVar, copy_context
from typing import TypeVar

from vsframe.errors import BadInput
from vsframe.runtime.context import set_context
from vsframe.runtime.progress import use_progress_callback
from vsframe.runtime.timeout import checkpoint, is_counting_steps

T = TypeVar("T")
R = TypeVar("R")

_POLL_INTERVAL_SECONDS = 0.05

_is_worker = ContextVar("is_worker", default=False)


class _Cancelled(BaseException):
    """Unwinds a worker whose result is no longer needed, past any `except Exception`."""


def get_thread_count() -> int:
    """Return `NUMBA_NUM_THREADS` if it is set, or else the number of CPUs this process may use.

    It is 1 inside a worker of `map_in_threads`, and under `count_steps`.
    """
    if _is_worker.get() or is_counting_steps():
        return 1
    if setting := os.environ.get("NUMBA_NUM_THREADS", "").strip():
        if not setting.isdecimal() or int(setting) < 1:
            raise BadInput(f"NUMBA_NUM_THREADS must be an integer of 1 or more, got {setting!r}.")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_threads(
    function: Callable[[T], R], items: Iterable[T], *, reports_fraction: bool = False
) -> list[R]:
    """Return `[function(item) for item in items]`, computed on `get_thread_count()` threads.

    `function` should release the GIL, as compiled kernels, NumPy and Arrow do. It runs under the
    caller's timeout. After an exception in any call, a timeout or Ctrl-C, no further item starts,
    running calls end at their next `checkpoint`, and the exception is raised in the caller.

    The progress callback runs only in the calling thread. With `reports_fraction`, it receives the
    fraction of `items` that are finished.
    """
    inputs = list(items)
    results: dict[int, R] = {}
    pending, lock, is_cancelled = enumerate(inputs), threading.Lock(), threading.Event()

    def check_progress() -> None:
        checkpoint(len(results) / len(inputs) if reports_fraction else None)

    def process_items() -> None:
        while True:
            with lock:
                entry = next(pending, None)
            if entry is None:
                return
            check_progress()
            results[entry[0]] = function(entry[1])

    def raise_if_cancelled(task_name: str, fraction_done: float | None) -> None:
        if is_cancelled.is_set():
            raise _Cancelled

    def run_worker() -> None:
        with set_context(_is_worker, True), use_progress_callback(raise_if_cancelled):
            process_items()

    if (thread_count := min(get_thread_count(), len(inputs))) <= 1:
        process_items()
    else:
        from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait  # slow to import

        with ThreadPoolExecutor(thread_count) as pool:
            try:
                check_progress()
                running = {pool.submit(copy_context().run, run_worker) for _ in range(thread_count)}
                while running:
                    finished, running = wait(running, _POLL_INTERVAL_SECONDS, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    if running:
                        check_progress()
            finally:
                is_cancelled.set()
    return [results[index] for index in range(len(inputs))]
