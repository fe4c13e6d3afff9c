"""The hypothesis of a k-DNF or k-CNF language."""

from functools import cached_property
from typing import TYPE_CHECKING

from attrs import field, frozen

from vsframe_normal_forms.minimization import minimize_formula
from vsframe_normal_forms.terms import Term

if TYPE_CHECKING:
    from vsframe_normal_forms.language import NormalForm


@frozen(repr=False)
class Formula:
    """A concept in canonical form, so that equivalent formulas are equal.

    `mask` has every base term that lies inside a k-DNF, or inside the complement of a k-CNF.
    """

    mask: int
    language: "NormalForm" = field(eq=False)

    @cached_property
    def terms(self) -> list[Term]:
        """A short k-DNF for the union of the base terms."""
        return minimize_formula(self.language.index, self.mask)

    def __repr__(self) -> str:
        return self.language.describe(self)
