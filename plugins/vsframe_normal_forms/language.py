"""k-DNF and k-CNF, implemented once: the complement of a k-CNF is a k-DNF."""

import math
from collections.abc import Iterable
from functools import reduce
from itertools import product
from numbers import Integral
from operator import or_
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

import vsframe
from vsframe import BadInput, Dataset, FitSearch, Instance, Instances, Schema, bitset
from vsframe_normal_forms import best_fit
from vsframe_normal_forms.formula import Formula
from vsframe_normal_forms.minimization import count_literals
from vsframe_normal_forms.notation import Test, decode_literal, parse_union
from vsframe_normal_forms.regions import compute_closure, make_region
from vsframe_normal_forms.solver import NormalFormSolver
from vsframe_normal_forms.terms import Term, TermIndex

_MAX_ADJUSTED_COMPLETIONS = 256


class NormalForm:
    """The unions of terms of at most `k` literals or, if `is_complemented`, their complements."""

    is_complemented: ClassVar[bool]
    interchangeable_values = True
    solves_incomplete_rows = True

    def __init__(self, schema: Schema, k: int = 2) -> None:
        if isinstance(k, bool) or not isinstance(k, int | Integral) or k < 1:
            raise BadInput(f"k is {k!r}. Give a whole number of literals, 1 or more.")
        self.schema, self.k, self.index = schema, k, TermIndex(schema, k)

    def make_formula(self, terms: Iterable[Term]) -> Formula:
        """Return the hypothesis whose union is that of `terms`, each of at most k literals."""
        return self._close(reduce(or_, map(self.index.expand_term, terms), 0))

    def _close(self, mask: int) -> Formula:
        return Formula(compute_closure(self.index, mask), self)

    def _make_constant(self, label: bool) -> Formula:
        return Formula(self.index.all_terms if label != self.is_complemented else 0, self)

    # The six methods.

    def most_general(self) -> list[Formula]:
        return [self._make_constant(True)]

    def most_specific(self) -> list[Formula]:
        return [self._make_constant(False)]

    def covers(self, h: Formula, x: Instance) -> bool:
        try:
            row = self.index.encode(x)
        except KeyError:
            return self._evaluate_description(h, x, True)
        return bool(h.mask & self.index.get_intersecting(row)) != self.is_complemented

    def _evaluate_description(self, h: Formula, x: Instance, label: bool) -> bool:
        """Return whether `h` as written gives `label` to `x`, which has values outside the schema.

        Such a value equals no other. A test of a missing value has the outcome `label`.
        """
        values = dict(zip(self.schema.names, x, strict=True))

        def evaluate_test(test: Test) -> bool:
            value = values[test.name]
            return label if value is None else (value == test.value) == test.is_equality

        inner, outer = (any, all) if self.is_complemented else (all, any)
        return outer(inner(map(evaluate_test, part)) for part in self._list_parts(h)) == label

    def more_general_or_equal(self, a: Formula, b: Formula) -> bool:
        return a.mask & b.mask == (a if self.is_complemented else b).mask

    def min_generalizations(self, h: Formula, x: Instance) -> list[Formula]:
        return self._exclude(h, x) if self.is_complemented else self._include(h, x)

    def min_specializations(self, h: Formula, x: Instance) -> list[Formula]:
        return self._include(h, x) if self.is_complemented else self._exclude(h, x)

    def adjust_to_incomplete(self, h: Formula, x: Instance, label: bool) -> list[Formula]:
        missing = self.index.list_missing_attributes(row := self.index.encode(x))
        if math.prod(self.index.sizes[a] for a in missing) > _MAX_ADJUSTED_COMPLETIONS:
            raise vsframe.Unlistable(
                f"A row with over {_MAX_ADJUSTED_COMPLETIONS} completions splits a boundary into"
                " too many members to list step by step."
            )
        if label != self.is_complemented:
            return self._include(h, x)
        completions = product(*(self.index.literals[a] for a in missing))
        masks = (h.mask & ~self.index.get_intersecting(row + values) for values in completions)
        return [Formula(mask, self) for mask in dict.fromkeys(masks)]

    def _exclude(self, h: Formula, x: Instance) -> list[Formula]:
        """Return the one maximal union without `x`. Removing its terms keeps the mask closed."""
        return [Formula(h.mask & ~self.index.get_intersecting(self.index.encode(x)), self)]

    def _include(self, h: Formula, x: Instance) -> list[Formula]:
        """Return the minimal unions with `x`. Each adds one base term, and what that implies."""
        masks = set()
        for term_index in bitset.iter_elements(self.index.get_intersecting(self.index.encode(x))):
            vsframe.checkpoint()
            masks.add(compute_closure(self.index, h.mask | 1 << term_index))
        minimal: list[int] = []
        for mask in sorted(masks, key=lambda mask: (mask.bit_count(), mask)):
            if not any(mask & smaller == smaller for smaller in minimal):
                minimal.append(mask)
        return [Formula(mask, self) for mask in minimal]

    # Capabilities.

    def join(self, a: Formula, b: Formula) -> Formula:
        return self._intersect(a, b) if self.is_complemented else self._close(a.mask | b.mask)

    def meet(self, a: Formula, b: Formula) -> Formula:
        return self._close(a.mask | b.mask) if self.is_complemented else self._intersect(a, b)

    def _intersect(self, a: Formula, b: Formula) -> Formula:
        return Formula(a.mask & b.mask, self)

    def fits_incomplete(self, h: Formula, x: Instance, label: bool) -> bool:
        try:
            row = self.index.encode(x)
        except KeyError:
            return self._evaluate_description(h, x, label)
        if label != self.is_complemented:
            return bool(h.mask & self.index.get_intersecting(row))
        if h.mask & self.index.find_containing(row):
            return False
        mask = h.mask & self.index.get_intersecting(row)
        return not mask or not make_region(self.index, mask).contains(row)

    def fits_many(self, h: Formula, instances: Instances, labels: NDArray[Any]) -> NDArray[Any]:
        rows, region = self.index.encode_many(instances), make_region(self.index, h.mask)
        is_included, fits = np.asarray(labels) != self.is_complemented, np.zeros(len(rows), bool)
        fits[is_included] = region.intersects_many(rows[is_included])
        fits[~is_included] = ~region.contains_many(rows[~is_included])
        is_known = np.stack([column.codes >= 0 for column in instances.columns], axis=1)
        for row in np.flatnonzero((is_known & (rows == 0)).any(axis=1)).tolist():
            fits[row] = self._evaluate_description(h, instances[row], bool(labels[row]))
        return fits

    def complexity(self, h: Formula) -> int:
        """Return the number of literals in the description of `h`."""
        return count_literals(h.terms)

    def minimize_errors(self, search: FitSearch) -> None:
        best_fit.minimize_errors(self, search)

    def solve(self, data: Dataset) -> NormalFormSolver:
        return NormalFormSolver(self, data)

    # Notation.

    def describe(self, h: Formula) -> str:
        if h.mask in (0, self.index.all_terms):
            return "everything" if h == self._make_constant(True) else "nothing"
        inner, outer = (" ∨ ", " ∧ ") if self.is_complemented else (" ∧ ", " ∨ ")
        parts = self._list_parts(h)
        return outer.join(
            ("({})" if len(part) > 1 and len(parts) > 1 else "{}").format(
                inner.join(map(str, part))
            )
            for part in parts
        )

    def parse(self, text: str) -> Formula:
        if text.strip() in ("everything", "nothing"):
            return self._make_constant(text.strip() == "everything")
        if (mask := parse_union(text, self.index, self.is_complemented)) is None:
            form = "CNF" if self.is_complemented else "DNF"
            raise BadInput(f"No {self.k}-{form} formula means {text!r}. Raise the option k.")
        return Formula(mask, self)

    def to_json(self, h: Formula) -> dict[str, Any]:
        parts = [{test.name: _test_to_json(test) for test in part} for part in self._list_parts(h)]
        return {"clauses" if self.is_complemented else "terms": parts}

    def _list_parts(self, h: Formula) -> list[list[Test]]:
        """Return the terms of a k-DNF, or the clauses of a k-CNF."""
        sign = -1 if self.is_complemented else 1
        return [
            [decode_literal(self.index, sign * literal) for literal in term] for term in h.terms
        ]


def _test_to_json(test: Test) -> Any:
    value = test.value if isinstance(test.value, str | int | float) else str(test.value)
    return value if test.is_equality else {"!=": value}
