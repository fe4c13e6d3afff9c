"""Axis-parallel boxes, such as ⟨4 ≤ x ≤ 6, 3 ≤ y ≤ 5⟩."""

import vsframe
from vsframe import Attribute, Factor, Numeric, ProductLanguage
from vsframe_interval.ranges import Range, Ranges

__all__ = ["Interval", "Range", "Ranges"]


class Interval(ProductLanguage):
    """The concept is a box: a range of each number, and one value or any of each category."""

    interchangeable_values = True

    def factor(self, attribute: Attribute) -> Factor:
        return vsframe.create_factor(
            "range" if isinstance(attribute, Numeric) else "value", attribute
        )


@vsframe.hookimpl
def vsframe_languages() -> dict[str, type[Interval]]:
    return {"interval": Interval}


@vsframe.hookimpl
def vsframe_factors() -> dict[str, type[Factor]]:
    return {"range": Ranges}
