"""Literals, terms, and the numbering of the base terms of which every k-DNF is a union.

A base term has exactly k equality literals. A shorter term, or one with ≠, is a union of base
terms, so a set of them expresses any concept of the language. Such a set is held as a mask.
"""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import accumulate, chain, combinations, compress, pairwise, product
from operator import and_, or_
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

import vsframe
from vsframe import BadInput, Instance, Instances, Schema, bitset

T = TypeVar("T")

Term = tuple[int, ...]
"""A conjunction of literals, in attribute order. The schema's values are numbered from 1; literal
`v` is `attribute = value`, and `-v` is `attribute ≠ value`. A row is the term of its known values.
"""

MAX_TERMS = 500_000
MAX_MASK_BITS = 2**32
"""The limit on one collection of masks: 512 MB."""

MAX_TRUTH_TABLE_BITS = 2**28
"""The limit on instances times base terms up to which truth tables replace the SAT solver."""

_MAX_TRUTH_TABLE_INSTANCES = 2**20
_SAMPLE_SIZE = 2048
_CACHE_BITS = 2**27
_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")


def select_by_mask(items: Iterable[T], mask: int) -> Iterator[T]:
    """Yield the `items` whose indices are in `mask`."""
    return compress(items, bin(mask)[:1:-1].encode().translate(_DIGITS_TO_FLAGS))


def list_rows(literals: NDArray[Any]) -> list[Term]:
    """Convert a matrix from `TermIndex.encode_many` to terms."""
    return [tuple(filter(None, row)) for row in literals.tolist()]


