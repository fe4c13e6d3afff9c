"""Dates and times as numbers that print as ISO text.

Solvers and trees order them like any number. Arithmetic gives a plain number, which the
attribute's `to_value` turns back into one of these.
"""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from fractions import Fraction
from typing import Any, Self

import numpy as np

_EPOCH = datetime(1970, 1, 1)
_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
ISO_PATTERN = re.compile(rf"{_DATE}(?:[T ]{_TIME}(?:Z|[-+]\d\d:?\d\d)?)?|{_TIME}", re.ASCII)

Moment = date | datetime | time


class TemporalValue:
    """The base of the values of `Date`, `DateTime` and `Time` attributes."""

    __slots__ = ()

    @classmethod
    def from_moment(cls, moment: Moment) -> Self | None:
        """Convert `moment`, or return None if this type cannot hold it exactly."""
        raise NotImplementedError

    def to_python(self) -> Moment:
        """Return the equivalent object of the `datetime` module."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return repr(str(self))


class DateValue(TemporalValue, int):
    """Days since 1970-01-01."""

    __slots__ = ()

    def __new__(cls, days: float) -> Self:
        return int.__new__(cls, math.floor(days))

    @classmethod
    def from_moment(cls, moment: Moment) -> Self | None:
        if isinstance(moment, time):
            return None
        days, remainder = divmod(_subtract_epoch(moment), timedelta(days=1))
        return None if remainder else cls(days)

    def to_python(self) -> date:
        return _EPOCH.date() + timedelta(days=self)

    def __str__(self) -> str:
        return str(np.datetime64(int(self), "D"))


class DateTimeValue(TemporalValue, float):
    """Seconds since 1970-01-01 00:00. A time with a UTC offset is converted to UTC."""

    __slots__ = ()

    @classmethod
    def from_moment(cls, moment: Moment) -> Self | None:
        return None if isinstance(moment, time) else cls(_subtract_epoch(moment).total_seconds())

    def to_python(self) -> datetime:
        return _EPOCH + timedelta(seconds=self)

    def __str__(self) -> str:
        return _format_seconds(self).replace("T", " ")


class TimeValue(TemporalValue, float):
    """Seconds since midnight."""

    __slots__ = ()

    @classmethod
    def from_moment(cls, moment: Moment) -> Self | None:
        if not isinstance(moment, time) or moment.tzinfo:
            return None
        return cls(_subtract_epoch(datetime.combine(_EPOCH, moment)).total_seconds())

    def to_python(self) -> time:
        return (_EPOCH + timedelta(seconds=self)).time()

    def __str__(self) -> str:
        return _format_seconds(self).partition("T")[2]


def parse_moment(value: Any) -> Moment | None:
    """Return `value`, which is ISO text or any date or time object, as a `datetime` object."""
    if isinstance(value, str):
        if ISO_PATTERN.fullmatch(value):
            with suppress(ValueError):  # such as a 13th month
                return (time if value[2] == ":" else datetime).fromisoformat(value)
        return None
    if isinstance(value, TemporalValue):
        return value.to_python()
    return value if isinstance(value, date | time) else None


def convert_moments(moments: list[Moment]) -> list[Any] | None:
    """Convert `moments` to the narrowest type that holds them all, if there is one."""
    for value_type in (DateValue, DateTimeValue, TimeValue):
        if all(value_type.from_moment(moment) is not None for moment in moments):
            return [value_type.from_moment(moment) for moment in moments]
    return None


def _subtract_epoch(moment: date) -> timedelta:
    if not isinstance(moment, datetime):
        return moment - _EPOCH.date()
    return moment - (_EPOCH.replace(tzinfo=UTC) if moment.tzinfo else _EPOCH)


def _format_seconds(seconds: float) -> str:
    """NumPy also formats the years beyond 9999, which a search for a query may reach."""
    whole_seconds, microseconds = divmod(round(Fraction(seconds) * 10**6), 10**6)
    fraction = f".{microseconds:06}".rstrip("0") if microseconds else ""
    return f"{np.datetime64(whole_seconds, 's')}{fraction}"
