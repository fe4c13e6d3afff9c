"""The schemas on which a language is checked when its author names none."""

from contextlib import suppress

from attrs import evolve

from vsframe.data.attributes import Attribute, Categorical, Integer, Real, infer_attribute
from vsframe.data.schema import Schema
from vsframe.errors import BadInput, PluginError, Unanswerable, VsframeError
from vsframe.language.protocol import Language
from vsframe.language.spec import LanguageSpec
from vsframe.laws.counterexample import format_anything_but_hint
from vsframe.laws.instrumented_language import InstrumentedLanguage, LanguageMethodError
from vsframe.laws.law import CallLimitExceeded
from vsframe.laws.watchdog import watch_calls

_REFUSAL_HINT = "Refuse such a schema with BadInput."
_CUSTOM_SCHEMA_HINT = (
    "To use a schema of your own, give --schema FILE or set the class's example_schema."
)

_SKY = Categorical("Sky", ["Sunny", "Cloudy", "Rainy"])
_WIND = Categorical("Wind", ["Strong", "Weak"])
_MARK = Categorical("Mark", ["dot", "cross"])  # which shares a value with Shape
_SHAPE = Categorical(
    "Shape",
    ["square", "rhombus", "triangle", "circle", "oval", "dot"],
    parents={
        "square": "quadrilateral",
        "rhombus": "quadrilateral",
        "quadrilateral": "polygon",
        "triangle": "polygon",
        "circle": "curve",
        "oval": "curve",
    },
)
_COUNTS = infer_attribute("n", [0, 1, 5]), infer_attribute("k", [1])

SCHEMAS = {
    "categories": Schema([_SKY, _WIND, Categorical("Water", ["Warm", "Cool"])]),
    "taxonomy": Schema([_SHAPE, _MARK]),
    "integers": Schema([Integer("x", -1, 2), Integer("y", 0, 1)]),
    "bits": Schema([Integer(name, 0, 1) for name in "abcd"]),
    "reals": Schema([Real("x", -1.0, 2.5), Real("y")]),
    # As they are inferred from a table: the values seen, and no bounds.
    "table": Schema(
        [
            *_COUNTS,
            Real("w", values=(-0.5, 2.0), declared=False),
            infer_attribute(
                "Wind", ["Strong"]
            ),  # its second value is an AnythingBut, which is not text
        ]
    ),
    "counts": Schema(_COUNTS),  # for a language that takes only this part of "table"
}
"""Small, so that most languages can be checked on them exhaustively."""


def build_on_default_schemas(spec: LanguageSpec) -> tuple[dict[str, Language], dict[str, str]]:
    """Return `spec` built on each schema that it accepts, and why the others are left out."""
    if example_schema := getattr(spec.factory, "example_schema", None):
        if not isinstance(example_schema, Schema):
            raise PluginError(
                f"{spec.name}.example_schema must be a vsframe.Schema, got {example_schema!r}."
            )
        return {"example": spec.build(example_schema)}, {}
    built: dict[str, Language] = {}
    left_out = {}
    for name, schema in SCHEMAS.items():
        if name == "counts" and "table" in built:
            continue
        try:
            language = spec.build(schema)
            if reason := _describe_unsupported_schema(spec, language):
                left_out[name] = f"{reason} {_REFUSAL_HINT}"
            else:
                built[name] = language
        except BadInput as error:
            left_out[name] = str(error)
        except PluginError as error:
            if error.__cause__ is None:  # a missing method, which no other schema would supply
                raise
            if not (reason := _describe_attribute_type_error(error.__cause__)):
                raise PluginError(
                    f"On the default schema {name!r}, {error}{format_anything_but_hint(error)}"
                    f"\nIf the language is not meant for one like it, raise BadInput."
                    f" {_CUSTOM_SCHEMA_HINT}"
                ) from error
            left_out[name] = f"{reason} {_REFUSAL_HINT}"
    if not built:
        raise BadInput(
            f"{spec.name} takes none of the default schemas. {left_out['categories']}"
            f"\n{_CUSTOM_SCHEMA_HINT}"
        )
    return built, left_out


def _describe_attribute_type_error(error: BaseException | None) -> str:
    """Return a reason if `error` is from reading a field of another attribute type."""
    if isinstance(error, AttributeError) and isinstance(error.obj, Attribute):
        return f"It asks a {type(error.obj).__name__} attribute for its {error.name}."
    return ""


def _describe_unsupported_schema(spec: LanguageSpec, language: Language) -> str:
    """Return evidence that `language` does not support its schema, although it accepted it."""
    try:
        results = _collect_first_results(language, language.schema)
    except LanguageMethodError as error:
        return _describe_attribute_type_error(error.__cause__)
    if language.schema == SCHEMAS["reals"]:
        listed = Schema(evolve(a, values=(0.0, 1.0), declared=False) for a in language.schema)
        with suppress(VsframeError, LanguageMethodError):
            if results != _collect_first_results(spec.build(listed), language.schema):
                return "It reads each attribute's list of values, and a real one has none."
    return ""


def _collect_first_results(language: Language, schema: Schema) -> set[str]:
    instrumented, x = (
        InstrumentedLanguage(language),
        tuple(a.values[0] if a.values else 0 for a in schema),
    )
    texts: set[str] = set()
    if not instrumented.capabilities.has_operators:
        return texts
    for direction in (instrumented.up, instrumented.down):
        with watch_calls(instrumented), suppress(Unanswerable, CallLimitExceeded):
            for h in direction.get_initial():
                if instrumented.is_operator_defined(direction, h, x):
                    texts.update(
                        map(instrumented.format_hypothesis, direction.apply_operator(h, x))
                    )
    return texts
