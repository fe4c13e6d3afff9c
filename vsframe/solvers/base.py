"""The interface of every solver. A faster solver overrides the generic defaults."""

import math
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any, Generic

import numpy as np

from vsframe.algorithms.boundary import Boundary
from vsframe.algorithms.verdict import Estimate, Verdict
from vsframe.data.column import Array
from vsframe.data.completions import count_completions, iter_completions
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.errors import BudgetSpent, Unanswerable
from vsframe.language.capabilities import get_capabilities
from vsframe.language.protocol import H, HypothesisLanguage
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.best_fit.alternatives import Alternatives, search_alternatives
from vsframe.solvers.limits import MAX_COMPLETIONS
from vsframe.solvers.local_search import LocalQuerySearch
from vsframe.solvers.query_search import QuerySearch

_NO_ESTIMATES = "Estimates need a language with chains, and a positive example."


class UnprovenVerdicts(BudgetSpent):
    """A batch of verdicts is incomplete. `verdicts` is 0 wherever `is_proven` is false."""

    def __init__(self, message: str, verdicts: Array, is_proven: Array) -> None:
        super().__init__(message)
        self.verdicts, self.is_proven = verdicts, is_proven

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.verdicts, self.is_proven)


class Solver(ABC, Generic[H]):
    """Answers questions about one set of hypotheses of `language`, given the examples in `data`.

    The members mean what they do on `VersionSpace`, except that a verdict is 1, -1, or 0 for
    undecided. Predictions are requested only of a space that is not empty.
    """

    def __init__(self, language: HypothesisLanguage[H], data: Dataset) -> None:
        self.language = language
        self.data = data
        self.capabilities = get_capabilities(language)

    @cached_property
    def positives(self) -> Sequence[Instance]:
        return list(self.data.instances.take(self.data.is_positive()))

    @cached_property
    def negatives(self) -> Sequence[Instance]:
        return list(self.data.instances.take(~self.data.is_positive()))

    # Members.

    @cached_property
    @abstractmethod
    def S(self) -> Boundary[H]: ...

    @cached_property
    @abstractmethod
    def G(self) -> Boundary[H]: ...

    @cached_property
    @abstractmethod
    def is_empty(self) -> bool: ...

    @abstractmethod
    def __contains__(self, h: H) -> bool: ...

    @abstractmethod
    def members(self) -> Iterator[H]: ...

    @abstractmethod
    def find_member(self, x: Instance, label: bool) -> H:
        """Return a member that gives `label` to `x`, which is complete and undecided."""

    def add_member(self, h: H) -> None:
        """Note that `h` is a member, which can save a search."""

    @cached_property
    def has_converged(self) -> bool:
        return len(list(islice(self.members(), 2))) == 1

    def _filter_members(self, hypotheses: Iterable[H]) -> Iterator[H]:
        for h in hypotheses:
            checkpoint()
            if h in self:
                yield h

    @cached_property
    def _members(self) -> list[H]:
        with track_task("Listing the space"):
            return list(self.members())

    @cached_property
    def size(self) -> int | float:
        return len(self._members)

    @cached_property
    def log2_size(self) -> float:
        return math.log2(self.size) if self.size else -math.inf

    # Predictions.

    @abstractmethod
    def verdict(self, x: Instance) -> int:
        """Return the verdict on the complete instance `x`."""

    def verdicts(self, instances: Instances) -> Array:
        """Return a verdict for each of `instances`, which may be incomplete.

        An incomplete instance is decided only if all its completions have the same label.
        """
        verdicts = np.zeros(len(instances), np.int8)
        for row, x in enumerate(instances):
            if row % 64 == 0:
                checkpoint(row / len(instances))
            verdicts[row] = self._classify_completions(x) if None in x else self.verdict(x)
        return verdicts

    def _classify_completions(self, x: Instance) -> int:
        verdicts = map(self.verdict, iter_completions(self.language.schema, x))
        first = next(verdicts, 0)
        limited = islice(verdicts, MAX_COMPLETIONS + len(self.data))
        is_unanimous = first and all(v == first for v in limited) and next(verdicts, None) is None
        return first if is_unanimous else 0

    def votes(self, instances: Instances) -> list[Fraction | None]:
        """Return a vote for each of `instances`.

        An incomplete one gets the mean over its completions, or `None` if they are too many.
        """
        schema, verdicts = self.language.schema, self.verdicts(instances)
        votes = np.array([None, Fraction(1), Fraction(0)], object)[verdicts]
        is_complete = instances.is_complete()
        if (rows := np.flatnonzero((verdicts == 0) & is_complete)).size:
            votes[rows] = self.split_votes(instances.take(rows))
        incomplete_rows = [
            row
            for row in np.flatnonzero((verdicts == 0) & ~is_complete).tolist()
            if count_completions(schema, instances[row]) <= MAX_COMPLETIONS
        ]
        for start in range(0, len(incomplete_rows), 256):
            completions = {
                row: list(iter_completions(schema, instances[row]))
                for row in incomplete_rows[start : start + 256]
            }
            answers: Any = iter(self.votes(Instances.of(chain(*completions.values()), schema)))
            for row, xs in completions.items():
                votes[row] = sum(islice(answers, len(xs))) / len(xs)
        return list(votes)

    def compute_majority_signs(self, instances: Instances) -> Array:
        """Return the sign of each vote's difference from 1/2, or `None` where there is no vote."""
        verdicts = self.verdicts(instances)
        signs, rows = verdicts.astype(object), np.flatnonzero(verdicts == 0)
        if len(rows):
            is_negative = self.find_certain_negative_majorities(instances.take(rows))
            signs[rows[is_negative]], rows = -1, rows[~is_negative]
        if len(rows):
            votes = self.votes(instances.take(rows))
            signs[rows] = [None if v is None else Verdict.of_majority(v).value for v in votes]
        return signs

    def split_votes(self, instances: Instances) -> Sequence[Fraction]:
        """Return the votes for complete `instances` on which the members disagree."""
        members = self._members
        votes: list[Fraction] = []
        for x in instances:
            checkpoint(len(votes) / len(instances))
            covering_count = sum(map(bool, map(self.language.covers, members, repeat(x))))
            votes.append(Fraction(covering_count, len(members)))
        return votes

    def find_alternatives(self, alternatives: Alternatives) -> None:
        """Settle the entries of `alternatives`, from which margins follow."""
        search_alternatives(alternatives)

    def find_certain_negative_majorities(self, instances: Instances) -> Array:
        """Flag undecided `instances` whose vote is below 1/2 by an argument that needs no count."""
        return np.zeros(len(instances), bool)

    def estimate_size(self, seed: int) -> Estimate:
        raise Unanswerable(_NO_ESTIMATES)

    def estimate_votes(self, instances: Instances, seed: int) -> Sequence[Estimate | None]:
        raise Unanswerable(_NO_ESTIMATES)

    # Explanations and queries.

    def get_conflict_candidates(self) -> Sequence[int]:
        """Return the indices of rows, as few as is cheap, that make this space empty."""
        return range(len(self.data))

    def get_evidence_candidates(self, x: Instance, label: bool, similarity: Array) -> Sequence[int]:
        """Return the indices of rows that force `label` on `x`, the preferred ones first.

        `similarity` has, for each row, the number of its values that equal those of `x`.
        """
        indices: list[int] = np.argsort(-similarity, kind="stable").tolist()
        return indices

    def get_query_searches(self, skip: Container[Instance]) -> list[QuerySearch]:
        """Return the searches for a query outside `skip`, in the order in which to try them."""
        return [LocalQuerySearch(self, skip)]
