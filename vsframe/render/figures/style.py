"""The colours of every picture, and the escaping and wrapping of its labels."""

import re
from functools import cache
from typing import Any

from vsframe.render.terminal import escape_controls, measure_width

# From the palette of Okabe and Ito, which stays distinct with colour blindness.
BLUE, RED, GREEN, PURPLE, ORANGE, SKY = COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
)  # fmt: skip
TEXT_COLOUR, GREY, BACKGROUND_COLOUR = "#1b1f24", "#59636e", "#ffffff"
SHADES = (BACKGROUND_COLOUR, "#7fb6dc")  # from 0 to 1; light enough for dark text
TINTS = ("#dcecf7", "#fde8d7", "#d8f2e9", "#f6e4ee", "#fbf3c4", "#e7e4f7")

_INVALID_XML_PATTERN = re.compile("[\ud800-\udfff\ufffe\uffff]")
_TERM_SEPARATOR_PATTERN = re.compile(r"(?<=,) | (?=[∧∨] )")


def escape_text(text: object) -> str:
    """Return `text` on one line, escaping the characters that SVG and HTML cannot hold."""
    line = escape_controls(str(text)).replace("\n", "\\n")
    return _INVALID_XML_PATTERN.sub(lambda match: ascii(match[0])[1:-1], line)


def wrap_label(text: object, columns: int, max_lines: int = 4) -> str:
    """Wrap `text` between terms to `columns`. An ellipsis marks a truncation at `max_lines`."""
    lines: list[str] = []
    escaped = escape_text(text)
    for term in _TERM_SEPARATOR_PATTERN.split(escaped[: 4 * columns * max_lines]):
        if lines and measure_width(joined := f"{lines[-1]} {term}") <= columns:
            lines[-1] = joined
        else:
            lines += [term] if measure_width(term) <= columns else _wrap_lines(term, columns)
    if len(lines) > max_lines:  # long names often differ only at the end
        ends = (escaped[-n:] for n in range(columns, 0, -1))
        lines[max_lines - 1 :] = ["…" + next(end for end in ends if measure_width(end) < columns)]
    return "\n".join(lines)


def wrap_paragraph(text: str, columns: int) -> str:
    return "\n".join(_wrap_lines(escape_text(text), columns))


def _wrap_lines(text: str, columns: int) -> list[str]:
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(_get_console(), columns)]


@cache
def _get_console() -> Any:
    from rich.console import Console

    return Console()
