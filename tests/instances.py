"""Hard problems with known structure, for tests and benchmarks."""

import itertools
import random

import numpy as np

from vsframe import Categorical, Dataset, Integer, Real, Schema


def build_matching_sets(k):
    """Haussler's family: G has 2^k members, and the space 3^k."""
    return [{2 * i, 2 * i + 1} for i in range(k)]


def build_grid_sets(k):
    """The neighbouring pairs of a k × k grid. The size is the number of its independent sets."""
    across = [{k * i + j, k * i + j + 1} for i in range(k) for j in range(k - 1)]
    return across + [{j, j + k} for j in range(k * k - k)]


def generate_random_sets(n, m, p, seed=1):
    rng, sets = random.Random(seed), []
    while len(sets) < m:
        if drawn := {j for j in range(n) if rng.random() < p}:
            sets.append(drawn)
    return sets


def build_differing_instances(n, sets):
    """An instance for each set, with b on that set's attributes and a on the others."""
    return [tuple("b" if j in s else "a" for j in range(n)) for s in sets]


def build_dataset(sets, n=None):
    """One positive that is all a, and a negative for each set."""
    n = n or max(map(max, sets)) + 1
    schema = Schema(Categorical(f"a{j}", ["a", "b"]) for j in range(n))
    return Dataset.from_rows(
        build_differing_instances(n, [(), *sets]), [True] + [False] * len(sets), schema
    )


def generate_points_around_centre(attributes, rows, seed, is_integral):
    """One positive at the centre of 0..99 on every attribute, and negatives all around it."""
    rng = np.random.default_rng(seed)
    shape = rows, attributes
    points = rng.integers(0, 100, shape) if is_integral else rng.uniform(0, 99, shape)
    points = points[(points != 50).any(axis=1)]
    kind, centre = (Integer, 50) if is_integral else (Real, 50.0)
    schema = Schema(kind(f"x{j}", 0, 99) for j in range(attributes))
    instances = [(centre,) * attributes, *map(tuple, points.tolist())]
    return points, Dataset.from_rows(instances, [True] + [False] * len(points), schema)


# The families of Murakami and Uno (2014), with elements numbered from 0.

_FANO_LINES = [{i, (i + 1) % 7, (i + 3) % 7} for i in range(7)]


def build_dual_matching_sets(n):
    """DM(n): every set with one element of each of n/2 pairs. G is those pairs."""
    return list(map(set, itertools.product(*build_matching_sets(n // 2))))


def build_threshold_sets(n):
    """TH(n): the pairs whose larger element is odd. G has n/2 + 1 members."""
    return [{i, j} for j in range(1, n, 2) for i in range(j)]


def build_threshold_transversals(n):
    """The minimal hitting sets of TH(n): all odd elements, or all but one with those below it."""
    odd = range(1, n, 2)
    return [set(odd), *({*range(j), *range(j + 2, n, 2)} for j in odd)]


def build_self_dual_threshold_sets(n):
    """SDTH(n). Its minimal hitting sets are its own sets."""
    sets, dual_sets = build_threshold_sets(n - 2), build_threshold_transversals(n - 2)
    return _build_self_dual_sets(sets, dual_sets, n)


def build_self_dual_fano_sets(n):
    """SDFP(n), from (n - 2)/7 Fano planes. Its minimal hitting sets are its own sets."""
    planes = [[{7 * k + i for i in line} for line in _FANO_LINES] for k in range((n - 2) // 7)]
    transversals = [set().union(*lines) for lines in itertools.product(*planes)]
    return _build_self_dual_sets([line for plane in planes for line in plane], transversals, n)


def _build_self_dual_sets(sets, dual_sets, n):
    return [{n - 2, n - 1}, *(s | {n - 2} for s in sets), *(s | {n - 1} for s in dual_sets)]
