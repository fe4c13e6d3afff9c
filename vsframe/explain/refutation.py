"""Showing that no hypothesis fits some examples, in steps that can be read and checked.

The examples of one label move a boundary, and those of the other label refute its members. The
comments are for S, which is the boundary that is moved unless the language keeps G.
"""

from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from vsframe.algorithms.boundary import get_primary_direction
from vsframe.algorithms.candidate_elimination import update_boundary
from vsframe.data.dataset import Example
from vsframe.errors import PluginError, TooLarge, Unlistable
from vsframe.language.capabilities import get_capabilities
from vsframe.language.incomplete import fits_row
from vsframe.language.protocol import Language
from vsframe.runtime.timeout import checkpoint

ASSUMPTION_ROW = 0
"""The row number of an example that is assumed, to derive a contradiction."""


@frozen
class Step:
    """After `example`, a target that fits is at or above one of `bounds`.

    `refuted` pairs some of them with a negative example that they cover, and so does all above
    them. The first step has no example: its bounds are the most specific hypotheses.
    """

    example: Example | None
    bounds: tuple[Any, ...]
    refuted: tuple[tuple[Any, Example], ...] = ()

    @property
    def standing(self) -> list[Any]:
        refuted_bounds = {h for h, _ in self.refuted}
        return [h for h in self.bounds if h not in refuted_bounds]


@frozen
class Refutation:
    """Steps that leave no bound standing. If not `rising`, they come down from the top instead."""

    rising: bool
    steps: tuple[Step, ...]

    @property
    def examples(self) -> set[Example]:
        used = {step.example for step in self.steps if step.example}
        return used | {example for step in self.steps for _, example in step.refuted}


def build_refutation(language: Language, examples: Sequence[Example]) -> Refutation | None:
    """Return the refutation of `examples`, which a solver has found to be inconsistent.

    It is `None` if `language` has no operators, or if they cannot list the steps.
    """
    if not get_capabilities(language).has_operators:
        return None
    try:
        refutation = _find_refutation(language, examples)
    except (Unlistable, TooLarge):
        return None
    if not refutation:
        raise PluginError(
            "This language's capabilities disagree with its six methods. Run `vsframe check` on it."
        )
    return refutation


def _find_refutation(language: Language, examples: Sequence[Example]) -> Refutation | None:
    """Why no hypothesis fits the examples, or `None` if one does."""
    direction = get_primary_direction(language)
    others = [example for example in examples if example.label != direction.trigger_label]

    def refute_bounds(step: Step) -> Step:
        refuted = []
        for h in step.bounds:
            checkpoint()
            for example in others:
                if not fits_row(language, h, example.x, example.label):
                    refuted.append((h, example))
                    break
        return evolve(step, refuted=tuple(refuted))

    steps = [Step(None, tuple(direction.get_initial()))]
    bounds: Sequence[Any] = steps[0].bounds
    triggers = [example for example in examples if example.label == direction.trigger_label]
    triggers.sort(key=lambda example: example.x.count(None))  # an incomplete row can split a bound
    for done, example in enumerate(triggers):
        if done % 1024 == 1023:
            checkpoint()
        if (updated := update_boundary(language, direction, bounds, example.x, None)) is not bounds:
            step = Step(example, tuple(updated))
            steps.append(refute_bounds(step) if len(updated) > 1 else step)  # a lone one can wait
            bounds = steps[-1].standing
    steps[-1] = refute_bounds(steps[-1])
    return None if steps[-1].standing else Refutation(direction.trigger_label, tuple(steps))
