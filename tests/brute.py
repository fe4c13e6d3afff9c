"""Version spaces by their definition, over sets of instances and with no help from a language."""

from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations, product, repeat
from operator import contains

from attrs import frozen

from vsframe import Dataset, Integer


def list_subsets(items):
    items = list(items)
    return [frozenset(c) for n in range(len(items) + 1) for c in combinations(items, n)]


def list_product_concepts(schema, choices):
    """The concepts that allow one of `choices(attribute)` on each attribute, and the empty one."""
    return {frozenset(product(*sets)) for sets in product(*map(choices, schema))} | {frozenset()}


def list_values_or_any(attribute):
    return [[value] for value in attribute.values] + [attribute.values]


def list_ranges_or_values(attribute):
    if not isinstance(attribute, Integer):
        return list_values_or_any(attribute)
    return [
        range(low, high + 1) for low in attribute.values for high in attribute.values if low <= high
    ]


def compute_extension(language, h):
    return frozenset(x for x in language.schema.instances() if language.covers(h, x))


def make_dataset(schema, examples):
    return Dataset.from_rows([x for x, _ in examples], [label for _, label in examples], schema)


@cache
def sort_concepts(concepts):
    return sorted(concepts, key=sorted)


def draw_examples(rng, schema, concepts, kind, max_count=7):
    """Pairs of instance and label: "clean", "noisy", "negatives" only, or "none"."""
    target = rng.choice(sort_concepts(frozenset(concepts)))
    instances = list(schema.instances())
    pool = instances + sorted(target) * (len(instances) // (2 * len(target) or 1) + 1)
    xs = rng.choices(pool, k=0 if kind == "none" else rng.randint(1, max_count))
    if kind == "negatives":
        return [(x, False) for x in xs]
    return [(x, (x in target) != (kind == "noisy" and rng.random() < 0.25)) for x in xs]


@frozen
class Space:
    members: frozenset

    @classmethod
    def from_examples(cls, concepts, examples):
        for x, label in examples:
            concepts = [concept for concept in concepts if (x in concept) == label]
        return cls(frozenset(concepts))

    @cached_property
    def S(self):
        return {c for c in self.members if not any(map(c.__gt__, self._members_by_size))}

    @cached_property
    def G(self):
        return {c for c in self.members if not any(map(c.__lt__, reversed(self._members_by_size)))}

    @cached_property
    def _members_by_size(self):
        return sorted(self.members, key=len)

    def vote(self, x):
        return Fraction(sum(map(contains, self.members, repeat(x))), len(self.members))

    def label(self, x):
        return {0: False, 1: True}.get(self.vote(x))
