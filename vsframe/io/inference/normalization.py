"""Normalizing the text of a cell or a column name."""

import re
import unicodedata
from string import ascii_letters, digits

from vsframe.io.inference.boolean_labels import BOOLEAN_WORDS

MISSING_TOKENS = ("", "?")
"""What a missing cell looks like in any column."""

FORMULA_PATTERN = re.compile(r"'*[=+\-@].", re.DOTALL)
"""Text that a spreadsheet would run, and so is written with an apostrophe in front."""

_CHARACTER_MAP: dict[int, str | None] = {
    **dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060")),  # invisible
    **dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), " "),
    **{ord(c) + 0xFEE0: c for c in ascii_letters + digits + "+-.?"},  # full-width
}
_SHORT_WORDS = BOOLEAN_WORDS | {"ok", "on", "up"}
_ALLELES = re.compile(r"(?:([a-z])\1)+")


def normalize_text(text: str) -> str:
    """Strip `text`, and give each space, line end and letter one form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_CHARACTER_MAP))
    return (re.sub(r"\r\n?", "\n", text) if "\r" in text else text).strip()


def unescape_formula(text: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running `text` as a formula."""
    return text[1:] if text[:1] == "'" and FORMULA_PATTERN.match(text) else text


def get_spelling_key(text: str) -> str:
    """Return a key that is equal for Warm, warm and "Warm.". Codes such as AaBb keep their case."""
    folded = " ".join(text.casefold().split())
    if folded[-1:] == "." and folded[-2:-1].isalpha():
        folded = folded[:-1]
    is_word = len(folded) > 2 or (len(folded) == 2 and folded in _SHORT_WORDS)
    return folded if is_word and not _ALLELES.fullmatch(folded) else text


def normalize_name(name: str) -> str:
    return " ".join(normalize_text(name).split())


def get_name_key(name: str) -> str:
    """Return a key that is equal for Air Temp, AirTemp and air_temp."""
    return re.sub(r"[\s_-]", "", name).casefold() or name


def format_cell(value: object) -> str:
    """Format `value` as a table would show it."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value)
