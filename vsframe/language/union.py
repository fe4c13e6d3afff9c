"""`union(L, max_terms=m)`: the disjunctions of at most m hypotheses of a language."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from numbers import Integral
from typing import Any

import numpy as np
from attrs import evolve

from vsframe.data.attributes import Numeric
from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.instances import Instances
from vsframe.data.schema import Instance
from vsframe.errors import BadInput
from vsframe.language import notation
from vsframe.language.capabilities import Capabilities, get_capabilities, inspect_capabilities
from vsframe.language.description import describe_by_name
from vsframe.language.enumerated import MAX_MERGED_INSTANCES, MAX_MERGED_PAIRS, EnumeratedLanguage
from vsframe.language.factor import ANY, Factor
from vsframe.language.protocol import (
    Language,
    describe,
    get_bias_description,
    get_complexity,
    hypothesis_to_json,
)
from vsframe.runtime.bitset import flags_to_mask
from vsframe.runtime.timeout import checkpoint

Union = frozenset[Any]

MAX_LISTED_UNIONS = 1_000_000
_MAX_SCORED_CELLS = 200_000  # unions times rows, for a best fit by listing
_NOTHING = "nothing"


class UnionLanguage(EnumeratedLanguage[Union]):
    """The concept is what any of at most `max_terms` hypotheses of `base` covers.

    A hypothesis is a frozenset of terms. Where the unions are few they are listed, and merged like
    any list. Otherwise best fit, labels and margins come from a search.
    """

    def __init__(self, base: Language, max_terms: int = 2) -> None:
        if (
            isinstance(max_terms, bool)
            or not isinstance(max_terms, int | Integral)
            or max_terms < 1
        ):
            raise BadInput(f"max_terms must be an integer of 1 or more, got {max_terms!r}.")
        super().__init__(base.schema)
        self.base, self.max_terms = base, max_terms
        self._base_capabilities = get_capabilities(base)
        if type(self) is UnionLanguage:
            bias = get_bias_description(base)
            self.__doc__ = f"The concept is a union of at most {max_terms} of these: {bias}"
        self._description_count = self._count_descriptions()
        self.is_listable = self._description_count <= MAX_LISTED_UNIONS

    def _count_descriptions(self) -> int | float:
        count = self._base_capabilities.count
        if not count or not self._base_capabilities.hypotheses or count() > MAX_LISTED_UNIONS:
            return math.inf
        # With over 32 terms there are too many unions, or no further ones.
        return sum(math.comb(int(count()), size) for size in range(min(self.max_terms, 32) + 1))

    @cached_property
    def capabilities(self) -> Capabilities:
        base = self._base_capabilities
        unlisted: dict[str, Any] = {} if self.is_listable else {"hypotheses": None, "count": None}
        return evolve(
            super().capabilities if self.is_listable else inspect_capabilities(self),
            has_operators=self.is_mergeable,
            size_unit="concepts" if self.is_mergeable else "descriptions",
            interchangeable_values=base.interchangeable_values,
            parse=base.parse and self.parse,
            bind_examples=base.bind_examples and self._bind_examples,
            fits_many=self.fits_many if base.factors else None,
            fits_incomplete=self.fits_incomplete if base.factors else None,
            **unlisted,
        )

    @cached_property
    def is_mergeable(self) -> bool:
        size = self.schema.size
        return (
            self.is_listable
            and size <= MAX_MERGED_INSTANCES
            and size * self._description_count <= MAX_MERGED_PAIRS
        )

    def _bind_examples(self, data: Dataset) -> "UnionLanguage":
        assert self._base_capabilities.bind_examples
        return UnionLanguage(self._base_capabilities.bind_examples(data), self.max_terms)

    def is_cheap_to_score(self, row_count: int) -> bool:
        return self._description_count * max(row_count, 20) <= _MAX_SCORED_CELLS

    def create_union(self, terms: Iterable[Any]) -> Union:
        """Return the hypothesis that has these `terms`, in canonical form if there is one."""
        return self._canonicalize(frozenset(terms))

    def list_terms(self, h: Union) -> list[Any]:
        """Return the terms of `h` in a repeatable order, the simplest first."""
        return sorted(
            h, key=lambda term: (get_complexity(self.base, term), describe(self.base, term))
        )

    def hypotheses(self) -> Iterator[Union]:
        assert self._base_capabilities.hypotheses
        terms = list(self._base_capabilities.hypotheses())
        for size in range(min(self.max_terms, len(terms)) + 1):
            yield from map(frozenset, combinations(terms, size))

    def list_descriptions(self) -> Sequence[Union]:
        return self._distinct_hypotheses if self.is_mergeable else super().list_descriptions()

    @cached_property
    def _concepts(self) -> dict[int, Union]:
        """The simplest union for each mask, built up one term at a time from the distinct ones."""
        assert self._base_capabilities.hypotheses
        terms = [
            (self._get_mask(frozenset([term])), get_complexity(self.base, term), term)
            for term in self._base_capabilities.hypotheses()
        ]
        best: dict[int, tuple[int, tuple[int, ...]]] = {0: (0, ())}
        frontier = dict(best)
        for _ in range(min(self.max_terms, len(terms))):
            extended = {}
            for mask, (complexity, indices) in frontier.items():
                checkpoint()
                for index, (term_mask, term_complexity, _) in enumerate(terms):
                    union_mask, total = mask | term_mask, complexity + term_complexity
                    if (known := best.get(union_mask)) is None or total < known[0]:
                        best[union_mask] = extended[union_mask] = total, (*indices, index)
            frontier = extended
        concepts = {mask: frozenset([terms[i][2] for i in best[mask][1]]) for mask in best}
        self._masks.update(zip(concepts.values(), concepts, strict=True))
        return concepts

    def _compute_mask(self, h: Union) -> int:
        return flags_to_mask(np.array([self.covers(h, x) for x in self._instance_indices], bool))

    def covers(self, h: Union, x: Instance) -> bool:
        if (mask := self._masks.get(h)) is not None and x in self._instance_indices:
            return bool(mask >> self._instance_indices[x] & 1)
        return any(self.base.covers(term, x) for term in h)

    def complexity(self, h: Union) -> int:
        return sum(get_complexity(self.base, term) for term in h)

    # Incomplete rows, where the terms are products.

    def fits_incomplete(self, h: Union, x: Instance, label: bool) -> bool:
        fits, factors = self._base_capabilities.fits_incomplete, self._base_capabilities.factors
        assert fits
        assert factors
        terms = [term for term in h if fits(term, x, True)]
        if label or not terms:
            return label == bool(terms)
        if not all(fits(term, x, False) for term in terms):
            return False
        # Each term excludes some completion. Split on an attribute to see if one escapes them all.
        i = next(i for i, value in enumerate(x) if value is None and terms[0][i] is not ANY)
        return len(terms) == 1 or any(
            self.fits_incomplete(frozenset(terms), (*x[:i], value, *x[i + 1 :]), False)
            for value in _list_representatives(factors[i], [term[i] for term in terms])
        )

    def fits_many(self, h: Union, instances: Instances, labels: Array) -> Array:
        fits = self._base_capabilities.fits_many
        assert fits
        is_covered = np.zeros(len(labels), bool)
        for term in h:
            is_covered |= fits(term, instances, labels) == labels
        if len(h) > 1 and len(
            rows := np.flatnonzero(~labels & ~is_covered & ~instances.is_complete())
        ):
            part, as_positive = instances.take(rows), np.ones(len(rows), bool)
            overlaps = np.sum([fits(term, part, as_positive) for term in h], axis=0)
            for row in rows[overlaps > 1].tolist():
                is_covered[row] = not self.fits_incomplete(h, instances[row], False)
        return np.asarray(is_covered == labels)

    # Notation.

    def describe(self, h: Union) -> str:
        texts = [describe(self.base, term) for term in self.list_terms(h)]
        return (
            " ∨ ".join(text if self._base_capabilities.cells else f"({text})" for text in texts)
            or _NOTHING
        )

    def describe_by_name(self, h: Union) -> str:
        texts = [describe_by_name(self.base, term) for term in self.list_terms(h)]
        return " ∨ ".join(f"({text})" if len(texts) > 1 else text for text in texts) or _NOTHING

    def parse(self, text: str) -> Union:
        parse_term = self._base_capabilities.parse
        assert parse_term
        parts = [] if text.strip() == _NOTHING else notation.split(text, "∨")
        if len(parts) > self.max_terms:
            raise BadInput(f"{text!r} has {len(parts)} terms, but max_terms is {self.max_terms}.")
        return self.create_union(
            parse_term(part[1:-1] if part[:1] + part[-1:] == "()" else part) for part in parts
        )

    def to_json(self, h: Union) -> dict[str, Any]:
        return {"any_of": [hypothesis_to_json(self.base, term) for term in self.list_terms(h)]}


def _list_representatives(factor: Factor, constraints: Sequence[Any]) -> list[Any]:
    """Return one value for each combination of `constraints` that some value satisfies."""
    attribute, constraints = factor.attribute, [c for c in constraints if c is not ANY]
    values: Iterable[Any] = attribute.values
    if isinstance(attribute, Numeric) and not 0 < len(attribute.values) <= MAX_MERGED_INSTANCES:
        floors = {abs(chain.floor) for c in constraints for chain in factor.chains(c)} - {math.inf}
        ends = sorted({sign * f + step for f in floors for sign in (1, -1) for step in (-1, 0, 1)})
        candidates = [
            *ends,
            *((a + b) / 2 for a, b in pairwise(ends)),
            attribute.min,
            attribute.max,
        ]
        values = map(attribute.to_value, filter(attribute.admits, candidates))
    return list({tuple(factor.allows(c, v) for c in constraints): v for v in values}.values())
