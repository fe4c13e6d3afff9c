"""The book's algorithm row by row, with the reason for each change."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from attrs import field, frozen

from vsframe.algorithms import candidate_elimination
from vsframe.algorithms.candidate_elimination import BoundaryDirection, Event, Hypotheses
from vsframe.data.dataset import Dataset, Example
from vsframe.errors import BudgetSpent, Unanswerable, Unlistable
from vsframe.language.description import describe_readably
from vsframe.language.incomplete import fits_row
from vsframe.language.protocol import Language, require_operators
from vsframe.runtime.display import format_result
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import Tier, attempt, checkpoint

PrefixCounter = Callable[[int], int | float]
"""Returns the size of the version space of that many first rows."""


@frozen
class Change:
    """Something that happened to a hypothesis in, or on its way into, the boundary "S" or "G"."""

    boundary: str
    action: Literal["removed", "added", "turned down"]
    hypothesis: Any
    reason: str


@frozen
class Step:
    """The boundaries after an example. `G` and `size` are `None` where they cannot be had."""

    example: Example | None
    S: tuple[Any, ...]
    G: tuple[Any, ...] | None
    size: int | float | None
    changes: tuple[Change, ...] = ()


@frozen
class Trace:
    """The boundaries before any example (`start`), and a sequence of one step for each."""

    language: Language = field(eq=False, repr=False)
    start: Step
    steps: tuple[Step, ...]

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __getitem__(self, index: int) -> Step:
        return self.steps[index]

    def _repr_html_(self) -> str:
        return format_result(self)


def iter_trace_steps(
    language: Language, data: Dataset, count_prefix: PrefixCounter
) -> Iterator[Step]:
    """The start, and then a step for each example, each as soon as it is known."""
    require_operators(language, "A trace")
    S: Hypotheses = list(language.most_specific())
    G: Hypotheses | None = list(language.most_general())
    sizes, seen = _SizeCounter(count_prefix), []
    size = sizes.count_after(0)
    yield Step(None, tuple(S), tuple(G or ()), size)
    for example in data:
        seen.append(example)
        recorder = _ChangeRecorder(language, seen)
        with track_task("Tracing"):
            checkpoint(len(seen) / len(data))
            S, G = _apply_example(language, S, G, recorder)
        if recorder.changes or G is None:
            size = sizes.count_after(len(seen))
        yield Step(
            example, tuple(S), None if G is None else tuple(G), size, tuple(recorder.changes)
        )


class _ChangeRecorder:
    """Records each decision about the latest example as a `Change`, with its reason."""

    def __init__(self, language: Language, seen: Sequence[Example]) -> None:
        self.language, self.seen = language, seen
        self.changes: list[Change] = []

    def __call__(self, direction: BoundaryDirection, event: Event, h: Any, other: Any) -> None:
        further = "general" if direction.trigger_label else "specific"
        if event is Event.INCONSISTENT:
            change = Change(direction.name, "removed", h, f"it {_describe_error(self.seen[-1])}")
        elif event is Event.ADDED:
            step = "generalization" if direction.trigger_label else "specialization"
            effect = "covers" if direction.trigger_label else "excludes"
            parent = describe_readably(self.language, other)
            reason = f"a minimal {step} of {parent} that {effect} this row"
            change = Change(direction.name, "added", h, reason)
        elif event is Event.REDUNDANT:
            reason = (
                f"it fits the rows, but is more {further} than"
                f" {describe_readably(self.language, other)},"
                f" so it lies inside the space and not on {direction.name}"
            )
            change = Change(direction.name, "turned down", h, reason)
        else:
            reason = f"no member of {'G' if direction.trigger_label else 'S'} is as {further} as it"
            if wrong := self.find_mistake(h):
                reason = f"it {_describe_error(wrong)}, so {reason}"
            change = Change(direction.name, "turned down", h, reason)
        self.changes.append(change)

    def find_mistake(self, h: Any) -> Example | None:
        """The first example so far that h gets wrong."""
        return next((e for e in self.seen if not fits_row(self.language, h, e.x, e.label)), None)


def _describe_error(example: Example) -> str:
    if example.label:
        return f"does not cover positive row {example.row}"
    return f"covers negative row {example.row}"


def _apply_example(
    language: Language, S: Hypotheses, G: Hypotheses | None, recorder: _ChangeRecorder
) -> tuple[Hypotheses, Hypotheses | None]:
    """The book's step or, once G cannot be listed, its half for S checked against the rows."""
    x, label, _ = recorder.seen[-1]
    if G is not None:
        try:
            return candidate_elimination.eliminate_candidates(language, S, G, x, label, recorder)
        except Unlistable:
            recorder.changes.clear()
    direction = candidate_elimination.get_specific_direction(language)
    if not label:
        return candidate_elimination.filter_consistent(
            language, direction, S, x, label, recorder
        ), None

    def on_event(direction: BoundaryDirection, event: Event, h: Any, other: Any) -> None:
        unsafe = event is not Event.INCONSISTENT and recorder.find_mistake(h)
        recorder(direction, Event.OUT_OF_BOUNDS if unsafe else event, h, other)

    updated = candidate_elimination.update_boundary(language, direction, S, x, None, on_event)
    return [h for h in updated if updated is S or not recorder.find_mistake(h)], None


class _SizeCounter:
    """Sizes are auxiliary in a trace, so counting stops after the first timeout."""

    def __init__(self, count_prefix: PrefixCounter) -> None:
        self.count_prefix, self.has_timed_out = count_prefix, False

    def count_after(self, row_count: int) -> int | float | None:
        if self.has_timed_out:
            return None
        size = attempt(lambda: self.count_prefix(row_count), Tier.AUXILIARY)
        self.has_timed_out = isinstance(size, BudgetSpent)
        return None if isinstance(size, Unanswerable) else size
