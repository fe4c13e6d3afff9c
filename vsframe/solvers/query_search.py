"""How evenly an instance splits a version space."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple, Protocol

from vsframe.algorithms.verdict import Estimate
from vsframe.data.schema import Instance

HALF = Fraction(1, 2)

IMBALANCE_TOLERANCE = Fraction(1, 10**6)
"""In an infinite space, sides that differ by no more than this share are even."""


class QueryCandidate(NamedTuple):
    instance: Instance
    vote: Fraction


class QuerySearch(Protocol):
    """A source of candidate queries."""

    is_exhaustive: bool
    """After the last candidate: whether the most even split is proven to be among them."""

    def iter_candidates(self) -> Iterable[QueryCandidate]:
        """Yield undecided instances with their votes."""

    def find_undecided(self) -> Sequence[Instance]:
        """Return a few undecided instances, found without counting."""

    def estimate_votes(self, instances: Sequence[Instance]) -> Sequence[Estimate | None]:
        """Return the votes of `instances`, estimated by sampling."""

    def get_size(self) -> int | float | None:
        """Return the size of the space that the votes refer to, or `None` if they differ."""


def compute_imbalance(vote: Fraction) -> Fraction:
    """The share by which one side outnumbers the other: 0 at best, and 1 if unanimous."""
    return abs(2 * vote - 1)


def iter_batches(instances: Iterable[Instance]) -> Iterator[list[Instance]]:
    """Small ones first, since an even split may come early."""
    rest, length = iter(instances), 4
    while batch := list(islice(rest, length)):
        yield batch
        length = min(2 * length, 256)
