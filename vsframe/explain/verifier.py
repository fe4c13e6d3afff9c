"""Checking an explanation with the language's methods, and none of the code that found it."""

from collections.abc import Iterable

from vsframe.data.completions import iter_completions
from vsframe.data.dataset import Example
from vsframe.data.schema import Instance
from vsframe.errors import Unanswerable
from vsframe.explain.conflicts import Conflict
from vsframe.explain.proofs import Disagreement, Proof
from vsframe.explain.refutation import ASSUMPTION_ROW, Refutation
from vsframe.language.incomplete import fits_row, get_operator
from vsframe.language.protocol import Language


def verify(claim: Proof | Disagreement | Conflict, examples: Iterable[Example]) -> bool:
    """Return whether `claim` holds of the training `examples`.

    A proof or a conflict is checked by its refutation. One that has none raises `Unanswerable`.
    """
    language, known = claim.language, set(examples)
    if isinstance(claim, Disagreement):
        return (
            _is_completion(claim.covered, claim.instance)
            and _is_completion(claim.excluded, claim.instance)
            and _fits_examples(
                language, claim.covering, [*known, Example(claim.covered, True, ASSUMPTION_ROW)]
            )
            and _fits_examples(
                language, claim.excluding, [*known, Example(claim.excluded, False, ASSUMPTION_ROW)]
            )
        )
    premises = set(claim.examples)
    if not premises <= known:
        return False
    if isinstance(claim, Conflict) and claim.refutation:
        return _is_valid_refutation(language, claim.refutation, premises)
    if isinstance(claim, Conflict) or not claim.cases:
        raise Unanswerable(
            f"This {type(claim).__name__} has no refutation to verify, since its language cannot"
            " list the generalizations or specializations that one needs."
        )
    cases = list(iter_completions(language.schema, claim.instance))
    return bool(cases) and all(
        x in claim.cases
        and _is_valid_refutation(
            language, claim.cases[x], premises | {Example(x, not claim.label, ASSUMPTION_ROW)}
        )
        for x in cases
    )


def _is_valid_refutation(
    language: Language, refutation: Refutation, premises: set[Example]
) -> bool:
    """Any hypothesis that fits the premises is always at or beyond a standing bound."""
    rising = refutation.rising
    apply_operator = get_operator(language, rising)
    standing = list(language.most_specific() if rising else language.most_general())
    for step in refutation.steps:
        if example := step.example:
            if example not in premises or example.label != rising:
                return False
            standing = [
                moved
                for h in standing
                for moved in (
                    [h] if _fits_examples(language, h, [example]) else apply_operator(h, example.x)
                )
            ]
        for h in standing:
            pairs = ((h, bound) if rising else (bound, h) for bound in step.bounds)
            if not any(language.more_general_or_equal(*pair) for pair in pairs):
                return False
        for h, against in step.refuted:
            if (
                against not in premises
                or against.label == rising
                or _fits_examples(language, h, [against])
            ):
                return False
        standing = step.standing
    return not standing


def _fits_examples(language: Language, h: object, examples: Iterable[Example]) -> bool:
    return all(fits_row(language, h, x, label) for x, label, _ in examples)


def _is_completion(complete: Instance, x: Instance) -> bool:
    return all(
        known_value is None or known_value == value
        for value, known_value in zip(complete, x, strict=True)
    )
