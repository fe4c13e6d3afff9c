"""Rules such as age ≥ 40 ∧ plan ∈ {pro, max}, and sets of them."""

from typing import Any

import vsframe
from vsframe import Attribute, Factor, Numeric, ProductLanguage, Schema, UnionLanguage


class Rule(ProductLanguage):
    """The concept is a range of each number or date, and a set of values of each category."""

    interchangeable_values = True

    def factor(self, attribute: Attribute) -> Factor:
        return vsframe.create_factor(
            "range" if isinstance(attribute, Numeric) else "set", attribute
        )


class RuleSet(UnionLanguage):
    """The concept holds when any of a few rules does, each of ranges and sets of values."""

    def __init__(self, schema: Schema, max_terms: int = 10) -> None:
        super().__init__(Rule(schema), max_terms)


@vsframe.hookimpl
def vsframe_languages() -> dict[str, Any]:
    return {"rule": Rule, "rule-set": RuleSet}
