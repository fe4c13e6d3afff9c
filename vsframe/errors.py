"""Every error that vsframe raises on purpose."""

from collections.abc import Iterable
from contextvars import ContextVar
from difflib import get_close_matches

IS_COMMAND_LINE = ContextVar("is_command_line", default=False)
"""Set by the command line, so that messages name flags instead of parameters."""


class VsframeError(Exception):
    """The base of all vsframe's errors."""


class BadInput(VsframeError, ValueError):
    """A table, schema, option or saved file cannot be used; the message has the remedy."""


class PluginError(VsframeError):
    """A language cannot be found, loaded or built."""


class MissingDependency(VsframeError, ImportError):
    """An optional library is needed and is not installed."""

    @classmethod
    def of(cls, library: str, extra: str) -> "MissingDependency":
        return cls(f'This needs {library}. In your clone of vsframe, run: pip install ".[{extra}]"')


class Unanswerable(VsframeError):
    """The input is sound, but the question has no answer, or none within reach."""


class EmptySpace(Unanswerable):
    """No hypothesis fits the examples, so there is nothing to predict with."""


class Unlistable(Unanswerable):
    """The hypotheses or instances asked for cannot be listed."""


class TooLarge(Unanswerable):
    """The answer would not fit in memory."""


class BudgetSpent(Unanswerable):
    """The time allowed by `vsframe.budget` ran out."""


class UnprovenWarning(UserWarning):
    """Part of a result is an estimate, or undecided, because a search did not finish."""


def did_you_mean(word: object, choices: Iterable[object]) -> str:
    """A sentence to append to a message about a near miss, or nothing."""
    spellings = {str(choice).casefold(): str(choice) for choice in choices}
    close = get_close_matches(str(word).casefold(), spellings, n=1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def some_of(items: Iterable[object], most: int = 10) -> str:
    """A list for a message, which says so if it is cut short."""
    words = [str(item) for item in items]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def format_option(name: str, value: object = None) -> str:
    """Name a parameter, with its `value` if given: `min_cases=2`, or `--min-cases 2`."""
    if IS_COMMAND_LINE.get():
        return f"--{name.replace('_', '-')}" + ("" if value is None else f" {value}")
    return name if value is None else f"{name}={value!r}"
