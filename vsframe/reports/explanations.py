"""The result of `vsframe explain TABLE NEW`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import field, frozen

from vsframe.algorithms.verdict import Verdict
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance, Schema
from vsframe.errors import BudgetSpent, Unanswerable
from vsframe.explain.proofs import Explanation, Prover
from vsframe.language.protocol import Language
from vsframe.reports.predictions import prove_labels
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import attempt, checkpoint
from vsframe.space.schema_extension import find_new_values
from vsframe.space.version_space import VersionSpace


@frozen
class MarginExplanation:
    """The best hypothesis that covers an instance, and the best that excludes it, if any does."""

    language: Language = field(eq=False, repr=False)
    margin: float
    is_exact: bool
    covering: Any
    excluding: Any


@frozen
class ExplanationResult:
    """An instance's `label`, and its `explanation` or the reason for omitting that."""

    instance: Instance
    label: bool | None
    is_proven: bool
    explanation: Explanation | MarginExplanation | Unanswerable


@frozen
class ExplanationsReport:
    schema: Schema
    results: tuple[ExplanationResult, ...]


def explain_instances(space: VersionSpace, instances: Instances) -> ExplanationsReport:
    """Explain each of `instances`: by its margin if `space` allows errors, or else by a proof."""
    verdicts, is_proven = prove_labels(space, instances)
    new_flags = find_new_values(space.language, space.schema, instances)
    is_new = np.any([np.zeros(len(instances), bool), *new_flags.values()], axis=0).tolist()
    explanations: Sequence[Explanation | MarginExplanation | Unanswerable]
    if space.error_bound:
        explanations = _explain_by_margins(space, instances, is_new)
    else:
        known = [
            v if proven and not new else None
            for v, proven, new in zip(verdicts, is_proven, is_new, strict=True)
        ]
        explanations = _explain_by_proofs(space, instances, known)
    labels = (verdict.label for verdict in verdicts)
    results = map(ExplanationResult, instances, labels, is_proven.tolist(), explanations)
    return ExplanationsReport(space.schema, tuple(results))


def _explain_by_margins(
    space: VersionSpace, instances: Instances, is_new: Sequence[bool]
) -> list[MarginExplanation]:
    values, is_exact, covering, excluding = space.best.bound_margins(instances)
    # A new value widens the schema, and the hypotheses may mention it.
    languages = (
        (space.widened(x) if new else space).language
        for x, new in zip(instances, is_new, strict=True)
    )
    return list(
        map(MarginExplanation, languages, values.tolist(), is_exact.tolist(), covering, excluding)
    )


def _explain_by_proofs(
    space: VersionSpace, instances: Instances, verdicts: Sequence[Verdict | None]
) -> list[Explanation | Unanswerable]:
    """Each gets the timeout, and after one exceeds it the rest are omitted.

    `verdicts` are those that hold on the schema as it is, and need not be found again.
    """
    prover, explanations = Prover(space.solution), []
    cache: dict[Instance, Explanation | Unanswerable] = {}
    timeout_error = None
    with track_task("Explaining"):
        for index, (x, verdict) in enumerate(zip(instances, verdicts, strict=True)):
            if x not in cache:
                checkpoint(index / len(instances))
                explain = (
                    space.explain
                    if verdict is None
                    else partial(prover.explain_instance, verdict=verdict)
                )
                cache[x] = timeout_error or attempt(partial(explain, x))
            explanations.append(explanation := cache[x])
            if isinstance(explanation, BudgetSpent):
                timeout_error = explanation
    return explanations
