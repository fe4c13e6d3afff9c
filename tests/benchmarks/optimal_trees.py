"""Optimal trees and sets of good trees, against PRAXIS, STreeD and ConTree.

Each row uses a random 90% of a table's rows, and every program gets the same matrix of numbers.
vsframe's times include reading that matrix. Votes have no peer that avoids listing the trees.
"""

import os
from functools import partial
from pathlib import Path

import numpy as np

import vsframe
from tests.benchmarks.measure import measure_job, warm_up
from vsframe.io.read_table import from_frame

DATASETS = Path(__file__).parents[3] / "shared" / "datasets"
TABLES = {
    "adult": ("adult.csv", ">50K"),
    "credit-g": ("credit-g.arff", "bad"),
    "diabetes": ("diabetes.arff", "tested_positive"),
    "mushroom": ("mushroom.csv", "p"),
}
SUBSET_FRACTION = 0.9
VOTE_COUNT = 1000


def encode_matrix(data, is_binary):
    """Return a column for each category value, and each number or else its tests at the deciles.

    Constant 0/1 columns are dropped, as are those that equal an earlier one or its complement.
    """
    columns, seen = [], {bytes(len(data))}
    for attribute, column in zip(data.schema, data.instances.columns, strict=True):
        cells = column.values[column.codes]
        if not isinstance(attribute, vsframe.Numeric):
            tests = [cells == value for value in attribute.values]
        elif is_binary:
            tests = [cells <= q for q in np.quantile(cells, np.arange(1, 10) / 10, method="lower")]
        else:
            columns.append(cells)
            continue
        for test in tests:
            if (key := (test ^ test[0]).tobytes()) not in seen:
                seen.add(key)
                columns.append(test)
    return np.column_stack(columns).astype(np.uint8 if is_binary else float)


def load_subset(table, seed, is_binary):
    filename, positive = TABLES[table]
    data = vsframe.read_table(DATASETS / filename, positive=positive, missing="value")
    rows = np.random.default_rng(seed).permutation(len(data))[: int(SUBSET_FRACTION * len(data))]
    data = data.take(rows)
    return encode_matrix(data, is_binary), data.is_positive().astype(int)


def to_dataset(X, y):
    return from_frame(X, y, positive=1)


def learn_space(X, y, depth):
    """The penalty is 1% of the rows for each leaf, and the slack 2%."""
    penalty = round(len(y) / 100)
    options = {"max_depth": depth, "min_leaf_rows": 1, "penalty": penalty, "timeout": None}
    return vsframe.learn(to_dataset(X, y), "decision-tree", slack=2 * penalty, **options)


def prepare_count(X, y, depth):
    return warm_up(lambda: learn_space(X, y, depth).size)


def prepare_praxis(X, y, depth):
    from praxis import PRAXIS

    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # it prints from C++, in this job's own process
    penalty = round(len(y) / 100)

    def count_trees():
        model = PRAXIS()
        # It takes the slack as a fraction of the optimum, and needs that to be given exactly.
        options = {"lambda_reg": penalty / len(y), "rashomon_mult": 2 * penalty / least_objective}
        model.fit(X, y, depth_budget=depth, lookahead_k=depth - 1, **options)
        return model.count_trees()

    least_objective = learn_space(X, y, depth).best.objective
    return count_trees


def prepare_best(X, y, depth):
    def count_errors():
        fit = vsframe.find_best(to_dataset(X, y), "decision-tree", max_depth=depth, timeout=None)
        assert fit.is_optimal
        return fit.error_count

    return warm_up(count_errors)


def prepare_streed(X, y, depth):
    from pystreed import STreeDClassifier

    return partial(fit_classifier, partial(STreeDClassifier, cost_complexity=0), X, y, depth)


def prepare_contree(X, y, depth):
    from pycontree import ConTree

    return partial(fit_classifier, ConTree, X, y, depth)


def fit_classifier(create_model, X, y, depth):
    model = create_model(max_depth=depth)
    model.fit(X, y)
    return lambda: int((model.predict(X) != y).sum())  # not timed


def prepare_votes(X, y, depth):
    """Each instance takes each cell from one of two random rows."""
    rng = np.random.default_rng(0)
    first, second = X[rng.integers(len(X), size=(2, VOTE_COUNT))]
    instances = np.where(rng.random(first.shape) < 0.5, first, second).tolist()
    return warm_up(lambda: len(learn_space(X, y, depth).vote_many(instances)))


def iter_rows(seed, cases, target_ratio, programs, is_binary=True):
    def measure_row(table, depth):
        X, y = load_subset(table, seed, is_binary)
        return {name: measure_job(prepare, X, y, depth) for name, prepare in programs.items()}

    for table, depth in cases:
        job_name = programs["vsframe"].__name__.removeprefix("prepare_")
        name = f"{job_name} {'0/1' if is_binary else 'thresholds'} {table} depth {depth}"
        yield name, target_ratio, partial(measure_row, table, depth)


def count_good_trees(seed):
    """The number of trees within the slack"""
    cases = [("credit-g", 3), ("adult", 3), ("mushroom", 4), ("diabetes", 4), ("credit-g", 4)]
    programs = {"vsframe": prepare_count, "PRAXIS": prepare_praxis}
    return iter_rows(seed, [*cases, ("diabetes", 5)], 5, programs)


def find_best_binary(seed):
    """The best tree on 0/1 columns"""
    cases = [("diabetes", 4), ("credit-g", 4), ("adult", 4), ("diabetes", 5), ("credit-g", 5)]
    return iter_rows(seed, cases, 2, {"vsframe": prepare_best, "STreeD": prepare_streed})


def find_best_numeric(seed):
    """The best tree with every threshold"""
    cases = [("adult", 2), ("diabetes", 3), ("credit-g", 3)]
    programs = {"vsframe": prepare_best, "ConTree": prepare_contree}
    return iter_rows(seed, cases, 2, programs, is_binary=False)


def count_tree_votes(seed):
    """Votes of all trees within the slack on 1,000 instances, with the search and the count"""
    cases = [("credit-g", 3), ("diabetes", 4), ("credit-g", 4)]
    return iter_rows(seed, cases, None, {"vsframe": prepare_votes})


JOBS = {
    "tree-count": count_good_trees,
    "tree-best": find_best_binary,
    "tree-thresholds": find_best_numeric,
    "tree-votes": count_tree_votes,
}
