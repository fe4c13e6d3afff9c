"""One boundary at a time.

G can grow exponentially on the way to a small answer (Haussler, 1988), but S and the negative
examples are enough to stand for a version space (Hirsh, Mishra and Pitt, 1997). So one boundary is
found by checking against the examples, and the other from it, only on request.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import islice
from typing import Any

from vsframe.algorithms.candidate_elimination import (
    BoundaryDirection,
    Hypotheses,
    get_general_direction,
    get_specific_direction,
    update_boundary,
)
from vsframe.data.schema import Instance
from vsframe.language.capabilities import get_capabilities
from vsframe.language.protocol import H, Language
from vsframe.runtime.timeout import checkpoint


class Boundary(Set[H]):
    """A read-only set of hypotheses. `size` is its `len`, but has no upper limit."""

    def __init__(self, members: Iterable[H]) -> None:
        self._members = dict.fromkeys(members)

    @property
    def size(self) -> int:
        return len(self._members)

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[H]:
        return iter(self._members)

    def __contains__(self, h: object) -> bool:
        return h in self._members

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __repr__(self) -> str:
        first = [repr(h) for h in islice(self, 11)]
        return "{" + ", ".join(first if len(first) <= 10 else [*first[:10], "..."]) + "}"

    @classmethod
    def _from_iterable(cls, members: Iterable[Any]) -> frozenset[Any]:
        return frozenset(members)


def get_primary_direction(language: Language) -> BoundaryDirection:
    """The boundary that stays small."""
    return (
        get_general_direction(language)
        if get_capabilities(language).keeps == "G"
        else get_specific_direction(language)
    )


def compute_boundary_from_examples(
    language: Language,
    direction: BoundaryDirection,
    instances: Sequence[Instance],
    fits_other_label: Callable[[Any], bool],
) -> Hypotheses:
    """Return the boundary after `instances`, and check the others by `fits_other_label`.

    A misfit stays one under the operator, so a single member is checked only at the end.
    """
    boundary: Hypotheses = list(direction.get_initial())
    for x in _iter_with_progress(instances):
        updated = update_boundary(language, direction, boundary, x, None)
        if updated is not boundary:
            boundary = [h for h in updated if fits_other_label(h)] if len(updated) > 1 else updated
    return [h for h in boundary if fits_other_label(h)]


def compute_boundary_from_opposite(
    language: Language,
    direction: BoundaryDirection,
    instances: Sequence[Instance],
    opposite: Hypotheses,
) -> Hypotheses:
    """The boundary after all the examples that move it, given the other boundary in full."""
    boundary: Hypotheses = [
        h for h in direction.get_initial() if any(direction.is_at_or_beyond(o, h) for o in opposite)
    ]
    for x in _iter_with_progress(instances if boundary else ()):
        boundary = update_boundary(language, direction, boundary, x, opposite)
    return boundary


def _iter_with_progress(instances: Sequence[Instance]) -> Iterator[Instance]:
    for start in range(0, len(instances), 64):
        checkpoint(start / len(instances))
        yield from instances[start : start + 64]
