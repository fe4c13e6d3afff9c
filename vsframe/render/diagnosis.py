"""Conflicts, repairs and the report of `vsframe explain TABLE`, as text and as JSON."""

from textwrap import indent
from typing import TYPE_CHECKING, Any

from vsframe.errors import VsframeError, some_of
from vsframe.explain.conflicts import Conflict
from vsframe.render.best_fit import best_to_json, build_best_parts
from vsframe.render.document import Hypotheses, Item, Part, format_omission, format_parts
from vsframe.render.explanations import (
    format_premises,
    format_refutation_steps,
    format_rows,
    number_steps,
)
from vsframe.render.html.blocks import Text
from vsframe.render.space import problem_to_json
from vsframe.render.terminal import format_count, format_percentage, format_table
from vsframe.reports.diagnosis import Diagnosis
from vsframe.reports.summary import Listing, Problem

if TYPE_CHECKING:
    from vsframe.comparing import Ranking


def format_conflict(language_title: str, conflict: Conflict) -> str:
    if not conflict.rows:
        return f"The {language_title} language has no hypotheses."
    rows = format_rows(conflict.rows)
    if conflict.is_contradiction:
        return (
            f"Contradiction: {rows} are the same instance with both labels, so no language fits."
            " A label is wrong, or an attribute is missing."
        )
    together = " together, though one fits any fewer" if len(conflict.rows) > 1 else ""
    return f"Conflict: no {language_title} hypothesis fits {rows}{together}."


def build_conflict_part(problem: Problem, conflict: Conflict) -> Part:
    details: list[Item] = [Hypotheses(problem.language, examples=conflict.examples)]
    details += map(Text, number_steps(_format_conflict_steps(conflict)))
    return Part([Text(format_conflict(problem.language_title, conflict))], "The conflict", details)


def _format_conflict_steps(conflict: Conflict) -> list[str]:
    if conflict.is_contradiction:
        return []
    return list(format_refutation_steps(conflict.language, conflict.refutation))


def conflict_to_json(conflict: Conflict | None) -> dict[str, Any]:
    return {
        "conflict": conflict and conflict.rows,
        "contradiction": conflict and conflict.is_contradiction,
    }


def format_diagnosis(diagnosis: Diagnosis) -> str:
    name = diagnosis.problem.language_title
    if not diagnosis.is_empty:
        return (
            f"There is no conflict: the {name} space is not empty."
            " To have labels explained, give a file of new instances too."
        )
    paragraphs = [f"The {name} space is empty."]
    if conflict := diagnosis.conflict:
        has_bias = not conflict.is_contradiction
        premises = format_premises(conflict.language, conflict.examples, has_bias=has_bias)
        proof = "\n".join([premises, *number_steps(_format_conflict_steps(conflict))])
        paragraphs = [format_conflict(name, conflict), indent(proof, "  ")]
    if not (conflict and conflict.is_contradiction):
        paragraphs.append(_format_languages(diagnosis))
    if diagnosis.ranking:
        paragraphs += _format_ranking(diagnosis.ranking)
    if diagnosis.best:
        paragraphs.append(format_parts(build_best_parts(diagnosis.best)))
    if diagnosis.repairs and diagnosis.repairs.members:
        paragraphs.append(format_repairs(diagnosis.repairs, diagnosis.problem.is_weighted))
    paragraphs.append("To predict from the table as it is, give --slack 1%.")
    paragraphs += [format_omission(part, error) for part, error in diagnosis.omitted.items()]
    return "\n\n".join(paragraphs)


def _format_languages(diagnosis: Diagnosis) -> str:
    fits = diagnosis.languages
    lines = ["If those rows are right, the bias is too strong for this table."]
    if fitting := [name for name, fit in fits.items() if fit is True]:
        lines.append(
            f"These fit every row: {some_of(fitting, 30)}. That alone does not make them predict."
        )
    if unfit := [name for name, fit in fits.items() if fit is False]:
        lines.append(f"These do not: {some_of(unfit, 30)}.")
    names_by_reason: dict[str, list[str]] = {}
    for name, error in fits.items():
        if isinstance(error, VsframeError):
            names_by_reason.setdefault(str(error), []).append(name)
    lines += [f"Untried: {some_of(names)}. {reason}" for reason, names in names_by_reason.items()]
    return "\n".join(lines)


def _format_ranking(ranking: "Ranking") -> list[str]:
    rows = [
        (
            entry.learner,
            *(
                "-" if share is None else f"{format_percentage(share)}%"
                for share in (entry.accuracy.value, entry.accuracy.low, entry.accuracy.high)
            ),
            "-" if entry.complexity is None else f"{entry.complexity:.1f}",
        )
        for entry in ranking.entries
        if not entry.same_as
    ]
    majority = format_percentage(ranking.majority_accuracy.value)
    lines = [f"Always giving the majority label scores {majority}%."]
    if ranking.beats_majority and ranking.simplest:
        lines.append(
            f"Try --language {ranking.simplest}, the simplest that is tied with the first."
        )
    else:
        lines.append("No language is shown to beat that.")
    if ranking.unranked:
        lines.append(f"Not ranked: {some_of(ranking.unranked, 30)}.")
    splits = format_count(ranking.repeats, "split")
    lines.append(f"This is a quick estimate from {splits}. `vsframe compare` makes a thorough one.")
    title = "Accuracy of each language's best hypothesis on held-out rows, with a 95% interval:"
    table = format_table(
        [("Language", "Accuracy", "Low", "High", "Complexity"), *rows], right=range(1, 5)
    )
    return [f"{title}\n{indent(table, '  ')}\n{' '.join(lines)}"] if rows else []


def diagnosis_to_json(diagnosis: Diagnosis) -> dict[str, Any]:
    conflict, fits, ranking = diagnosis.conflict, diagnosis.languages.items(), diagnosis.ranking
    result = problem_to_json(diagnosis.problem) | conflict_to_json(conflict)
    if not diagnosis.is_empty:
        return result
    steps = format_refutation_steps(conflict.language, conflict.refutation) if conflict else ()
    return result | {
        "steps": list(steps),
        "ranking": ranking.records() if ranking else [],
        "recommended_language": ranking.simplest if ranking and ranking.beats_majority else None,
        "best": diagnosis.best and best_to_json(diagnosis.best),
        "fitting_languages": [name for name, fit in fits if fit is True],
        "untried_languages": {name: str(e) for name, e in fits if isinstance(e, VsframeError)},
        **repairs_to_json(diagnosis.repairs or Listing((), None)),
        "left_out": {part: str(error) for part, error in diagnosis.omitted.items()},
    }


def format_repairs(repairs: Listing, is_weighted: bool) -> str:
    first = repairs.members[0]
    if not first:
        return "No row is suspect: some hypothesis fits them all."
    if repairs.total == 1:
        return f"Suspect: {format_rows(first)}. No other removal as small repairs the table."
    claim = f"removing {format_count(len(first), 'row')} repairs the table, and no fewer will"
    if is_weighted:
        claim = "removing one of these sets of rows repairs the table, and no lighter set will"
    lines = [
        f"Suspects: {claim}. The choices:",
        *(f"  {format_rows(rows)}" for rows in repairs.members),
    ]
    return "\n".join(lines if repairs.is_complete else [*lines, "  and perhaps others."])


def repairs_to_json(repairs: Listing) -> dict[str, Any]:
    return {
        "repairs": repairs.members,
        "repairs_complete": repairs.is_complete,
        "suspects": sorted({row for rows in repairs.members for row in rows}),
    }
