"""Synthetic targets: draw concepts from one language, and learn them with each."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from vsframe.comparing.experiment import Experiment
from vsframe.comparing.failures import describe_error
from vsframe.comparing.learner_spec import LearnerSpecs, build_language_learners, build_learners
from vsframe.comparing.results import BiasMatrix
from vsframe.comparing.splits import (
    Split,
    Task,
    resolve_held_out_count,
    resolve_training_sizes,
    split_randomly,
    validate_integer,
)
from vsframe.data.attributes import Attribute, Integer, Numeric
from vsframe.data.column import Array
from vsframe.data.dataset import Dataset
from vsframe.data.schema import Instance, Schema
from vsframe.errors import BadInput, Unanswerable, format_option
from vsframe.language.capabilities import get_capabilities
from vsframe.language.protocol import Language, describe
from vsframe.language.spec import LanguageSpec
from vsframe.runtime.progress import track_task
from vsframe.runtime.timeout import (
    DEFAULT_TIMEOUT_SECONDS,
    Tier,
    checkpoint,
    count_steps,
    get_tier_seconds,
    get_timeout,
    limit_time,
    use_timeout,
)
from vsframe.space.api import find_best
from vsframe.space.error_bound import Penalty
from vsframe.space.version_space import VersionSpace

DEFAULT_INSTANCE_COUNT = 300

_MAX_ATTEMPTS = 20
_TARGET_COVERAGE_RANGE = 0.2, 0.6  # of the instances that a target aims to cover
_COVERAGE_TOLERANCE = 0.1
_RANDOM_LABEL_COUNT = 16
_RANDOM_LABEL_PENALTY = 0.1
_NO_TARGET_MESSAGE = "No hypothesis was found that covers some of the instances and not all."


def compare_targets(
    schema: Schema,
    targets: LearnerSpecs = None,
    learners: LearnerSpecs = None,
    *,
    noise: float = 0.0,
    instances: int = DEFAULT_INSTANCE_COUNT,
    sizes: Iterable[int] | None = None,
    repeats: int = 10,
    held_out: int | None = None,
    queries: bool = False,
    penalty: Penalty = "auto",
    slack: float | None = None,
    seed: int = 0,
    epsilon: float = 0.1,
    delta: float = 0.05,
    seconds: float | None = DEFAULT_TIMEOUT_SECONDS,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> BiasMatrix:
    """Run `compare` on concepts drawn from each of the `targets` languages, over `schema`.

    Each repeat draws up to `instances` distinct instances and a new concept to label them, and
    flips each training label with the probability `noise`. `learners`, `sizes`, `repeats`,
    `held_out`, `queries`, `penalty`, `slack`, `seed`, `epsilon`, `delta`, `seconds`, `jobs` and
    `scheduler` are as for `compare`.
    """
    if not isinstance(schema, Schema):
        raise BadInput(
            f"schema must be a Schema, such as data.schema; got {type(schema).__name__}."
        )
    if not 0 <= noise <= 1:
        raise BadInput(f"{format_option('noise')} must be from 0 to 1; got {noise!r}.")
    seed_sequence = np.random.SeedSequence(validate_integer("seed", seed, 0))
    seeds = seed_sequence.spawn(validate_integer("repeats", repeats, 1))
    learners_by_name = build_learners(learners, queries, seed)
    languages = build_language_learners(targets)
    max_row_count = validate_integer("instances", instances, 2)
    tables = [sample_table(schema, max_row_count, rng) for rng in map(np.random.default_rng, seeds)]
    row_count = min(map(len, tables))
    held_out = resolve_held_out_count(row_count, held_out)
    sizes = resolve_training_sizes(row_count - held_out, sizes)
    with use_timeout(seconds):
        experiment = Experiment(
            learners_by_name, sizes, seed, epsilon, delta, penalty, slack, jobs, scheduler
        )
        tasks, undrawn = {}, {}
        for name, learner in languages.items():
            rng = np.random.default_rng([seed, 1])  # independent of the other target languages
            try:
                with track_task(f"Drawing {name} targets"), limit_time(Tier.REQUIRED):
                    space = learner.learn_space(schema)
                    splits = [_build_target_split(space, t, held_out, noise, rng) for t in tables]
                tasks[name] = Task(tuple(splits), overlap_ratio=0)
            except Exception as error:
                checkpoint()
                undrawn[name] = describe_error(error)
        if not tasks:
            reasons = (f"No {name} targets: {reason}" for name, reason in undrawn.items())
            raise Unanswerable(" ".join(reasons))
        return BiasMatrix(experiment.run_tasks(tasks), noise, undrawn)


def _build_target_split(
    space: VersionSpace, table: Dataset, held_out: int, noise: float, rng: np.random.Generator
) -> Split:
    language, xs = space.language, list(table.instances)
    if get_capabilities(language).has_operators:
        labels = compute_coverage(language, draw_target(language, xs, rng), xs)
    else:
        labels = _fit_random_labels(space.spec, table, rng)
    train, test = split_randomly(table.relabelled(labels), held_out, rng)
    return Split(train.relabelled(train.is_positive() ^ (rng.random(len(train)) < noise)), test)


def _fit_random_labels(spec: LanguageSpec, table: Dataset, rng: np.random.Generator) -> Array:
    """Label `table` by the best fit to a few randomly labelled rows. This needs no operators."""
    target_coverage, candidates = rng.uniform(*_TARGET_COVERAGE_RANGE), []
    timeout = get_timeout() and get_tier_seconds(Tier.TRIAL)
    for _ in range(_MAX_ATTEMPTS):
        sample = table.take(rng.permutation(len(table))[:_RANDOM_LABEL_COUNT])
        sample = sample.relabelled(rng.random(len(sample)) < target_coverage)
        with count_steps():
            fit = find_best(sample, spec, penalty=_RANDOM_LABEL_PENALTY, timeout=timeout)
        labels = np.array(fit.predict(table.instances))
        if 0 < labels.mean() < 1:
            candidates.append(labels)
            if abs(labels.mean() - target_coverage) < _COVERAGE_TOLERANCE:
                break
    if not candidates:
        raise Unanswerable(_NO_TARGET_MESSAGE)
    return min(candidates, key=lambda labels: abs(labels.mean() - target_coverage))


def compute_coverage(language: Language, h: Any, xs: Sequence[Instance]) -> Array:
    checkpoint()
    return np.array([bool(language.covers(h, x)) for x in xs])


def draw_target(language: Language, xs: Sequence[Instance], rng: np.random.Generator) -> Any:
    """Return a random hypothesis of `language` that covers some of `xs`, by the six methods.

    In most languages a uniformly drawn hypothesis covers almost nothing. This one lies on a random
    path of minimal generalizations, nearest to a coverage drawn from `_TARGET_COVERAGE_RANGE`.
    """
    measure_coverage = cache(lambda h: float(compute_coverage(language, h, xs).mean()))
    target_coverage, candidates = rng.uniform(*_TARGET_COVERAGE_RANGE), []
    for _ in range(_MAX_ATTEMPTS):
        path = _sample_generalization_path(language, xs, rng)
        index = bisect_left(path, target_coverage, key=measure_coverage)
        candidates += [
            h for h in path[max(0, index - 1) : index + 1] if 0 < measure_coverage(h) < 1
        ]
        if any(
            abs(measure_coverage(h) - target_coverage) < _COVERAGE_TOLERANCE for h in candidates
        ):
            break
    if not candidates:
        raise Unanswerable(_NO_TARGET_MESSAGE)
    return min(candidates, key=lambda h: abs(measure_coverage(h) - target_coverage))


def _sample_generalization_path(
    language: Language, xs: Sequence[Instance], rng: np.random.Generator
) -> list[Any]:
    def sample_at_most_one(hypotheses: Iterable[Any]) -> list[Any]:
        items = list(hypotheses)
        if len(items) < 2:
            return items
        items.sort(key=partial(describe, language))  # a set's order differs from run to run
        return [items[rng.integers(len(items))]]

    path = sample_at_most_one(language.most_specific())
    for row in rng.permutation(len(xs)):
        if not language.covers(path[-1], xs[row]):
            checkpoint()
            path += sample_at_most_one(language.min_generalizations(path[-1], xs[row]))
    return path


def sample_table(schema: Schema, max_row_count: int, rng: np.random.Generator) -> Dataset:
    """Return every instance of `schema`, or `max_row_count` distinct random ones if it has more."""
    if schema.size <= max_row_count:
        xs = list(schema.instances())
    else:
        distinct_xs: dict[Instance, None] = {}
        for _ in range(_MAX_ATTEMPTS):
            if len(distinct_xs) < max_row_count:
                columns = (
                    _sample_values(attribute, 2 * max_row_count, rng) for attribute in schema
                )
                distinct_xs |= dict.fromkeys(zip(*columns, strict=True))
        xs = list(distinct_xs)[:max_row_count]
    return Dataset.from_rows(xs, [False] * len(xs), schema)


def _sample_values(attribute: Attribute, count: int, rng: np.random.Generator) -> list[Any]:
    if values := attribute.values:
        return [values[n] for n in rng.integers(len(values), size=count).tolist()]
    if not isinstance(attribute, Numeric) or attribute.min is None or attribute.max is None:
        raise BadInput(
            f"Random values of {attribute.name} cannot be drawn. In the schema, list its values or"
            " give it a min and a max."
        )
    if isinstance(attribute, Integer):
        return list(rng.integers(int(attribute.min), int(attribute.max) + 1, count).tolist())
    return list(rng.uniform(attribute.min, attribute.max, count).tolist())
