"""Hypotheses as in the book, under the names of the attributes."""

from collections.abc import Iterable, Sequence
from typing import Any

from vsframe.language.capabilities import get_capabilities
from vsframe.language.description import (
    MAX_POSITIONAL_ATTRIBUTES,
    describe_by_name,
    describe_readably,
)
from vsframe.language.protocol import Language
from vsframe.render.terminal import format_table, measure_width

_MAX_TABLE_WIDTH = 150
_MAX_LENGTH = 1000


def format_hypothesis_table(language: Language, groups: Iterable[tuple[str, Sequence[Any]]]) -> str:
    """Write the hypotheses of each of `groups`, one to a line, beside the group's title."""
    titled = [(title if i == 0 else "", h) for title, group in groups for i, h in enumerate(group)]
    cells, names = get_capabilities(language).cells, language.schema.names
    if cells and titled and len(names) <= MAX_POSITIONAL_ATTRIBUTES:
        rows = [[f"{title} ", *_add_punctuation(cells(h))] for title, h in titled]
        text = format_table([["", f" {names[0]}", *names[1:]], *rows], gap=" ")
        if max(map(measure_width, text.splitlines())) <= _MAX_TABLE_WIDTH:
            return text
    return format_table((title, format_rule(language, h)) for title, h in titled)


def format_hypothesis(language: Language, h: Any) -> str:
    """Write `h` on one line: by position if that is short, and otherwise by attribute name."""
    return _truncate_text(describe_readably(language, h))


def format_rule(language: Language, h: Any) -> str:
    """Write `h` on one line, by attribute name."""
    return _truncate_text(describe_by_name(language, h))


def _add_punctuation(cells: Sequence[str]) -> list[str]:
    marked = [f"{cell}," for cell in cells[:-1]] + [f"{cells[-1]}⟩"]
    return [f"⟨{marked[0]}", *marked[1:]]


def _truncate_text(text: str) -> str:
    if len(text) <= _MAX_LENGTH:
        return text
    return f"{text[:_MAX_LENGTH]}… (cut short; --json has it all)"
