"""The domains over which laws quantify: each generates the cases of a law from a sample."""

import math
from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

from vsframe.data.attributes import Opaque
from vsframe.data.schema import Instance
from vsframe.laws.law import Cases, Domain, Examples, ExamplesWitness, InstanceWitness, ValueWitness
from vsframe.laws.sample import HypothesisSample

# Each limit is divided among the samples by their `case_fraction`.
_MAX_PAIRS = 10_000
_MAX_ALGEBRAIC_CASES = 3000  # for the identities that follow from join_least and meet_greatest
_MAX_REPEATED_CALLS = 750
_MAX_TRAINING_SETS = 120
_MAX_VECTORIZED_CALLS = 200
_MAX_FIT_PROBLEMS = 60

_MAX_TRAINING_SET_SIZE = 128
_LABEL_NOISE = 0.1
_MAX_LISTED_VALUES = 16  # of a missing attribute, in a language that has to try each
_WEIGHTS = (0, 0.25, 0.5, 1, 1, 2, 3.25, 5, 100)  # the largest forces a label
_PENALTIES = (0, 1.5, 0.25, 0, 4, 0.75)


def _generate_comparable_pairs(sample: HypothesisSample) -> Cases:
    get_index = sample.indices.__getitem__
    pairs = [(a, b) for a in sample.hypotheses for b in sorted(sample.find_below(a), key=get_index)]
    return Cases(pairs, True)


def _generate_tuples(length: int, max_count: int, sample: HypothesisSample) -> Cases:
    return _sample_product(sample, [sample.hypotheses] * length, max_count)


def _generate_hypothesis_instance_pairs(sample: HypothesisSample) -> Cases:
    return _sample_product(sample, [sample.hypotheses, sample.instances], _MAX_REPEATED_CALLS)


def _generate_operator_arguments(is_covered: bool, sample: HypothesisSample) -> Cases:
    agreeing = [(x, sample.find_agreeing(x, is_covered)) for x in sample.instances]
    pairs = [(h, x) for h in sample.hypotheses for x, hypotheses in agreeing if h in hypotheses]
    if sample.is_exhaustive:
        return Cases(pairs, True)
    indices = _sample_indices(sample, len(pairs), _MAX_PAIRS)
    return Cases([pairs[i] for i in indices], len(indices) == len(pairs))


def _sample_product(sample: HypothesisSample, axes: list[Sequence[Any]], max_count: int) -> Cases:
    def decode_index(index: int) -> tuple[Any, ...]:
        values = []
        for axis in reversed(axes):
            index, digit = divmod(index, len(axis))
            values.append(axis[digit])
        return tuple(reversed(values))

    count = math.prod(map(len, axes))
    indices = _sample_indices(sample, count, max_count)
    return Cases(list(map(decode_index, indices)), len(indices) == count)


def _sample_indices(sample: HypothesisSample, count: int, max_count: int) -> Sequence[int]:
    allowed_count = math.ceil(max_count * sample.case_fraction)
    if count <= allowed_count:
        return range(count)
    return sorted(Random(sample.seed).sample(range(count), allowed_count))


def _generate_labelled_training_sets(sample: HypothesisSample) -> Cases:
    return Cases(_generate_training_sets(sample, noise=0) if sample.hypotheses else [], False)


def _generate_noisy_training_sets(sample: HypothesisSample) -> Cases:
    # With only a top and a bottom as targets, mixed labels have to come from noise.
    noise = _LABEL_NOISE if len(sample.hypotheses) > 2 else 0.5
    cases = dict.fromkeys((examples,) for _, examples in _generate_training_sets(sample, noise))
    return Cases(list(cases), False)


def _generate_training_sets(sample: HypothesisSample, noise: float) -> list[tuple[Any, Examples]]:
    """Return targets, each with examples whose labels are flipped with probability `noise`."""
    random, all_instances, cases = Random(sample.seed), sample.language.instances or [], []
    count = math.ceil(_MAX_TRAINING_SETS * sample.case_fraction)
    # An expressive language has a small space only when nearly every instance is labelled.
    # Only the exhaustive or merged sample has enough cases to spend some on that.
    has_dense_sets = count >= 8 and 0 < len(all_instances) <= _MAX_TRAINING_SET_SIZE
    dense_count = round(count * (0.15 if sample.is_exhaustive else 0.5)) if has_dense_sets else 0
    for index in range(count):
        target = random.choice(sample.hypotheses or [None])
        if index < dense_count:
            xs = random.sample(all_instances, max(1, len(all_instances) - index % 5))
            flip_probability = 0.0
        else:
            covered = [x for x in sample.instances if target in sample.find_agreeing(x, True)]
            pools = [covered or sample.instances, sample.instances, sample.instances]
            xs = [random.choice(random.choice(pools)) for _ in range(random.randint(0, 7))]
            flip_probability = noise
        examples = tuple(
            (x, (target in sample.find_agreeing(x, True)) != (random.random() < flip_probability))
            for x in xs
        )
        cases.append((target, examples))
    return cases


