"""The native .wsv format, which stores every field of an `Embedding`."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wordscope.core.counts.matrix import Counts, CountsMetadata
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.metadata import MetadataColumn
from wordscope.core.formats.base import Format, LoadOptions
from wordscope.core.io import container
from wordscope.core.io.schema import StoredStruct, encode_struct
from wordscope.core.progress import Progress
from wordscope.core.tokens import decode_vocabulary
from wordscope.core.utils.arrays import Array
from wordscope.core.vocabulary import Vocabulary

# Version 2 only adds optional keys and arrays, so contents of version 1, even packed ones, need no change.
VECTORS_FILE = container.FileType("vectors", [lambda contents: contents])


class EmbeddingMetadata(StoredStruct, frozen=True, omit_defaults=True):
    """The schema of `meta` in a .wsv file."""

    info: dict[str, Any]
    counts: CountsMetadata | None = None


def pack_embedding(embedding: Embedding, dtype: type = np.float32) -> container.Packed:
    """Return the stored metadata and arrays of `embedding`, with its vectors converted to `dtype`."""
    arrays = {
        "words": container.encode_json_array(embedding.vocabulary.stored_words),
        "columns": container.encode_json_array(
            {
                name: None if isinstance(cells, np.ndarray) else list(cells)
                for name, cells in embedding.columns.items()
            }
        ),
        "vectors": np.asarray(embedding.vectors, dtype),
    }
    if tokenizer_json := embedding.vocabulary.tokenizer_json:
        arrays["tokenizer"] = np.frombuffer(tokenizer_json.encode(), np.uint8)
    for index, cells in enumerate(embedding.columns.values()):
        if isinstance(cells, np.ndarray):
            arrays[f"columns/{index}"] = cells.view(np.uint8) if cells.dtype == bool else cells
    if dtype is np.float32:
        arrays["lengths"] = embedding.norms
    if embedding.context is not None:
        arrays["context"] = np.asarray(embedding.context, dtype)
    if embedding.frequencies is not None:
        arrays["frequencies"] = embedding.frequencies
    counts_metadata = None
    if embedding.counts is not None:
        counts_metadata, counts_arrays = embedding.counts.pack()
        arrays |= {f"counts/{name}": array for name, array in counts_arrays.items()}
    arrays |= {f"dictionary/{name}": array for name, array in embedding.dictionary.items()}
    return encode_struct(EmbeddingMetadata(dict(embedding.info), counts_metadata)), arrays


def _unpack_columns(contents: container.Contents, limit: int | None) -> dict[str, MetadataColumn]:
    """Return the metadata. Text is JSON, in which null stands for an array; uint8 holds booleans."""
    columns: dict[str, MetadataColumn] = {}
    stored = contents.decode_json("columns", dict[str, list[str] | None])
    for index, (name, texts) in enumerate(stored.items()):
        if texts is None:
            array = contents.get_array(f"columns/{index}")[:limit]
            columns[name] = array.astype(bool if array.dtype == np.uint8 else array.dtype)
        else:
            columns[name] = texts[:limit]
    return columns


def unpack_embedding(contents: container.Contents, limit: int | None = None) -> Embedding:
    """Return the first `limit` words, by default all, of the embedding that `pack_embedding` stored."""

    def get_optional_rows(name: str) -> Array | None:
        return None if (array := contents.get_optional_array(name)) is None else array[:limit]

    metadata = contents.decode_meta(EmbeddingMetadata)
    tokenizer = contents.get_optional_array("tokenizer")
    tokenizer_json = "" if tokenizer is None else tokenizer.tobytes().decode()
    embedding = Embedding(
        decode_vocabulary(Vocabulary(contents.decode_json("words", list[str], limit)), tokenizer_json),
        np.asarray(contents.get_array("vectors")[:limit], np.float32),
        get_optional_rows("context"),
        get_optional_rows("frequencies"),
        Counts.unpack(contents.select_prefix("counts/"), metadata.counts) if metadata.counts else None,
        _unpack_columns(contents, limit),
        metadata.info,
        contents.select_prefix("dictionary/").get_arrays(),
    )
    if (norms := get_optional_rows("lengths")) is not None:
        embedding.__dict__["norms"] = norms  # Fill the cache of the `norms` property.
    return embedding


def write_wsv(embedding: Embedding, path: Path, progress: Progress, *, compact: bool = False) -> None:
    """Write `embedding` to `path`; if `compact`, with float16 vectors and compressed counts."""
    meta, arrays = pack_embedding(embedding, np.float16 if compact else np.float32)
    compressed_names = [name for name in arrays if compact and name.startswith("counts/")]
    container.write_container(path, VECTORS_FILE, meta, arrays, progress, compressed_names)


def _read_wsv(options: LoadOptions) -> Embedding:
    unpack = partial(unpack_embedding, limit=options.limit)
    row_limits = dict.fromkeys(("vectors", "context"), options.limit)
    return container.read_container(options.path, VECTORS_FILE, unpack, options.progress, row_limits)


FORMAT = Format(
    "wordscope",
    lambda path, head, suffix: head.startswith(container.MAGIC),
    _read_wsv,
    {".wsv": write_wsv},
    requires_uncompressed=True,
)
