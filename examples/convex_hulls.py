"""A language whose G cannot be listed. S, emptiness and unanimous labels do not need it.

Run this file, or:
vsframe learn examples/data/pond.csv --language examples/convex_hulls.py:ConvexHulls
"""

from fractions import Fraction
from pathlib import Path

from hypothesis import strategies as st

import vsframe
from vsframe import ANY, BadInput, Numeric, Real, Schema, Unlistable


def compute_orientation(a, b, c):
    """Positive if a, b, c turn left, and zero if they are collinear."""
    left, right = compute_cross_terms(*a, *b, *c)
    if not abs(left - right) > 1e-9 * (1 + abs(left) + abs(right)):  # rounding could decide it
        left, right = compute_cross_terms(*map(Fraction, (*a, *b, *c)))
    return left - right


def compute_cross_terms(ax, ay, bx, by, cx, cy):
    return (bx - ax) * (cy - ay), (by - ay) * (cx - ax)


def compute_hull(points):
    """The corners, anticlockwise from the least, by Andrew's monotone chain."""

    def build_chain(points):
        corners = []
        for point in points:
            while len(corners) > 1 and compute_orientation(*corners[-2:], point) <= 0:
                corners.pop()
            corners.append(point)
        return corners[:-1]

    points = sorted(set(points))
    return tuple(build_chain(points) + build_chain(points[::-1]) or points)


def build_triangle(points):
    """The canonical form of three points, or of the segment through them, without compute_hull."""
    a, b, c = sorted(points)
    orientation = compute_orientation(a, b, c)
    return (a, c) if orientation == 0 else (a, b, c) if orientation > 0 else (a, c, b)


COORDINATES = st.integers(-2, 3).map(float)
TRIPLES = st.lists(st.tuples(COORDINATES, COORDINATES), min_size=3, max_size=3, unique=True)


class ConvexHulls:
    """The concept is a convex polygon, or the whole plane."""

    example_schema = Schema([Real("x"), Real("y")])
    # Specializations cannot be listed, so the laws need another source of hypotheses.
    hypothesis_strategy = TRIPLES.map(build_triangle)

    def __init__(self, schema):
        if len(schema) != 2 or not all(isinstance(a, Numeric) for a in schema):
            raise BadInput("ConvexHulls takes two columns of numbers. Leave the others out.")
        self.schema = Schema(map(Real, schema.names))

    def most_general(self):
        return [ANY]

    def most_specific(self):
        return [()]

    def covers(self, h, x):
        if h is ANY or x in h:
            return True
        if not h or not h[0] < x < max(h):
            return False
        return all(compute_orientation(h[i - 1], h[i], x) >= 0 for i in range(len(h)))

    def more_general_or_equal(self, a, b):
        return a is ANY or (b is not ANY and all(self.covers(a, corner) for corner in b))

    def min_generalizations(self, h, x):
        return [compute_hull([*h, x])]

    def min_specializations(self, h, x):
        raise Unlistable("A polygon that leaves a point out can always grow a little more.")

    def join(self, a, b):
        return ANY if a is ANY or b is ANY else compute_hull(a + b)

    def describe(self, h):
        if h is ANY or not h:
            return "the plane" if h is ANY else "nothing"
        return " ".join(f"({x}, {y})" for x, y in h)


if __name__ == "__main__":
    space = vsframe.learn(vsframe.read_table(Path(__file__).parent / "data/pond.csv"), ConvexHulls)
    print("S:", *map(space.language.describe, space.S))
    for point in ((3, 3), (6, 4), (9, 9)):
        print(point, space.classify(point).name.lower())
