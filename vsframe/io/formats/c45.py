"""C4.5's files: `.names` declares the attributes of the rows in `.data` and `.test`.

In both, `|` starts a comment, a backslash escapes a character, and a period may end a line.
"""

import re

from vsframe.data.attributes import Attribute, Categorical, Date, DateTime, Real, Text, Time
from vsframe.errors import BadInput
from vsframe.io.inference.normalization import normalize_name
from vsframe.io.raw_table import Declarations

_COMMENT = r"(?<!\\)\|[^\r\n]*"
_FINAL_PERIOD = r"(?<!\\)\.(?=[ \t]*(?:[\r\n]|$))"
_COMMENTED_ROW = re.compile(rb"(?:\|[^\r\n]*[\r\n]+)*+[^|\r\n,]*,[^|\r\n]*\.[ \t]*\|")
_ORDERED_TYPES = {"continuous": Real, "date": Date, "time": Time, "timestamp": DateTime}


def has_c45_comments(utf8: bytes) -> bool:
    """Return whether the first row of `utf8` ends with a period and a comment."""
    return bool(_COMMENTED_ROW.match(utf8))


def strip_c45_syntax(utf8: bytes) -> bytes:
    """Return the rows in `utf8` as CSV."""
    return re.sub(_FINAL_PERIOD.encode(), b"", re.sub(_COMMENT.encode(), b"", utf8))


def parse_names_file(text: str, name: str) -> tuple[list[str], Declarations]:
    """Parse the `text` of file `name`. Return the data's column names and their declarations."""
    # An entry ends at a period, or at a line end that does not follow a comma or a colon.
    text = re.sub(r"(?<!\\)([,:])\s*", r"\1 ", re.sub(_COMMENT, "", text))
    entries = list(filter(None, map(str.strip, re.split(r"(?<!\\)\.(?=\s|$)|[\r\n]", text))))
    if len(entries) < 2:
        raise BadInput(f"{name} declares no attributes. List the classes, then each attribute.")
    names, ignored, categorical = [], [], []
    attributes: dict[str, Attribute] = {}
    for entry in entries[1:]:
        parts = re.split(r"(?<!\\):", entry, maxsplit=1)
        if len(parts) < 2 or not (values := _split_values(parts[1])) or parts[1].strip()[0] == "=":
            raise BadInput(
                f"In {name}, {entry!r:.80} is not an attribute. Write `name: continuous.` or"
                " `name: value, value.`"
            )
        names.append(column := _unescape(parts[0]))
        type_name = values[0] if len(values) == 1 else ""
        if type_name in _ORDERED_TYPES:
            attributes[column] = _ORDERED_TYPES[type_name](column, declared=False)
        elif type_name in ("ignore", "label"):
            ignored.append(column)
        elif re.fullmatch(r"discrete( \d+)?", type_name):
            categorical.append(column)
            attributes[column] = Text(column)
        else:
            attributes[column] = Categorical(column, values)
    classes = _split_values(entries[0])
    if len(classes) == 1 and classes[0] in names:  # C5.0 names the target in place of its classes
        target = classes[0]
    else:
        target = "class" if "class" not in map(str.casefold, names) else str(len(names) + 1)
        names.append(target)
        attributes[target] = Categorical(target, classes)
    return names, Declarations(attributes, tuple(categorical), tuple(ignored), target)


def _split_values(text: str) -> list[str]:
    return list(filter(None, map(_unescape, re.split(r"(?<!\\),", text))))


def _unescape(text: str) -> str:
    return normalize_name(re.sub(r"\\(.)", r"\1", text))
