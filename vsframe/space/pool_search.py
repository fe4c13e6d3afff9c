"""Choosing a query from given instances, each judged in the space that its values widen to."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from vsframe.algorithms.verdict import Estimate, Verdict
from vsframe.data.column import group_equal_rows
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.query_search import QueryCandidate, iter_batches

if TYPE_CHECKING:
    from vsframe.space.version_space import VersionSpace

_MAX_ESTIMATED = 256


class PoolSearch:
    """Incomplete rows are passed over, since their labels say less than their votes suggest."""

    def __init__(self, space: "VersionSpace", pool: Instances, skip: Container[Instance]) -> None:
        self.space, self.pool, self.skip = space, pool, skip
        self.is_exhaustive = True

    def get_size(self) -> None:
        return None

    def iter_candidates(self) -> Iterator[QueryCandidate]:
        done = 0
        for batch in iter_batches(self._iter_undecided()):
            checkpoint(done / len(self._undecided_rows))
            yield from map(QueryCandidate, batch, self.space.vote_many(batch))
            done += len(batch)

    def find_undecided(self) -> list[Instance]:
        return list(islice(self._iter_undecided(), _MAX_ESTIMATED))

    def estimate_votes(self, instances: Sequence[Instance]) -> Sequence[Estimate | None]:
        return self.space.estimate_votes(instances)

    def _iter_undecided(self) -> Iterator[Instance]:
        return (x for x in self._undecided_rows if x not in self.skip)

    @cached_property
    def _undecided_rows(self) -> Instances:
        """The distinct undecided rows, in the pool's order."""
        verdicts = np.array(self.space.classify_many(self.pool), object)
        rows = self.pool.take((verdicts == Verdict.UNDECIDED) & self.pool.is_complete())
        _, group = group_equal_rows((column.codes for column in rows.columns), len(rows))
        return rows.take(np.sort(np.unique(group, return_index=True)[1]))
