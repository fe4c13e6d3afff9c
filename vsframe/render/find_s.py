"""The result of Find-S, as document parts and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from vsframe.algorithms.find_s import FindS, FindSStep
from vsframe.errors import some_of
from vsframe.language.protocol import Language, hypothesis_to_json
from vsframe.render.document import Hypotheses, Part
from vsframe.render.html.blocks import Text
from vsframe.render.hypotheses import format_hypothesis
from vsframe.render.terminal import format_count
from vsframe.render.trace import format_example_title
from vsframe.reports.summary import Listing


def build_find_s_parts(result: FindS, steps: Sequence[FindSStep]) -> Iterator[Part]:
    """Yield h0, h1 and so on if there are `steps`, and then `result`."""
    for index, step in enumerate(steps):
        has_changed = index == 0 or step.hypothesis != steps[index - 1].hypothesis
        lines = [_format_step_title(result.language, step, has_changed)]
        lines.append(f"  h{index} = {format_hypothesis(result.language, step.hypothesis)}")
        yield Part(list(map(Text, lines)))
    yield Part([Hypotheses(result.language, {"Find-S": Listing.from_all([result.hypothesis])})])
    lines = []
    if result.chose:
        lines.append("There were several minimal generalizations, and Find-S took the first.")
    if rows := result.contradicted:
        lines.append(
            f"This contradicts {format_count(len(rows), 'negative example')}: it covers"
            f" {'row' if len(rows) == 1 else 'rows'} {some_of(rows)}. Find-S ignores negatives."
        )
    else:
        lines.append("It covers no negative example. Other hypotheses may fit as well.")
    yield Part(list(map(Text, lines)))


def _format_step_title(language: Language, step: FindSStep, has_changed: bool) -> str:
    if step.example is None:
        return "Start with the most specific hypothesis."
    if not step.example.label:
        effect = "Find-S ignores a negative."
    elif not has_changed:
        effect = "The hypothesis already covers it."
    else:
        choice = ", by the first of several ways" if step.chose else ""
        effect = f"Generalize just enough to cover it{choice}."
    return f"{format_example_title(language, step.example)}\n  {effect}"


def find_s_to_json(result: FindS, steps: Sequence[FindSStep]) -> dict[str, Any]:
    record = {
        "hypothesis": hypothesis_to_json(result.language, result.hypothesis),
        "consistent": result.is_consistent,
        "contradicted": result.contradicted,
    }
    if steps:
        record["start"] = hypothesis_to_json(result.language, steps[0].hypothesis)
        record["trace"] = [
            {
                "row": example.row,
                "label": example.label,
                "hypothesis": hypothesis_to_json(result.language, h),
            }
            for example, h, _ in steps
            if example
        ]
    return record
