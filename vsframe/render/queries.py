"""Queries and teaching sessions, as text and as JSON."""

import math
from collections.abc import Sequence
from typing import Any

from vsframe.algorithms.verdict import Estimate
from vsframe.data.schema import Instance
from vsframe.data.temporal import TemporalValue
from vsframe.render.best_fit import (
    best_to_json,
    build_best_parts,
    format_inexact_margins,
    format_margin,
    margin_to_json,
)
from vsframe.render.document import Part, format_parts
from vsframe.render.html.blocks import Text
from vsframe.render.hypotheses import format_hypothesis, format_rule
from vsframe.render.predictions import format_percent, format_vote, vote_to_float
from vsframe.render.space import build_summary_parts, format_headline, summary_to_json
from vsframe.render.terminal import (
    format_count,
    format_number,
    format_percentage,
    format_table,
    format_weight,
    measure_width,
)
from vsframe.reports.queries import QueriesReport, QueryItem, TeachReport
from vsframe.reports.summary import Summary

_MAX_TABLE_WIDTH = 100


def format_instance(names: Sequence[str], x: Instance) -> str:
    """Write `x` under `names` in one row if that fits, and otherwise one attribute to a line."""
    row = format_table([("", *names), ("", *x)])
    if max(map(measure_width, row.splitlines())) <= _MAX_TABLE_WIDTH:
        return row
    return format_table(("", *pair) for pair in zip(names, x, strict=True))


def instance_to_json(names: Sequence[str], x: Instance) -> dict[str, Any]:
    values = (str(value) if isinstance(value, TemporalValue) else value for value in x)
    return dict(zip(names, values, strict=True))


def format_split(item: QueryItem) -> str:
    """Say how the hypotheses divide over the query of `item`, or what its margin is."""
    query, size = item.query, item.split_size
    if query.margin is not None:
        cost = f"the other label costs {format_weight(abs(query.margin))} more"
        meaning = cost if query.margin else "either label costs the same"
        return f"Margin {format_margin(query.margin, query.optimal)}: {meaning}."
    if (vote := query.vote) is None:
        return "The hypotheses disagree about it, but could not be counted."
    if isinstance(vote, Estimate):
        return f"Of the hypotheses, {format_vote(vote)} call it positive."
    if size is None or size == math.inf or (vote * int(size)).denominator != 1:
        return f"Of the hypotheses, {format_percent(vote)} call it positive."
    positive, negative = (format_number(int(share * int(size))) for share in (vote, 1 - vote))
    return f"Split: {positive} positive, {negative} negative ({format_percent(vote)})."


def format_queries(report: QueriesReport) -> str:
    if not report.items:
        return format_no_query(report.has_pool)
    paragraphs = []
    for index, item in enumerate(report.items):
        subject = "this instance" if item.pool_row is None else f"row {item.pool_row} of the pool"
        quality = _format_quality(item) if index == 0 else ""
        instance = format_instance(report.names, item.query.instance)
        paragraphs += [f"Ask about {subject}:", instance, f"{format_split(item)}{quality}"]
    if len(report.items) < report.requested_count:
        paragraphs.append(f"Only {len(report.items):,} of {report.requested_count:,} were found.")
    if any(item.query.margin is not None and not item.query.optimal for item in report.items):
        paragraphs.append(format_inexact_margins())
    return "\n\n".join(paragraphs)


def _format_quality(item: QueryItem) -> str:
    subject = "instance" if item.pool_row is None else "row of the pool"
    if item.query.margin is not None:
        return f" No {subject} has a smaller one." if item.query.optimal else ""
    if item.query.optimal:
        return f" No {subject} splits the space more evenly."
    return " A more even split may exist: it was not affordable to try them all."


def format_no_query(has_pool: bool, has_skipped: bool = False) -> str:
    if has_skipped:
        return "No question was found but those that were skipped."
    if has_pool:
        return "The pool has nothing left to tell: each complete row's label is already forced."
    return "Nothing is left to ask: with the values known so far, every label is forced."


def queries_to_json(report: QueriesReport) -> dict[str, Any]:
    """The keys of the first query are also at the top level."""
    records = [_query_to_json(report.names, item) for item in report.items]
    first = records[0] if records else dict.fromkeys(["instance", "vote", "optimal", "row"])
    return first | {"queries": records}


def _query_to_json(names: Sequence[str], item: QueryItem) -> dict[str, Any]:
    query = item.query
    vote = query.vote.value if isinstance(query.vote, Estimate) else query.vote
    return {
        "instance": instance_to_json(names, query.instance),
        "vote": None if vote is None else vote_to_float(vote),
        "optimal": query.optimal,
        "row": item.pool_row,
        **({"estimate": True} if isinstance(query.vote, Estimate) else {}),
        **({} if query.margin is None else margin_to_json(query.margin, query.optimal)),
    }


def format_progress(report: TeachReport, previous: TeachReport | None = None) -> str:
    """Say how many hypotheses are left, and which is the best or the only most specific."""
    summary = report.summary
    counts = [_format_size(each.summary) for each in (previous, report) if each]
    line = f"Hypotheses: {' → '.join(dict.fromkeys(counts))}."
    if report.best:
        line += f" The best is {format_rule(report.best.language, report.best.hypothesis)}."
    elif summary.S and summary.S.total == 1:
        line += f" S is {format_hypothesis(summary.problem.language, summary.S.members[0])}."
    return line


def format_teach_report(report: TeachReport) -> str:
    summary = report.summary
    parts = [Part([Text(format_headline(summary))])]
    if all(listing and listing.is_complete for listing in (summary.S, summary.G)):
        parts = list(build_summary_parts(summary))
    if report.best:
        parts += build_best_parts(report.best)
    if audit := report.audit:
        count, bound = format_count(audit.count, "random row"), format_percentage(audit.error_bound)
        verdict = (
            f"Audit: {audit.error_count:,} of {count} had been labelled wrongly. With 95%"
            f" confidence, the error rate on the pool's other complete rows is at most {bound}%."
        )
        parts.append(Part([Text(verdict)]))
    elif summary.status == "converged":
        name = summary.problem.language_title
        parts.append(
            Part([Text(f"It is the target only if the {name} language can express that.")])
        )
    return format_parts(parts)


def teach_report_to_json(report: TeachReport) -> dict[str, Any]:
    result = summary_to_json(report.summary)
    if report.best:
        result["best"] = best_to_json(report.best)
    if audit := report.audit:
        result["audit"] = {
            "count": audit.count,
            "error_count": audit.error_count,
            "error_bound": audit.error_bound,
        }
    return result


def _format_size(summary: Summary) -> str:
    if summary.size is not None:
        return format_number(summary.size)
    return "uncounted" if summary.log2_size is None else f"2^{format_number(summary.log2_size)}"
