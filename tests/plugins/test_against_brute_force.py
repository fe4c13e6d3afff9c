"""The taxonomy, value-set and normal form languages give the version space of the definition."""

import random

import pytest

import vsframe
from tests import brute
from tests.languages import KINDS, make_letter_attributes
from tests.more_languages import CASES, list_normal_forms
from vsframe import Schema


def check_space(language, schema, concepts, kind, trial_count, max_count=7, **options):
    rng, instances = random.Random(kind), list(schema.instances())
    for _ in range(1 if kind == "none" else trial_count):
        examples = brute.draw_examples(rng, schema, concepts, kind, max_count)
        expected = brute.Space.from_examples(concepts, examples)
        rng.shuffle(examples)
        space = vsframe.learn(brute.make_dataset(schema, examples), language, **options)

        def list_extensions(hypotheses, space=space):
            return sorted(sorted(brute.compute_extension(space.language, h)) for h in hypotheses)

        assert list_extensions(space.S) == sorted(map(sorted, expected.S))
        assert list_extensions(space.G) == sorted(map(sorted, expected.G))
        assert all(h in space.S for h in space.S)
        assert all((h in space.S) == (h in set(space.S)) for h in space.G)
        assert all((h in space.G) == (h in set(space.G)) for h in space.S)
        assert space.size == len(expected.members)
        assert space.is_empty == (not expected.members)
        assert space.has_converged == (len(expected.members) == 1)
        if expected.members:
            assert space.vote_many(instances) == list(map(expected.vote, instances))
            labels = [verdict.label for verdict in space.classify_many(instances)]
            assert labels == list(map(expected.label, instances))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("case_name", CASES)
def test_the_space_agrees_with_brute_force(case_name, kind):
    check_space(*CASES[case_name], kind, trial_count=12)


@pytest.mark.parametrize("name", ["k-cnf", "k-dnf"])
@pytest.mark.parametrize(("k", "sizes"), [(1, (4, 3, 2)), (2, (3, 2, 2)), (5, (3, 2)), (2, (1,))])
def test_normal_forms_agree_with_brute_force_for_other_k(name, k, sizes):
    schema = Schema(make_letter_attributes(*sizes))
    concepts = list_normal_forms(name, schema, k)
    for kind in ("clean", "noisy"):
        check_space(name, schema, concepts, kind, trial_count=6, max_count=10, k=k)


@pytest.mark.parametrize("case_name", CASES)
def test_the_trace_ends_at_the_same_boundaries(case_name):
    language, schema, concepts = CASES[case_name]
    rng = random.Random(0)
    for kind in ("clean", "noisy", "negatives") * 2:
        data = brute.make_dataset(schema, brute.draw_examples(rng, schema, concepts, kind, 4))
        last_step, space = vsframe.trace(data, language)[-1], vsframe.learn(data, language)
        assert (set(last_step.S), set(last_step.G)) == (set(space.S), set(space.G))


@pytest.mark.parametrize("case_name", CASES)
def test_each_concept_has_one_description_that_parses_back(case_name):
    name, schema, concepts = CASES[case_name]
    space = vsframe.learn(schema, name)
    language, members = space.language, list(space.members())
    assert len(members) == len(concepts)
    assert {brute.compute_extension(language, h) for h in members} == concepts
    assert [language.parse(language.describe(h)) for h in members] == members
