"""Why a version space is empty: rows that no hypothesis fits together."""

from collections.abc import Sequence

import numpy as np
from attrs import field, frozen

from vsframe.algorithms.minimal_subset import find_minimal_subset
from vsframe.data.column import group_equal_rows
from vsframe.data.dataset import Dataset, Example
from vsframe.errors import Unanswerable
from vsframe.explain.refutation import Refutation, build_refutation
from vsframe.explain.row_subsets import RowSubsets
from vsframe.language.protocol import Language
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import attempt
from vsframe.solvers.dispatch import select_solver


@frozen(repr=False)
class Conflict:
    """`examples` that no hypothesis of `language` fits together, though one fits any fewer.

    `refutation` derives that step by step. It is `None` if the language cannot list the steps
    within the timeout.
    """

    language: Language = field(eq=False)
    examples: tuple[Example, ...]
    refutation: Refutation | None

    @property
    def rows(self) -> tuple[int, ...]:
        return tuple(example.row for example in self.examples)

    @property
    def is_contradiction(self) -> bool:
        """Whether this is one complete instance with both labels, which no language fits."""
        instances = [example.x for example in self.examples]
        return len(instances) == 2 and instances[0] == instances[1] and None not in instances[0]

    def __repr__(self) -> str:
        return f"Conflict(rows={self.rows}, is_contradiction={self.is_contradiction})"


def find_conflict(subsets: RowSubsets) -> Conflict:
    """Return a contradiction among the rows if there is one, or else their first conflict."""
    language, data = subsets.language, subsets.data
    with track_task("Finding a conflict"):
        candidates: Sequence[int] = find_contradiction(data)
        if not candidates and not subsets.can_join(candidates := range(subsets.emptying_index + 1)):
            solver = select_solver(language, data.take(slice(len(candidates))))
            candidates = solver.get_conflict_candidates()
        indices = find_minimal_subset(candidates, subsets.is_empty)
        examples = tuple(map(subsets.get_example, indices))
        refutation = attempt(lambda: build_refutation(language, examples))
        return Conflict(
            language, examples, None if isinstance(refutation, Unanswerable) else refutation
        )


def find_contradiction(data: Dataset) -> list[int]:
    """Return the indices of the first two complete rows with one instance and both labels."""
    _, group = group_equal_rows((column.codes + 1 for column in data.instances.columns), len(data))
    rows = np.flatnonzero(data.instances.is_complete())
    first = np.full((len(data), 2), len(data))
    np.minimum.at(first, (group[rows], data.is_positive()[rows].astype(np.intp)), rows)
    pairs = first[first.max(axis=1) < len(data)]
    return sorted(pairs[pairs.max(axis=1).argmin()].tolist()) if len(pairs) else []