def list_incomplete_instances(sample: HypothesisSample) -> list[Instance]:
    """Return some instances of `sample`, each with one or two values removed."""
    language, random = sample.language, Random(sample.seed)
    indices = [
        i
        for i, attribute in enumerate(language.schema)
        if not isinstance(attribute, Opaque)
        and (
            language.has_member("fits_incomplete")
            or 0 < len(attribute.values) <= _MAX_LISTED_VALUES
        )
    ]
    incomplete: dict[Instance, None] = {}
    for x in sample.select_instances(12) if indices else ():
        missing = random.choices(indices, k=random.choice((1, 1, 2)))
        incomplete[tuple(None if i in missing else value for i, value in enumerate(x))] = None
    return list(incomplete)


def _generate_incomplete_examples(sample: HypothesisSample) -> Cases:
    axes: list[Sequence[Any]] = [
        sample.hypotheses,
        list_incomplete_instances(sample),
        (True, False),
    ]
    return Cases(_sample_product(sample, axes, _MAX_REPEATED_CALLS).arguments, False)


def _generate_fit_problems(sample: HypothesisSample) -> Cases:
    """Return penalties with randomly labelled rows, some of them weighted or incomplete."""
    random, incomplete, cases = Random(sample.seed), list_incomplete_instances(sample), []
    expected_count = _MAX_FIT_PROBLEMS * sample.case_fraction  # below 1 in a random-walk sample
    for index in range(math.floor(expected_count + random.random())):
        weights = _WEIGHTS if random.random() < 0.85 else (1,)
        pools = [sample.instances] * 3 + [incomplete] * (bool(incomplete) and random.random() < 0.3)
        examples = tuple(
            (random.choice(random.choice(pools)), random.random() < 0.5, random.choice(weights))
            for _ in range(random.randint(5, 12))
        )
        cases.append((_PENALTIES[(sample.seed + index) % len(_PENALTIES)], examples))
    return Cases(cases, False)


def _bind_pair(a: Any, b: Any) -> dict[str, Any]:
    return {"a": a, "b": b}


def _bind_hypothesis_and_instance(h: Any, x: Instance) -> dict[str, Any]:
    return {"h": h, "x": InstanceWitness(x)}


SINGLE_CASE = Domain(lambda sample: Cases([()], True), dict)
HYPOTHESES = Domain(
    lambda sample: Cases([(h,) for h in sample.hypotheses], True), lambda h: {"h": h}
)
SAMPLED_HYPOTHESES = Domain(partial(_generate_tuples, 1, _MAX_VECTORIZED_CALLS), HYPOTHESES.bind)
LEFT_OPERANDS = Domain(HYPOTHESES.generate, lambda a: {"a": a})
COMPARABLE_PAIRS = Domain(_generate_comparable_pairs, _bind_pair)
"""The pairs with a ≥ b."""
PAIRS = Domain(partial(_generate_tuples, 2, _MAX_PAIRS), _bind_pair)
ALGEBRAIC_PAIRS = Domain(partial(_generate_tuples, 2, _MAX_ALGEBRAIC_CASES), _bind_pair)
TRIPLES = Domain(
    partial(_generate_tuples, 3, _MAX_ALGEBRAIC_CASES), lambda a, b, c: {"a": a, "b": b, "c": c}
)
HYPOTHESIS_INSTANCE_PAIRS = Domain(
    _generate_hypothesis_instance_pairs, _bind_hypothesis_and_instance
)
UNCOVERED_PAIRS = Domain(
    partial(_generate_operator_arguments, False), _bind_hypothesis_and_instance
)
"""The arguments of `min_generalizations`."""
COVERED_PAIRS = Domain(partial(_generate_operator_arguments, True), _bind_hypothesis_and_instance)
"""The arguments of `min_specializations`."""
LABELLED_TRAINING_SETS = Domain(
    _generate_labelled_training_sets,
    lambda target, examples: {"target": target, "examples": ExamplesWitness(examples)},
    has_examples=True,
)
"""A target hypothesis, and examples that it labels."""
NOISY_TRAINING_SETS = Domain(
    _generate_noisy_training_sets,
    lambda examples: {"examples": ExamplesWitness(examples)},
    has_examples=True,
)
"""Examples, a few of which may be mislabelled."""
INCOMPLETE_EXAMPLES = Domain(
    _generate_incomplete_examples,
    lambda h, x, label: {"h": h, "x": InstanceWitness(x), "label": ValueWitness(label)},
)
"""The arguments of `fits_incomplete`."""
FIT_PROBLEMS = Domain(
    _generate_fit_problems,
    lambda penalty, examples: {
        "examples": ExamplesWitness(examples),
        "penalty": ValueWitness(penalty),
    },
    has_examples=True,
)
"""A penalty, and weighted examples that may be incomplete and may contradict each other."""
