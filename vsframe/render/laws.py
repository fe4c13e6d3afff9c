"""A `CheckReport` as text and as JSON."""

from collections.abc import Iterator
from itertools import islice
from textwrap import fill
from typing import Any

from vsframe.errors import some_of
from vsframe.laws import Failure, Report, Result, Status, Trait
from vsframe.laws.report import format_bindings
from vsframe.render.terminal import format_count, format_table
from vsframe.reports.laws import CheckReport

TABLE_LEGEND = (
    "A number counts the cases in which the law's premise held; * means every case was tried."
)
_MAX_FAILURES_SHOWN = 3
_LINE_WIDTH = 100
_CELLS = {Status.FAILED: "FAILED", Status.UNEXERCISED: "never", Status.INAPPLICABLE: "n/a"}


def format_check_report(report: CheckReport) -> str:
    """Return `report` as text. Failures and warnings come last, where a terminal shows them."""
    rows, failure_count = build_law_rows(report), len(report.failures)
    omitted = f"--json shows all {failure_count}." if failure_count > _MAX_FAILURES_SHOWN else ""
    sections = [
        format_schemas(report),
        f"{format_table(rows, right=range(1, len(rows[0])))}\n{TABLE_LEGEND}",
        "\n".join(map(_wrap_line, format_untested(report))),
        *islice(format_failures(report), _MAX_FAILURES_SHOWN),
        *map(_wrap_line, format_warnings(report)),
        "\n".join(filter(None, [format_totals(report), *format_advice(report), omitted])),
    ]
    return "\n\n".join(filter(None, sections))


def _wrap_line(text: str) -> str:
    return fill(text, _LINE_WIDTH, subsequent_indent="  ")


def format_schemas(report: CheckReport) -> str:
    """Return what was tested on each schema of `report`, and which schemas were left out."""
    lines = [line for item in report.survey.reports.items() for line in _format_schema(*item)]
    lines += [f"{name}: left out. {reason}" for name, reason in report.survey.left_out.items()]
    return "\n".join(lines)


def _format_schema(name: str, report: Report) -> Iterator[str]:
    count = format_count(report.hypotheses, "hypothesis", "hypotheses")
    extent = f"all {count}" if report.exhaustive else f"a sample of {count}"
    extent = extent if report.hypotheses else "no hypothesis was found"
    yield f"{name} ({some_of(report.schema.names)}): {extent}"
    if report.ok:
        yield from _format_trait("a lattice", report.lattice)
    if report.ok and report.lattice.holds:
        yield from _format_trait("distributive", report.distributive)


def _format_trait(name: str, trait: Trait) -> Iterator[str]:
    claim = {True: "It is", False: "It is not", None: "It is unknown whether it is"}[trait.holds]
    yield f"  {claim} {name}: {trait.evidence}."
    yield from (f"  {line}" for line in format_bindings(trait.witness))


def build_law_rows(report: CheckReport) -> list[tuple[str, ...]]:
    """Return a header, and a row for each law of `report` that applies to some schema."""
    applicable = (law for law in report.laws if law.overall.status is not Status.INAPPLICABLE)
    rows = ((law.overall.law, *map(_format_cell, law.results)) for law in applicable)
    return [("Law", *report.survey.reports), *rows]


def _format_cell(result: Result) -> str:
    if result.status is Status.PASSED:
        return f"{result.held:,}{'*' if result.exhaustive else ' '}"
    return _CELLS[result.status] + " "


def format_untested(report: CheckReport) -> list[str]:
    """Return a line for each reason why laws of `report` were tested on no schema."""
    names_by_heading: dict[str, list[str]] = {}
    for result in (law.overall for law in report.laws if law.overall.reason):
        heading = f"{result.status.value.capitalize()} ({result.reason})"
        names_by_heading.setdefault(heading, []).append(result.law)
    return [f"{heading}: {', '.join(names)}" for heading, names in sorted(names_by_heading.items())]


def format_failures(report: CheckReport) -> Iterator[str]:
    """Yield the first counterexample of each failed law of `report`."""
    for schema_name, failure in report.failures:
        yield f"FAILED {f'on {schema_name}, ' if len(report.survey.reports) > 1 else ''}{failure}"


def format_warnings(report: CheckReport) -> list[str]:
    """Return a line for each fault that the check behind `report` could not have detected."""
    return [f"WARNING: {warning}" for warning in report.warnings]


def format_totals(report: CheckReport) -> str:
    """Return how many laws of `report` have each status."""
    counts = (
        f"{count} {'not applicable' if status is Status.INAPPLICABLE else status.value}"
        for status, count in report.status_counts.items()
    )
    return f"{len(report.laws)} laws: {', '.join(counts)}."


def format_advice(report: CheckReport) -> Iterator[str]:
    """Yield what to do about the failures of `report`."""
    if len(report.failures) > 1:
        yield f"Fix {report.failures[0][1].law} first: it may be the cause of the rest."
    if 0 < len(report.failing_schemas) < len(report.survey.reports):
        yield f"It fails only on {some_of(report.failing_schemas)}."
        yield (
            "If it is not meant for such attributes, refuse them:"
            " raise vsframe.BadInput in __init__."
        )


def check_report_to_json(report: CheckReport) -> dict[str, Any]:
    """Return `report` as JSON data, with every failure on every schema."""
    survey = report.survey
    return {
        "ok": survey.ok,
        "failures": [
            {"schema": name, **_failure_to_json(failure)}
            for name, schema_report in survey.reports.items()
            for failure in schema_report.failures
        ],
        "warnings": list(report.warnings),
        "schemas": {name: _report_to_json(value) for name, value in survey.reports.items()},
        "left_out": dict(survey.left_out),
    }


def _failure_to_json(failure: Failure) -> dict[str, Any]:
    return {
        "law": failure.law,
        "statement": failure.statement,
        "message": failure.message,
        "counterexample": dict(failure.counterexample),
        "look_at": failure.look_at,
    }


def _trait_to_json(trait: Trait) -> dict[str, Any]:
    return {"holds": trait.holds, "evidence": trait.evidence, "witness": dict(trait.witness)}


def _report_to_json(report: Report) -> dict[str, Any]:
    return {
        "attributes": report.schema.names,
        "hypotheses": report.hypotheses,
        "exhaustive": report.exhaustive,
        "lattice": _trait_to_json(report.lattice),
        "distributive": _trait_to_json(report.distributive),
        "laws": {
            result.law: {
                "status": result.status.value,
                "tried": result.tried,
                "held": result.held,
                "exhaustive": result.exhaustive,
                "reason": result.reason or None,
            }
            for result in report.results
        },
    }
