"""Orange's `.tab` and `.csv` files, whose three header lines give names, types and roles."""

import re
from collections.abc import Sequence
from itertools import islice, zip_longest

from attrs import evolve

from vsframe.data.attributes import Attribute, Categorical, Real, Text
from vsframe.errors import BadInput
from vsframe.io.inference.normalization import normalize_name
from vsframe.io.raw_table import Declarations, RawTable
from vsframe.io.row_source import Line, RowSource

_TYPE = re.compile(r"(continuous|discrete|string|text|time|[cdst]|\S+( \S+)+)? *")
_ROLES = re.compile(r"((class|meta|ignore|weight|[cimw]|[^\s=]+=.*+) *)*+")
_MAX_HEADER_LINE_COUNT = 8  # allowing for a title


def find_orange_header(source: RowSource) -> Sequence[Line] | None:
    """Return the three header lines of `source`, if it has them."""
    lines = list(islice(source.iter_lines(), _MAX_HEADER_LINE_COUNT))
    for names, types, roles in zip(lines, lines[1:], lines[2:], strict=False):
        if not all(map(_TYPE.fullmatch, types.cells)) or not all(
            map(_ROLES.fullmatch, roles.cells)
        ):
            continue
        # Single letters alone could be rows of data.
        is_explicit = {"class", "meta"} & set(" ".join(roles.cells).split())
        is_explicit |= {"continuous", "discrete"} & set(types.cells)
        is_abbreviated = set(types.cells) <= set("cdst") and source.delimiter == "\t"
        is_abbreviated &= names is lines[0] and 2 * roles.filled_count <= len(types.cells)
        if len(names.cells) == len(types.cells) > 1 and (is_explicit or is_abbreviated):
            return names, types, roles
    return None


def read_orange_table(source: RowSource, header_lines: Sequence[Line]) -> RawTable:
    """Read `source` below its `header_lines`. Columns that are meta or ignored are left out."""
    header, types, roles = (line.cells for line in header_lines)
    names = list(map(normalize_name, header))
    attributes: dict[str, Attribute] = {}
    categorical = []
    names_by_role: dict[str, list[str]] = {role: [] for role in "cimw"}
    for column, type_name, flags in zip_longest(names, types, roles, fillvalue=""):
        type_name = type_name.strip()
        if type_name in ("c", "continuous"):
            attributes[column] = Real(column, declared=False)
        elif type_name in ("s", "string", "text"):
            attributes[column] = Text(column)
        elif type_name in ("d", "discrete"):
            categorical.append(column)
        elif " " in type_name:
            values = [value.replace("\\ ", " ") for value in re.split(r"(?<!\\) ", type_name)]
            attributes[column] = Categorical(column, values)
        for flag in re.split(r"(?<!\\) ", flags):
            if flag and "=" not in flag:
                names_by_role.get(flag[0], []).append(column)
    targets, weights = names_by_role["c"], names_by_role["w"]
    if len(weights) > 1:
        raise BadInput(f"{source.name} marks {len(weights)} columns as weight. Mark one.")
    declarations = Declarations(
        attributes,
        tuple(categorical),
        (*names_by_role["i"], *names_by_role["m"], *targets[1:]),
        next(iter(targets), None),
        next(iter(weights), None),
    )
    header_line_count = sum(line.number <= header_lines[-1].number for line in source.head)
    table = source.to_table(header_line_count, len(names), names, is_labelled=True)
    return evolve(table, declarations=declarations)
