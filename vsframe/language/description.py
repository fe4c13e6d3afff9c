"""Hypotheses and instances by attribute name, where the positional form would be unreadable."""

from itertools import islice
from typing import Any

from vsframe.data.schema import Instance, Schema
from vsframe.language.capabilities import get_capabilities
from vsframe.language.factor import ANY, EMPTY
from vsframe.language.notation import bracket, describe_instance, quote
from vsframe.language.protocol import Language, describe

MAX_POSITIONAL_ATTRIBUTES = 12
_MAX_POSITIONAL_LENGTH = 80
_MAX_NAMED_VALUES = 100


def describe_by_name(language: Language, h: Any) -> str:
    """Write `h` as `milk = true ∧ legs = 4`, or as `describe` does if `language` has no cells."""
    if own := get_capabilities(language).describe_by_name:
        return own(h)
    if not (cells := get_capabilities(language).cells):
        return describe(language, h)
    if h is EMPTY:
        return f"{EMPTY} (nothing)"
    pairs = zip(language.schema.names, cells(h), strict=True)
    unconstrained = str(ANY)
    terms = [_format_term(name, cell) for name, cell in pairs if cell != unconstrained]
    return " ∧ ".join(terms) or f"{ANY} (anything)"


def describe_readably(language: Language, h: Any) -> str:
    """Write `h` by position if that is short, and otherwise by attribute name."""
    if len(language.schema) <= MAX_POSITIONAL_ATTRIBUTES:
        text = describe(language, h)
        if len(text) <= _MAX_POSITIONAL_LENGTH:
            return text
    return describe_by_name(language, h)


def describe_instance_readably(schema: Schema, x: Instance) -> str:
    """Write `x` by position, or its first values by name if `schema` is wide."""
    if len(schema) <= MAX_POSITIONAL_ATTRIBUTES:
        return describe_instance(x)
    pairs = islice(zip(schema, x, strict=True), _MAX_NAMED_VALUES)
    cells = [f"{a.name} = {'?' if value is None else quote(value)}" for a, value in pairs]
    rest = [f"and {len(x) - len(cells):,} more"] if len(x) > len(cells) else []
    return bracket(cells + rest)


def _format_term(name: str, cell: str) -> str:
    if cell.startswith("{"):
        return f"{name} ∈ {cell}"
    has_name = cell != quote(name) and f" {quote(name)} " in f" {cell} "  # as in 3 ≤ x ≤ 7
    return cell if has_name else f"{name} = {cell}"
