"""Arrow arrays as columns. Their buffers are read directly, since `to_numpy` imports pandas."""

from typing import Any

import numpy as np

from vsframe.data.column import Array, Column, to_object_array


def encode_arrow_text(cells: Any) -> Column:
    """Encode `cells`, an Arrow array of strings that may be chunked or dictionary-encoded."""
    import pyarrow as pa

    if not pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_encode()
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.unify_dictionaries().combine_chunks()
    if isinstance(cells.type.value_type, pa.BaseExtensionType):  # such as the bins of pandas.cut
        raise TypeError("Arrow does not convert extension values back to their Python type")
    indices = cells.indices if cells.indices.type == pa.int32() else cells.indices.cast(pa.int32())
    values = to_object_array(cells.dictionary.to_pylist())
    return Column(values, to_numpy_array(indices, np.int32, -1))


def to_numpy_array(cells: Any, dtype: type, missing: float) -> Array:
    """View the Arrow array `cells` as `dtype`, with `missing` in place of each null."""
    validity, data = cells.buffers()
    rows = slice(cells.offset, cells.offset + len(cells))
    array: Array = np.frombuffer(data, dtype, rows.stop)[rows]
    if not cells.null_count:
        return array
    is_known = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[rows]
    return np.where(is_known, array, missing)
