"""The summary of a version space, as document parts and as JSON."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from vsframe.algorithms.verdict import Estimate
from vsframe.errors import BudgetSpent
from vsframe.language.capabilities import SizeUnit
from vsframe.language.protocol import Language, hypothesis_to_json
from vsframe.render.document import Hypotheses, Part, make_omission_notes
from vsframe.render.html.blocks import Text
from vsframe.render.terminal import format_count, format_number, format_power_of_two, format_weight
from vsframe.reports.summary import Listing, MemberBound, Problem, Summary

_MAX_DIGITS = 4000  # Python refuses to write, or read, much longer integers


def build_summary_parts(summary: Summary, title: str | None = None) -> Iterator[Part]:
    """Yield the headline, under `title` if there is one, the listings and the omissions."""
    headline = [Text(title, "lead"), Text(format_headline(summary))] if title else []
    headline = headline or [Text(format_headline(summary), "lead")]
    if summary.status == "empty":
        yield Part([*headline, Text(_format_emptiness(summary))])
        return
    yield Part(headline)
    listings = {"S": summary.S, "G": summary.G, "Members": summary.members}
    yield Part([Hypotheses(summary.problem.language, listings)])
    implied = set() if summary.problem.has_boundaries else {"S", "G"}
    is_uncountable = not summary.problem.has_boundaries and not isinstance(
        summary.omitted.get("size"), BudgetSpent
    )
    if summary.log2_size is not None or is_uncountable:  # the headline says all that is known
        implied.add("size")
    yield Part(make_omission_notes({p: e for p, e in summary.omitted.items() if p not in implied}))


def format_headline(summary: Summary) -> str:
    name = summary.problem.language_title
    condition = format_example_counts(summary.problem) + _format_bound(summary.bound)
    if summary.status == "unknown":
        return f"It is not known whether any {name} hypothesis fits {condition}."
    if summary.status == "empty":
        return f"The version space is empty: no {name} hypothesis fits {condition}."
    if summary.status == "converged":
        prefix = (
            "Exactly" if summary.bound and summary.bound.slack is not None else "Converged: exactly"
        )
        return f"{prefix} one {name} hypothesis fits {condition}."
    if summary.size is not None:
        count = format_number(summary.size)
    elif summary.log2_size is not None:
        count = f"2^{format_number(summary.log2_size)}"
    elif summary.estimate:
        count = f"An estimated {_format_estimate(summary.estimate)}"
    else:
        return f"At least one {name} hypothesis fits {condition}."
    unit = format_size_unit(summary.problem.size_unit)
    return f"{count[0].upper()}{count[1:]} {name} hypotheses fit {condition}.{unit}"


def format_size_unit(unit: SizeUnit) -> str:
    """Return a sentence to append to a size or a vote that does not count concepts."""
    if unit == "concepts":
        return ""
    return " Sizes and votes count descriptions, of which several may be the same concept."


def format_example_counts(problem: Problem) -> str:
    if not problem.example_count:
        return "before any example is seen"
    by_label = f"{problem.positive_count:,} positive, {problem.negative_count:,} negative"
    return f"{format_count(problem.example_count, 'example')} ({by_label})"


def _format_bound(bound: MemberBound | None) -> str:
    if not bound:
        return ""
    maximum = format_weight(bound.max_objective)
    if bound.penalty:
        condition = f" with an objective of at most {maximum}"
    else:
        condition = f" with at most {maximum} {'row' if maximum == '1' else 'rows'} wrong"
    if bound.slack is None:
        return condition
    return f"{condition}, which is a slack of {format_weight(bound.slack)} above the best"


def _format_emptiness(summary: Summary) -> str:
    name = summary.problem.language_title
    if summary.bound:
        return f"Either more rows are wrong, or the {name} language cannot express the concept."
    row = "" if summary.emptied_at is None else f"It emptied at row {summary.emptied_at}. "
    return f"{row}Either a row is wrong, or the {name} language cannot express the concept."


def _format_estimate(estimate: Estimate) -> str:
    value, low, high = (
        format_number(int(x)) if x < 10**6 else format_power_of_two(math.log2(int(x)))
        for x in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} (95% interval {low} to {high})"


def problem_to_json(problem: Problem) -> dict[str, Any]:
    return {
        "language": problem.language_name,
        "attributes": problem.language.schema.names,
        "positives": problem.positive_count,
        "negatives": problem.negative_count,
        "incomplete_rows": problem.incomplete_count,
    }


def summary_to_json(summary: Summary) -> dict[str, Any]:
    language, size = summary.problem.language, count_to_json(summary.size)
    if size is not None:
        size_kind = "exact"
    elif summary.log2_size is None:
        size_kind = "not counted"
    else:
        size_kind = "infinite" if summary.log2_size == math.inf else "too large"
    result = {
        **problem_to_json(summary.problem),
        "status": summary.status,
        "emptied_at": summary.emptied_at,
        "size": size,
        "size_kind": size_kind,
        "size_unit": summary.problem.size_unit,
        "log2_size": count_to_json(summary.log2_size),
        **listing_to_json(language, "S", summary.S),
        **listing_to_json(language, "G", summary.G),
        "left_out": {part: str(error) for part, error in summary.omitted.items()},
    }
    if estimate := summary.estimate:
        value, low, high = (
            count_to_json(int(x)) for x in (estimate.value, estimate.low, estimate.high)
        )
        result["size_estimate"] = {"value": value, "low": low, "high": high}
    if summary.members:
        result |= listing_to_json(language, "members", summary.members)
    if bound := summary.bound:
        result["max_objective"] = weight_to_json(bound.max_objective)
        if bound.slack is None:
            result["tolerate"] = result["max_objective"]
        else:
            result["slack"] = weight_to_json(bound.slack)
    return result


def listing_to_json(language: Language, name: str, listing: Listing | None) -> dict[str, Any]:
    listing = listing or Listing((), None)
    return {
        name: [hypothesis_to_json(language, h) for h in listing.members],
        f"{name}_complete": listing.is_complete,
        f"{name}_count": count_to_json(listing.total),
    }


def count_to_json(n: int | float | Fraction | None) -> int | float | Fraction | None:
    """Return `n`, or `None` if JSON cannot hold it."""
    return n if n is not None and abs(n) < 10**_MAX_DIGITS else None


def weight_to_json(weight: float) -> float | None:
    """Return `weight` without the rounding error of a sum, or `None` if it is infinite."""
    if not math.isfinite(weight):
        return None
    rounded = float(f"{weight:.12g}")
    return int(rounded) if rounded.is_integer() else rounded
