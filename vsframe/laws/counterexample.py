"""Converts an exception from a law into a `Failure` in the language's notation."""

import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vsframe.data.attributes import AnythingBut
from vsframe.data.schema import Instance
from vsframe.errors import some_of
from vsframe.language.notation import bracket, describe_instance
from vsframe.laws import domains
from vsframe.laws.instrumented_language import (
    InstrumentedLanguage,
    LanguageMethodError,
    deterministic_repr,
)
from vsframe.laws.law import ExamplesWitness, InstanceWitness, Law, LawViolation, ValueWitness
from vsframe.laws.report import Failure

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
_MISSING_LIST_HINT = "it seems to return a hypothesis, not a list of them"
_METHOD_DOMAINS = {
    "covers": domains.HYPOTHESIS_INSTANCE_PAIRS,
    "min_generalizations": domains.UNCOVERED_PAIRS,
    "min_specializations": domains.COVERED_PAIRS,
    "more_general_or_equal": domains.PAIRS,
    "join": domains.PAIRS,
    "meet": domains.PAIRS,
    "describe": domains.HYPOTHESES,
    "cells": domains.HYPOTHESES,
    "to_json": domains.HYPOTHESES,
    "complexity": domains.HYPOTHESES,
    "immediate_generalizations": domains.HYPOTHESES,
    "fits_incomplete": domains.INCOMPLETE_EXAMPLES,
    "adjust_to_incomplete": domains.INCOMPLETE_EXAMPLES,
}


def build_failure(
    language: InstrumentedLanguage, law: Law, case: tuple[Any, ...], error: Exception
) -> Failure:
    """Describe the `error` that `law` raised on `language`. `case` is empty if there was none."""
    values = dict(law.over.bind(*case)) if case else {}
    scalar_method, look_at = language.find_method_returning_scalar(), law.look_at
    if isinstance(error, LawViolation):
        if scalar_method:
            look_at = f"{scalar_method}: {_MISSING_LIST_HINT}. If it does not, at {look_at}"
        bindings = format_values(language, values | error.witnesses)
        return Failure(law.name, law.statement, str(error), bindings, look_at)
    cause: BaseException = error
    source = "The language"
    if isinstance(error, LanguageMethodError) and error.__cause__ is not None:
        cause, source, look_at = error.__cause__, error.method, error.method
        if arguments := bind_arguments(error.method, error.arguments):
            values = arguments
            source += f"({', '.join(arguments)})"
    if location := find_user_frame(traceback.extract_tb(cause.__traceback__)):
        look_at = location
    elif isinstance(cause, TypeError) and isinstance(error, LanguageMethodError):
        look_at += ": its parameters"
        if error.method.startswith(("most_", "min_", "hypotheses")):
            look_at += ", and that it returns a list of hashable hypotheses"
    if scalar_method := language.scalar_operator or scalar_method:
        look_at = f"{scalar_method}: {_MISSING_LIST_HINT}"
    message = f"{source} raised {type(cause).__name__}: {cause}{format_anything_but_hint(cause)}"
    bindings = format_values(language, values)
    return Failure(law.name, law.statement, message, bindings, look_at, cause)


def format_anything_but_hint(error: BaseException) -> str:
    """Return a line that explains `AnythingBut` if `error` mentions it, or else ""."""
    if AnythingBut.__name__ not in str(error):
        return ""
    return (
        "\n  A table's column with one value gets a vsframe.AnythingBut as its second."
        " Allow for it, or declare the values in __init__."
    )


def bind_arguments(method: str, arguments: tuple[Any, ...]) -> dict[str, Any]:
    """Name the `arguments` of a call of `method` as the protocol does, if they can be shown."""
    return dict(_METHOD_DOMAINS[method].bind(*arguments)) if method in _METHOD_DOMAINS else {}


def find_user_frame(frames: traceback.StackSummary) -> str:
    """Return the location of the innermost of `frames` in the author's code, or ""."""
    external = [f for f in frames if not Path(f.filename).is_relative_to(_PACKAGE_DIRECTORY)]
    if not external:
        return ""
    frame = ([f for f in external if "site-packages" not in f.filename] or external)[-1]
    return f"{frame.name}, in {Path(frame.filename).name}, line {frame.lineno}"


def format_values(language: InstrumentedLanguage, values: Mapping[str, Any]) -> dict[str, str]:
    """Return each of the named `values` as text, with hypotheses in the notation of `language`."""
    return {name: _format_value(language, value) for name, value in values.items()}


def _format_instance(x: Instance) -> str:
    if not any(isinstance(value, tuple | frozenset) for value in x):
        return describe_instance(x)
    return bracket(map(deterministic_repr, x))


def _format_example(x: Instance, label: bool, weight: float = 1) -> str:
    suffix = "" if weight == 1 else f" (weight {weight:g})"
    return f"{'+' if label else '-'}{_format_instance(x)}{suffix}"


def _format_value(language: InstrumentedLanguage, value: Any) -> str:
    if isinstance(value, InstanceWitness):
        return _format_instance(value.instance)
    if isinstance(value, ExamplesWitness):
        return some_of((_format_example(*example) for example in value.examples), 30) or "none"
    if isinstance(value, ValueWitness):
        return str(value.value)
    if isinstance(value, list):  # unhashable, so not a hypothesis
        return f"[{some_of(map(language.format_hypothesis, language.sort_hypotheses(value)))}]"
    return language.format_hypothesis(value)
