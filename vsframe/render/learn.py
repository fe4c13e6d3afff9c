"""The report of `vsframe learn`, as document parts and as JSON."""

from collections.abc import Iterator
from typing import Any

from vsframe.errors import IS_COMMAND_LINE, TooLarge, format_option
from vsframe.render.best_fit import (
    best_to_json,
    build_best_parts,
    build_ordering_part,
    build_suspects_part,
)
from vsframe.render.diagnosis import (
    build_conflict_part,
    conflict_to_json,
    format_repairs,
    repairs_to_json,
)
from vsframe.render.document import Hypotheses, Part, format_parts, make_omission_notes
from vsframe.render.explanations import format_rows
from vsframe.render.find_s import build_find_s_parts, find_s_to_json
from vsframe.render.html.blocks import Text
from vsframe.render.space import (
    build_summary_parts,
    listing_to_json,
    problem_to_json,
    summary_to_json,
)
from vsframe.render.terminal import format_count
from vsframe.render.trace import format_trace, trace_to_json
from vsframe.render.typed_hypotheses import (
    build_check_parts,
    build_sizes_part,
    checks_to_json,
    sizes_to_json,
)
from vsframe.reports.learn import LearnReport, Repairs
from vsframe.reports.summary import Listing


def format_learn_report(report: LearnReport) -> str:
    result = format_parts(build_learn_parts(report))
    return f"{format_trace(report.trace, report.limit)}\n\n{result}" if report.trace else result


def build_learn_parts(report: LearnReport) -> Iterator[Part]:
    if report.find_s:
        yield from build_find_s_parts(report.find_s, report.find_s_steps)
    if report.survivors and report.survivors.total:
        count = format_count(report.survivors.total, "hypothesis", "hypotheses")
        yield Part([Text(f"List-Then-Eliminate kept {count}.", "lead")])
        yield Part([Hypotheses(report.problem.language, {"Members": report.survivors})])
    elif report.summary:
        yield from build_summary_parts(report.summary)
    if report.best:
        yield from build_best_parts(report.best)
    if report.ordering_hint:
        yield build_ordering_part(report.ordering_hint)
    has_better_language = report.ordering_hint and report.ordering_hint.is_better
    if report.repairs:
        yield from _build_repair_parts(report.repairs)
    elif report.best and report.best.is_optimal and not has_better_language:
        # Otherwise the errors are more likely the hypothesis's fault than the rows'.
        yield build_suspects_part(report.best.suspects)
    if report.conflict:
        yield build_conflict_part(report.problem, report.conflict)
    if report.sizes:
        yield build_sizes_part(report.problem, report.sizes)
    if report.checks:
        yield from build_check_parts(report.problem.language, report.checks)
    yield Part(make_omission_notes(report.omitted))
    is_refused = isinstance(report.omitted.get("best"), TooLarge)  # a slack would be refused too
    if report.summary and report.summary.status in ("empty", "unknown") and not is_refused:
        hint = report.ordering_hint
        language = hint.best.language_title if hint and hint.is_better else None
        yield Part([Text(format_next_steps(language))], "What to do next")


def format_next_steps(language: str | None = None) -> str:
    """Say how to predict from an empty space, with another `language` if one fits better."""
    if not IS_COMMAND_LINE.get():
        return "To predict, use `space.best`, or learn with `slack=0.01` to keep its near rivals."
    options = f"{format_option('language', language)} --slack 1%" if language else "--slack 1%"
    return (
        f"To predict from this table, give {options}, which keeps the hypotheses near the best."
        " `vsframe explain` ranks the languages on it."
    )


def _build_repair_parts(repairs: Repairs) -> Iterator[Part]:
    yield Part(
        [Text(format_repairs(repairs.row_sets, repairs.repaired.problem.is_weighted))],
        "Suspect rows",
    )
    rows = repairs.row_sets.members[0]
    title = f"Without {format_rows(rows)}:" if rows else "With no row wrong:"
    yield from build_summary_parts(repairs.repaired, title)


def learn_report_to_json(report: LearnReport) -> dict[str, Any]:
    summary = report.summary
    result = summary_to_json(summary) if summary else problem_to_json(report.problem)
    if report.find_s:
        result |= find_s_to_json(report.find_s, report.find_s_steps)
    if report.survivors:
        result |= listing_to_json(report.problem.language, "members", report.survivors)
    if best := report.best:
        result["best"] = best_to_json(best)
        result["suspects"] = [suspect["row"] for suspect in result["best"]["suspects"]]
    if report.ordering_hint:
        result["ordering_language"] = report.ordering_hint.best.language_title
    if report.repairs:
        result |= repairs_to_json(report.repairs.row_sets)
        result["repaired"] = summary_to_json(report.repairs.repaired)
    elif "tolerate" in result:
        is_empty = result["status"] == "empty"
        result |= repairs_to_json(Listing((), 0 if is_empty else None)) | {"repaired": None}
    if report.conflict or "conflict" in report.omitted:
        result |= conflict_to_json(report.conflict)
    if report.trace:
        result |= trace_to_json(report.trace, report.limit)
    if report.sizes:
        result |= sizes_to_json(report.sizes)
    if report.checks:
        result |= checks_to_json(report.problem.language, report.checks)
    for part, error in report.omitted.items():
        result.setdefault("left_out", {})[part] = str(error)
    return result
