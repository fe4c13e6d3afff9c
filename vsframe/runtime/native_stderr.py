"""Silencing a native library that writes to file descriptor 2."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_STDERR_DESCRIPTOR = 2


@contextmanager
def suppress_native_stderr() -> Iterator[None]:
    """Discard what the process writes to standard error in this block."""
    with open(os.devnull, "wb") as null_file:
        original = os.dup(_STDERR_DESCRIPTOR)
        try:
            os.dup2(null_file.fileno(), _STDERR_DESCRIPTOR)
            yield
        finally:
            os.dup2(original, _STDERR_DESCRIPTOR)
            os.close(original)
