"""The Parquet writer: a column of words, a column of fixed-size lists, and the typed metadata."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.formats.base import iter_row_blocks
from wordscope.core.formats.metadata_columns import rename_reserved
from wordscope.core.io.atomic import open_atomic
from wordscope.core.progress import Progress


def write_parquet(embedding: Embedding, path: Path, progress: Progress) -> None:
    from pyarrow import parquet

    fields = {"word": pa.string(), "vector": pa.list_(pa.float32(), embedding.dimensions)}
    metadata = rename_reserved(embedding.columns, list(fields))
    types = [
        pa.from_numpy_dtype(values.dtype) if isinstance(values, np.ndarray) else pa.string()
        for values in metadata.values()
    ]
    schema = pa.schema(fields | dict(zip(metadata, types, strict=True)))
    with (
        open_atomic(path) as file,
        parquet.ParquetWriter(file, schema, use_dictionary=False, write_page_checksum=True) as writer,
    ):
        for rows in iter_row_blocks(embedding, progress):
            vectors = pa.FixedSizeListArray.from_arrays(embedding.vectors[rows].ravel(), embedding.dimensions)
            cells = [pa.array(values[rows], from_pandas=True) for values in metadata.values()]
            writer.write_table(pa.table([embedding.words[rows], vectors, *cells], schema=schema))
