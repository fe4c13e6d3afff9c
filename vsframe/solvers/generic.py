"""Every question about a version space, answered with the six methods alone."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import islice, repeat

from vsframe.algorithms.boundary import (
    Boundary,
    compute_boundary_from_examples,
    compute_boundary_from_opposite,
    get_primary_direction,
)
from vsframe.algorithms.candidate_elimination import (
    BoundaryDirection,
    Hypotheses,
    get_general_direction,
    get_specific_direction,
)
from vsframe.data.attributes import Numeric
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Instance
from vsframe.errors import TooLarge, Unlistable
from vsframe.language.incomplete import fits_row
from vsframe.language.protocol import H, HypothesisLanguage
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.base import Solver
from vsframe.solvers.limits import MAX_LISTED


class Solution(Solver[H]):
    """The version space of the examples in `data`, computed with the six methods of `language`.

    A language that has a faster way to answer overrides that member in a subclass, which its
    `solve(data)` returns. A verdict is 1, -1, or 0 for undecided; the other members mean what they
    do on `VersionSpace`. Predictions are requested only of a space that is not empty.
    """

    def __init__(self, language: HypothesisLanguage[H], data: Dataset) -> None:
        super().__init__(language, data)
        self._primary = get_primary_direction(language)
        self._secondary = (
            get_general_direction(language)
            if self._primary.trigger_label
            else get_specific_direction(language)
        )
        self._fit_cache: dict[H, bool] = {}

    # The boundaries.

    @cached_property
    def S(self) -> Boundary[H]:
        return Boundary(
            self._primary_boundary if self._primary.name == "S" else self._secondary_boundary
        )

    @cached_property
    def G(self) -> Boundary[H]:
        return Boundary(
            self._primary_boundary if self._primary.name == "G" else self._secondary_boundary
        )

    @cached_property
    def is_empty(self) -> bool:
        return not self._get_boundary(self._primary)

    @cached_property
    def has_converged(self) -> bool:
        if len(self._get_boundary(self._primary)) != 1:
            return False
        if self.capabilities.immediate_generalizations or self.language.schema.size <= MAX_LISTED:
            with suppress(Unlistable):
                return len(list(islice(self.members(), 2))) == 1
        return self.S == self.G

    def __contains__(self, h: H) -> bool:
        return self._fits_label(h, True) and self._fits_label(h, False)

    @cached_property
    def _primary_boundary(self) -> Hypotheses:
        with track_task(f"Finding {self._primary.name}"):
            instances = self._get_examples(self._primary.trigger_label)
            if self._has_incomplete_rows:  # such a row splits a boundary least if it comes last
                instances = sorted(instances, key=lambda x: x.count(None))
            return compute_boundary_from_examples(
                self.language, self._primary, instances, self._fits_other_label
            )

    @cached_property
    def _secondary_boundary(self) -> Hypotheses:
        with track_task(f"Finding {self._secondary.name}"):
            instances, other = (
                self._get_examples(self._secondary.trigger_label),
                self._get_boundary(self._primary),
            )
            return compute_boundary_from_opposite(
                self.language, self._secondary, instances, list(other)
            )

    def _get_boundary(self, direction: BoundaryDirection) -> Boundary[H]:
        return self.S if direction.name == "S" else self.G

    def _get_examples(self, label: bool) -> Sequence[Instance]:
        return self.positives if label else self.negatives

    def _fits_label(self, h: H, label: bool) -> bool:
        """Return whether `h` fits every example with this `label`."""
        instances = self._get_examples(label)
        if self._has_incomplete_rows:
            return all(fits_row(self.language, h, x, label) for x in instances)
        covered = map(self.language.covers, repeat(h), instances)
        return all(covered) if label else not any(covered)

    @cached_property
    def _has_incomplete_rows(self) -> bool:
        return not self.data.instances.is_complete().all()

    def _fits_other_label(self, h: H) -> bool:
        """Return whether `h`, reached from the primary boundary, fits the other label's rows."""
        if h not in self._fit_cache:
            checkpoint()
            if len(self._fit_cache) > MAX_LISTED:
                self._fit_cache.clear()
            self._fit_cache[h] = self._fits_label(h, not self._primary.trigger_label)
        return self._fit_cache[h]

    def _iter_neighbors(self, h: H, x: Instance) -> Iterator[H]:
        """Yield the members that the operator gives for `h` and an `x` that moves it."""
        return filter(self._fits_other_label, self._primary.apply_operator(h, x))

    # The members.

    def members(self) -> Iterator[H]:
        if self.is_empty:
            return iter(())
        if generalize := self.capabilities.immediate_generalizations:
            fits_negatives = cache(partial(self._fits_label, label=False))
            return self._traverse(self.S, lambda h: filter(fits_negatives, generalize(h)))
        count = self.capabilities.count
        if self.capabilities.hypotheses and (not count or count() <= MAX_LISTED):
            return self._list_members(self.capabilities.hypotheses())
        if self.language.schema.size > MAX_LISTED:
            if self.has_converged:
                return iter(self.S)
            raise Unlistable(
                "The members cannot be listed or counted, since this language finds them by trying"
                f" every instance and there are more than {MAX_LISTED:,}. Its author can add"
                " immediate_generalizations."
            )
        return self._traverse_members()

    def _list_members(self, hypotheses: Iterable[H]) -> Iterator[H]:
        reached = set()
        for h in self._filter_members(hypotheses):
            reached.add(h)
            yield h
        if self.capabilities.factors:  # a product lists the constraints that its values reach
            self._check_reached(reached)

    def _traverse_members(self) -> Iterator[H]:
        """Reach every member from the primary boundary by the operator, on each instance."""
        instances, label = list(self.language.schema.instances()), self._primary.trigger_label

        def iter_successors(h: H) -> Iterator[H]:
            for x in instances:
                if bool(self.language.covers(h, x)) != label:
                    yield from self._iter_neighbors(h, x)

        reached = yield from self._traverse(self._get_boundary(self._primary), iter_successors)
        self._check_reached(reached)

    def _traverse(
        self, start: Iterable[H], get_successors: Callable[[H], Iterable[H]]
    ) -> Generator[H, None, set[H]]:
        """Yield each hypothesis that is reachable from `start`, breadth first. Return them all."""
        queue = list(start)
        reached = set(queue)
        yield from list(queue)
        for h in queue:
            checkpoint()
            for successor in get_successors(h):
                if successor not in reached:
                    queue.append(successor)
                    reached.add(successor)
                    yield successor
            if len(queue) > MAX_LISTED:
                raise TooLarge(f"The space has over {MAX_LISTED:,} members, too many to list.")
        return reached

    def _check_reached(self, reached: set[H]) -> None:
        """A language that looks into inferred values has hypotheses between those seen."""
        if all(attribute.declared for attribute in self.language.schema):
            return
        try:
            between = not (reached.issuperset(self.S) and reached.issuperset(self.G))
        except Unlistable:
            between = any(isinstance(a, Numeric) and not a.declared for a in self.language.schema)
        if between:
            raise Unlistable(
                "The members cannot be listed or counted from the values seen in the table."
                " Declare each attribute's values, or its whole bounds, in a schema."
            )

    @cached_property
    def size(self) -> int | float:
        count = None if len(self.data) else self.capabilities.count
        return count() if count else len(self._members)

    # Predictions.

    def verdict(self, x: Instance) -> int:
        """With S primary, `x` is positive if all of S covers it, and negative if no member can."""
        label, boundary = self._primary.trigger_label, self._get_boundary(self._primary)
        against = [h for h in boundary if bool(self.language.covers(h, x)) != label]
        if not against:
            return 1 if label else -1
        if len(against) < len(boundary) or any(
            True for h in against for _ in self._iter_neighbors(h, x)
        ):
            return 0
        return -1 if label else 1

    def find_member(self, x: Instance, label: bool) -> H:
        """Such a member is on the primary boundary, or one application of the operator from it."""
        boundary = list(self._get_boundary(self._primary))
        for h in boundary:
            if bool(self.language.covers(h, x)) == label:
                return h
        *candidates, last = (step for h in boundary for step in self._primary.apply_operator(h, x))
        member: H = next((h for h in candidates if h in self), last)  # one of them is a member
        return member
