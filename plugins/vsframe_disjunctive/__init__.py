"""The unbiased language: every set of instances is a hypothesis."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import vsframe
from vsframe import Dataset, FitSearch, Instance, Instances, Real, Schema, notation
from vsframe_disjunctive import best_fit
from vsframe_disjunctive.rows import Domain
from vsframe_disjunctive.solver import Memorized
from vsframe_disjunctive.subset import Subset

__all__ = ["Disjunctive", "Memorized", "Subset"]

_MAX_ADJUSTED_COMPLETIONS = 256


class Disjunctive:
    """The concept may be any set of instances, so nothing follows about unseen ones."""

    interchangeable_values = True
    solves_incomplete_rows = True

    def __init__(self, schema: Schema) -> None:
        self.schema = schema.unlisted(Real)  # inferred integers stay categories
        self.domain = Domain(self.schema)
        self.nothing = Subset.of(self.domain, ())

    def most_general(self) -> list[Subset]:
        return [~self.nothing]

    def most_specific(self) -> list[Subset]:
        return [self.nothing]

    def covers(self, h: Subset, x: Instance) -> bool:
        return x in h

    def more_general_or_equal(self, a: Subset, b: Subset) -> bool:
        return a >= b

    def min_generalizations(self, h: Subset, x: Instance) -> list[Subset]:
        return [h | self.enclose([x])]

    def min_specializations(self, h: Subset, x: Instance) -> list[Subset]:
        return [h & ~self.enclose([x])]

    def join(self, a: Subset, b: Subset) -> Subset:
        return a | b

    def meet(self, a: Subset, b: Subset) -> Subset:
        return a & b

    def enclose(self, instances: Iterable[Instance]) -> Subset:
        return Subset.of(self.domain, instances)

    def fits_incomplete(self, h: Subset, x: Instance, label: bool) -> bool:
        return h.fits_row(x, label)

    def adjust_to_incomplete(self, h: Subset, x: Instance, label: bool) -> list[Subset]:
        if self.domain.count_completions(x) > _MAX_ADJUSTED_COMPLETIONS:
            raise vsframe.Unlistable(
                f"A row with over {_MAX_ADJUSTED_COMPLETIONS} completions multiplies a boundary by"
                " as many members, too many to list step by step."
            )
        operator = self.min_generalizations if label else self.min_specializations
        return [result for y in self.domain.iter_completions(x) for result in operator(h, y)]

    def fits_many(self, h: Subset, instances: Instances, labels: NDArray[Any]) -> NDArray[Any]:
        if not h.listed:
            return np.asarray(labels == h.negated)
        fits = map(h.fits_row, instances, np.asarray(labels).tolist())
        return np.fromiter(fits, bool, len(instances))

    def complexity(self, h: Subset) -> int:
        """Return the number of instances that the description of `h` lists."""
        return len(h.listed)

    def minimize_errors(self, search: FitSearch) -> None:
        best_fit.minimize_errors(self.domain, search)

    def solve(self, data: Dataset) -> Memorized:
        return Memorized(self, data)

    def describe(self, h: Subset) -> str:
        return str(h)

    def parse(self, text: str) -> Subset:
        text = text.strip()
        if text.startswith(("¬", "~")):
            return ~self.parse(text[1:].strip().removeprefix("(").removesuffix(")"))
        if text in ("nothing", "everything"):
            return self.nothing if text == "nothing" else ~self.nothing
        return self.enclose(
            notation.parse_instance(part, self.schema) for part in notation.split(text, "∨")
        )

    def to_json(self, h: Subset) -> dict[str, Any]:
        rows = [dict(zip(self.schema.names, x, strict=True)) for x in h.list_sorted()]
        return {"none_of" if h.negated else "any_of": rows}


@vsframe.hookimpl
def vsframe_languages() -> dict[str, type[Disjunctive]]:
    return {"disjunctive": Disjunctive}
