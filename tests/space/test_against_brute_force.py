import random

import pytest

import vsframe
from tests import brute
from tests.languages import CASES, KINDS
from vsframe.language.protocol import CoreProtocolView
from vsframe.language.spec import resolve_language


def assert_space_matches(space, expected, rng):
    language = space.language

    def concepts(hypotheses):
        extension_list = [brute.compute_extension(language, h) for h in hypotheses]
        assert len(set(extension_list)) == len(extension_list)
        return set(extension_list)

    assert concepts(space.G) == expected.G  # before its size is asked for, so G is streamed
    assert concepts(space.S) == expected.S
    assert len(space.G) == len(expected.G)
    assert concepts(space.G) == expected.G
    assert space.size == len(expected.members)
    assert concepts(space) == expected.members
    assert space.is_empty == (not expected.members)
    assert space.has_converged == (len(expected.members) == 1)
    instances = list(space.schema.instances())
    if space.is_empty:
        with pytest.raises(vsframe.EmptySpace):
            space.classify(rng.choice(instances))
        return
    assert [v.label for v in space.classify_many(instances)] == list(map(expected.label, instances))
    sample = rng.sample(instances, 6)
    assert space.vote_many(sample) == list(map(expected.vote, sample))
    x = rng.choice(instances)
    missing_index = rng.randrange(len(x))
    completions = [
        (*x[:missing_index], value, *x[missing_index + 1 :])
        for value in space.schema[missing_index].values
    ]
    labels = set(map(expected.label, completions))
    incomplete = (*x[:missing_index], None, *x[missing_index + 1 :])
    assert space.classify(incomplete).label == (labels.pop() if len(labels) == 1 else None)
    assert space.vote(incomplete) == sum(map(expected.vote, completions)) / len(completions)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("case_name", CASES)
@pytest.mark.parametrize("interface", ["full", "six methods"])
def test_boundaries_size_labels_and_votes_agree_with_brute_force(case_name, kind, interface):
    language, schema, concepts = CASES[case_name]
    if interface == "six methods":
        spec = resolve_language(language)
        language = lambda schema: CoreProtocolView(spec.build(schema))  # noqa: E731
    for seed in range({"none": 1, "negatives": 5}.get(kind, 20 if interface == "full" else 8)):
        rng = random.Random(seed)
        examples = brute.draw_examples(rng, schema, concepts, kind)
        expected = brute.Space.from_examples(concepts, examples)
        rng.shuffle(examples)
        assert_space_matches(
            vsframe.learn(brute.make_dataset(schema, examples), language), expected, rng
        )


@pytest.mark.parametrize("case_name", CASES)
def test_trace_and_list_then_eliminate_agree_with_brute_force(case_name):
    name, schema, concepts = CASES[case_name]
    for seed in range(12):
        rng = random.Random(seed)
        examples = brute.draw_examples(rng, schema, concepts, KINDS[seed % 3])
        data = brute.make_dataset(schema, examples)
        trace = vsframe.trace(data, name)

        def compute_concepts(hypotheses, language=trace.language):
            return {brute.compute_extension(language, h) for h in hypotheses}

        for row, step in enumerate(trace, 1):
            expected = brute.Space.from_examples(concepts, examples[:row])
            assert (compute_concepts(step.S), compute_concepts(step.G)) == (expected.S, expected.G)
            assert step.size == len(expected.members)
        assert compute_concepts(vsframe.list_then_eliminate(data, name)) == expected.members
        empty_rows = [row for row, step in enumerate(trace, 1) if step.size == 0]
        assert vsframe.learn(data, name).emptied_at == min(empty_rows, default=None)


@pytest.mark.parametrize("case_name", CASES)
def test_membership_update_and_intersection_agree_with_brute_force(case_name):
    name, schema, concepts = CASES[case_name]
    all_hypotheses = list(vsframe.learn(schema, name))
    for seed in range(10):
        rng = random.Random(seed)
        examples = brute.draw_examples(rng, schema, concepts, KINDS[seed % 2])
        expected, split_index = (
            brute.Space.from_examples(concepts, examples),
            rng.randrange(len(examples)),
        )
        prefix_space = vsframe.learn(brute.make_dataset(schema, examples[:split_index]), name)
        updated = prefix_space
        for x, label in examples[split_index:]:
            updated = updated.update(x, label)
        intersection = (
            vsframe.learn(brute.make_dataset(schema, examples[split_index:]), name) & prefix_space
        )
        assert intersection == updated
        assert len(prefix_space.data) == split_index
        for h in all_hypotheses:
            concept = brute.compute_extension(intersection.language, h)
            assert (h in intersection) == (concept in expected.members)
            assert (h in updated.G) == (concept in expected.G)
