"""Writing values into a hypothesis's text so that they can be read back."""

import json
import re
from collections.abc import Iterable
from typing import Any

from vsframe.data.attributes import Attribute, Numeric, is_number
from vsframe.data.schema import Instance, Schema
from vsframe.errors import BadInput, did_you_mean, some_of

_AMBIGUOUS = re.compile(r'[,"{}⟨⟩∨¬\x00-\x1f]|^[?∅]?$|^\s|\s$')
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|.', re.DOTALL)


def quote(value: Any) -> str:
    """Return `value` as text, in double quotes if it could be taken for notation."""
    text = str(value)
    return json.dumps(text, ensure_ascii=False) if _AMBIGUOUS.search(text) else text


def unquote(text: str, values: Iterable[Any]) -> Any:
    """Return the one of `values` that `quote` writes as `text`.

    Failing that, `text` may differ in letter case and quotation marks, if only one value matches.
    """
    values_by_text = {quote(value): value for value in values}
    text = text.strip()
    if text in values_by_text:
        return values_by_text[text]
    for other in text.removesuffix(".0"), text + ".0":  # 1 and 1.0 are one value
        if is_number(values_by_text.get(other)):
            return values_by_text[other]
    folded = strip_quotes(text).casefold()
    matches = [value for value in values_by_text.values() if str(value).casefold() == folded]
    if len(matches) == 1:
        return matches[0]
    raise BadInput(
        f"{text!r} is not one of {some_of(values_by_text)}.{did_you_mean(text, values_by_text)}"
    )


def strip_quotes(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in ("''", '""', "‘’", "“”") else text


def split(text: str, separator: str = ",") -> list[str]:
    """Split `text` at each `separator` that is outside quotes, braces and angle brackets."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in "{⟨") - (token in "}⟩")
        if token == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def bracket(cells: Iterable[str]) -> str:
    return f"⟨{', '.join(cells)}⟩"


def unbracket(text: str, count: int) -> list[str]:
    """Return the `count` cells of `text`: ⟨a, b⟩, <a, b>, (a, b), [a, b] or a, b."""
    inner = text.strip()
    ends = inner[:1] + inner[-1:]
    # In "(a), (b)" the brackets belong to the cells.
    is_enclosed = ends in ("()", "[]") and not re.match(
        rf"[^{re.escape(ends[0])}]*{re.escape(ends[1])}", inner[1:-1]
    )
    cells = split(inner[1:-1] if is_enclosed or ends in ("⟨⟩", "<>", "〈〉", "‹›") else inner)
    if len(cells) != count:
        raise BadInput(f"{text!r} has {len(cells)} parts. Give {count}, separated by commas.")
    return cells


def describe_instance(x: Iterable[Any]) -> str:
    return bracket("?" if value is None else quote(value) for value in x)


def parse_instance(text: str, schema: Schema) -> Instance:
    """Invert `describe_instance`, if each attribute of `schema` lists its values or is numeric."""
    return tuple(map(_parse_cell, schema, unbracket(text, len(schema))))


def _parse_cell(attribute: Attribute, cell: str) -> Any:
    if attribute.values:
        return unquote(cell, attribute.values)
    return attribute.parse_value(cell) if isinstance(attribute, Numeric) else parse_number(cell)


def parse_number(text: str) -> float:
    """Parse `text`. A whole number stays an `int`, however long."""
    try:
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    except ValueError:
        raise BadInput(f"{text!r} is not a number.") from None
