"""The textbook's ID3: recursive, on plain lists, and sharing no code with `vsframe.trees`."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise

from vsframe import Categorical, Dataset, Integer, Schema


def make_random_table(seed, rows=40, missing=0.0, classes="abc"):
    """Two categorical and two numeric attributes, with labels that partly follow them."""
    r = random.Random(seed)
    xs = [(r.choice("pqr"), r.randrange(30), r.choice("st"), r.randrange(5)) for _ in range(rows)]
    labels = [
        r.choice(classes) if r.random() < 0.3 else classes[(x[0] == "p") != (x[1] > 12)] for x in xs
    ]
    xs = [tuple(None if r.random() < missing else value for value in x) for x in xs]
    attributes = [Categorical("u", [*"pqr"]), Integer("x"), Categorical("v", [*"st"]), Integer("y")]
    return Dataset.from_rows(xs, labels, Schema(attributes))


def count_classes(cases):
    counts = Counter()
    for _, label, weight in cases:
        counts[label] += weight
    return counts


def sum_weights(cases):
    return sum(w for _, _, w in cases)


def compute_weighted_entropy(cases):
    return -sum(n * math.log2(n / sum_weights(cases)) for n in count_classes(cases).values())


def impute_value(attribute, values):
    if isinstance(attribute, Categorical):
        return max(attribute.values, key=values.count)
    return Fraction(sum(values), len(values))


def iter_values(cases, a, attribute, missing):
    """Each case's value, imputed if missing, unless `missing` is "fractional"."""
    known = [(x[a], label) for x, label, _ in cases if x[a] is not None]
    for x, label, _ in cases:
        if x[a] is None and known and missing != "fractional":
            alike = [v for v, c in known if c == label and missing == "class"]
            yield impute_value(attribute, alike or [v for v, _ in known])
        else:
            yield x[a]


def iter_splits(cases, schema, missing):
    """Yield every split, with the cases of each branch and those whose value is missing."""
    for a, attribute in enumerate(schema):
        pairs = list(zip(iter_values(cases, a, attribute, missing), cases, strict=True))
        known = [(v, case) for v, case in pairs if v is not None]
        unknown = [case for v, case in pairs if v is None]
        if isinstance(attribute, Categorical):
            yield a, None, [[c for v, c in known if v == u] for u in attribute.values], unknown
            continue
        for low, high in pairwise(sorted({v for v, _ in known})):
            sides = [[c for v, c in known if v <= low], [c for v, c in known if v > low]]
            yield a, Fraction(low + high) / 2, sides, unknown


def compute_weighted_gini(cases):
    return sum(n * (1 - n / sum_weights(cases)) for n in count_classes(cases).values())


def count_minority(cases):
    return sum_weights(cases) - max(count_classes(cases).values(), default=0)


def grow_id3(cases, schema, missing="common", impurity=compute_weighted_entropy):
    """For each node, parents first: its attribute, its threshold, and its class weights."""
    best, best_gain = None, -1
    if len(count_classes(cases)) > 1:
        for a, threshold, branches, unknown in iter_splits(cases, schema, missing):
            known = [case for branch in branches for case in branch]
            gain = (impurity(known) - sum(map(impurity, branches))) / sum_weights(cases)
            if (
                sum(sum_weights(branch) >= 1 - 1e-6 for branch in branches) > 1
                and gain > best_gain + 1e-9
            ):
                best, best_gain = (a, threshold, branches, unknown, sum_weights(known)), gain
    if best is None:
        return [(None, None, count_classes(cases))]
    a, threshold, branches, unknown, known = best
    nodes = [(schema[a].name, threshold, count_classes(cases))]
    for branch in branches:
        parts = [(x, label, w * sum_weights(branch) / known) for x, label, w in unknown if branch]
        nodes += grow_id3(branch + parts, schema, missing, impurity)
    return nodes


def to_weighted_rows(data):
    return [(x, label, 1) for x, label in zip(data.instances, data.labels.tolist(), strict=True)]
