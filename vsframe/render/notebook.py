"""The renderer behind each result's `_repr_html_`, which is imported on first use."""

from typing import TYPE_CHECKING, cast

from vsframe.algorithms.trace import Trace
from vsframe.comparing import BiasMatrix, Comparison
from vsframe.errors import Unanswerable
from vsframe.render.html.blocks import make_note
from vsframe.render.html.comparison import build_comparison_blocks, build_matrix_blocks
from vsframe.render.html.learn import build_learn_blocks
from vsframe.render.html.page import render_fragment
from vsframe.render.html.steps import build_size_figures, build_step_sections, format_trace_notes
from vsframe.render.html.tree import build_tree_blocks
from vsframe.render.tree import format_outline
from vsframe.reports.comparison import build_comparison_report, build_matrix_report
from vsframe.reports.learn import LearnRequest, build_learn_report
from vsframe.reports.steps import group_steps
from vsframe.reports.tree import build_tree_report
from vsframe.runtime.display import MediaType
from vsframe.runtime.timeout import use_timeout
from vsframe.space.version_space import VersionSpace
from vsframe.trees import Tree

if TYPE_CHECKING:
    from vsframe.laws import Report, Survey

_TIMEOUT_SECONDS = 1.0  # for each part: nobody asked for a long computation


def space_to_html(space: VersionSpace) -> str:
    request = LearnRequest(members=space.error_bound is not None, figures=frozenset(["diagram"]))
    try:
        with use_timeout(_TIMEOUT_SECONDS):
            return render_fragment(list(build_learn_blocks(build_learn_report(space, request))))
    except Unanswerable as error:
        return render_fragment([make_note(f"{space!r} cannot be shown. {error}")])


def trace_to_html(trace: Trace) -> str:
    """The steps are folded, since a notebook runs no script that could step through them."""
    steps = group_steps(trace.language, (trace.start, *trace))
    notes = map(make_note, format_trace_notes(steps))
    return render_fragment([*build_step_sections(steps), *notes, *build_size_figures(steps)])


def tree_to_html(tree: Tree) -> str:
    return render_fragment(list(build_tree_blocks(build_tree_report(tree))))


def laws_to_html(result: "Report | Survey") -> str:
    from vsframe.laws import Survey  # Hypothesis is slow to import
    from vsframe.render.html.laws import build_check_blocks
    from vsframe.reports.laws import build_check_report

    survey = result if isinstance(result, Survey) else Survey({"schema": result})
    return render_fragment(list(build_check_blocks(build_check_report(survey))))


def comparison_to_html(result: Comparison | BiasMatrix) -> str:
    if isinstance(result, BiasMatrix):
        return render_fragment(list(build_matrix_blocks(build_matrix_report(result))))
    return render_fragment(list(build_comparison_blocks(build_comparison_report(result))))


def format_result(result: object, media_type: MediaType) -> str:
    """The renderer behind `vsframe.runtime.display`."""
    if isinstance(result, Tree):
        return format_outline(result) if media_type == "text/plain" else tree_to_html(result)
    if isinstance(result, VersionSpace):
        return space_to_html(result)
    if isinstance(result, Trace):
        return trace_to_html(result)
    if isinstance(result, Comparison | BiasMatrix):
        return comparison_to_html(result)
    return laws_to_html(cast("Report | Survey", result))
