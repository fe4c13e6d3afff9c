"""Formulas in normal form, such as (Sky = Sunny ∧ Wind ≠ Weak) ∨ Water = Cool."""

import vsframe
from vsframe import Instances
from vsframe_normal_forms.constraints import find_allowed_terms
from vsframe_normal_forms.formula import Formula
from vsframe_normal_forms.language import NormalForm
from vsframe_normal_forms.terms import list_distinct_rows

__all__ = ["KCNF", "KDNF", "Formula"]


class KDNF(NormalForm):
    """The concept holds when any of its terms does, and a term is at most k tests that all hold."""

    is_complemented = False
    keeps = "G"


class KCNF(NormalForm):
    """The concept holds when all its clauses do, and a clause asks for one of at most k tests."""

    is_complemented = True

    def enclose(self, instances: Instances) -> Formula:
        rows = list_distinct_rows(self.index.encode_many(instances))
        return Formula(find_allowed_terms(self.index, rows), self)


@vsframe.hookimpl
def vsframe_languages() -> dict[str, type[NormalForm]]:
    return {"k-cnf": KCNF, "k-dnf": KDNF}
