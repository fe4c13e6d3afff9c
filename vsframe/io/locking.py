"""Optimistic concurrency control for a file that is read, updated and saved again."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vsframe.errors import BadInput
from vsframe.io.files import FilePath, read_bytes

LOCK_TIMEOUT_SECONDS = 30


class FileChanged(BadInput):
    """Another process changed a file after this one read it."""


class ChangeGuard:
    """Remembers the content of the file at `path`. Create it before reading that file."""

    def __init__(self, path: FilePath) -> None:
        self.path = path
        self._digest = _compute_digest(path)

    @contextmanager
    def lock_unchanged(self) -> Iterator[None]:
        """Lock the file for a block that writes it. Raise `FileChanged` if another process has."""
        with lock_file(self.path):
            if _compute_digest(self.path) not in (self._digest, None):
                raise FileChanged(
                    f"{self.path} was changed by another process while this one ran, so it was"
                    " not overwritten. Run the command again, or save to another path."
                )
            yield
            self._digest = _compute_digest(self.path)


@contextmanager
def lock_file(path: FilePath) -> Iterator[None]:
    """Hold the advisory lock of `path`. The lock of a process that died is reclaimed."""
    from filelock import SoftFileLock, Timeout

    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device has no old content
        yield
        return
    real_path = Path(os.path.realpath(path))
    if not real_path.parent.is_dir():  # the lock would create it
        raise BadInput(f"Cannot write {path}: its directory does not exist. Choose another path.")
    lock_path = real_path.with_name(f".{real_path.name}.lock")
    lock = SoftFileLock(lock_path, timeout=LOCK_TIMEOUT_SECONDS)  # it leaves no file behind
    try:
        lock.acquire()
    except Timeout:
        raise BadInput(
            f"{path} is locked by another process. If none is running, delete {lock_path}."
        ) from None
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
    try:
        yield
    finally:
        lock.release()


def _compute_digest(path: FilePath) -> bytes | None:
    return hashlib.sha256(read_bytes(path)).digest() if os.path.isfile(path) else None
