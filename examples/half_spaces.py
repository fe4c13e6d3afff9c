"""Half-spaces, from `covers` and an optimizer that uses linear programming. It needs SciPy.

Run this file, or:
vsframe learn examples/data/pond.csv --language examples/half_spaces.py:HalfSpaces
"""

import heapq
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

import vsframe
from vsframe import BadInput, Goal, Integer, Numeric, Real, Schema

# A hypothesis is a tuple w of coefficients, and covers x if w · (*x, 1) > 0. With one row of
# `matrix` for each example, ±(*x, 1) by its label, w fits them all if matrix @ w > 0.


@cache
def to_fraction(number):
    return Fraction(str(number))


def round_coefficients(w):
    return tuple(float(f"{c:.9g}") + 0.0 for c in w)


def minimize_hinge_loss(matrix, weights):
    """Return a good w, which is not always the one with the fewest errors."""
    row_count, width = matrix.shape
    constraints = -sparse.hstack([matrix, sparse.identity(row_count)])
    bounds = [(None, None)] * width + [(0, None)] * row_count
    result = linprog([0] * width + list(weights), constraints, [-1] * row_count, bounds=bounds)
    return result.x[:width] if result.success else np.zeros(width)


def separate_rows(matrix):
    """Return (w, []) if w fits every row, or else a w and the indices of a few conflicting rows."""
    row_count, width = matrix.shape
    constraints = np.column_stack([-matrix, np.ones(row_count)])  # maximize t ≤ 1 below matrix @ w
    bounds = [(None, None)] * width + [(None, 1)]
    result = linprog([0] * width + [-1], constraints, np.zeros(row_count), bounds=bounds)
    if not result.success:
        return np.zeros(width), []
    return result.x[:-1], np.flatnonzero(result.ineqlin.marginals < -1e-9)


def is_proven_conflict(rows):
    """Check in exact arithmetic that a positive combination of `rows` is 0 (Gordan's theorem)."""
    equations = np.array([[to_fraction(value) for value in row] for row in rows.tolist()]).T
    for j in range(len(rows) - 1):  # Gauss-Jordan elimination
        if not len(pivots := j + np.flatnonzero(equations[j:, j])):
            return False
        equations[[j, pivots[0]]] = equations[[pivots[0], j]]
        pivot_row = equations[j] / equations[j, j]
        equations -= np.outer(equations[:, j], pivot_row)
        equations[j] = pivot_row
    last_column = equations[:, -1]
    return all(last_column <= 0) and not any(last_column[len(rows) - 1 :])


class HalfSpaces:
    """The concept is one side of a hyperplane."""

    example_schema = Schema([Integer("x", 0, 3), Real("y")])

    def __init__(self, schema):
        for attribute in schema:
            if not isinstance(attribute, Numeric):
                raise BadInput(f"{attribute.name} is not numeric. Leave it out.")
        self.schema = schema.unlisted()
        self.hypothesis_strategy = st.tuples(*[st.integers(-3, 3).map(float)] * (len(schema) + 1))

    def covers(self, h, x):
        return sum(to_fraction(c) * to_fraction(v) for c, v in zip(h, (*x, 1), strict=True)) > 0

    def minimize_errors(self, search):
        """Best-first search over sets of rows to drop: each conflict must lose one of its rows."""
        data = search.data.complete()  # a bound for these rows holds for all the rows
        weights, signs = data.get_weights(), np.where(data.is_positive(), 1, -1)
        points = np.array([(*x, 1) for x in data.instances], float)
        matrix = signs[:, None] * points.reshape(len(data), len(self.schema) + 1)
        queue, visited = [(0.0, ())], set()
        while True:
            vsframe.checkpoint()
            dropped_weight, dropped = heapq.heappop(queue)
            search.report_bound(dropped_weight)
            if search.is_complete:
                return
            kept = np.delete(np.arange(len(data)), dropped)
            w, conflict = separate_rows(matrix[kept])
            if not len(conflict):
                search.offer(round_coefficients(w))
                return  # the search is complete if the offer meets the bound
            if not dropped:
                search.offer(round_coefficients(minimize_hinge_loss(matrix, weights)))
            if search.goal is Goal.GOOD or not is_proven_conflict(matrix[kept[conflict]]):
                return
            for row in kept[conflict].tolist():
                if (child := tuple(sorted([*dropped, row]))) not in visited:
                    visited.add(child)
                    heapq.heappush(queue, (dropped_weight + weights[row], child))

    def describe(self, h):
        terms = [f"{c:+.9g}·{name}" for c, name in zip(h, self.schema.names, strict=False)]
        return f"{' '.join(terms)} {h[-1]:+.9g} > 0"


if __name__ == "__main__":
    data = vsframe.read_table(Path(__file__).parent / "data/pond.csv")
    print(vsframe.find_best(data, HalfSpaces))
