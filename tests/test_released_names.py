"""A program that follows the released manual keeps working."""

import inspect
import pkgutil
from pathlib import Path

import attrs

LINES = Path(__file__).with_name("released_names.txt").read_text("utf-8").splitlines()[1:]


def resolve_name(path):
    """An attrs field has no class attribute, so it resolves to its definition."""
    owner_path, _, name = path.rpartition(".")
    owner = pkgutil.resolve_name(owner_path)
    if attrs.has(owner) and name in attrs.fields_dict(owner):
        return attrs.fields_dict(owner)[name]
    return pkgutil.resolve_name(path)


def get_positional_names(parameters):
    return [
        parameter.name
        for parameter in parameters.values()
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD and parameter.name != "self"
    ]


def test_released_names_import_with_their_parameters():
    assert len(LINES) > 200
    for line in LINES:
        path, _, parameter_list = line.removesuffix(")").partition("(")
        value = resolve_name(path)
        if parameter_list:
            expected, actual = parameter_list.split(", "), inspect.signature(value).parameters
            assert set(expected) <= set(actual), line
            positional = get_positional_names(actual)[: len(expected)]
            released = [name for name in expected if name in positional]
            assert positional[: len(released)] == released, line
