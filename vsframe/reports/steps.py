"""The steps of a page: each run of a trace, with the figures of the space at that point."""

from collections.abc import Iterable

from attrs import evolve, frozen

from vsframe.algorithms.trace import Step
from vsframe.errors import Unanswerable
from vsframe.language.protocol import Language
from vsframe.reports.hasse import HasseReport, build_diagram, list_few_members
from vsframe.reports.plane import (
    STEP_VOTE_CELL_COUNT,
    PlaneReport,
    build_axes,
    build_plane,
    is_planar,
    sample_examples,
)
from vsframe.reports.summary import Omissions
from vsframe.reports.trace import (
    StepRun,
    TraceReport,
    collect_steps,
    group_runs,
    iter_page_steps,
    list_boundaries,
)
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import Tier, checkpoint
from vsframe.space.api import iter_space_trace
from vsframe.space.version_space import VersionSpace


@frozen(eq=False)
class PageStep:
    """A run that changes nothing shares the `diagram` object of the one before."""

    run: StepRun
    diagram: HasseReport | None = None
    plane: PlaneReport | None = None


@frozen(eq=False)
class StepsReport:
    """`figure_error` is why the last of the `steps` have no figures."""

    trace: TraceReport
    steps: tuple[PageStep, ...]
    figure_error: Unanswerable | None = None

    @property
    def is_complete(self) -> bool:
        """Does the last step show the final space?"""
        return self.trace.error is None and self.figure_error is None


def group_steps(language: Language, steps: Iterable[Step]) -> StepsReport:
    """Evaluate as many of `steps`, a trace in `language`, as a page shows."""
    trace = collect_steps(language, iter_page_steps(steps))
    return StepsReport(trace, tuple(map(PageStep, group_runs(trace.steps))))


def build_steps(space: VersionSpace) -> StepsReport:
    """Trace as many rows of `space` as a page shows, and compute each step's figures."""
    report = group_steps(space.language, iter_space_trace(space))
    page_steps, omitted = list(report.steps), Omissions()

    def add_figures() -> None:
        for index, page_step in enumerate(page_steps):
            checkpoint(index / len(page_steps))
            previous = page_steps[index - 1] if index else page_step
            page_steps[index] = _build_step(space, page_step.run, previous)

    with track_task("Computing the figures"):
        omitted.compute_part("figures", add_figures, Tier.FALLBACK)
    return StepsReport(report.trace, tuple(page_steps), omitted.get("figures"))


def _build_step(space: VersionSpace, run: StepRun, previous: PageStep) -> PageStep:
    step, boundaries = run.last, list_boundaries(run.last)
    partial = VersionSpace(space.spec, space.solution.data.take(slice(run.row_count)))
    has_changed = bool(step.changes) or step.example is None or step.G is None
    diagram, plane = previous.diagram, None
    if has_changed:
        size = None if step.G is None else step.size
        members = list_few_members(partial.members, size, tier=Tier.AUXILIARY)
        diagram = build_diagram(
            space.language, boundaries["S"], boundaries["G"], step.size, members
        )
    if is_planar(space):
        is_drawn = step.example and run.first is step and None not in step.example.x
        marked = {"this row": [step.example]} if is_drawn and step.example else {}
        if previous.plane and not has_changed:
            plane = evolve(previous.plane, examples=sample_examples(partial), marked=marked)
        else:
            plane = build_plane(
                partial, boundaries, marked, build_axes(space), STEP_VOTE_CELL_COUNT
            )
    return PageStep(run, diagram, plane)
