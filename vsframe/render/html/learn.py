"""The report of `vsframe learn` as the blocks of a page."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from vsframe.errors import Unanswerable
from vsframe.render.document import format_omission
from vsframe.render.figures.hasse import plot_hasse
from vsframe.render.figures.picture import Picture
from vsframe.render.figures.plane import plot_plane
from vsframe.render.html.blocks import Block, Heading, Stepper, make_figure, make_note
from vsframe.render.html.document import build_document_blocks
from vsframe.render.html.provenance import build_provenance_blocks
from vsframe.render.html.steps import build_size_figures, build_step_sections, format_trace_notes
from vsframe.render.learn import build_learn_parts
from vsframe.reports.learn import LearnReport

T = TypeVar("T")


def build_learn_blocks(report: LearnReport) -> Iterator[Block]:
    """Yield the terminal's wording, then whichever figures and inputs `report` has."""
    yield from build_document_blocks(build_learn_parts(report))
    steps, figures = report.steps, []
    is_empty = report.summary and report.summary.status == "empty"
    is_in_last_step = steps and steps.is_complete
    if report.plane and (is_empty or not is_in_last_step):
        figures.append(_make_figure_or_note(plot_plane, report.plane))
    if report.diagram and not is_empty and not is_in_last_step:
        figures.append(_make_figure_or_note(plot_hasse, report.diagram))
    if figures and report.provenance:  # a page, not a notebook cell
        yield Heading("After all the rows")
    yield from figures
    if report.provenance:
        yield from build_provenance_blocks(report.provenance)
    if steps:
        for figure in build_size_figures(steps):
            yield from (Heading("How the space shrinks"), figure)
        yield Heading("Row by row")
        yield from map(make_note, format_trace_notes(steps))
        if steps.steps:
            yield Stepper(build_step_sections(steps))


def _make_figure_or_note(plot: Callable[[T], Picture], part: T | Unanswerable) -> Block:
    if isinstance(part, Unanswerable):
        return make_note(format_omission("A picture", part))
    return make_figure(plot, part)
