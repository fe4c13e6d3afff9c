"""The steps of a trace, as text and as JSON."""

from typing import Any

from vsframe.algorithms.trace import Step
from vsframe.data.dataset import Example
from vsframe.language.description import describe_instance_readably
from vsframe.language.protocol import Language, hypothesis_to_json
from vsframe.render.document import format_omission, format_truncations
from vsframe.render.explanations import LABELS
from vsframe.render.hypotheses import format_hypothesis, format_hypothesis_table
from vsframe.render.space import count_to_json, listing_to_json
from vsframe.render.terminal import format_count
from vsframe.reports.summary import Listing
from vsframe.reports.trace import TraceReport, list_boundaries


def format_trace(trace: TraceReport, limit: int | None) -> str:
    """Write each step of `trace`, with at most `limit` changes and members of each boundary."""
    paragraphs = [_format_step(trace.language, step, limit) for step in trace.steps]
    if trace.error:
        paragraphs.append(format_omission("The rest of the trace", trace.error))
    return "\n\n".join(paragraphs)


def format_example_title(language: Language, example: Example) -> str:
    instance = describe_instance_readably(language.schema, example.x)
    return f"Row {example.row}, {LABELS[example.label]}: {instance}"


def format_step_outcome(step: Step) -> list[str]:
    """Return the sentences on the space after `step`."""
    lines = ["G cannot be listed in this language."] if step.G is None else []
    if not step.S:
        lines.append("S and G are empty: no hypothesis fits the rows so far.")
    elif step.size is not None:
        lines.append(f"The space has {format_count(step.size, 'hypothesis', 'hypotheses')}.")
    return lines


def _format_step(language: Language, step: Step, limit: int | None) -> str:
    title = format_example_title(language, step.example) if step.example else "Start"
    if step.example and not step.changes:
        return f"{title}\n  S and G already agree with it, so nothing changes."
    changes = Listing.from_all(step.changes).take_first(limit)
    lines = [
        f"{change.boundary}: {change.action} {format_hypothesis(language, change.hypothesis)}:"
        f" {change.reason}."
        for change in changes.members
    ]
    listings = {
        name: listing.take_first(limit)
        for name, listing in list_boundaries(step).items()
        if listing
    }
    groups = [(name, listing.members) for name, listing in listings.items()]
    lines += format_hypothesis_table(language, groups).splitlines()
    lines += format_truncations({"Changes": changes, **listings})
    return "\n  ".join([title, *lines, *format_step_outcome(step)])


def trace_to_json(trace: TraceReport, limit: int | None) -> dict[str, Any]:
    return {
        "trace": [_step_to_json(trace.language, step, limit) for step in trace.steps[1:]],
        "trace_complete": trace.error is None,
    }


def _step_to_json(language: Language, step: Step, limit: int | None) -> dict[str, Any]:
    changes = Listing.from_all(step.changes).take_first(limit)
    result: dict[str, Any] = {
        "row": step.example and step.example.row,
        "label": step.example and step.example.label,
        "size": count_to_json(step.size),
    }
    for name, listing in list_boundaries(step).items():
        result |= listing_to_json(language, name, listing and listing.take_first(limit))
    return result | {
        "changes": [
            {
                "boundary": change.boundary,
                "action": change.action,
                "hypothesis": hypothesis_to_json(language, change.hypothesis),
                "reason": change.reason,
            }
            for change in changes.members
        ],
        "changes_complete": changes.is_complete,
    }
