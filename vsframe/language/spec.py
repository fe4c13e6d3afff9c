"""From what a user gives as a language to a description that can be built, compared and saved."""

import inspect
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from vsframe.data.attributes import AnythingBut
from vsframe.data.schema import Schema
from vsframe.errors import BadInput, PluginError, VsframeError, some_of
from vsframe.language import loader
from vsframe.language.capabilities import OPERATOR_NAMES, get_capabilities
from vsframe.language.complement import ComplementLanguage
from vsframe.language.expression import parse_expression
from vsframe.language.factor_product import FactorProduct
from vsframe.language.hooks import Factory
from vsframe.language.protocol import Language
from vsframe.language.registry import get_registry
from vsframe.language.union import UnionLanguage

_COMBINATORS: dict[str, Factory] = {"complement": ComplementLanguage, "union": UnionLanguage}


@frozen
class LanguageSpec:
    """How to build a language on any schema: `factory(schema, **options)`.

    A combinator's factory receives the language of its `operand` instead of the schema. `name` is
    what the user gave, and `source` is the absolute FILE.py:Class of a factory loaded from a file.
    """

    name: str = field(eq=False)
    factory: Factory
    options: Mapping[str, Any] = field(factory=dict, hash=False)
    operand: "LanguageSpec | None" = None
    source: str | None = field(default=None, eq=False)

    @property
    def title(self) -> str:
        """The name without the path of any FILE.py:Class."""
        return remove_file_paths(self.name)

    def build(self, schema: Schema) -> Language:
        try:
            language = self.factory(
                self.operand.build(schema) if self.operand else schema, **self.options
            )
        except VsframeError:
            raise
        except Exception as error:
            cause = loader.format_exception(error)
            raise PluginError(f"{self.name} could not be built: {cause}") from error
        validate_language(language, self.name)
        return language

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot import a factory from a file, so it loads the file itself."""
        factory = None if self.source else self.factory
        return _restore_spec, (self.name, factory, self.options, self.operand, self.source)


def _restore_spec(name: str, factory: Any, options: Any, operand: Any, source: Any) -> LanguageSpec:
    return LanguageSpec(name, factory or loader.load_file_factory(source), options, operand, source)


@frozen
class _FixedLanguage:
    """The factory of a language that the user has already built, and whose schema cannot widen."""

    language: Any = field(eq=id)

    def __call__(self, schema: Schema) -> Any:
        own = self.language.schema
        if own.names != schema.names:
            raise BadInput(
                f"The language has the attributes {some_of(own.names)}, but the data has"
                f" {some_of(schema.names)}. Give its class instead."
            )
        for fixed, attribute in zip(own, schema, strict=True):
            for value in () if fixed == attribute else attribute.values[:100_000]:
                if not isinstance(value, AnythingBut) and not fixed.admits(value):
                    raise BadInput(f"In the language as it was built, {fixed.refusal(value)}")
        return self.language


LanguageChoice = str | Factory | LanguageSpec | Language


def remove_file_paths(name: str) -> str:
    return (
        re.sub(r"(^|(?<=\())[^(]*\.py:", "", name)
        if name.endswith(")")
        else name.rpartition(":")[2]
    )


def validate_language(language: object, name: str) -> None:
    """Raise `PluginError` unless `language` has the members of one of the ways to write one."""
    absent = [member for member in ("schema", "covers") if not hasattr(language, member)]
    operators = [member for member in OPERATOR_NAMES if not hasattr(language, member)]
    if absent or (operators and not get_capabilities(language).minimize_errors):
        raise PluginError(
            f"{name} lacks {some_of(absent + operators)}. A language has a schema and six methods,"
            " or a schema, covers and minimize_errors."
        )


def resolve_language(
    language: LanguageChoice, options: Mapping[str, Any] | None = None, *, loads_files: bool = True
) -> LanguageSpec:
    """Return the spec of `language`, with `options` added to any that it has.

    `language` is a name, an expression, "FILE.py:Class", a callable that takes the schema, a built
    language or a spec. Text from a data file is resolved with `loads_files=False`, and runs no
    code.
    """
    if isinstance(language, LanguageSpec):
        spec = language
    elif isinstance(language, str):
        spec = _resolve_expression(language, loads_files)
    elif isinstance(language, partial) and not language.args:
        spec = resolve_language(language.func, language.keywords | dict(options or {}))
    elif not isinstance(language, type) and hasattr(language, "covers"):
        spec = LanguageSpec(type(language).__name__, _FixedLanguage(language))
    elif callable(language):
        names = (name for name, known in get_registry().factories.items() if known is language)
        spec = LanguageSpec(next(names, getattr(language, "__name__", "the language")), language)
    else:
        raise BadInput(f"language must be a name, a class or a language, got {language!r:.60}.")
    spec = evolve(spec, options={**spec.options, **(options or {})})
    _check_options(spec)
    return spec


def inherit_options(spec: LanguageSpec, name: str, options: Mapping[str, Any]) -> LanguageSpec:
    """Return `spec` with `options` as defaults if `name` is its language, and else unchanged."""
    if _identify_language(spec.name) != _identify_language(name):
        return spec
    return resolve_language(evolve(spec, options={**options, **spec.options}))


def _identify_language(text: str) -> tuple[Any, ...]:
    """Return the names in the expression `text`, without options or file paths."""
    name, operands, _ = parse_expression(text)
    return remove_file_paths(name), *map(_identify_language, operands)


def _resolve_expression(text: str, loads_files: bool) -> LanguageSpec:
    name, operands, options = parse_expression(text)
    text = text.strip()
    if name == "product" and text != name:
        return LanguageSpec(text, FactorProduct, {"factors": operands, "columns": options})
    if name in _COMBINATORS and (text != name or name not in get_registry().factories):
        if len(operands) != 1:
            raise BadInput(f"{name} takes one language, as in {name}(LANGUAGE); got {text!r}.")
        operand = resolve_language(operands[0], loads_files=loads_files)
        return LanguageSpec(text, _COMBINATORS[name], options, operand)
    if operands:
        raise BadInput(
            f"In {text!r}, give each option of {name} as NAME=VALUE. Only complement, union and"
            " product take other arguments."
        )
    if loads_files and loader.is_file_reference(name):
        file, class_name = loader.split_file_reference(name)
        source = f"{Path(file).resolve()}:{class_name}"
        return LanguageSpec(text, loader.load_file_factory(name), options, source=source)
    return LanguageSpec(text, loader.get_installed_factory(name), options)


def get_option_defaults(factory: Factory) -> dict[str, Any]:
    """Return the options that `factory` takes after the schema, with their defaults."""
    parameters = list(inspect.signature(factory).parameters.values())[1:]
    return {
        p.name: None if p.default is p.empty else p.default
        for p in parameters
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }


def _check_options(spec: LanguageSpec) -> None:
    try:
        inspect.signature(spec.factory).bind(None, **spec.options)
    except TypeError as error:
        accepted = some_of(get_option_defaults(spec.factory)) or "no options"
        raise BadInput(
            f"Language {spec.name}: {error}. It takes the schema and {accepted}."
        ) from None
    except ValueError:
        raise BadInput(f"language {spec.name} has no signature that takes a schema.") from None
