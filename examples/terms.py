"""First-order terms, learned by Plotkin's least general generalization (anti-unification).

Run this file, or: vsframe learn examples/data/sums.csv --language examples/terms.py:Terms
"""

import re
from functools import cache
from pathlib import Path

from hypothesis import strategies as st

import vsframe
from vsframe import EMPTY, BadInput, Opaque, Schema, Unlistable

# A term is a variable, which is an int, or a tuple (functor, *arguments).


@cache
def parse_term(text):
    stack, previous = [[]], ","
    for token in filter(None, map(str.strip, re.split(r"([(),])", text))):
        is_name = token not in ("(", ")", ",")
        if is_name != (previous in ("(", ",")) or (previous, token) == (")", "("):
            break
        if is_name:
            stack[-1].append((token,))
        elif token == "(":
            stack.append(list(stack[-1].pop()))
        elif len(stack) == 1:
            break
        elif token == ")":
            stack[-2].append(tuple(stack.pop()))
        previous = token
    else:
        if len(stack) == 1 and stack[0]:
            return stack[0][0]
    raise BadInput(f"{text!r} is not a term. Write a name, or a call such as f(a, g(b)).")


def format_term(term):
    if isinstance(term, int):
        return f"?{term + 1}"
    return f"{term[0]}({', '.join(map(format_term, term[1:]))})" if term[1:] else term[0]


def has_same_functor(a, b):
    return isinstance(a, tuple) and isinstance(b, tuple) and (a[0], len(a)) == (b[0], len(b))


def match_term(pattern, term, bindings):
    if isinstance(pattern, int):
        return bindings.setdefault(pattern, term) == term
    return has_same_functor(pattern, term) and all(
        match_term(p, t, bindings) for p, t in zip(pattern[1:], term[1:], strict=True)
    )


def anti_unify(a, b, variables):
    """The same pair of differing subterms gets the same variable wherever it occurs."""
    if not has_same_functor(a, b):
        return variables.setdefault((a, b), len(variables))
    return a[0], *(anti_unify(s, t, variables) for s, t in zip(a[1:], b[1:], strict=True))


def renumber_variables(term, variables):
    """Return the canonical form, whose variables are numbered in order of first occurrence."""
    if isinstance(term, int):
        return variables.setdefault(term, len(variables))
    return term[0], *(renumber_variables(argument, variables) for argument in term[1:])


def build_term_strategy(*variables):
    leaves = st.sampled_from([*variables, ("a",), ("b",)])
    return leaves | st.tuples(st.just("f"), leaves) | st.tuples(st.just("g"), leaves, leaves)


class Terms:
    """The concept is the rows that match a pattern of terms, in which a variable may recur."""

    example_schema = Schema(
        Opaque(n, strategy=build_term_strategy().map(format_term)) for n in "st"
    )

    def __init__(self, schema):
        self.schema = Schema(a if isinstance(a, Opaque) else Opaque(a.name) for a in schema)
        # Specializations cannot be listed, so the laws need another source of hypotheses.
        rows = st.tuples(st.just(""), *[build_term_strategy(0, 1)] * len(schema))
        self.hypothesis_strategy = rows.map(lambda row: renumber_variables(row, {}))

    def parse_row(self, x):
        return "", *(parse_term(str(value)) for value in x)

    def most_general(self):
        return [("", *range(len(self.schema)))]

    def most_specific(self):
        return [EMPTY]

    def covers(self, h, x):
        return self.more_general_or_equal(h, self.parse_row(x))

    def more_general_or_equal(self, a, b):
        return b is EMPTY or (a is not EMPTY and match_term(a, b, {}))

    def min_generalizations(self, h, x):
        return [self.parse_row(x) if h is EMPTY else anti_unify(h, self.parse_row(x), {})]

    def min_specializations(self, h, x):
        raise Unlistable("A variable can be replaced by a term with any functor.")

    def describe(self, h):
        return "∅" if h is EMPTY else format_term(h)


if __name__ == "__main__":
    space = vsframe.learn(vsframe.read_table(Path(__file__).parent / "data/sums.csv"), Terms)
    print("S:", *map(space.language.describe, space.S))
    for row in (("plus(c, zero)", "c"), ("plus(c, zero)", "d")):
        print(row, space.classify(row).name.lower())
