"""Seeded problems in every language, each with its brute-force answer."""

import random

import numpy as np
import pytest

import vsframe
from tests import brute, languages, more_languages
from vsframe import Categorical, Dataset, Instances, Schema
from vsframe.data.column import Column
from vsframe.language.protocol import CoreProtocolView
from vsframe.language.spec import resolve_language

CASES = languages.CASES | more_languages.CASES
CASE_NAMES = [*CASES, "conjunctive by six methods", "interval by six methods"]

for_each_case = pytest.mark.parametrize("case_name", CASE_NAMES)


def get_case(case_name):
    """Return the language, the schema and the concepts of `case_name`."""
    language, schema, concepts = CASES[case_name.removesuffix(" by six methods")]
    if case_name in CASES:
        return language, schema, concepts
    return (
        lambda schema: CoreProtocolView(resolve_language(language).build(schema)),
        schema,
        concepts,
    )


def iter_problems(case_name, kinds, count, max_count=7, **options):
    """Yield `count` spaces, each with its examples, the language's concepts and a seeded RNG."""
    language, schema, concepts = get_case(case_name)
    for seed in range(count):
        rng = random.Random(seed)
        examples = brute.draw_examples(rng, schema, concepts, kinds[seed % len(kinds)], max_count)
        space = vsframe.learn(brute.make_dataset(schema, examples), language, **options)
        yield space, examples, concepts, rng


def make_binary_schema(count):
    return Schema(Categorical(f"a{i}", [0, 1]) for i in range(count))


def make_long_table(row_count, flip_count, seed=0):
    """Return 20 binary attributes labelled by the first three, and the flipped row numbers."""
    rng = np.random.default_rng(seed)
    cells = rng.integers(0, 2, (20, row_count))
    labels, flipped_rows = (
        cells[:3].all(axis=0),
        np.sort(rng.choice(row_count, flip_count, replace=False)),
    )
    flipped_rows[:1] = labels.argmax()  # at least one positive
    labels[flipped_rows] ^= True
    instances = Instances(tuple(Column(np.arange(2), codes) for codes in cells))
    classes = Column(np.array([False, True], object), labels.astype(int))
    data = Dataset(make_binary_schema(20), instances, classes, True, np.arange(1, row_count + 1))
    return data, tuple(sorted((flipped_rows + 1).tolist()))
