"""Proofs and disagreements, in words and as JSON."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from textwrap import indent
from typing import Any

from vsframe.data.dataset import Example
from vsframe.data.schema import Instance
from vsframe.errors import Unanswerable, some_of
from vsframe.explain.proofs import Disagreement, Explanation, Proof
from vsframe.explain.refutation import ASSUMPTION_ROW, Refutation, Step
from vsframe.language.description import describe_instance_readably
from vsframe.language.notation import describe_instance
from vsframe.language.protocol import Language, get_bias_description, hypothesis_to_json
from vsframe.render.best_fit import format_inexact_margins, format_margin, margin_to_json
from vsframe.render.document import format_omission
from vsframe.render.hypotheses import format_hypothesis, format_rule
from vsframe.render.terminal import format_table, format_weight
from vsframe.reports.explanations import ExplanationResult, ExplanationsReport, MarginExplanation

LABELS = {True: "positive", False: "negative", None: "undecided"}

_MAX_ROWS = 30
_MAX_SHOWN = 4  # cases of a proof, or hypotheses of a step


def format_rows(rows: Sequence[int]) -> str:
    """Write row numbers as in "rows 1, 2 and 4"."""
    if len(rows) == 1:
        return f"row {rows[0]}"
    if len(rows) > _MAX_ROWS:
        return f"rows {some_of(rows, _MAX_ROWS)}"
    return f"rows {', '.join(map(str, rows[:-1]))} and {rows[-1]}"


def format_explanations(report: ExplanationsReport) -> str:
    paragraphs = []
    for number, result in enumerate(report.results, 1):
        instance = describe_instance_readably(report.schema, result.instance)
        reason = "" if result.is_proven else ", because the search for its label timed out"
        title = f"Instance {number}, {instance}, is {LABELS[result.label]}{reason}."
        paragraphs.append(f"{title}\n{indent(format_explanation(result.explanation), '  ')}")
    return "\n\n".join(paragraphs)


def format_explanation(explanation: Explanation | MarginExplanation | Unanswerable) -> str:
    """Write a proof's premises and steps, the two hypotheses that disagree, or why neither."""
    if isinstance(explanation, Unanswerable):
        return format_omission("The explanation", explanation)
    if isinstance(explanation, MarginExplanation):
        return _format_margin_explanation(explanation)
    if isinstance(explanation, Disagreement):
        return _format_disagreement(explanation)
    premises = format_premises(explanation.language, explanation.examples)
    return "\n".join([premises, *number_steps(format_proof_steps(explanation))])


def format_premises(
    language: Language, examples: Iterable[Example], *, has_bias: bool = True
) -> str:
    lines = [("Bias", format_bias(language))] if has_bias else []
    for x, label, row in examples:
        instance = describe_instance_readably(language.schema, x)
        lines.append((f"Row {row}", f"{instance} is {LABELS[label]}."))
    return format_table(lines)


def format_bias(language: Language) -> str:
    return f"The target is in the language. {get_bias_description(language)}".strip()


def number_steps(steps: Iterable[str]) -> list[str]:
    return [f"{number}. {step}" for number, step in enumerate(steps, 1)]


def format_proof_steps(proof: Proof) -> list[str]:
    """Return the sentences that derive the label of `proof` from its rows and the bias."""
    if [x for x, _, _ in proof.examples] == [proof.instance]:
        return [f"Row {proof.rows[0]} is this very instance, so it is {LABELS[proof.label]}."]
    steps = []
    if not proof.cases:
        other = LABELS[not proof.label]
        steps.append(f"A complete search shows that none fits these rows and calls it {other}.")
    for x, refutation in islice(proof.cases.items(), _MAX_SHOWN):
        if x != proof.instance:
            steps.append(f"Take the case that the instance is {describe_instance(x)}.")
        steps += format_refutation_steps(proof.language, refutation)
    if (remaining_count := len(proof.cases) - _MAX_SHOWN) > 0:
        steps.append(f"The other cases ({remaining_count:,}) go likewise.")
    return [*steps, f"So the instance is {LABELS[proof.label]}."]


