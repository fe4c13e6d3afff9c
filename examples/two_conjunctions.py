"""The language of Mitchell's exercise 2.3. It is no lattice, so S too can have several members.

Run this file, or:
vsframe learn examples/data/picnic.csv --language examples/two_conjunctions.py:TwoConjunctions
"""

from itertools import combinations_with_replacement
from pathlib import Path

import vsframe
from vsframe import BadInput, Categorical, Schema
from vsframe_conjunctive import Conjunctive


class TwoConjunctions:
    """The concept is what either of two conjunctions covers.

    Many pairs cover the same instances, so a hypothesis is held as the set of those instances.
    """

    example_schema = Schema(
        [Categorical("a", list("pqr")), Categorical("b", list("st")), Categorical("c", list("uv"))]
    )
    interchangeable_values = True

    def __init__(self, schema):
        self.schema, self.base = schema, Conjunctive(schema)
        if self.base.count() * schema.size > 2_000_000:
            raise BadInput("TwoConjunctions is for small tables. Leave some columns out.")
        instances = list(schema.instances())
        self.conjunctions = {
            frozenset(x for x in instances if self.base.covers(c, x)): c
            for c in vsframe.learn(schema, Conjunctive).members()
        }

    def most_general(self):
        return [frozenset(self.schema.instances())]

    def most_specific(self):
        return [frozenset()]

    def covers(self, h, x):
        return x in h

    def more_general_or_equal(self, a, b):
        return a >= b

    def min_generalizations(self, h, x):
        """One conjunction covers x, and the other is the least that covers what is left of h."""
        pairs = (a | self.find_least_superset(h - a) for a in self.conjunctions if x in a)
        return select_extremes(pairs, greatest=False)

    def min_specializations(self, h, x):
        return select_extremes((a | b for a, b in self.iter_maximal_pairs(h - {x})), greatest=True)

    def find_least_superset(self, instances):
        return min((c for c in self.conjunctions if c >= instances), key=len)

    def iter_maximal_pairs(self, instances):
        maximal = select_extremes((c for c in self.conjunctions if c <= instances), greatest=True)
        return combinations_with_replacement(maximal, 2)

    def describe(self, h):
        pair = next((a, b) for a, b in self.iter_maximal_pairs(h) if a | b == h)
        return " ∨ ".join(sorted({self.base.describe(self.conjunctions[c]) for c in pair}))

    def parse(self, text):
        parts = [self.base.parse(part) for part in vsframe.notation.split(text, "∨")]
        if len(parts) > 2:
            raise BadInput(f"{text!r} has more than two conjunctions.")
        return frozenset().union(*(xs for xs, c in self.conjunctions.items() if c in parts))


def select_extremes(sets, greatest):
    selected = []
    for s in sorted(sets, key=len, reverse=greatest):
        if not any(s <= other if greatest else s >= other for other in selected):
            selected.append(s)
    return selected


if __name__ == "__main__":
    data = vsframe.read_table(Path(__file__).parent / "data/picnic.csv")
    print("One conjunction fits:", not vsframe.learn(data).is_empty)
    space = vsframe.learn(data, TwoConjunctions)
    for name, boundary in (("S", space.S), ("G", space.G)):
        for text in sorted(map(space.language.describe, boundary)):
            print(f"{name}: {text}")
