"""Parquet files. Their columns are read like those of a data frame."""

import pyarrow as pa
import pyarrow.parquet

from vsframe.data.python_input import encode_table
from vsframe.errors import BadInput
from vsframe.io.raw_table import RawTable

MAX_CELLS = 500_000_000


def read_parquet(content: bytes, name: str) -> RawTable:
    """Read `content`, of file `name`, without the index that pandas stores after the columns."""
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
            raise BadInput(f"it has over {MAX_CELLS:,} cells, the limit")
        index_names = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        names = sorted(file.schema_arrow.names, key=lambda column: column not in index_names)
        names = [column for column in names if not column.startswith("__index_level_")]
        table = encode_table(file.read().select(names))
    except (pa.ArrowException, OSError, ValueError, LookupError, OverflowError) as error:
        cause = str(error).strip().rstrip(".")
        raise BadInput(f"{name} cannot be read as Parquet: {cause}. Export it again.") from None
    return RawTable.from_columns(name, table.header, table.columns, decimal=".")
