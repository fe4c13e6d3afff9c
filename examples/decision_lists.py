"""Rivest's decision lists with one test in each rule, as a list of hypotheses.

Run this file, or:
vsframe learn examples/data/playtennis.csv --language examples/decision_lists.py:DecisionLists
"""

from itertools import permutations, product
from pathlib import Path

import vsframe
from vsframe import notation

# A hypothesis is (rules, default label), and a rule is ((attribute index, value), label).


class DecisionLists(vsframe.EnumeratedLanguage):
    """The first of a few tests that holds gives the label, or else a default does."""

    def __init__(self, schema, max_rules=2):
        super().__init__(schema)
        self.max_rules = max_rules
        self.tests = [(i, v) for i, a in enumerate(schema) for v in vsframe.listed_values(a)]

    def hypotheses(self):
        yield from [((), False), ((), True)]
        for length in range(1, self.max_rules + 1):
            for tests in permutations(self.tests, length):
                for labels in product((False, True), repeat=length):
                    # A last rule that agreed with the default would be redundant.
                    yield tuple(zip(tests, labels, strict=True)), not labels[-1]

    def covers(self, h, x):
        rules, default = h
        for (i, value), label in rules:
            if x[i] == value:
                return label
        return default

    def complexity(self, h):
        return len(h[0])

    def describe(self, h):
        rules, default = h
        texts = [
            f"if {self.schema[i].name} = {notation.quote(value)} then {label}, else "
            for (i, value), label in rules
        ]
        return "".join(texts) + str(default)


if __name__ == "__main__":
    data = vsframe.read_table(Path(__file__).parent / "data/playtennis.csv")
    print(vsframe.find_best(data, DecisionLists))
