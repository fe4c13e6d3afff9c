"""Small tables, their splits, and faulty languages."""

import random
import time
from itertools import product

import numpy as np

import vsframe
from vsframe import Categorical, Dataset, Schema
from vsframe_conjunctive import Conjunctive

SCHEMA = Schema(
    [Categorical("a", ["x", "y", "z"]), *(Categorical(name, ["x", "y"]) for name in "bcd")]
)
INSTANCES = list(SCHEMA.instances())
CONJUNCTIONS = [None, *product(*([*attribute.values, "?"] for attribute in SCHEMA))]


def covers(h, x):
    return h is not None and all(c in ("?", value) for c, value in zip(h, x, strict=True))


def make_table(seed=0, rows=45, noise=0.0):
    rng = random.Random(seed)
    xs = rng.choices(INSTANCES, k=rows)
    return Dataset.from_rows(xs, [(x[1] == "x") != (rng.random() < noise) for x in xs], SCHEMA)


def iter_splits(data, held_out, repeats, seed=0):
    for rng in np.random.default_rng(seed).spawn(repeats):
        order = rng.permutation(len(data))
        yield data.take(order[held_out:]), data.take(order[:held_out])


class FailingLanguage(Conjunctive):
    """Raises on more than five examples."""

    def solve(self, data):
        if len(data) > 5:
            raise ZeroDivisionError("too many")
        return vsframe.Solution(self, data)


class NonTerminatingLanguage(Conjunctive):
    """Never finishes with more than five examples."""

    def solve(self, data):
        while len(data) > 5:
            time.sleep(0.01)
            vsframe.checkpoint()
        return vsframe.solvers.dispatch.select_solver(Conjunctive(self.schema), data)
