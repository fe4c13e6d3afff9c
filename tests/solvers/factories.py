"""Seeded problems with weights and incomplete rows, and their answers by brute force."""

import random
from itertools import combinations_with_replacement, product

import numpy as np
from attrs import frozen

import vsframe
from tests import brute, factories
from tests.languages import make_letter_attributes
from tests.more_languages import list_value_sets
from vsframe import Categorical, Dataset, Integer, Schema

OVERLAPPING = Categorical(
    "animal",
    ["bat", "owl", "cat", "ant"],
    {
        "bat": ["flier", "nocturnal"],
        "owl": ["flier", "nocturnal"],
        "cat": "nocturnal",
        "ant": "flier",
    },
)
MIXED = Schema([Integer("x", 0, 3), *make_letter_attributes(3, 2)])
LETTERS = Schema(make_letter_attributes(3, 2, 2))


class Stumps(vsframe.EnumeratedLanguage):
    """One attribute has, or does not have, one value."""

    def hypotheses(self):
        return [
            (i, v, sign) for i, a in enumerate(self.schema) for v in a.values for sign in (0, 1)
        ]

    def covers(self, h, x):
        return (x[h[0]] == h[1]) == h[2]

    covers_many = covers


class StumpOptimizer:
    """`Stumps` with nothing but an optimizer."""

    covers = Stumps.covers

    def __init__(self, schema):
        self.schema = schema

    def minimize_errors(self, search):
        for h in Stumps.hypotheses(self):
            search.offer(h)
        search.mark_complete()


def list_ranges_or_sets(attribute):
    return (
        brute.list_ranges_or_values(attribute)
        if isinstance(attribute, Integer)
        else list_value_sets(attribute)
    )


def list_overlapping_groups(attribute):
    groups = [["bat", "owl", "ant"], ["bat", "owl", "cat"]] if attribute.parents else []
    return brute.list_values_or_any(attribute) + groups


def list_unions(concepts):
    return {a | b for a, b in combinations_with_replacement(concepts, 2)}


def list_complements(schema, concepts):
    return {frozenset(schema.instances()) - concept for concept in concepts}


def list_stumps(schema):
    instances = list(schema.instances())
    tests = [(i, value) for i, attribute in enumerate(schema) for value in attribute.values]
    concepts = {frozenset(x for x in instances if x[i] == value) for i, value in tests}
    return concepts | list_complements(schema, concepts)


def make_cases():
    conjunctions = brute.list_product_concepts(LETTERS, brute.list_values_or_any)
    rules = brute.list_product_concepts(MIXED, list_ranges_or_sets)
    animals, small = Schema([OVERLAPPING, *make_letter_attributes(2)]), Schema(list(MIXED)[::2])
    chosen = brute.list_product_concepts(
        MIXED, lambda a: brute.list_values_or_any(a) if a.name == "a0" else list_ranges_or_sets(a)
    )
    small_rules = brute.list_product_concepts(small, list_ranges_or_sets)
    return {
        "rule": ("rule", MIXED, rules),
        "product": ("product(range, set, a0=value)", MIXED, chosen),
        "overlapping": (
            "taxonomy",
            animals,
            brute.list_product_concepts(animals, list_overlapping_groups),
        ),
        "complement": ("complement(rule)", MIXED, list_complements(MIXED, rules)),
        "union": ("union(conjunctive, max_terms=2)", LETTERS, list_unions(conjunctions)),
        "nested": (
            "complement(union(conjunctive))",
            LETTERS,
            list_complements(LETTERS, list_unions(conjunctions)),
        ),
        "rule-set": ("rule-set(max_terms=2)", small, list_unions(small_rules)),
        "stumps": (Stumps, LETTERS, list_stumps(LETTERS)),
    }


CASES = {name: factories.get_case(name) for name in factories.CASE_NAMES} | make_cases()


def list_completions(schema, x):
    return list(product(*(a.values if v is None else [v] for a, v in zip(schema, x, strict=True))))


@frozen
class Problem:
    language: object
    schema: Schema
    concepts: set
    rows: list  # of instance, label and weight
    queries: list

    @property
    def data(self):
        instances, labels, weights = zip(*self.rows, strict=True)
        return Dataset.from_rows(instances, labels, self.schema, weights=np.array(weights))

    def has_label(self, concept, x, label):
        return any((y in concept) == label for y in list_completions(self.schema, x))

    def count_errors(self, concept):
        return sum(w for x, label, w in self.rows if not self.has_label(concept, x, label))

    def get_label(self, members, x):
        labels = [
            label for label in (False, True) if any(self.has_label(c, x, label) for c in members)
        ]
        return labels[0] if len(labels) == 1 else None


def draw_problem(name, seed, noise, missing_rate, weights=(1,), max_row_count=8):
    language, schema, concepts = CASES[name]
    rng, instances = random.Random(seed), list(schema.instances())
    target = rng.choice(sorted(concepts, key=sorted))

    def hide_values(x):
        return tuple(None if rng.random() < missing_rate else value for value in x)

    pool = instances + sorted(target) * (len(instances) // (2 * len(target) or 1))
    rows = [
        (hide_values(x), (x in target) != (rng.random() < noise), rng.choice(weights))
        for x in rng.choices(pool, k=rng.randint(1, max_row_count))
    ]
    queries = [*rng.sample(instances, 3), hide_values(rng.choice(pool)), rows[0][0]]
    return Problem(language, schema, concepts, rows, queries)
