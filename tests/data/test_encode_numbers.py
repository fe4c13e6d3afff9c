"""Long numeric columns are encoded as `np.unique` encodes them."""

import numpy as np
import pytest

from vsframe.data.column import encode_numbers

ROW_COUNT = 8192

GENERATORS = {
    "signed": lambda rng: rng.normal(size=ROW_COUNT),
    "repeated": lambda rng: rng.choice([-0.0, 0.0, 0.5, 1e-300], ROW_COUNT),
    "low_bits_differ": lambda rng: np.append(1 + rng.integers(99, size=ROW_COUNT) * 2.0**-52, -1e9),
    "large_integers": lambda rng: np.append(2**61 + rng.integers(99, size=ROW_COUNT), -(2**61)),
    "float32": lambda rng: rng.random(ROW_COUNT, np.float32),
}


@pytest.mark.parametrize("name", GENERATORS)
def test_long_column_matches_numpy_unique(name):
    cells = GENERATORS[name](np.random.default_rng(0))
    original = cells.copy()
    expected_values, expected_codes = np.unique(cells, return_inverse=True)
    column = encode_numbers(cells)
    assert np.array_equal(column.values, expected_values)
    assert np.array_equal(column.codes, expected_codes)
    assert np.array_equal(cells, original)
