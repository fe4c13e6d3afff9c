"""Find-S (Mitchell, Table 2.3): generalize from the bottom just enough to cover each positive."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from attrs import field, frozen

from vsframe.data.dataset import Dataset, Example
from vsframe.errors import EmptySpace
from vsframe.language.capabilities import get_capabilities
from vsframe.language.incomplete import fits_row, get_operator
from vsframe.language.protocol import Language, require_operators
from vsframe.runtime.timeout import checkpoint


class FindSStep(NamedTuple):
    """The `hypothesis` after `example`, which is `None` for the initial hypothesis.

    `chose` is true if it was the first of several minimal generalizations.
    """

    example: Example | None
    hypothesis: Any
    chose: bool = False


@frozen
class FindS:
    """The result of Find-S. It never reads the negatives, so it may contradict them.

    `contradicted` has the rows of the negatives that `hypothesis` covers. `chose` is true if there
    were several minimal generalizations at some step, of which it took the first.
    """

    language: Language = field(eq=False, repr=False)
    hypothesis: Any
    contradicted: tuple[int, ...]
    chose: bool
    data: Dataset = field(eq=False, repr=False)

    @property
    def is_consistent(self) -> bool:
        return not self.contradicted

    @property
    def steps(self) -> tuple[FindSStep, ...]:
        """The initial hypothesis, and then the hypothesis after each row."""
        return tuple(iter_find_s_steps(self.language, self.data))


def run_find_s(language: Language, data: Dataset) -> FindS:
    h, chose = find_most_specific_cover(language, data)
    negatives = data.take(~data.is_positive())
    if fits_many := get_capabilities(language).fits_many:
        is_fit = fits_many(h, negatives.instances, negatives.is_positive())
    else:
        is_fit = np.array([fits_row(language, h, x, False) for x in negatives.instances], bool)
    contradicted = negatives.rows[~np.asarray(is_fit, bool)]
    return FindS(language, h, tuple(contradicted.tolist()), chose, data)


def find_most_specific_cover(language: Language, data: Dataset) -> tuple[Any, bool]:
    """Return a hypothesis that covers the positives of `data`, and whether there was a choice."""
    positives = data.take(np.flatnonzero(data.is_positive()))
    if (enclose := get_capabilities(language).enclose) and has_unique_cover(language, positives):
        return enclose(positives.instances), False
    chose = False
    for step in iter_find_s_steps(language, positives):
        chose |= step.chose
    return step.hypothesis, chose


def has_unique_cover(language: Language, data: Dataset) -> bool:
    """Return whether the positives of `data` determine S, in a language with `enclose` or `chains`.

    A product needs a value of each attribute in some positive. Others need complete positives.
    """
    is_positive = data.is_positive()
    if not is_positive.any():
        return False
    if get_capabilities(language).factors:
        first_index = int(is_positive.argmax())
        return all(
            column.codes.item(first_index) >= 0 or (column.codes[is_positive] >= 0).any()
            for column in data.instances.columns
        )
    return bool(data.instances.is_complete()[is_positive].all())


def iter_find_s_steps(language: Language, data: Dataset) -> Iterator[FindSStep]:
    require_operators(language, "Find-S")
    generalize = get_operator(language, True)
    h, *others = language.most_specific()
    yield FindSStep(None, h, bool(others))
    for example in data:
        others = []
        if example.label and not fits_row(language, h, example.x, True):
            checkpoint()
            if not (generalizations := list(generalize(h, example.x))):
                raise EmptySpace(
                    f"Find-S is stuck at row {example.row}: no generalization covers it."
                )
            h, *others = generalizations
        yield FindSStep(example, h, bool(others))
