"""A trace as sections: what each row did to S and G, and why."""

from collections.abc import Iterator

from vsframe.algorithms.trace import Step
from vsframe.errors import some_of
from vsframe.language.capabilities import get_capabilities
from vsframe.language.description import MAX_POSITIONAL_ATTRIBUTES
from vsframe.language.protocol import Language
from vsframe.render.document import Hypotheses, format_omission
from vsframe.render.explanations import LABELS
from vsframe.render.figures.hasse import plot_hasse
from vsframe.render.figures.plane import plot_plane
from vsframe.render.figures.sizes import plot_sizes
from vsframe.render.html.blocks import Block, Reason, Section, Text, make_figure, make_note
from vsframe.render.html.hypotheses import build_hypothesis_blocks
from vsframe.render.hypotheses import format_hypothesis
from vsframe.render.trace import format_step_outcome
from vsframe.reports.steps import StepsReport
from vsframe.reports.trace import StepRun, list_boundaries
from vsframe.runtime.timeout import checkpoint

_MAX_LISTED = 20


def build_step_sections(report: StepsReport) -> list[Section]:
    sections: list[Section] = []
    previous = None
    for index, step in enumerate(report.steps):
        checkpoint(index / len(report.steps))
        title = _format_title(step.run)
        previous_step = previous.run.last if previous else None
        blocks = list(_build_run_blocks(report.trace.language, step.run, previous_step))
        if step.plane:
            blocks.append(make_figure(plot_plane, step.plane, title))
        if step.diagram and not (previous and previous.diagram is step.diagram):
            blocks.append(make_figure(plot_hasse, step.diagram))
        elif step.diagram:
            blocks.append(sections[-1].blocks[-1])
        sections.append(Section(title, blocks))
        previous = step
    return sections


def build_size_figures(report: StepsReport) -> list[Block]:
    """Return the chart of sizes, or nothing if fewer than two are finite."""
    steps = report.trace.steps
    if sum(isinstance(step.size, int) for step in steps) < 2:
        return []
    return [make_figure(plot_sizes, steps, format_trace_notes(report)[:1])]


def format_trace_notes(report: StepsReport) -> list[str]:
    notes, trace = [], report.trace
    if trace.error:
        last = trace.steps[-1].example if trace.steps else None
        rows = f"The rows after row {last.row:,}" if last else "The rows"
        notes.append(f"{rows} are not traced. {trace.error}")
    if report.figure_error:
        notes.append(format_omission("The picture of each later step", report.figure_error))
    return notes


def _format_title(run: StepRun) -> str:
    first, last = run.first.example, run.last.example
    if not (first and last):
        return "Start"
    if first is not last:
        return f"Rows {first.row:,} to {last.row:,}"
    return f"Row {first.row:,}, {LABELS[first.label]}"


def _build_run_blocks(language: Language, run: StepRun, previous: Step | None) -> Iterator[Block]:
    step = run.last
    examples = [step.example] if step.example and run.first is step else []
    changed = _list_changed_attributes(language, previous, step) if previous else []
    table = Hypotheses(language, list_boundaries(step), examples)
    yield from build_hypothesis_blocks(table, _MAX_LISTED, changed)
    if changed and len(language.schema) > MAX_POSITIONAL_ATTRIBUTES:
        yield Text(f"Changed: {some_of(language.schema.names[index] for index in changed)}.")
    yield from _build_reasons(language, run)
    yield from (Text(line, "plain" if step.S else "lead") for line in format_step_outcome(step))


def _list_changed_attributes(language: Language, before: Step, after: Step) -> list[int]:
    """Return the indices of the columns in which the listed members of S or G differ."""
    if not (cells := get_capabilities(language).cells) or not after.changes or not after.S:
        return []

    def collect_cells(step: Step) -> set[tuple[int, str, str]]:
        return {
            (index, name, cell)
            for name, boundary in {"S": step.S, "G": step.G or ()}.items()
            for h in boundary[:_MAX_LISTED]
            for index, cell in enumerate(cells(h))
        }

    return sorted({index for index, _, _ in collect_cells(before) ^ collect_cells(after)})


def _build_reasons(language: Language, run: StepRun) -> Iterator[Block]:
    step = run.last
    if step.example is None:
        yield Text("Before any row, S is as specific and G as general as the language allows.")
    elif not step.changes:
        subject = "S already agrees" if step.G is None else "S and G already agree"
        yield Text(f"{subject} with {'this row' if run.first is step else 'these rows'}.")
    changes = list(step.changes)
    if len(changes) > _MAX_LISTED:  # additions and removals matter more than rejections
        changes.sort(key=lambda change: change.action == "turned down")
    for change in changes[:_MAX_LISTED]:
        subject = format_hypothesis(language, change.hypothesis)
        yield Reason(f"{change.boundary}: {change.action}", subject, change.reason)
    if len(changes) > _MAX_LISTED:
        yield make_note(f"Changes: showing {_MAX_LISTED} of {len(changes):,}.")
