"""A finite sample of a language, with its order and its coverage cached."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, TypeVar

from vsframe.algorithms.candidate_elimination import BoundaryDirection
from vsframe.data.schema import Instance
from vsframe.language.incomplete import fits_row
from vsframe.laws.instrumented_language import InstrumentedLanguage
from vsframe.laws.law import LawViolation
from vsframe.runtime.timeout import checkpoint

Hypotheses = frozenset[Any]
T = TypeVar("T")


class HypothesisSample:
    """Some `instances` and `hypotheses` of `language`, or all of them if `is_exhaustive`.

    `independent` maps "S" and "G" to the hypotheses that came from another source than the
    operator that moves that boundary. `case_fraction` is this sample's part of a law's cases.
    """

    def __init__(
        self,
        language: InstrumentedLanguage,
        instances: Sequence[Instance],
        hypotheses: Iterable[Any],
        independent: Mapping[str, Hypotheses],
        seed: int,
        case_fraction: float,
        *,
        is_exhaustive: bool = False,
    ) -> None:
        self.language, self.instances, self.independent = language, instances, independent
        self.hypotheses = language.sort_hypotheses(hypotheses)
        self.hypothesis_set = frozenset(self.hypotheses)
        self.indices = {h: i for i, h in enumerate(self.hypotheses)}
        self.seed, self.case_fraction, self.is_exhaustive = seed, case_fraction, is_exhaustive
        self._lower_sets: dict[Any, Hypotheses] = {}
        self._agreeing: dict[tuple[Instance, bool], Hypotheses] = {}
        self._memo: dict[Hashable, tuple[Any, int]] = {}

    @property
    def is_exact(self) -> bool:
        """Whether these are certainly all the hypotheses of the language."""
        return self.is_exhaustive and not self.language.has_gaps

    def find_below(self, h: Any, among: Hypotheses | None = None) -> Hypotheses:
        """Return the hypotheses g with `h` ≥ g, from `among` or else from the whole sample."""
        if (below := self._lower_sets.get(h)) is None:
            call, comparands = self.language.call_method, self._select_comparands(h, among)
            below = frozenset([g for g in comparands if call("more_general_or_equal", h, g)])
            if comparands is self.hypotheses:
                self._lower_sets[h] = below
        return below if among is None else below & among

    def find_above(self, h: Any, among: Hypotheses | None = None) -> Hypotheses:
        """Return the hypotheses g with g ≥ `h`, from `among` or else from the whole sample."""
        if h in self.hypothesis_set:
            above = self._upper_sets[h]
        else:
            call, comparands = self.language.call_method, self._select_comparands(h, among)
            above = frozenset([g for g in comparands if call("more_general_or_equal", g, h)])
        return above if among is None else above & among

    def _select_comparands(self, h: Any, among: Hypotheses | None) -> list[Any]:
        """An `h` from outside the sample seldom recurs, so it is compared only with `among`."""
        if among is None or h in self.hypothesis_set:
            return self.hypotheses
        return sorted(among, key=self.indices.__getitem__)

    @cached_property
    def _upper_sets(self) -> dict[Any, Hypotheses]:
        above: dict[Any, list[Any]] = {h: [] for h in self.hypotheses}
        for g in self.hypotheses:
            checkpoint()
            for h in self.find_below(g):
                above[h].append(g)
        return {h: frozenset(upper_set) for h, upper_set in above.items()}

    def find_successors(
        self, direction: BoundaryDirection, h: Any, among: Hypotheses | None = None
    ) -> Hypotheses:
        """Return those of `among` that are at or beyond `h` in `direction`."""
        return self.find_above(h, among) if direction.trigger_label else self.find_below(h, among)

    def find_predecessors(
        self, direction: BoundaryDirection, h: Any, among: Hypotheses | None = None
    ) -> Hypotheses:
        """Return those of `among` that are at or before `h` in `direction`."""
        return self.find_below(h, among) if direction.trigger_label else self.find_above(h, among)

    def find_agreeing(self, x: Instance, label: bool) -> Hypotheses:
        """Return the hypotheses that give `x` this `label`."""
        if (x, label) not in self._agreeing:
            call = self.language.call_method
            covering = frozenset(h for h in self.hypotheses if call("covers", h, x))
            self._agreeing.update({(x, True): covering, (x, False): self.hypothesis_set - covering})
        return self._agreeing[x, label]

    def find_fitting(self, x: Instance, label: bool) -> Hypotheses:
        """Return the hypotheses that give `label` to `x` or to a completion of it."""
        if None not in x:
            return self.find_agreeing(x, label)
        if (x, label) not in self._agreeing:
            fitting = (h for h in self.hypotheses if fits_row(self.language, h, x, label))
            with self.language.suspend_call_count():
                self._agreeing[x, label] = frozenset(fitting)
        return self._agreeing[x, label]

    def find_consistent(self, examples: Iterable[tuple[Instance, bool]]) -> Hypotheses:
        """Return the hypotheses that fit all the `examples`."""
        agreeing = (self.find_agreeing(x, label) for x, label in examples)
        return self.hypothesis_set.intersection(*agreeing)

    @cached_property
    def extensions(self) -> dict[Any, int]:
        """For each hypothesis, the bitset of the sample's instances that it covers."""
        bitsets = dict.fromkeys(self.hypotheses, 0)
        for i, x in enumerate(self.instances):
            for h in self.find_agreeing(x, True):
                bitsets[h] |= 1 << i
        return bitsets

    def find_subsumed(self, h: Any) -> Hypotheses:
        """Return the hypotheses whose extension is a subset of that of `h`."""
        uncovered = ~self.extensions[h]
        return frozenset(g for g, bitset in self.extensions.items() if not bitset & uncovered)

    def select_instances(self, max_count: int = 24) -> list[Instance]:
        """Return at most `max_count` instances to classify."""
        if len(self.instances) <= max_count:
            return list(self.instances)
        return Random(self.seed).sample(self.instances, max_count)

    def compute_once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, cached under `key` for the other laws.

        A cache hit is charged the original calls, so no result depends on which laws ran before.
        """
        if key in self._memo:
            self.language.count_calls(self._memo[key][1])
        else:
            initial_count = self.language.call_count
            self._memo[key] = compute(), self.language.call_count - initial_count
        value: T = self._memo[key][0]
        return value

    def assert_empty(
        self, violations: Iterable[Any], name: str, message: str, **witnesses: Any
    ) -> None:
        """Fail with `message` and `witnesses` on the simplest of `violations`, bound to `name`."""
        if violations := list(violations):
            simplest = self.language.sort_hypotheses(violations)[0]
            raise LawViolation(message, **witnesses, **{name: simplest})
