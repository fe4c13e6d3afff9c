"""Failures that a comparison reports instead of raising."""

from vsframe.errors import IS_COMMAND_LINE, BudgetSpent, Unanswerable, VsframeError


def describe_error(error: Exception) -> str:
    """Return the message of `error`, with its type if a plugin or an estimator raised it."""
    return str(error) if isinstance(error, VsframeError) else f"{type(error).__name__}: {error}"


def describe_omitted_count(error: Unanswerable) -> str:
    """Return why a size or a vote is omitted, in one wording for every kind of count."""
    if not isinstance(error, BudgetSpent):
        return str(error)
    option = "--budget" if IS_COMMAND_LINE.get() else "seconds"
    return f"Counting takes more than the steps allowed; raise {option} for more."
