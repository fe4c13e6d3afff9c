"""Sets of small integers as bits, in three interchangeable forms.

Flags are a Boolean array. Words are int64 values, for kernels: element i is bit `i % 64` of word
`i // 64`, and unused bits are zero. A mask is a Python integer in which element i is bit i.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

BIT = np.left_shift(np.uint64(1), np.arange(64, dtype=np.uint64)).view(np.int64)
"""BIT[i] has bit i set. `1 << 63` would overflow int64 when a kernel is interpreted."""


def count_words(bit_count: int) -> int:
    """Return the number of words that hold `bit_count` bits, which is at least 1."""
    return max(1, -(-bit_count // 64))


def pack_rows(flags: NDArray[Any]) -> NDArray[Any]:
    """Convert `flags` to words along the last axis."""
    column_count = flags.shape[-1]
    packed = np.zeros((*flags.shape[:-1], 8 * count_words(column_count)), np.uint8)
    packed[..., : -(-column_count // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view("<i8")


def unpack_rows(words: NDArray[Any], column_count: int) -> NDArray[Any]:
    """Convert `words` along the last axis to `column_count` values of 0 or 1, as uint8."""
    return np.unpackbits(words.view(np.uint8), axis=-1, count=column_count, bitorder="little")


def count_elements(words: NDArray[Any]) -> NDArray[Any]:
    """Return the number of set bits in each row of the matrix `words`."""
    counts: NDArray[Any] = np.einsum("ij->i", np.bitwise_count(words.view("<u8")), dtype=np.int64)
    return counts


def transpose_words(words: NDArray[Any]) -> NDArray[Any]:
    """Transpose the bit matrix `words`: the result has a row of words for each of its bits."""
    byte_rows = np.ascontiguousarray(np.ascontiguousarray(words).view(np.uint8).T)
    transposed = np.empty((8 * len(byte_rows), count_words(len(words))), np.int64)
    for bit in range(8):
        transposed[bit::8] = pack_rows(byte_rows & (1 << bit))
    return transposed


def to_integers(words: NDArray[Any]) -> list[int]:
    """Convert each row of the matrix `words` to a mask."""
    return [
        int.from_bytes(row, "little")
        for row in words.view(f"V{8 * words.shape[1]}").ravel().tolist()
    ]


def to_words(sets: Sequence[int], bit_count: int) -> NDArray[Any]:
    """Convert each mask of `sets`, whose elements are below `bit_count`, to a row of words."""
    word_count = count_words(bit_count)
    joined = bytearray().join([mask.to_bytes(8 * word_count, "little") for mask in sets])
    return np.frombuffer(joined, "<i8").reshape(len(sets), word_count)


def flags_to_mask(flags: NDArray[Any]) -> int:
    """Convert the vector `flags` to a mask."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def mask_to_flags(mask: int, bit_count: int) -> NDArray[np.bool_]:
    """Convert `mask` to a vector of `bit_count` flags."""
    return unpack_rows(to_words([mask], bit_count)[0], bit_count).view(bool)


def iter_elements(mask: int) -> Iterator[int]:
    """Yield the elements of `mask` in increasing order. Each step is linear in its length."""
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def find_components(sets: Iterable[int]) -> list[int]:
    """Group the masks in `sets` that are connected by shared elements, and return their unions."""
    unions: list[int] = []
    for mask in sets:
        if not unions or mask & ~unions[-1]:
            disjoint = [union for union in unions if not union & mask]
            unions = [*disjoint, mask | sum(union for union in unions if union & mask)]
    return unions
