"""Each node's table of gains, as text."""

from collections.abc import Iterator, Sequence

from vsframe.data.attributes import Numeric
from vsframe.errors import some_of
from vsframe.render.terminal import format_count, format_table
from vsframe.render.tree import escape_newlines, format_weight
from vsframe.trees import Step, Trace, Tree

_MAX_BRANCHES = 30
_SCORE_HEADINGS = {"tan-schlimmer": "Gain²/Cost", "nunez": "(2^Gain−1)/(Cost+1)^w"}


def format_trace(tree: Tree, trace: Trace) -> str:
    parts = ["\n".join(_format_legend(tree, trace))]
    parts += [_format_step(tree, trace, step) for step in trace.steps]
    if not trace.steps:
        parts.append("The root met a stopping condition, so no gains were computed.")
    if trace.omitted:
        parts.append(f"The trace leaves out {format_count(trace.omitted, 'later node')}.")
    return "\n\n".join(parts)


def _format_legend(tree: Tree, trace: Trace) -> Iterator[str]:
    """Yield what a reader needs in order to compute the same figures by hand."""
    pairs = [(step, candidate) for step in trace.steps for candidate in step.candidates]
    yield f"Counts are of [{escape_newlines(', '.join(map(str, tree.classes)))}]."
    if trace.impurity_name != "entropy":
        yield f"The gain is the decrease in {trace.impurity_name}."
    elif tree.settings["method"] == "c45" and any(isinstance(a, Numeric) for a in tree.schema):
        yield "A threshold's gain is reduced by log₂(cuts tried)/rows, and must stay above 0."
    if any(sum(sum(b.counts) for b in c.branches) < sum(s.counts) - 1e-6 for s, c in pairs):
        yield "Branches count the rows whose value is known; the gain is scaled by their share."
    if tree.settings["criterion"] == "gain-ratio" and any(c.score is None for _, c in pairs):
        yield "A ratio in brackets is ruled out: its gain is 0, or below the average."


def _format_step(tree: Tree, trace: Trace, step: Step) -> str:
    location = " AND ".join(map(str, step.path)) or "the root"
    lines = []
    if step.candidates:
        rows = list(_format_rows(tree, trace, step))
        lines += format_table(rows, right=range(2, len(rows[0]))).split("\n")
    listed = {c.attribute for c in step.candidates} | {c.attribute for c in step.path}
    if others := [name for name in tree.schema.names if name not in listed]:
        lines.append(f"No usable test on {some_of(others)}.")
    lines.append(f"Test {step.chosen}." if step.chosen else "No test qualifies: a leaf.")
    impurity = f"{trace.impurity_name} {step.impurity:.3f}"
    title = f"At {location}: {_format_counts(step.counts)}, {impurity}"
    return "\n  ".join(map(escape_newlines, [title, *lines]))


def _format_rows(tree: Tree, trace: Trace, step: Step) -> Iterator[list[str]]:
    criterion = tree.settings["criterion"]
    if criterion == "gain-ratio":
        headings = ["Split info", "Gain ratio"]
    elif criterion == "gain" or trace.impurity_name != "entropy":
        headings = []
    else:
        headings = ["Cost", _SCORE_HEADINGS.get(criterion, "Score")]
    yield ["Branch", "Counts", trace.impurity_name.capitalize(), "Gain", *headings]
    for candidate in step.candidates:
        cells = [f"{candidate.gain:.3f}"]
        if criterion == "gain-ratio":
            ratio = f"{candidate.gain_ratio:.3f}"
            cells.append(f"{candidate.split_information:.3f}")
            cells.append(ratio if candidate.score else f"({ratio})")
        elif headings:
            score = "-" if candidate.score is None else f"{candidate.score:.4g}"
            cells += [f"{tree.schema[candidate.attribute].cost:g}", score]
        for branch in candidate.branches[:_MAX_BRANCHES]:
            counts = _format_counts(branch.counts)
            yield [str(branch.condition), counts, f"{branch.impurity:.3f}", *cells]
            cells = [""] * len(cells)
        if len(candidate.branches) > _MAX_BRANCHES:
            yield [f"... and {len(candidate.branches) - _MAX_BRANCHES:,} more", "", "", *cells]


def _format_counts(counts: Sequence[float]) -> str:
    return f"[{', '.join(map(format_weight, counts))}]"
