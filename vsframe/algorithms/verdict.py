"""What a version space says about an instance."""

from enum import Enum
from fractions import Fraction
from typing import NoReturn

from attrs import frozen


class Verdict(Enum):
    """The label on which all members of a space agree, or `UNDECIDED` if they disagree.

    `if verdict` raises `TypeError`, since it would treat `UNDECIDED` as a label.
    """

    POSITIVE = 1
    NEGATIVE = -1
    UNDECIDED = 0

    __hash__ = object.__hash__  # Enum's own is written in Python, and there may be millions

    def __bool__(self) -> NoReturn:
        raise TypeError("A Verdict may be undecided. Write `verdict is Verdict.POSITIVE`.")

    def __repr__(self) -> str:
        return f"Verdict.{self.name}"

    @property
    def label(self) -> bool | None:
        """True, False, or `None` for undecided."""
        return None if self is Verdict.UNDECIDED else self is Verdict.POSITIVE

    @classmethod
    def of_majority(cls, vote: Fraction | float) -> "Verdict":
        """The side with more than half of the vote. A tie is undecided."""
        return cls((2 * vote > 1) - (2 * vote < 1))


@frozen
class Estimate:
    """A value found by sampling, with an approximate 95% confidence interval."""

    value: Fraction
    low: Fraction
    high: Fraction
