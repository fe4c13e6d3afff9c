"""Reading a conjunction as vsframe prints it, or as a student types it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from vsframe.errors import BadInput
from vsframe.language.factor import ANY, EMPTY, Factor, Sentinel
from vsframe.language.notation import split, strip_quotes, unbracket

_EMPTY_SPELLINGS = "∅", "ø", "φ", "⌀", "phi"  # after case folding, which also turns ϕ into φ
_WHOLE_SPELLINGS = {f"{EMPTY} (nothing)": EMPTY, f"{ANY} (anything)": ANY}


def parse_conjunction(factors: Sequence[Factor], text: str) -> Any:
    """Parse `text` by position, as in ⟨Sunny, ?⟩, or else by name, as in Sky = Sunny ∧ x ≥ 3."""
    text = text.strip()
    try:
        constraints = list(map(_parse_cell, factors, unbracket(text, len(factors))))
    except BadInput:
        if (sentinel := _WHOLE_SPELLINGS.get(text) or _parse_sentinel(text)) is not None:
            constraints = [sentinel] * len(factors)
        elif (constraints := _parse_by_name(factors, text)) == []:
            raise
    return EMPTY if any(c is EMPTY for c in constraints) else tuple(constraints)


def _parse_cell(factor: Factor, cell: str) -> Any:
    """A value of the attribute takes precedence over an informal spelling of ? or ∅."""
    if cell in (str(ANY), str(EMPTY)):
        return Sentinel(cell)
    try:
        return factor.parse(cell)
    except BadInput:
        if (sentinel := _parse_sentinel(cell)) is None:
            raise
        return sentinel


def _parse_sentinel(text: str) -> Sentinel | None:
    folded = strip_quotes(text).casefold()
    return ANY if folded == str(ANY) else EMPTY if folded in _EMPTY_SPELLINGS else None


def _parse_by_name(factors: Sequence[Factor], text: str) -> list[Any]:
    """Return a constraint for each of `factors`, or `[]` if a term names no attribute."""
    constraints: list[Any] = [ANY] * len(factors)
    for term in split(text, "∧" if "∧" in text else "&"):
        if (parsed := _parse_term(factors, term)) is None:
            return []
        index, constraint = parsed
        if constraints[index] is not ANY:
            name = factors[index].attribute.name
            raise BadInput(f"{name} has two terms. Write one, such as 1 <= {name} < 5 for a range.")
        constraints[index] = constraint
    return constraints


def _parse_term(factors: Sequence[Factor], term: str) -> tuple[int, Any] | None:
    error = None
    # A name in its own letter case takes precedence.
    for fold in str, str.lower:
        for index, factor in enumerate(factors):
            name = fold(factor.attribute.name)
            rest = term[len(name) :].lstrip()
            if fold(term).startswith(name) and rest[:1] in ("=", "∈"):
                try:
                    return index, _parse_cell(factor, rest[1:].strip())
                except BadInput as cell_error:
                    error = cell_error
            if name in fold(term):
                with suppress(BadInput):
                    return index, factor.parse(term)  # a range names its own attribute
    if error:
        raise error
    return None
