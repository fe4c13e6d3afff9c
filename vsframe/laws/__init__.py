"""Property tests for a hypothesis language. The author supplies only the language.

`check`, the pytest decorator `each_law` and `vsframe check` all run the laws in `LAWS`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from vsframe.data.schema import Schema
from vsframe.language.protocol import Language
from vsframe.language.spec import LanguageChoice, LanguageSpec, resolve_language
from vsframe.laws.definitions import (
    best_fit,
    capabilities,
    evaluation,
    lattice,
    notation,
    operators,
    order,
    solver,
    version_space,
)
from vsframe.laws.law import Law
from vsframe.laws.order_properties import compute_order_properties
from vsframe.laws.pytest_support import LawTest
from vsframe.laws.report import Failure, Report, Result, Status, Survey, Trait
from vsframe.laws.runner import LawRunner
from vsframe.laws.schemas import SCHEMAS, build_on_default_schemas

__all__ = [
    "LAWS", "SCHEMAS", "Failure", "Law", "LawTest", "Report", "Result", "Status", "Survey", "Trait",
    "check", "check_all", "each_law",
]  # fmt: skip

Test = TypeVar("Test", bound=Callable[..., Any])

# A fault breaks the laws that come after it too, so the most basic ones are first.
_GROUPS = (
    evaluation, order, operators, lattice, version_space, notation, capabilities, best_fit, solver,
)  # fmt: skip
LAWS = tuple(law for group in _GROUPS for law in group.LAWS)


def check(language: Language, *, seed: int = 0) -> Report:
    """Run every law on `language`, an object such as `MyLanguage(schema)`.

    `seed` selects the sampled cases.
    """
    return _build_report(LawRunner(language, seed))


def check_all(
    language: LanguageChoice, schema: Schema | None = None, *, seed: int = 0, **options: Any
) -> Survey:
    """Run every law on `language`, a name or a class, built with `options`.

    Without `schema`, it is checked on its `example_schema`, or else on each of `SCHEMAS` that it
    accepts. `seed` selects the sampled cases.
    """
    spec = resolve_language(language, options)
    built, left_out = (
        ({"schema": spec.build(schema)}, {}) if schema else build_on_default_schemas(spec)
    )
    runners = _build_runners(list(built.values()), seed)
    return Survey(dict(zip(built, map(_build_report, runners), strict=True)), left_out)


def each_law(*languages: Language | LanguageChoice, seed: int = 0) -> Callable[[Test], Test]:
    """Parametrize a pytest function that calls `law.check()`, with one test for each law.

    `languages` are language objects, or names and classes, which are built as in `check_all`.
    `seed` selects the sampled cases.
    """
    import pytest

    if not languages:
        raise TypeError("each_law needs at least one language.")
    runners = [r for choice in languages for r in _build_runners(_build_languages(choice), seed)]
    tests = [pytest.param(LawTest(law, runners), id=law.name) for law in LAWS]
    decorator: Callable[[Test], Test] = pytest.mark.parametrize("law", tests)
    return decorator


def _build_languages(language: Any) -> list[Language]:
    if isinstance(language, str | type | LanguageSpec) or not hasattr(language, "covers"):
        return list(build_on_default_schemas(resolve_language(language))[0].values())
    return [language]


def _build_runners(languages: list[Language], seed: int) -> list[LawRunner]:
    return [LawRunner(language, seed, len(languages)) for language in languages]


def _build_report(runner: LawRunner) -> Report:
    results, samples = tuple(map(runner.run_law, LAWS)), runner.samples
    if any(result.failure for result in results):
        traits = (Trait(None, "a law fails"),) * 2
    else:
        traits = compute_order_properties(runner.language, samples)
    tested = frozenset().union(*(sample.hypothesis_set for sample in samples))
    return Report(runner.language.schema, results, len(tested), samples[0].is_exhaustive, *traits)
