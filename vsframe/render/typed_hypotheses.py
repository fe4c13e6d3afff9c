"""Checks of typed hypotheses, teaching sets and schema sizes, as document parts and as JSON."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from vsframe.errors import Unanswerable, some_of
from vsframe.language.description import describe_instance_readably
from vsframe.language.protocol import Language, Relation, hypothesis_to_json
from vsframe.render.document import Part, format_omission
from vsframe.render.explanations import LABELS
from vsframe.render.html.blocks import Table, Text
from vsframe.render.hypotheses import format_hypothesis
from vsframe.render.queries import instance_to_json
from vsframe.render.space import count_to_json
from vsframe.render.terminal import format_count, format_number
from vsframe.reports.summary import Problem
from vsframe.reports.typed_hypotheses import HypothesisCheck, HypothesisChecks, SchemaSizes

_MAX_FACTORS = 20
_RELATIONS = {
    Relation.MORE_GENERAL: "h{} is more general than h{}.",
    Relation.MORE_SPECIFIC: "h{} is more specific than h{}.",
    Relation.EQUAL: "h{} and h{} are the same hypothesis.",
    Relation.INCOMPARABLE: "h{} and h{} are incomparable: neither covers all that the other does.",
}


def build_check_parts(language: Language, report: HypothesisChecks) -> Iterator[Part]:
    for number, check in enumerate(report.checks, 1):
        title = Text(f"h{number} = {format_hypothesis(language, check.hypothesis)}", "lead")
        lines = [Text(f"  {line}") for line in _format_check(check)]
        yield Part([title, *lines], "Your hypotheses" if number == 1 else None)
        if isinstance(check.teaching_set, Unanswerable):
            yield Part([Text(format_omission("The teaching set", check.teaching_set), "note")])
        elif check.teaching_set is not None:
            count = format_count(len(check.teaching_set), "example")
            rows = [
                (f"  {LABELS[label]}", describe_instance_readably(language.schema, x))
                for x, label, _ in check.teaching_set
            ]
            summary = f"A teaching set of {count} leaves only h{number}. None is redundant."
            yield Part([Text(summary), Table((), rows)])
    yield Part([Text(_RELATIONS[kind].format(i + 1, j + 1)) for i, j, kind in report.relations])


def _format_check(check: HypothesisCheck) -> Iterator[str]:
    yield "It is consistent with every row." if check.is_consistent else "It is not consistent."
    if rows := check.false_positive_rows:
        yield f"It covers negative {_format_first_rows(rows)}."
    if rows := check.false_negative_rows:
        yield f"It does not cover positive {_format_first_rows(rows)}."
    if not check.is_member:
        yield "It is not in the version space."
        return
    boundaries = {"S": check.is_in_S, "G": check.is_in_G}
    positions = [
        f"{'in' if is_in else 'not in'} {name}"
        for name, is_in in boundaries.items()
        if is_in is not None
    ]
    yield f"It is in the version space{': ' if positions else ''}{', '.join(positions)}."


def _format_first_rows(rows: Sequence[int]) -> str:
    return f"{'row' if len(rows) == 1 else 'rows'} {some_of(rows, 20)}"


def checks_to_json(language: Language, report: HypothesisChecks) -> dict[str, Any]:
    return {
        "hypotheses": [_check_to_json(language, check) for check in report.checks],
        "relations": [
            {"first": i + 1, "second": j + 1, "relation": kind.value}
            for i, j, kind in report.relations
        ],
    }


def _check_to_json(language: Language, check: HypothesisCheck) -> dict[str, Any]:
    result = {
        "hypothesis": hypothesis_to_json(language, check.hypothesis),
        "consistent": check.is_consistent,
        "wrong_rows": sorted([*check.false_positive_rows, *check.false_negative_rows]),
        "member": check.is_member,
        "in_S": check.is_in_S,
        "in_G": check.is_in_G,
    }
    if isinstance(check.teaching_set, Unanswerable):
        result |= {"teaching_set": None, "left_out": str(check.teaching_set)}
    elif check.teaching_set is not None:
        result["teaching_set"] = [
            {"instance": instance_to_json(language.schema.names, x), "label": label}
            for x, label, _ in check.teaching_set
        ]
    return result


def build_sizes_part(problem: Problem, sizes: SchemaSizes) -> Part:
    instances = format_number(sizes.instance_count)
    rows = [("Instances", instances)]
    if sizes.instance_count != math.inf:
        if 1 < len(sizes.value_counts) <= _MAX_FACTORS:
            rows = [
                ("Instances", f"{' × '.join(map(format_number, sizes.value_counts))} = {instances}")
            ]
        rows.append(
            ("Concepts", f"2^{instances}" if sizes.instance_count < 10**30 else f"2^({instances})")
        )
    suffix = f"in the {problem.language_title} language, counting distinct {problem.size_unit}"
    if sizes.hypothesis_count is not None:
        rows.append(("Hypotheses", f"{format_number(sizes.hypothesis_count)} {suffix}"))
    elif sizes.log2_hypothesis_count is not None:
        rows.append(("Hypotheses", f"2^{format_number(sizes.log2_hypothesis_count)} {suffix}"))
    return Part([Table((), rows)], "Sizes before any example")


def sizes_to_json(sizes: SchemaSizes) -> dict[str, Any]:
    return {
        "instance_count": count_to_json(sizes.instance_count),
        "hypothesis_count": count_to_json(sizes.hypothesis_count),
        "log2_hypothesis_count": count_to_json(sizes.log2_hypothesis_count),
    }
