"""Parsing a language expression such as `union(k-dnf(k=3), max_terms=2)`. Nothing is evaluated."""

import json
import re
from typing import Any, NamedTuple

from vsframe.errors import BadInput

_CALL = re.compile(r"([\w-]+|.*\.py:\w+)\s*\((.*)", re.DOTALL)
_KEYWORD = re.compile(r"""("(?:\\.|[^"\\])*"|'[^']*'|[^=("'][^=("]*?)\s*=(.*)""", re.DOTALL)
_TOKEN = re.compile(r"""  "(?:\\.|[^"\\])*"  |  (?<!\w)'[^']*'  |  .  """, re.DOTALL | re.VERBOSE)
_MAX_DEPTH = 16


class Call(NamedTuple):
    """A `name`, the text of its positional `operands`, and its keyword `options`."""

    name: str
    operands: list[str]
    options: dict[str, Any]


def parse_expression(text: str) -> Call:
    """Parse the outermost call of `text`. A bare name has no operands and no options."""
    text = text.strip()
    if re.search(r"\.py(:\w*)?$", text) or not (match := _CALL.fullmatch(text)):
        return Call(text, [], {})
    call = Call(match[1], [], {})
    for argument in _split_arguments(match[2], text):
        if keyword := _KEYWORD.fullmatch(argument):
            key = parse_option_value(keyword[1]) if keyword[1][0] in "\"'" else keyword[1]
            if key in call.options:
                raise BadInput(f"Language {text[:200]!r} gives {key} twice. Keep one.")
            call.options[key] = parse_option_value(keyword[2].strip())
        else:
            call.operands.append(argument)
    return call


def _split_arguments(rest: str, text: str) -> list[str]:
    """Split `rest`, which follows an opening parenthesis, at the commas outside any brackets."""
    arguments, depth = [""], 1
    for token in _TOKEN.findall(rest):
        if not 0 < depth <= _MAX_DEPTH:
            break
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "," and depth == 1:
            arguments.append("")
        elif depth:
            arguments[-1] += token
    else:
        if depth == 0 and rest.endswith(")"):
            return [argument.strip() for argument in arguments if argument.strip()]
    raise BadInput(
        f"The parentheses of language {text[:200]!r} do not match, or nest over {_MAX_DEPTH} deep."
        " Write it like union(conjunctive, max_terms=2)."
    )


def parse_option_value(text: str) -> Any:
    """Parse `text` as JSON (a number, true, false, a list or a quoted string), or else keep it."""
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
