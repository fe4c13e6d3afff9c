"""Laws of notation: each textual or JSON form of a hypothesis is injective."""

import json
from collections.abc import Callable, Hashable
from typing import Any

from vsframe.language.protocol import describe
from vsframe.laws import domains
from vsframe.laws.law import (
    LawViolation,
    assume,
    define_law,
    require,
)
from vsframe.laws.sample import HypothesisSample


@define_law("describe_distinct", domains.SINGLE_CASE, "describe", methods=(), needs=("describe",))
def check_describe_distinct(sample: HypothesisSample) -> None:
    """`describe` gives text, and no two hypotheses share it."""

    def get_description(h: Any) -> str:
        result: str = sample.language.call_method("describe", h)
        require(isinstance(result, str), f"describe(h) is {result!r}, which is not text.", h=h)
        return result

    _check_injective(sample, "describe", get_description)


@define_law(
    "parse_undoes_describe", domains.HYPOTHESES, "parse and describe", methods=(), needs=("parse",)
)
def check_parse_undoes_describe(sample: HypothesisSample, h: Any) -> None:
    """parse(describe(h)) = h."""
    parsed = sample.language.call_method("parse", describe(sample.language, h))
    require(parsed == h, f"The text of h, which is {h!r}, is read as {parsed!r}.")


@define_law("cells_distinct", domains.SINGLE_CASE, "cells", methods=(), needs=("cells",))
def check_cells_distinct(sample: HypothesisSample) -> None:
    """`cells` gives text for each attribute, and no two hypotheses share it all."""

    def get_cells(h: Any) -> tuple[str, ...]:
        result: tuple[str, ...] = sample.language.call_method("cells", h, consume=tuple)
        is_valid = len(result) == len(sample.language.schema) and all(
            isinstance(c, str) for c in result
        )
        require(is_valid, f"cells(h) is {list(result)}, and not one text for each attribute.", h=h)
        return result

    _check_injective(sample, "cells", get_cells)


@define_law("json_distinct", domains.SINGLE_CASE, "to_json", methods=(), needs=("to_json",))
def check_json_distinct(sample: HypothesisSample) -> None:
    """`to_json` gives JSON data, and no two hypotheses share it."""

    def encode_value(value: Any) -> str:
        if not any(attribute.admits(value) for attribute in sample.language.schema):
            raise TypeError(f"it holds {value!r}")
        return str(value)  # as the commands write one

    def dump_json(h: Any) -> str:
        data = sample.language.call_method("to_json", h)
        try:
            return json.dumps(data, default=encode_value, allow_nan=False, ensure_ascii=False)
        except (TypeError, ValueError) as error:
            raise LawViolation(
                f"to_json(h) is {data!r}, which is not JSON: {error}.", h=h
            ) from None

    _check_injective(sample, "to_json", dump_json)


def _check_injective(
    sample: HypothesisSample, name: str, serialize: Callable[[Any], Hashable]
) -> None:
    hypotheses_by_form: dict[Hashable, Any] = {}
    for b in sample.hypotheses:
        a = hypotheses_by_form.setdefault(form := serialize(b), b)
        if a is not b:
            raise LawViolation(f"{name} gives {form} for both {a!r} and {b!r}.")
    assume(len(hypotheses_by_form) > 1)


LAWS = [
    check_describe_distinct,
    check_parse_undoes_describe,
    check_cells_distinct,
    check_json_distinct,
]