def group_rows(literals: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the distinct rows of the matrix `literals`, and each row's index among them."""
    keys = np.ascontiguousarray(literals).view(f"V{literals.itemsize * literals.shape[1]}").ravel()
    _, first_rows, groups = np.unique(keys, return_index=True, return_inverse=True)
    return literals[first_rows], groups


def list_distinct_rows(literals: NDArray[Any]) -> list[Term]:
    """Convert a matrix from `TermIndex.encode_many` to terms, without duplicates."""
    return list_rows(group_rows(literals)[0])


class TermIndex:
    """The base terms of `schema` for one `k`, with the masks that relate them to literals."""

    def __init__(self, schema: Schema, k: int) -> None:
        self.schema = schema
        self.sizes = [len(vsframe.listed_values(attribute)) for attribute in schema]
        self.k = min(k, sum(size > 1 for size in self.sizes))
        self.term_count = _count_base_terms(self.sizes, self.k)
        max_terms = min(MAX_TERMS, MAX_MASK_BITS // (2 * sum(self.sizes)))
        if self.term_count > max_terms:
            widest = schema[self.sizes.index(max(self.sizes))]
            raise BadInput(
                f"With k={k} there are {self.term_count:,} ways to fix k attributes to a value"
                f" each, and k-CNF and k-DNF take at most {max_terms:,}. Lower k, leave some"
                f" columns out ({widest.name} has {len(widest.values):,} values), or choose"
                " another language."
            )
        self.all_terms = (1 << self.term_count) - 1
        self.instance_count = math.prod(self.sizes)
        self.has_truth_tables = self.instance_count <= min(
            _MAX_TRUTH_TABLE_INSTANCES, MAX_TRUTH_TABLE_BITS // self.term_count
        )
        self.strides = [math.prod(self.sizes[a + 1 :]) for a in range(len(schema))]
        self.literals = [range(*ends) for ends in pairwise(accumulate(self.sizes, initial=1))]
        self.attribute_of = [-1, *(a for a, size in enumerate(self.sizes) for _ in range(size))]
        self._literal_by_value = [
            dict(zip(attribute.values, literals, strict=True))
            for attribute, literals in zip(schema, self.literals, strict=True)
        ]
        entry_bits = 2048 + self.term_count + (self.instance_count if self.has_truth_tables else 0)
        memoize: Callable[[T], T] = lru_cache(_CACHE_BITS // entry_bits)  # type: ignore[assignment]
        self.get_intersecting = memoize(self._compute_intersecting)
        self.get_intersection = memoize(self._compute_intersection)
        self.get_table = memoize(self._compute_table)
        self.get_sample_instance = memoize(self._decode_sample_instance)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.schema, self.k)

    # Rows.

    def encode(self, x: Instance) -> Term:
        """Return the term of the known values of `x`."""
        pairs = zip(self._literal_by_value, x, strict=True)
        return tuple(literals[value] for literals, value in pairs if value is not None)

    def encode_many(self, instances: Instances) -> NDArray[Any]:
        """Return a matrix with the literal of each cell of `instances`, or 0 if it has none."""
        columns = [
            # A column may keep values that none of its rows has.
            column.map_to_rows(
                np.array([literals.get(value, 0) for value in column.values.tolist()], np.int32)
            )
            for column, literals in zip(instances.columns, self._literal_by_value, strict=True)
        ]
        return np.stack(columns, axis=1)

    def list_missing_attributes(self, row: Term) -> list[int]:
        """Return the attributes on which `row` has no literal."""
        known = {self.attribute_of[literal] for literal in row}
        return [a for a in range(len(self.sizes)) if a not in known]

    def list_tests(self, attribute: int) -> list[int]:
        """Return the literals on `attribute` that are distinct and not constant."""
        literals = self.literals[attribute]
        negations = [-literal for literal in literals] if len(literals) > 2 else []
        return [*literals, *negations] if len(literals) > 1 else []

    # Masks of base terms.

    @cached_property
    def terms(self) -> list[Term]:
        """The base terms, in the order of a mask's bits."""
        domains = [tuple(literals) for literals in self.literals if len(literals) > 1]
        return [term for chosen in combinations(domains, self.k) for term in product(*chosen)]

    @cached_property
    def implying(self) -> dict[int, int]:
        """For each literal, the base terms that imply it."""
        literals = np.fromiter(chain.from_iterable(self.terms), np.intp)
        indices = np.arange(self.term_count).repeat(self.k)
        words = np.zeros((len(self.attribute_of), bitset.count_words(self.term_count)), np.int64)
        np.bitwise_or.at(words, (literals, indices // 64), bitset.BIT[indices % 64])
        masks = dict(enumerate(bitset.to_integers(words)))
        for domain in self.literals:
            on_attribute = reduce(or_, map(masks.__getitem__, domain))
            masks |= {-literal: on_attribute ^ masks[literal] for literal in domain}
        return masks

    @cached_property
    def on_attribute(self) -> list[int]:
        """For each attribute, the base terms that test it."""
        return [self.implying[domain[0]] | self.implying[-domain[0]] for domain in self.literals]

    def expand_term(self, term: Term) -> int:
        """Return the base terms inside `term`. If it has at most k literals, it is their union."""
        return reduce(and_, map(self.implying.__getitem__, term), self.all_terms)

    def find_containing(self, row: Term) -> int:
        """Return the base terms that cover every completion of `row`."""
        mask = self.get_intersecting(row)
        if len(row) < len(self.sizes):
            for a in self.list_missing_attributes(row):
                mask &= ~self.on_attribute[a]
        return mask

    def _compute_intersecting(self, row: Term) -> int:
        """Return the base terms that cover some completion of `row`."""
        implying = self.implying
        return self.all_terms ^ reduce(or_, [implying[-literal] for literal in row], 0)

    def _compute_intersection(self, mask: int) -> Term | None:
        """Return the conjunction of the base terms in `mask`, or `None` if it is unsatisfiable."""
        literals = []
        for a, on_attribute in enumerate(self.on_attribute):
            if testing := mask & on_attribute:
                for literal in self.terms[testing.bit_length() - 1]:
                    if self.attribute_of[literal] == a:
                        if testing & self.implying[-literal]:
                            return None
                        literals.append(literal)
        return tuple(literals)

    # Truth tables: a bit for each instance if `has_truth_tables`, and else for each of a sample.

    @cached_property
    def _sample(self) -> NDArray[Any]:
        """Instances, by their index in the schema's order."""
        if self.has_truth_tables:
            return np.arange(self.instance_count, dtype=np.int32)
        rng = random.Random(0)
        return np.array([rng.randrange(self.instance_count) for _ in range(_SAMPLE_SIZE)], object)

    @cached_property
    def full_table(self) -> int:
        return (1 << len(self._sample)) - 1

    @cached_property
    def literal_tables(self) -> dict[int, int]:
        tables = {}
        for domain, stride in zip(self.literals, self.strides, strict=True):
            codes = (self._sample // stride % len(domain)).astype(np.int32)
            for code, literal in enumerate(domain):
                tables[literal] = bitset.flags_to_mask(codes == code)
                tables[-literal] = tables[literal] ^ self.full_table
        return tables

    @cached_property
    def term_tables(self) -> list[int]:
        return list(map(self._compute_table, self.terms))

    def compute_union_table(self, mask: int) -> int:
        """Return the truth table of the union of the base terms in `mask`."""
        return reduce(or_, select_by_mask(self.term_tables, mask), 0)

    def _compute_table(self, term: Term) -> int:
        return reduce(and_, map(self.literal_tables.__getitem__, term), self.full_table)

    def _decode_sample_instance(self, bit_index: int) -> Term:
        number = int(self._sample[bit_index])
        pairs = zip(self.literals, self.strides, strict=True)
        return tuple(domain[number // stride % len(domain)] for domain, stride in pairs)


def _count_base_terms(sizes: Sequence[int], k: int) -> int:
    counts = [1] + [0] * k  # by the number of literals
    for size in sizes:
        for length in range(k, 0, -1) if size > 1 else ():
            counts[length] += counts[length - 1] * size
    return counts[k]
