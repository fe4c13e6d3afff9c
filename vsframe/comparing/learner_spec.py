"""Building learners from their specs: NAME, or NAME:OPTION=VALUE with any number of options."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import evolve

from vsframe.comparing.estimator_learner import EstimatorLearner, is_estimator
from vsframe.comparing.language_learners import CandidateElimination, FindS
from vsframe.comparing.learners import MAJORITY_NAME, DecisionTree, Learner, MajorityClass, Rote
from vsframe.errors import BadInput, did_you_mean, format_option, some_of
from vsframe.language.expression import parse_option_value
from vsframe.language.loader import is_file_reference
from vsframe.language.registry import get_registry
from vsframe.language.spec import (
    LanguageChoice,
    resolve_language,
)
from vsframe.space.api import DEFAULT_LANGUAGE

BASELINES = (MAJORITY_NAME, "find-s", "rote", "id3", "c45")
"""The learners that are not a language's version space."""

LearnerSpecs = str | Iterable[Any] | Mapping[str, Any] | None
"""Comma-separated names; a list of names, classes and estimators; or those by display name."""

_OPTION_PATTERN = re.compile(r"(.+):\s*(\w+)\s*=([^:]*)")
_SPACE_OPTIONS = ("tolerate", "slack", "penalty")  # those of `learn`, not of the language


def build_learners(specs: LearnerSpecs, queries: bool = False, seed: int = 0) -> dict[str, Learner]:
    """Return the learners by name. `specs` defaults to "all": every language and baseline.

    With `queries`, each language that is named, or else the default one, is added again as a
    learner that chooses its examples. `seed` is for estimators that have none.
    """
    named_specs = _name_specs(specs)
    expanded_specs = _expand_all(named_specs, [*get_registry().factories, *BASELINES])
    learners = {name: _build_learner(spec, seed) for name, spec in expanded_specs.items()}
    query_learners = {
        f"{name}+queries": evolve(learner, uses_queries=True)
        for name, learner in learners.items()
        if queries
        and isinstance(learner, CandidateElimination)
        and name in (*named_specs, DEFAULT_LANGUAGE)
    }
    if queries and not query_learners:
        raise BadInput(
            f"Only a version space can ask queries. Add a language to {format_option('learners')}."
        )
    return learners | query_learners


def build_language_learners(specs: LearnerSpecs) -> dict[str, CandidateElimination]:
    expanded_specs = _expand_all(_name_specs(specs), get_registry().factories)
    return {name: build_language_learner(spec) for name, spec in expanded_specs.items()}


def build_language_learner(spec: LanguageChoice) -> CandidateElimination:
    return _build_version_space_learner(*_parse_spec(spec))


def _expand_all(named_specs: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    all_specs = {name: name for name in names}
    parts = (all_specs if spec == "all" else {name: spec} for name, spec in named_specs.items())
    return {name: spec for part in parts for name, spec in part.items()}


def _name_specs(specs: Any) -> dict[str, Any]:
    if specs is None:
        return {"all": "all"}
    if isinstance(specs, str):
        specs = _split_at_top_level_commas(specs)
    elif is_estimator(specs) or not isinstance(specs, Iterable):
        specs = [specs]
    if isinstance(specs, Mapping):
        named_specs = dict(specs)
    else:
        named_specs = {}
        for spec in specs:
            name = _get_default_name(spec)
            if named_specs.setdefault(name, spec) != spec:
                raise BadInput(f"Two learners are named {name}. Give a dict, with a name for each.")
    if not named_specs:
        raise BadInput("The list of learners or targets is empty. Name one, or leave it out.")
    return named_specs


def _split_at_top_level_commas(text: str) -> list[str]:
    """A comma within brackets, as in `union(conjunctive, max_terms=2)`, separates nothing."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def _get_default_name(spec: Any) -> str:
    if isinstance(spec, str):
        return spec
    return type(spec).__name__ if is_estimator(spec) else resolve_language(spec).name


def _parse_spec(spec: LanguageChoice) -> tuple[LanguageChoice, dict[str, Any]]:
    options: dict[str, Any] = {}
    while isinstance(spec, str) and (match := _OPTION_PATTERN.fullmatch(spec)):
        spec, name, value = map(str.strip, match.groups())
        options[name] = parse_option_value(value)
    return spec, options


def _build_learner(spec: Any, seed: int) -> Learner:
    if is_estimator(spec):
        return EstimatorLearner.from_estimator(spec, seed)
    name, options = _parse_spec(spec)
    is_plain_name = isinstance(name, str) and not is_file_reference(name) and "(" not in name
    if is_plain_name and name not in get_registry().factories:
        return _build_baseline(str(name), options)
    return _build_version_space_learner(name, options)


def _build_baseline(name: str, options: dict[str, Any]) -> Learner:
    if name not in BASELINES:
        known_names = [*get_registry().factories, *BASELINES]
        raise BadInput(
            f"There is no learner {name!r}.{did_you_mean(name, known_names)}"
            f" Use one of {some_of(known_names, 30)}, or give FILE.py:Class."
        )
    if name == "find-s":
        language = options.pop("language", DEFAULT_LANGUAGE)
        return FindS(resolve_language(language, options))
    if name in (MAJORITY_NAME, "rote"):
        if options:
            raise BadInput(f"The {name} learner takes no options. Leave out {some_of(options)}.")
        return Rote() if name == "rote" else MajorityClass()
    from vsframe.trees import Options

    Options.of(name, **options)
    return DecisionTree(name, options)


def _build_version_space_learner(
    language: LanguageChoice, options: dict[str, Any]
) -> CandidateElimination:
    """Validate `language` and its `options` now, before any trial runs."""
    space_options = {name: options.pop(name) for name in _SPACE_OPTIONS if name in options}
    return CandidateElimination(resolve_language(language, options), space_options)
