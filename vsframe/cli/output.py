"""Results go to standard output, and all else to standard error."""

import io
import json
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

from vsframe.errors import BadInput
from vsframe.render.terminal import escape_controls
from vsframe.runtime.progress import use_progress_callback

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


class _CheckedOutput(io.FileIO):
    """Standard output as a raw file whose failure, such as a full disk, is one clear error."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            raise  # click exits quietly, as `| head` expects
        except OSError as error:
            # Discard what is still buffered, or the flush at exit would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            raise BadInput(
                f"Cannot write to standard output: {error.strerror}. The result there is"
                " incomplete."
            ) from None


def configure_streams() -> None:
    """Make both streams UTF-8, which a pipe on Windows is not, and check writes to a file."""
    if not sys.stdout.isatty():
        # The buffer retries a short write, whose remainder `python -u` would drop silently.
        raw = _CheckedOutput(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


def print_result(text: str) -> None:
    """Print `text` on standard output."""
    _progress_line.clear_status()
    click.echo(escape_controls(text))


def print_json(result: Mapping[str, Any]) -> None:
    _progress_line.clear_status()
    # Indenting is many times slower, and a long result is read by programs.
    is_long = any(isinstance(part, list) and len(part) > 1000 for part in result.values())
    click.echo(json.dumps(result, indent=None if is_long else 2, default=str, allow_nan=False))


def print_diagnostic(text: str) -> None:
    """Print `text` on standard error."""
    _progress_line.clear_status()
    click.echo(escape_controls(text), err=True)


def print_warning(message: Warning | str, *_: object, **__: object) -> None:
    """A replacement for `warnings.showwarning`, without the source line."""
    print_diagnostic(f"Warning: {message}")


class ProgressLine:
    """One line on a terminal, which appears after a second without other output."""

    def __init__(self) -> None:
        self.last_output_time = self.last_draw_time = time.monotonic()
        self.width = 0

    def draw_status(self, name: str, done: float | None) -> None:
        now = time.monotonic()
        if now - self.last_output_time <= 1 or now - self.last_draw_time <= 0.2:
            return
        self.last_draw_time = now
        if sys.stderr.isatty():
            share = "" if done is None else f"{done:.0%}, "
            text = escape_controls(
                f"{name}… {share}{now - self.last_output_time:.0f} s (Ctrl-C stops)"
            )
            click.echo(f"\r{text:{self.width}}\r", err=True, nl=False)
            self.width = max(self.width, len(text))

    def clear_status(self) -> None:
        if self.width:
            click.echo(f"\r{'':{self.width}}\r", err=True, nl=False)
        self.last_output_time, self.width = time.monotonic(), 0


_progress_line = ProgressLine()


@contextmanager
def show_progress() -> Iterator[None]:
    """Show the progress of the work in this block."""
    _progress_line.clear_status()
    with use_progress_callback(_progress_line.draw_status):
        yield
    _progress_line.clear_status()
