"""Tables with enough rows for bit-packed embedding, sampled components and bitset nodes."""

import random

import numpy as np
import pytest

import vsframe
from tests import instances
from vsframe.data.instances import Instances
from vsframe.solvers.chains.embedding import ChainEmbedding


def get_hitting_sets(space):
    return sorted([j for j, value in enumerate(h) if value == "a"] for h in space.G)


@pytest.mark.parametrize(
    ("build_sets", "build_expected", "n"),
    [
        (instances.build_dual_matching_sets, lambda n: instances.build_matching_sets(n // 2), 22),
        (instances.build_threshold_sets, instances.build_threshold_transversals, 100),
        (instances.build_self_dual_threshold_sets, instances.build_self_dual_threshold_sets, 72),
        (instances.build_self_dual_fano_sets, instances.build_self_dual_fano_sets, 30),
    ],
    ids=["DM", "TH", "SDTH", "SDFP"],
)
def test_G_of_a_published_family_is_its_known_dual(build_sets, build_expected, n):
    space = vsframe.learn(instances.build_dataset(build_sets(n)))
    assert len(space.G) == len(build_expected(n))
    assert get_hitting_sets(space) == sorted(map(sorted, build_expected(n)))


def test_duplicates_supersets_and_small_components_are_found_among_many_negatives():
    """Attribute 96 is only in redundant negatives, and 97 to 100 form two small components."""
    sets = instances.build_threshold_sets(96)
    sets += [*sets[::7], *(s | {96} for s in sets[::5]), {97}, {98, 99}, {99, 100}]
    random.Random(0).shuffle(sets)
    expected = [
        sorted(first | {97} | second)
        for first in instances.build_threshold_transversals(96)
        for second in ({99}, {98, 100})
    ]
    assert get_hitting_sets(vsframe.learn(instances.build_dataset(sets))) == sorted(expected)


@pytest.mark.parametrize(("max_height", "selected_fraction"), [(1, 0.9), (1, 0.3), (3, 0.9)])
def test_embedding_matches_the_heights_of_each_row(max_height, selected_fraction):
    rng = np.random.default_rng(max_height)
    value_counts = [1, 2, 3, 5, 20] * 3
    selected = rng.random(1500) < selected_fraction
    is_raised = selected[:, None] & (rng.random((1500, 15)) < 0.15)
    values = rng.integers(0, value_counts, (1500, 15)) * is_raised
    tables = [np.append(0, rng.integers(0, max_height + 1, count - 1)) for count in value_counts]
    schema = vsframe.Schema(vsframe.Integer(f"x{j}") for j in range(15))
    chains = [vsframe.Chain(f"x{j}", tables[j].take, top=max_height) for j in range(15)]
    embedding = ChainEmbedding(schema, chains, Instances.of(values.tolist(), schema), selected)
    points, group = embedding.compute_points([np.arange(1, max_height + 1)] * 15)
    expected = np.column_stack([tables[j][values[selected, j]] for j in range(15)])
    assert np.array_equal(points[group], expected)
    assert np.array_equal(points, np.unique(expected, axis=0))
    assert np.array_equal(embedding.is_at_floor(), ~expected.any(axis=1))