def format_refutation_steps(language: Language, refutation: Refutation | None) -> Iterator[str]:
    if refutation is None:
        return
    covers = "covers" if refutation.rising else "does not cover"
    onward = (
        "as does anything more general" if refutation.rising else "nor does anything less general"
    )
    for step in refutation.steps:
        if step.example or step.refuted:
            yield _format_bound_step(language, step, refutation.rising)
        for h, (_, label, row) in step.refuted[:_MAX_SHOWN]:
            which = "that" if len(step.bounds) == 1 else format_hypothesis(language, h)
            if row == ASSUMPTION_ROW:
                subject = which if len(step.bounds) > 1 else "That"
                yield f"{subject} {covers} the instance, {onward}."
            else:
                yield f"But {which} {covers} row {row}, which is {LABELS[label]}."
        if (remaining_count := len(step.refuted) - _MAX_SHOWN) > 0:
            yield f"The same goes for {remaining_count:,} more of them."


def _format_bound_step(language: Language, step: Step, rising: bool) -> str:
    if not step.bounds:
        claim = f"no such hypothesis {'covers it' if rising else 'leaves it out'}"
    else:
        bounds = some_of((format_hypothesis(language, h) for h in step.bounds), _MAX_SHOWN)
        claim = (
            f"the target is at {'least' if rising else 'most'} as general as"
            f" {'one of ' if len(step.bounds) > 1 else ''}{bounds}"
        )
    if not step.example:
        return f"By the bias, {claim}."
    if step.example.row == ASSUMPTION_ROW:
        return f"Suppose that the instance is {LABELS[rising]}. Then {claim}."
    return f"Row {step.example.row} is {LABELS[rising]}, {'so' if step.bounds else 'but'} {claim}."


def _format_disagreement(explanation: Disagreement) -> str:
    def format_verdict(label: bool, x: Instance) -> str:
        filled = "" if x == explanation.instance else f", if it is {describe_instance(x)}"
        return f"calls it {LABELS[label]}{filled}."

    lines = [
        (
            format_hypothesis(explanation.language, explanation.covering),
            format_verdict(True, explanation.covered),
        ),
        (
            format_hypothesis(explanation.language, explanation.excluding),
            format_verdict(False, explanation.excluded),
        ),
    ]
    return f"Both of these fit every row:\n{format_table(lines)}"


def _format_margin_explanation(explanation: MarginExplanation) -> str:
    margin, is_exact = explanation.margin, explanation.is_exact
    other = LABELS[margin < 0]
    if not margin:
        meaning = "either label costs the same"
    elif math.isinf(margin):
        meaning = f"no hypothesis {'calls' if is_exact else 'was found that calls'} it {other}"
    else:
        meaning = f"calling it {other} costs {format_weight(abs(margin))} more"
    lines = [f"Margin {format_margin(margin, is_exact)}: {meaning}."]
    rows = [
        (f"Best that calls it {LABELS[label]}", format_rule(explanation.language, h))
        for label, h in ((True, explanation.covering), (False, explanation.excluding))
        if h is not None
    ]
    lines += [format_table(rows)] if rows else []
    if rows and explanation.covering == explanation.excluding:
        lines.append("A missing value decides which label this hypothesis gives.")
    return "\n".join(lines if is_exact else [*lines, format_inexact_margins()])


def explanations_to_json(report: ExplanationsReport) -> dict[str, Any]:
    records = [
        _result_to_json(result) | ({} if result.is_proven else {"timed_out": True})
        for result in report.results
    ]
    return {"explanations": records}


def _result_to_json(result: ExplanationResult) -> dict[str, Any]:
    """`rows` is empty for an undecided instance, and null for a proof that was omitted."""
    label, explanation = result.label, result.explanation
    if isinstance(explanation, Unanswerable):
        return {"label": label, "rows": [] if label is None else None, "left_out": str(explanation)}
    if isinstance(explanation, Proof):
        steps = format_proof_steps(explanation)
        return {
            "label": label,
            "rows": explanation.rows,
            "bias": format_bias(explanation.language),
            "steps": steps,
        }
    covering, excluding = (
        None if h is None else hypothesis_to_json(explanation.language, h)
        for h in (explanation.covering, explanation.excluding)
    )
    record: dict[str, Any] = {
        "label": label,
        "rows": [],
        "covering": covering,
        "excluding": excluding,
    }
    if isinstance(explanation, MarginExplanation):
        record |= margin_to_json(explanation.margin, explanation.is_exact)
    return record
