import numpy as np
import pytest

from vsframe.runtime import bitset


@pytest.mark.parametrize("bit_count", [0, 1, 63, 64, 65, 200])
def test_flags_words_and_masks_convert_both_ways(bit_count):
    flags = np.random.default_rng(bit_count).random((5, bit_count)) < 0.5
    masks = [sum(1 << i for i, flag in enumerate(row) if flag) for row in flags]
    words = bitset.pack_rows(flags)
    assert bitset.to_integers(words) == masks
    assert np.array_equal(bitset.to_words(masks, bit_count), words)
    assert np.array_equal(bitset.unpack_rows(words, bit_count), flags)
    assert bitset.count_elements(words).tolist() == flags.sum(axis=1).tolist()
    assert np.array_equal(bitset.transpose_words(words)[:bit_count], bitset.pack_rows(flags.T))
    for row, mask, row_words in zip(flags, masks, words, strict=True):
        assert bitset.flags_to_mask(row) == mask
        assert np.array_equal(bitset.pack_rows(row), row_words)
        assert np.array_equal(bitset.mask_to_flags(mask, bit_count), row)
        assert list(bitset.iter_elements(mask)) == np.flatnonzero(row).tolist()


def test_components_join_sets_that_share_elements():
    assert sorted(bitset.find_components([0b11, 0b11000, 0b100000, 0b1010])) == [0b11011, 0b100000]
