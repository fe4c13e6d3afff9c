"""The best hypothesis and the suspect rows, as document parts and as JSON."""

import math
import shlex
from collections.abc import Iterator
from typing import Any

from vsframe.errors import format_option, some_of
from vsframe.language.protocol import hypothesis_to_json
from vsframe.render.document import Part, format_budget_hint, format_parts
from vsframe.render.html.blocks import Table, Text
from vsframe.render.hypotheses import format_rule
from vsframe.render.space import weight_to_json
from vsframe.render.terminal import format_percentage, format_weight
from vsframe.reports.best_fit import BestFitReport, LabelFits, OrderingHint
from vsframe.reports.summary import Listing

_SCORE_TITLES = "Errors", "Accuracy", "Precision", "Recall"
_MAX_SUSPECTS_IN_TEXT = 10


def build_best_parts(best: BestFitReport) -> Iterator[Part]:
    rule = Text(f"  {format_rule(best.language, best.hypothesis)}", "lead")
    title = f"The best {best.language_title} hypothesis{'' if best.is_optimal else ' found'}:"
    yield Part([Text(title), rule], "The best hypothesis")
    is_majority_positive = best.positive_count > best.negative_count
    total = best.positive_count + best.negative_count
    baseline = _format_scores(
        best.baseline_error_count,
        total,
        best.positive_count / total if is_majority_positive else None,
        float(is_majority_positive) if best.positive_count else None,
    )
    rows = [
        ("This hypothesis", *_format_scores(best.error_count, total, best.precision, best.recall)),
        (f"Always {'positive' if is_majority_positive else 'negative'}", *baseline),
    ]
    yield Part([Table(("On the training rows", *_SCORE_TITLES), rows, range(1, 5), can_stack=True)])
    yield Part([Text(_format_optimality(best)), *map(Text, _format_caveats(best))])
    if best.vacuous_names:
        warning = (
            f"The test on {some_of(best.vacuous_names)} excludes no known value, only negative rows"
            f" that lack one, so it may mislead on new rows. {format_option('missing', 'drop')}"
            " avoids such tests, and so may a penalty."
        )
        yield Part([Text(warning, "note")])


def _format_caveats(best: BestFitReport) -> list[str]:
    caveat = "An incomplete row counts as right if some completion of it is."
    return [caveat] if best.has_incomplete_rows else []


def _format_scores(
    error_count: float, total: float, precision: float | None, recall: float | None
) -> tuple[str, ...]:
    shares = 1 - error_count / total if total else None, precision, recall
    return format_weight(error_count), *(
        "-" if share is None else f"{format_percentage(share)}%" for share in shares
    )


def _format_optimality(best: BestFitReport) -> str:
    name, bound = best.language_title, format_weight(best.lower_bound)
    if best.penalty:
        objective = (
            f"Its objective is {format_weight(best.objective)}: the errors, plus a penalty of"
            f" {format_weight(best.penalty)} × complexity {best.complexity}. "
        )
        proven, unproven = "has a lower one", f"one as low as {bound}"
    else:
        objective, proven = "", "makes fewer errors"
        unproven = f"as few as {bound} {'error' if bound == '1' else 'errors'}"
    if best.is_optimal:
        return f"{objective}Proven: no {name} hypothesis {proven}."
    reason = "timed out" if best.has_timed_out else "is heuristic on this table"
    hint = format_budget_hint() if best.has_timed_out else ""
    return f"{objective}Not proven: the search {reason}, and another may have {unproven}.{hint}"


def build_suspects_part(suspects: Listing | None) -> Part:
    if not suspects or not suspects.members:
        return Part([])
    shown = suspects.take_first(_MAX_SUSPECTS_IN_TEXT)
    cells = [f"{s.row} ({format_margin(abs(s.margin), s.is_exact, '')})" for s in shown.members]
    rest = "" if shown.is_complete else f", and {int(shown.total or 0) - len(cells):,} more"
    lines = [
        "Suspect rows, each with the extra cost of fitting its label (its margin):",
        f"  {', '.join(cells)}{rest}",
    ]
    if not all(suspect.is_exact for suspect in shown.members):
        lines.append(format_inexact_margins())
    return Part(list(map(Text, lines)), "Suspect rows")


def format_margin(margin: float, is_exact: bool, plus_sign: str = "+") -> str:
    sign = "-" if margin < 0 else plus_sign if margin else ""
    size = "∞" if math.isinf(margin) else format_weight(abs(margin))
    return f"{'' if is_exact else '~'}{sign}{size}"


def format_inexact_margins() -> str:
    return "A margin with ~ is an estimate: its search timed out, or is heuristic on this table."


def margin_to_json(margin: float, is_exact: bool) -> dict[str, Any]:
    """An infinite margin, where no hypothesis gives the other label, is null."""
    return {"margin": weight_to_json(margin), "is_margin_exact": bool(is_exact)}


def build_ordering_part(hint: OrderingHint) -> Part:
    best, errors = hint.best, format_weight(hint.best.error_count)
    sentence = (
        f"The numbers in {some_of(hint.names, 3)} were taken as categories."
        f" {format_option('language', best.language_title)} orders them"
    )
    lines = [f"{sentence}, though no better hypothesis was found in it."]
    if hint.is_better:
        noun = "error" if errors == "1" else "errors"
        lines = [f"{sentence}, and has a hypothesis with {errors} {noun}:"]
        lines.append(f"  {format_rule(best.language, best.hypothesis)}")
    return Part(list(map(Text, lines)), "Ordering the numbers")


def best_to_json(best: BestFitReport) -> dict[str, Any]:
    result = {
        "hypothesis": hypothesis_to_json(best.language, best.hypothesis),
        "error_count": weight_to_json(best.error_count),
        "objective": weight_to_json(best.objective),
        "lower_bound": weight_to_json(best.lower_bound),
        "is_optimal": best.is_optimal,
        "complexity": best.complexity,
        "penalty": weight_to_json(best.penalty),
        "precision": best.precision,
        "recall": best.recall,
        "baseline_error_count": weight_to_json(best.baseline_error_count),
    }
    if best.suspects:
        result["suspects"] = [
            {"row": s.row, **margin_to_json(s.margin, s.is_exact)} for s in best.suspects.members
        ]
        result["suspects_complete"] = best.suspects.is_complete
    return result


def format_label_fits(report: LabelFits) -> str:
    rows, rules = [], []
    for label, best in report.fits:
        total = best.positive_count + best.negative_count
        scores = _format_scores(best.error_count, total, best.precision, best.recall)
        baseline, proven = (
            format_weight(best.baseline_error_count),
            "yes" if best.is_optimal else "no",
        )
        rows.append((label, format_weight(best.positive_count), baseline, *scores, proven))
        rules.append((label, format_rule(best.language, best.hypothesis)))
    title = (
        f"No label of {report.target} is the positive one, so here is the best"
        f" {report.language_name} hypothesis for each against the rest."
    )
    header = "Label", "Rows", "Baseline errors", *_SCORE_TITLES, "Proven"
    options = shlex.join(["--positive", str(report.fits[0][0]), "--language", report.language_name])
    closing = (
        "The scores are on the training rows, and the baseline always gives the majority answer."
        f"\nFor one label's version space and suspect rows, add options such as: {options}"
    )
    notes = [*_format_caveats(report.fits[0][1]), closing]
    items = Text(title), Table((), rules), Table(header, rows, range(1, 7)), Text("\n".join(notes))
    return format_parts(Part([item]) for item in items)
