"""Builds the samples on which the laws run.

A small language has one sample, with every instance and every hypothesis. In a large one,
hypotheses drawn independently are almost never comparable, so a law about them would check nothing.
There a sample's hypotheses come from random walks with both operators over a few instances.
A large language without operators has one sample, of the hypotheses that it offers in other ways.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any, TypeVar

from vsframe.algorithms.candidate_elimination import BoundaryDirection
from vsframe.errors import BudgetSpent, Unlistable
from vsframe.laws.instrumented_language import (
    InstrumentedLanguage,
    LanguageMethodError,
    take_hypotheses,
)
from vsframe.laws.law import CallLimitExceeded, WeightedExamples
from vsframe.laws.sample import Hypotheses, HypothesisSample
from vsframe.laws.solvers import create_minimizer, limit_steps, run_search
from vsframe.laws.strategies import SampleSpec, draw_hypotheses, draw_specs
from vsframe.runtime.timeout import checkpoint
from vsframe.solvers.best_fit.search import Goal

MAX_HYPOTHESES = 1000
"""The maximum number of hypotheses in a language that is checked exhaustively."""

MAX_OPERATOR_CALLS = 100_000
"""The maximum number of pairs of a hypothesis and an instance in such a language."""

# At an effort of 1.
WALK_SAMPLE_COUNT = 50
_GUIDED_SAMPLE_COUNT = 25
_MERGED_SAMPLE_FRACTION = 0.25

_WALK_SAMPLE_FRACTION = 0.5 / WALK_SAMPLE_COUNT
_WALK_COUNT = 8
_DRAWN_HYPOTHESIS_COUNT, _LISTED_HYPOTHESIS_COUNT, _FITTED_HYPOTHESIS_COUNT = 100, 300, 40
_MERGED_HYPOTHESIS_COUNT, _MERGED_SUPPLIED_COUNT, _MERGED_INSTANCE_COUNT = 120, 30, 40

T = TypeVar("T")


def suppress_language_errors() -> suppress:
    """Ignore a fault met while sampling: the law about that method reports it."""
    return suppress(LanguageMethodError, Unlistable, CallLimitExceeded)


def build_samples(
    language: InstrumentedLanguage, seed: int, effort: float
) -> list[HypothesisSample]:
    """Return the samples of `language` for `seed`. `effort` scales their cases, from 0 to 1."""
    drawn = draw_hypotheses(language, _DRAWN_HYPOTHESIS_COUNT, seed)
    if sample := _build_exhaustive_sample(language, drawn, seed, effort):
        return [sample]
    all_specs = draw_specs(language.schema, WALK_SAMPLE_COUNT, seed)
    if not language.capabilities.has_operators:
        return [_build_sample_without_operators(language, drawn, all_specs, seed, effort)]
    # Evenly spaced: the first draws are trivial, and consecutive draws are often mutations.
    count = math.ceil(len(all_specs) * effort)
    specs = [all_specs[(i + 1) * len(all_specs) // count - 1] for i in range(count)]
    specs += _build_guided_specs(language, drawn, all_specs, seed, effort)
    samples: list[HypothesisSample] = []
    for spec in specs:
        checkpoint(len(samples) / len(specs))
        samples.append(build_random_walk_sample(language, spec))
    return [*samples, _merge_samples(language, samples, drawn, seed, effort)]


def _build_exhaustive_sample(
    language: InstrumentedLanguage, drawn: list[Any], seed: int, effort: float
) -> HypothesisSample | None:
    """Return the closure of the known hypotheses under both operators, if it is small enough."""
    if language.instances is None:
        return None
    max_count = min(MAX_HYPOTHESES, MAX_OPERATOR_CALLS // len(language.instances))
    listed = _list_hypotheses(language)
    queue = list(dict.fromkeys([*_list_extremes(language), *listed, *drawn]))
    seen = set(queue)
    reached: dict[str, set[Any]] = {"S": set(), "G": set()}
    partial_operators = {
        d.name for d in (language.up, language.down) if not _list_initial(language, d)
    }
    for h in queue:
        checkpoint()
        for x in language.instances:
            if len(queue) > max_count:
                return None
            direction = language.up
            try:
                direction = language.down if language.covers(h, x) else language.up
                results = set(direction.apply_operator(h, x))
            except (LanguageMethodError, Unlistable):
                partial_operators.add(direction.name)
                continue
            except CallLimitExceeded:
                return None
            reached[direction.name] |= results
            queue += results - seen
            seen |= results
    if not listed and len(partial_operators) == 2:  # no source reaches every hypothesis
        return None
    independent = _find_independent(language, reached, drawn)
    for name, opposite in ("S", "G"), ("G", "S"):
        if listed or opposite not in partial_operators:  # that source alone reaches everything
            independent[name] = frozenset(seen)
    return HypothesisSample(
        language, language.instances, queue, independent, seed, effort, is_exhaustive=True
    )


def _build_sample_without_operators(
    language: InstrumentedLanguage,
    drawn: list[Any],
    specs: Sequence[SampleSpec],
    seed: int,
    effort: float,
) -> HypothesisSample:
    """Take hypotheses from the list, from the strategy, and from fits to random labels."""
    random, listed = Random(seed), _list_hypotheses(language)
    xs = (x for spec in specs for x in spec.build_instances(language.schema))
    instances = _sample_distinct(random, xs, _MERGED_INSTANCE_COUNT)
    hypotheses = [*_sample_distinct(random, listed, _LISTED_HYPOTHESIS_COUNT), *drawn]
    with suppress(CallLimitExceeded):
        for _ in range(0 if listed else math.ceil(_FITTED_HYPOTHESIS_COUNT * effort)):
            examples = tuple(
                (x, random.random() < 0.5, 1) for x in _sample_distinct(random, instances, 6)
            )
            hypotheses += _fit_examples(language, examples)
    independent = dict.fromkeys("SG", frozenset[Any]())
    return HypothesisSample(
        language, instances, dict.fromkeys(hypotheses), independent, seed, effort / 2
    )


def _fit_examples(language: InstrumentedLanguage, examples: WeightedExamples) -> list[Any]:
    try:
        with limit_steps(language):
            search = run_search(language, create_minimizer(language, examples), 0, Goal.GOOD)
        return list(take_hypotheses([search.hypothesis] * search.has_result))
    except (BudgetSpent, CallLimitExceeded):
        raise
    except Exception:  # the laws about the search report it
        return []


def _build_guided_specs(
    language: InstrumentedLanguage,
    drawn: list[Any],
    specs: Sequence[SampleSpec],
    seed: int,
    effort: float,
) -> list[SampleSpec]:
    """Pair hypotheses of `drawn` with instances of `specs` that they cover and exclude.

    A walk up through the covered instances must stay below the drawn hypothesis, and a walk down
    through the excluded ones above it. An operator that goes too far passes it.
    """
    random, guided = Random(seed), []
    instances = list(dict.fromkeys(x for spec in specs for x in spec.drawn_instances))
    for h in drawn:
        checkpoint()
        with suppress_language_errors():
            covered = dict.fromkeys(x for x in instances if language.covers(h, x))
            excluded = [x for x in instances if x not in covered]
            if len(covered) > 1 and excluded:
                xs = _sample_distinct(random, covered, 4) + _sample_distinct(random, excluded, 2)
                guided.append(SampleSpec(xs, 0, random.getrandbits(16), (h,)))
        if len(guided) >= _GUIDED_SAMPLE_COUNT * effort:
            break
    return guided


def build_random_walk_sample(language: InstrumentedLanguage, spec: SampleSpec) -> HypothesisSample:
    """Walk over the instances of `spec`: from the extremes of `language`, then from anywhere."""
    random, instances = Random(spec.seed), spec.build_instances(language.schema)
    visited = dict.fromkeys([*_list_extremes(language), *spec.drawn_hypotheses])
    reached: dict[str, set[Any]] = {"S": set(), "G": set()}
    for walk_index in range(_WALK_COUNT):
        direction = (language.up, language.down)[walk_index % 2]
        with suppress_language_errors():
            starts = list(visited)
            if walk_index < _WALK_COUNT // 2:
                starts = language.sort_hypotheses(direction.get_initial())
            for h in random.sample(starts, min(1, len(starts))):
                for x in random.sample(instances, len(instances)):
                    if language.is_operator_defined(direction, h, x) and (
                        results := list(direction.apply_operator(h, x))
                    ):
                        h = random.choice(language.sort_hypotheses(results))
                        visited[h] = None
                        reached[direction.name].add(h)
    for name in ("join", "meet") * 2:
        if language.has_member(name) and len(visited) > 1:
            with suppress_language_errors(), suppress(TypeError):  # the result may be unhashable
                visited[language.call_method(name, *random.sample(list(visited), 2))] = None
    independent = _find_independent(language, reached, spec.drawn_hypotheses)
    return HypothesisSample(
        language, instances, visited, independent, spec.seed, _WALK_SAMPLE_FRACTION
    )


def _merge_samples(
    language: InstrumentedLanguage,
    samples: Sequence[HypothesisSample],
    drawn: list[Any],
    seed: int,
    effort: float,
) -> HypothesisSample:
    """Mix all the sources: a hypothesis that one walk skips, another may have reached."""
    random = Random(seed)
    walked = (h for sample in samples for h in sample.hypotheses)
    hypotheses = _sample_distinct(random, walked, math.ceil(_MERGED_HYPOTHESIS_COUNT * effort**0.5))
    listed = language.sort_hypotheses(_list_hypotheses(language)[:MAX_HYPOTHESES])
    supplied = [
        h for hs in (listed, drawn) for h in _sample_distinct(random, hs, _MERGED_SUPPLIED_COUNT)
    ]
    xs = (x for sample in samples for x in sample.instances)
    instances = _sample_distinct(random, xs, _MERGED_INSTANCE_COUNT)
    independent = {
        name: members.union(*(sample.independent[name] for sample in samples))
        for name, members in _find_independent(language, {"S": (), "G": ()}, supplied).items()
    }
    merged, case_fraction = dict.fromkeys(hypotheses + supplied), _MERGED_SAMPLE_FRACTION * effort
    return HypothesisSample(language, instances, merged, independent, seed, case_fraction)


def _find_independent(
    language: InstrumentedLanguage, reached: Mapping[str, Iterable[Any]], supplied: Sequence[Any]
) -> dict[str, Hypotheses]:
    """Return, for each operator, the `supplied` hypotheses and those that the other `reached`.

    The extremes do not count, since no operator can pass them. Nor do joins and meets, which
    usually share their code with an operator.
    """
    extremes = _list_extremes(language)
    return {
        name: frozenset([*reached[opposite], *supplied]).difference(extremes)
        for name, opposite in (("S", "G"), ("G", "S"))
    }


def _sample_distinct(random: Random, items: Iterable[T], max_count: int) -> list[T]:
    distinct = list(dict.fromkeys(items))
    return random.sample(distinct, min(max_count, len(distinct)))


def _list_hypotheses(language: InstrumentedLanguage) -> list[Any]:
    with suppress_language_errors():
        if language.has_member("hypotheses"):
            return list(language.listing)
    return []


def _list_extremes(language: InstrumentedLanguage) -> list[Any]:
    return _list_initial(language, language.up) + _list_initial(language, language.down)


def _list_initial(language: InstrumentedLanguage, direction: BoundaryDirection) -> list[Any]:
    with suppress_language_errors():
        return language.sort_hypotheses(direction.get_initial())
    return []
