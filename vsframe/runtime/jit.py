"""Compiling on demand: a kernel is interpreted until compiling it with Numba is worth the delay.

A kernel is a function over NumPy arrays and numbers, in the subset of Python that Numba accepts.
A long one should do a bounded slice of its job and keep its state in its arguments. Its caller can
then call `checkpoint` between slices, and compiled code resumes where interpreted code stopped.

    @jit.helper
    def count_common(a, b):
        return jit.popcount(a & b)

    @jit.Kernel
    def count_overlaps(words, query, counts, start, stop):
        for row in range(start, stop):
            counts[row] = count_common(words[row], query)

Machine code is cached on disk, keyed on the kernel and on every helper and constant that it uses.
"""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, update_wrapper
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from vsframe.runtime.clock import pause_clock
from vsframe.runtime.progress import get_task_seconds

__all__ = ["Kernel", "count_trailing_zeros", "helper", "popcount"]

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

COMPILE_THRESHOLD_SECONDS = 0.25
"""Seconds for which a task is interpreted: about half of the time to load Numba."""

# For one kernel over many short tasks: about the time to compile it.
_CUMULATIVE_COMPILE_THRESHOLD_SECONDS = 3.0

_unregistered_helpers: list[Callable[..., Any]] = []
_dispatchers: set[Any] = set()
_lock = threading.Lock()


def helper(function: F) -> F:
    """Allow kernels to call `function`, which is inlined into them. Returns it unchanged."""
    _unregistered_helpers.append(function)
    return function


class Kernel(Generic[P, R]):
    """A function that is interpreted at first, and compiled once its task has run for 0.25 s.

    `function` may call helpers but not other kernels. The global values that it reads are frozen
    when it is compiled. With `allocates=False` it may create no arrays, and is faster for not
    counting references to them. Compiled code releases the GIL and does not check array bounds.

    `compiled` is `None` while calls are interpreted.
    """

    def __init__(self, function: Callable[P, R], *, allocates: bool = True) -> None:
        update_wrapper(self, function, updated=())
        self.python_function = function
        self.compiled: Callable[P, R] | None = None
        self._allocates = allocates
        self._interpreted_seconds = 0.0

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self.compiled is None and (
            get_task_seconds() > get_compile_threshold()
            or self._interpreted_seconds > _CUMULATIVE_COMPILE_THRESHOLD_SECONDS
        ):
            self.compile()
        if self.compiled is not None:
            return self.compiled(*args, **kwargs)
        start_time = time.monotonic()
        with np.errstate(over="ignore"):  # integers wrap around, as they do in compiled code
            result = self.python_function(*args, **kwargs)
        self._interpreted_seconds += time.monotonic() - start_time
        return result

    def compile(self) -> None:
        """Use compiled code from the next call on. Call this before one slow, unsliced call."""
        with _lock:
            if self.compiled is not None:
                return
            numba = _load_numba()
            while _unregistered_helpers:
                numba.extending.register_jitable(forceinline=True)(_unregistered_helpers.pop())
            options = {"nogil": True, "_nrt": self._allocates}
            function = _copy_with_fingerprint(self.python_function, options)
            is_cacheable = function.__module__ in sys.modules  # Numba imports it to load the cache
            try:
                dispatcher = numba.njit(cache=is_cacheable, **options)(function)
            except RuntimeError:  # no source file or no writable directory: compile in each process
                dispatcher = numba.njit(**options)(function)
            _dispatchers.add(dispatcher)
            self.compiled = dispatcher


def get_compile_threshold() -> float:
    """Return the seconds to interpret a task: fewer once Numba is loaded, as its cache is fast."""
    is_loaded = _load_numba.cache_info().currsize > 0
    return COMPILE_THRESHOLD_SECONDS / 25 if is_loaded else COMPILE_THRESHOLD_SECONDS


def popcount(word: Any) -> int:
    """Return the number of set bits in the 64-bit integer `word`. Kernels may call this."""
    return (int(word) & 0xFFFF_FFFF_FFFF_FFFF).bit_count()


def count_trailing_zeros(word: Any) -> int:
    """Return the index of the lowest set bit in the nonzero int64 `word`. Kernels may call this."""
    return (int(word) & -int(word)).bit_length() - 1


def _copy_with_fingerprint(function: Any, options: dict[str, bool]) -> FunctionType:
    """Copy `function` under a qualified name that ends in a hash of all that is compiled into it.

    Numba names its cache files after the qualified name, so any change selects another file.
    """
    from vsframe.runtime.fingerprint import compute_fingerprint  # hashlib is slow to import

    fingerprint = compute_fingerprint(function, tuple(options.items()), _add_intrinsics.__code__)
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    copy.__qualname__ = f"{function.__qualname__}_{fingerprint}"
    return copy


@cache
def _load_numba() -> Any:
    with pause_clock():
        import numba
        import numba.extending

        _add_intrinsics(numba.extending)
        _add_compile_listener()
    return numba


def _add_intrinsics(extending: Any) -> None:
    """Compile `popcount` and `count_trailing_zeros` to machine instructions."""

    @extending.intrinsic  # type: ignore[untyped-decorator]
    def ctpop(_: Any, word: Any) -> Any:
        return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])

    extending.overload(popcount)(lambda word: lambda word: ctpop(word))
    extending.overload(count_trailing_zeros)(lambda word: lambda word: ctpop(~word & (word - 1)))


def _add_compile_listener() -> None:
    from numba.core import event

    class CompileEventListener(event.Listener):  # type: ignore[misc]
        """Pauses the clock while Numba compiles, or holds its lock to load from the cache."""

        def __init__(self) -> None:
            self.pauses: list[AbstractContextManager[None]] = []
            self.has_printed = False

        def on_start(self, compile_event: Any) -> None:
            is_ours = compile_event.data and compile_event.data["dispatcher"] in _dispatchers
            if is_ours and not self.has_printed:
                self.has_printed = True
                print("Compiling for this machine; later runs skip this.", file=sys.stderr)
            self.pauses.append(pause_clock())
            self.pauses[-1].__enter__()

        def on_end(self, compile_event: Any) -> None:
            if self.pauses:  # empty if the compile began before this listener was added
                self.pauses.pop().__exit__(None, None, None)

    for kind in ("numba:compile", "numba:compiler_lock"):
        event.register(kind, CompileEventListener())
