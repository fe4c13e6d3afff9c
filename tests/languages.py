"""Non-lattice and unlistable languages, and small cases whose concepts can all be listed."""

import os
from itertools import groupby

from tests import brute
from vsframe import Categorical, Integer, Schema, Unlistable


class Listed:
    """The six methods by search through `concepts`, a list of sets of instances."""

    def __init__(self, schema):
        self.schema = schema
        self.concepts = [c for c in brute.list_subsets(schema.instances()) if self.admits(c)]

    def most_general(self):
        return find_maximal(self.concepts)

    def most_specific(self):
        return find_minimal(self.concepts)

    def covers(self, h, x):
        return x in h

    def more_general_or_equal(self, a, b):
        return a >= b

    def min_generalizations(self, h, x):
        assert x not in h
        return find_minimal([c for c in self.concepts if c > h and x in c])

    def min_specializations(self, h, x):
        assert x in h
        return find_maximal([c for c in self.concepts if c < h and x not in c])


def find_minimal(concepts):
    return [c for c in concepts if not any(d < c for d in concepts)]


def find_maximal(concepts):
    return [c for c in concepts if not any(d > c for d in concepts)]


class TwoRuns(Listed):
    """At most two runs of neighbouring instances. No lattice: S can have several members."""

    def admits(self, concept):
        return (
            sum(
                is_member for is_member, _ in groupby(x in concept for x in self.schema.instances())
            )
            <= 2
        )


class MidSizedSets(Listed):
    """Two to four instances, so there are several tops and several bottoms."""

    def admits(self, concept):
        return 2 <= len(concept) <= 4


class TwoRunsKeepingG(TwoRuns):
    keeps = "G"


class Prefixes:
    """A hypothesis is a string prefix. Its specializations cannot be listed."""

    def __init__(self, schema):
        self.schema = schema

    def most_general(self):
        return [""]

    def most_specific(self):
        return [None]

    def covers(self, h, x):
        return h is not None and x[0].startswith(h)

    def more_general_or_equal(self, a, b):
        return b is None or (a is not None and b.startswith(a))

    def min_generalizations(self, h, x):
        return [x[0] if h is None else os.path.commonprefix([h, x[0]])]  # noqa: RUF071

    def min_specializations(self, h, x):
        raise Unlistable("There are too many prefixes.")


def make_letter_attributes(*sizes):
    return [Categorical(f"a{i}", list("abcdef"[:size])) for i, size in enumerate(sizes)]


def make_listed_case(language, size):
    schema = Schema([Integer("x", 1, size)])
    return language, schema, set(language(schema).concepts)


def make_product_case(name, attributes, choices):
    schema = Schema(attributes)
    return name, schema, brute.list_product_concepts(schema, choices)


def make_unbiased_case(*sizes):
    schema = Schema(make_letter_attributes(*sizes))
    return "disjunctive", schema, set(brute.list_subsets(schema.instances()))


# Each is a language, a schema, and that language's concepts.
CASES = {
    "conjunctive": make_product_case(
        "conjunctive", make_letter_attributes(3, 2, 2, 1, 2), brute.list_values_or_any
    ),
    "interval": make_product_case(
        "interval",
        [Integer("x", -1, 3), *make_letter_attributes(2), Integer("y", 0, 2)],
        brute.list_ranges_or_values,
    ),
    "disjunctive": make_unbiased_case(3, 2),
    "two-runs": make_listed_case(TwoRuns, 7),
    "two-runs-keeping-G": make_listed_case(TwoRunsKeepingG, 6),
    "mid-sized": make_listed_case(MidSizedSets, 6),
}
KINDS = ("clean", "noisy", "negatives", "none")
