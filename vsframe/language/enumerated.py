"""A whole language from a list of hypotheses and what each covers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Generic

import numpy as np
from attrs import evolve

from vsframe.data.instances import Instances
from vsframe.data.schema import Instance, Schema
from vsframe.errors import BadInput, TooLarge, Unlistable, did_you_mean
from vsframe.language.capabilities import Capabilities, inspect_capabilities
from vsframe.language.protocol import H, describe
from vsframe.runtime.bitset import flags_to_mask
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import checkpoint

MAX_HYPOTHESES = 5_000_000
MAX_MERGED_INSTANCES = 100_000
MAX_MERGED_PAIRS = 100_000_000
"""Equivalent hypotheses are merged up to this many hypotheses times possible instances."""


class EnumeratedLanguage(ABC, Generic[H]):
    """The concept is one of a list of hypotheses.

    A subclass writes `hypotheses` and `covers`, which are evaluated on the rows. Where `schema` has
    few instances, the order and both operators are derived from them, and the first listed of
    equivalent hypotheses stands for all. Otherwise sizes count descriptions, and S and G need the
    subclass's own `more_general_or_equal`.
    """

    is_listable = True

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    @abstractmethod
    def hypotheses(self) -> Iterable[H]:
        """Return every hypothesis, in any order. Each is hashable."""

    @abstractmethod
    def covers(self, h: H, x: Instance) -> bool:
        """Return whether the hypothesis `h` labels the instance `x` positive."""

    @cached_property
    def capabilities(self) -> Capabilities:
        return evolve(
            inspect_capabilities(self),
            hypotheses=lambda: self._distinct_hypotheses,
            has_operators=self.is_mergeable,
            size_unit="concepts" if self.is_mergeable else "descriptions",
        )

    @cached_property
    def is_mergeable(self) -> bool:
        size = self.schema.size
        return (
            size <= MAX_MERGED_INSTANCES
            and size * len(self.list_descriptions()) <= MAX_MERGED_PAIRS
        )

    @property
    def has_order(self) -> bool:
        own_order = type(self).more_general_or_equal is not EnumeratedLanguage.more_general_or_equal
        return own_order or self.is_mergeable

    def list_descriptions(self) -> Sequence[H]:
        return self._descriptions

    @cached_property
    def _descriptions(self) -> list[H]:
        iterator, descriptions = iter(self.hypotheses()), dict[H, None]()
        with track_task("Listing the hypotheses"):
            for _ in range(MAX_HYPOTHESES // 10_000 + 1):
                checkpoint()
                if not (block := list(islice(iterator, 10_000))):
                    return list(descriptions)
                descriptions.update(dict.fromkeys(block))
        raise TooLarge(
            f"{type(self).__name__} lists over {MAX_HYPOTHESES:,} hypotheses. List fewer, or write"
            " the six methods or minimize_errors instead."
        )

    def merge_equivalent(self, hypotheses: Sequence[H]) -> list[H]:
        if not self.is_mergeable or len(hypotheses) < 2:
            return list(hypotheses)
        return list(self._index_by_mask(hypotheses).values())

    def find_extremes(self, hypotheses: Iterable[H], is_general: bool) -> list[H]:
        if self.is_mergeable:
            concepts = self._index_by_mask(hypotheses)
            return [concepts[mask] for mask in _find_extreme_masks(concepts, is_general)]

        def is_beyond(a: H, b: H) -> bool:
            return self.more_general_or_equal(*((a, b) if is_general else (b, a)))

        extremes: list[H] = []
        for h in hypotheses:
            checkpoint()
            if not any(is_beyond(other, h) for other in extremes):
                extremes = [*(other for other in extremes if not is_beyond(h, other)), h]
        return extremes

    def most_general(self) -> list[H]:
        return list(self._extremes[True])

    def most_specific(self) -> list[H]:
        return list(self._extremes[False])

    @cached_property
    def _extremes(self) -> dict[bool, list[H]]:
        return {flag: self._select_extremes(self._concepts, flag) for flag in (False, True)}

    def more_general_or_equal(self, a: H, b: H) -> bool:
        return not self._get_mask(b) & ~self._get_mask(a)

    def min_generalizations(self, h: H, x: Instance) -> list[H]:
        required = self._get_mask(h) | 1 << self._instance_indices[x]
        return self._select_extremes((c for c in self._concepts if c & required == required), False)

    def min_specializations(self, h: H, x: Instance) -> list[H]:
        allowed = self._get_mask(h) & ~(1 << self._instance_indices[x])
        return self._select_extremes((c for c in self._concepts if c & allowed == c), True)

    def count(self) -> int | float:
        return len(self._distinct_hypotheses)

    def parse(self, text: str) -> H:
        by_text = self._hypotheses_by_text
        if text not in by_text and (text := text.strip()) not in by_text:
            raise BadInput(
                f"{text!r} is not a hypothesis of this language.{did_you_mean(text, by_text)}"
            )
        return self._canonicalize(by_text[text])

    def _canonicalize(self, h: H) -> H:
        return self._concepts[self._get_mask(h)] if self.is_mergeable else h

    @cached_property
    def _hypotheses_by_text(self) -> dict[str, H]:
        return {describe(self, h): h for h in reversed(self.list_descriptions())}

    @cached_property
    def _distinct_hypotheses(self) -> Sequence[H]:
        return list(self._concepts.values()) if self.is_mergeable else self.list_descriptions()

    # A mask is the set of instances that a hypothesis covers, with a bit for each.

    @cached_property
    def _concepts(self) -> dict[int, H]:
        return self._index_by_mask(self.list_descriptions())

    def _index_by_mask(self, hypotheses: Iterable[H]) -> dict[int, H]:
        concepts: dict[int, H] = {}
        with track_task("Comparing the hypotheses"):
            for h in hypotheses:
                concepts.setdefault(self._get_mask(h), h)
        return concepts

    def _select_extremes(self, masks: Iterable[int], is_general: bool) -> list[H]:
        return [self._concepts[mask] for mask in _find_extreme_masks(masks, is_general)]

    def _get_mask(self, h: H) -> int:
        if (mask := self._masks.get(h)) is None:
            mask = self._masks[h] = self._compute_mask(h)
        return mask

    def _compute_mask(self, h: H) -> int:
        checkpoint()
        if covers_many := self.capabilities.covers_many:
            return flags_to_mask(np.asarray(covers_many(h, self._instance_columns), bool))
        return flags_to_mask(np.array([self.covers(h, x) for x in self._instance_indices], bool))

    @cached_property
    def _masks(self) -> dict[H, int]:
        return {}

    @cached_property
    def _instance_indices(self) -> dict[Instance, int]:
        if not self.is_mergeable:
            raise Unlistable(
                f"{type(self).__name__} has too many possible instances to derive its generality"
                " order. Its author can write more_general_or_equal."
            )
        return {x: index for index, x in enumerate(self.schema.instances())}

    @cached_property
    def _instance_columns(self) -> list[Any]:
        instances = Instances.of(list(self._instance_indices), self.schema)
        return [column.values[column.codes] for column in instances.columns]


def _find_extreme_masks(masks: Iterable[int], is_general: bool) -> list[int]:
    extremes: list[int] = []
    for mask in sorted(masks, key=int.bit_count, reverse=is_general):
        if not any(mask & other == (mask if is_general else other) for other in extremes):
            checkpoint()
            extremes.append(mask)
    return extremes
