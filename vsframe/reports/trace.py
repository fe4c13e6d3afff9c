"""A trace within the timeout, and its division into the steps of a page."""

from collections.abc import Iterable, Iterator

from attrs import field, frozen

from vsframe.algorithms.trace import Step
from vsframe.errors import TooLarge, Unanswerable
from vsframe.language.protocol import Language
from vsframe.reports.summary import Listing
from vsframe.runtime.timeout import limit_time

MAX_RUNS = 60

_UNMERGED_STEP_COUNT = 30  # after these, consecutive rows that change nothing form one run


@frozen
class TraceReport:
    """The start, and a step for each row until the space empties or `error` stops the trace."""

    language: Language = field(eq=False, repr=False)
    steps: tuple[Step, ...]
    error: Unanswerable | None


@frozen
class StepRun:
    """One step, or consecutive steps that change nothing. `row_count` is the rows seen so far."""

    first: Step
    last: Step
    row_count: int


def collect_steps(language: Language, steps: Iterable[Step]) -> TraceReport:
    """Evaluate `steps`, the lazy trace of `language`, within the timeout."""
    collected, error = [], None
    try:
        with limit_time():
            for step in steps:
                collected.append(step)
                if not step.S:
                    break
    except Unanswerable as reason:
        error = reason
    return TraceReport(language, tuple(collected), error)


def iter_page_steps(steps: Iterable[Step]) -> Iterator[Step]:
    """Yield as many of `steps` as a page shows, and raise `TooLarge` if there are more."""
    run_count, previous = 0, None
    for index, step in enumerate(steps):
        run_count += not _continues_run(index, previous, step)
        if run_count > MAX_RUNS:
            raise TooLarge(f"A page holds {MAX_RUNS} steps.")
        yield (previous := step)


def group_runs(steps: Iterable[Step]) -> list[StepRun]:
    runs: list[StepRun] = []
    for index, step in enumerate(steps):
        if _continues_run(index, runs[-1].last if runs else None, step):
            runs[-1] = StepRun(runs[-1].first, step, index)
        else:
            runs.append(StepRun(step, step, index))
    return runs


def list_boundaries(step: Step) -> dict[str, Listing | None]:
    return {
        "S": Listing.from_all(step.S),
        "G": None if step.G is None else Listing.from_all(step.G),
    }


def _continues_run(index: int, previous: Step | None, step: Step) -> bool:
    if previous is None or index <= _UNMERGED_STEP_COUNT:
        return False
    return not (step.changes or previous.changes)
