"""The pipe's format: a line of JSON, then the bytes of each array. The child replies with `READY_LINE`."""

from typing import IO, Any

import msgspec
import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.formats.wsv import pack_embedding, unpack_embedding
from wordscope.core.io.container import Contents

READY_LINE = b"wordscope: the window is open\n"


class _Header(msgspec.Struct):
    name: str
    meta: dict[str, Any]
    arrays: dict[str, tuple[str, tuple[int, ...]]]  # The data type and the shape, by name.


def write_embedding(stream: IO[bytes], name: str, embedding: Embedding) -> None:
    meta, arrays = pack_embedding(embedding)
    layouts = {key: (array.dtype.str, array.shape) for key, array in arrays.items()}
    stream.write(msgspec.json.encode(_Header(name, meta, layouts)) + b"\n")
    for array in arrays.values():
        stream.write(array.ravel().view(np.uint8).data)


def read_embedding(stream: IO[bytes]) -> tuple[str, Embedding]:
    """Return the name and the embedding that `write_embedding` wrote."""
    header = msgspec.json.decode(stream.readline(), type=_Header)
    arrays = {}
    for key, (dtype, shape) in header.arrays.items():
        byte_count = int(np.prod(shape)) * np.dtype(dtype).itemsize
        arrays[key] = np.frombuffer(stream.read(byte_count), dtype).reshape(shape)
    return header.name, unpack_embedding(Contents(header.meta, {}).replace_parts(arrays=arrays))
