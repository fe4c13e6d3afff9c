"""Random small tables, and every tree over them by exhaustive enumeration."""

import itertools
import random
from typing import NamedTuple

import numpy as np
from attrs import evolve

from vsframe import Categorical, Dataset, Integer, Schema
from vsframe_decision_tree import Condition, Split

DOMAIN_SIZES = {
    0: [(2, 3)],
    1: [(2, 3, 4), (5,)],
    2: [(2, 3, 3), (3, 4), (2, 2, 2)],
    3: [(2, 2, 2), (2, 3), (4,)],
    4: [(2, 3), (5,)],
    5: [(2, 3), (6,)],
}


class Case(NamedTuple):
    data: Dataset
    options: dict
    penalty: float
    slack: int


def generate_case(seed, *, is_incomplete=False, min_leaf_rows=0):
    generator = random.Random(seed)
    max_depth = generator.choice([0, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5])
    schema = Schema(
        Integer(f"n{index}", min=0, max=size - 1)
        if size > 4 or generator.random() < 0.5
        else Categorical(f"c{index}", list("abcd"[:size]))
        for index, size in enumerate(generator.choice(DOMAIN_SIZES[max_depth]))
    )
    missing_rate = 0.25 * is_incomplete
    rows = [
        [None if generator.random() < missing_rate else generator.choice(a.values) for a in schema]
        for _ in range(generator.randint(1, 14))
    ]
    data = Dataset.from_rows(rows, [generator.random() < 0.5 for _ in rows], schema)
    weights = generator.choice([[1], [1], [0, 1, 2, 3], [0.1, 0.25, 1.5], [2**0.5, np.pi, 1]])
    data = evolve(data, weights=np.array(generator.choices(weights, k=len(rows)), float))
    options = {"max_depth": max_depth, "min_leaf_rows": min_leaf_rows}
    return Case(data, options, generator.choice([0, 0, 0.5, 1, 0.3**0.5]), generator.randint(0, 3))


class BruteForce:
    """Every tree of `case`, with its label for each instance and its objective."""

    def __init__(self, case):
        self.schema, self.min_leaf_rows = case.data.schema, case.options["min_leaf_rows"]
        self.instances = list(self.schema.instances())
        weights = case.data.get_weights()
        rows = [x for x, weight in zip(case.data.instances, weights, strict=True) if weight]
        domains = [list(attribute.values) for attribute in self.schema]
        everything = range(len(self.instances))
        entries = self._list_trees(domains, everything, rows, case.options["max_depth"])
        self.trees, positives, leaf_counts = zip(*entries, strict=True)
        self.leaf_counts = np.array(leaf_counts)
        self.labels = np.array(positives)[:, None] >> np.arange(len(self.instances)) & 1 == 1
        is_wrong = [~self.find_fitting_trees(x, label) for x, label, _ in case.data]
        self.objectives = weights @ np.array(is_wrong) + case.penalty * self.leaf_counts
        self.is_member = self.objectives <= self.objectives.min() + case.slack + 1e-9

    def find_fitting_trees(self, x, label):
        is_completion = [
            all(known in (None, value) for known, value in zip(x, y, strict=True))
            for y in self.instances
        ]
        return (self.labels[:, is_completion] == label).any(axis=1)

    def _list_trees(self, domains, indices, rows, depth):
        """Return each subtree, a bitmask of the instances that it covers, and its leaves."""
        entries = [(False, 0, 1), (True, sum(1 << index for index in indices), 1)]
        for condition in self._iter_conditions() if depth else ():
            column, value, is_threshold = condition
            accepted = [v for v in domains[column] if (v <= value if is_threshold else v == value)]
            sides = accepted, [v for v in domains[column] if v not in accepted]
            side_rows = [[x for x in rows if x[column] in side] for side in sides]
            if not all(sides) or min(map(len, side_rows)) < self.min_leaf_rows:
                continue
            branches = [
                self._list_trees(
                    [*domains[:column], side, *domains[column + 1 :]],
                    [index for index in indices if self.instances[index][column] in side],
                    branch_rows,
                    depth - 1,
                )
                for side, branch_rows in zip(sides, side_rows, strict=True)
            ]
            entries += [
                (Split(condition, a[0], b[0]), a[1] | b[1], a[2] + b[2])
                for a, b in itertools.product(*branches)
            ]
        return entries

    def _iter_conditions(self):
        for column, attribute in enumerate(self.schema):
            values = attribute.values[:1] if len(attribute.values) == 2 else attribute.values
            for value in values:
                yield Condition(column, value, isinstance(attribute, Integer))
