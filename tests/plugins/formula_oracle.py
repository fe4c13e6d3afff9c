"""The formula languages by their definitions: each concept as a set, with its complexity."""

import heapq
from itertools import combinations, product

from tests import brute


def count_min_literals(name, schema, k):
    """Map each concept of "k-dnf" or "k-cnf" to its fewest literals, by Dijkstra's algorithm."""
    instances = frozenset(schema.instances())
    tests = [
        [
            frozenset(x for x in instances if (x[a] == value) == is_equality)
            for value in attribute.values
            for is_equality in (True, False)
        ]
        for a, attribute in enumerate(schema)
    ]
    terms = {
        (length, instances.intersection(*literals))
        for length in range(k + 1)
        for chosen in combinations(tests, length)
        for literals in product(*chosen)
    }
    counts, queue = {frozenset(): 0}, [(0, frozenset())]
    while queue:
        count, concept = heapq.heappop(queue)
        for length, term in terms if count == counts[concept] else ():
            if count + length < counts.get(union := concept | term, 1000):
                counts[union] = count + length
                heapq.heappush(queue, (count + length, union))
    return counts if name == "k-dnf" else {instances - c: count for c, count in counts.items()}


def count_listed_instances(schema):
    """Map each concept of "disjunctive" to the size of the smaller of it and its complement."""
    return {c: min(len(c), schema.size - len(c)) for c in brute.list_subsets(schema.instances())}


def list_completions(schema, x):
    choices = [a.values if value is None else [value] for a, value in zip(schema, x, strict=True)]
    return frozenset(product(*choices))


def has_label(concept, completions, label):
    """Return whether `concept` gives `label` to one of `completions`."""
    return not concept.isdisjoint(completions) if label else not completions <= concept
