"""UMAP layouts on disk, keyed by a hash of their vectors."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from xxhash import xxh3_64

from wordscope.core.analysis.projection.umap import LAYOUT_VERSION, compute_umap
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.io.container import Contents, FileType, read_container, write_container
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints
from wordscope.core.utils.parallel import split_range
from wordscope.core.utils.paths import get_cache_directory

LAYOUT_SUFFIX = ".layout"
MAX_CACHE_BYTES = 200_000_000
_MIN_FILE_BYTES = 100_000  # A smaller file counts as this size, which bounds the number of files.
_LAYOUT_FILE = FileType("layout")
_STEPS_PER_UNIT = 256  # Coordinates are stored as int16, and `compute_umap` keeps them within ±128.
_BLOCK_VALUE_COUNT = 2_000_000


def get_layout_name(embedding: Embedding, rows: Ints | None, progress: Progress) -> str:
    """Return the file name of the layout of `rows`, or of all words if None."""
    row_count = len(embedding) if rows is None else len(rows)
    digest = xxh3_64(f"{LAYOUT_VERSION} {row_count} {embedding.dimensions}".encode())
    for block in split_range(row_count, _BLOCK_VALUE_COUNT // embedding.dimensions):
        progress.raise_if_cancelled()
        digest.update(np.ascontiguousarray(embedding.vectors[block if rows is None else rows[block]]).data)
    return digest.hexdigest() + LAYOUT_SUFFIX


def _encode_points(points: Floats) -> Ints:
    return np.rint(points * _STEPS_PER_UNIT).clip(-32767, 32767).astype(np.int16)


def _decode_points(codes: Ints) -> Floats:
    return codes * np.float32(1 / _STEPS_PER_UNIT)


def write_layout(path: Path, points: Floats) -> None:
    """Write `points`, shape (rows, 2), to `path`."""
    write_container(path, _LAYOUT_FILE, {}, {"points": _encode_points(points)})


def _decode_layout(contents: Contents) -> Floats:
    return _decode_points(contents.get_array("points"))


def _evict_layouts(directory: Path) -> None:
    """Delete the least recently used layouts beyond `MAX_CACHE_BYTES`."""
    statuses = {path: path.stat() for path in directory.glob(f"*{LAYOUT_SUFFIX}")}
    total_bytes = 0
    for path in sorted(statuses, key=lambda path: -statuses[path].st_mtime_ns):
        total_bytes += max(statuses[path].st_size, _MIN_FILE_BYTES)
        if total_bytes > MAX_CACHE_BYTES:
            path.unlink()


def load_umap(
    embedding: Embedding, rows: Ints | None, progress: Progress, bundled_directory: Path | None = None
) -> Floats:
    """Return `compute_umap`'s layout from `bundled_directory` or the cache, or compute and cache it.

    A damaged file is recomputed, and an unwritable cache is skipped.
    """
    name = get_layout_name(embedding, rows, progress)
    cache_path = get_cache_directory() / "layouts" / name
    if bundled_directory and (bundled_directory / name).exists():
        return read_container(bundled_directory / name, _LAYOUT_FILE, _decode_layout)
    with suppress(OSError, InputError):
        os.utime(cache_path)
        return read_container(cache_path, _LAYOUT_FILE, _decode_layout)
    points = _decode_points(_encode_points(compute_umap(embedding, rows, progress)))
    with suppress(OSError, InputError):
        cache_path.parent.mkdir(parents=True, exist_ok=True)
        write_layout(cache_path, points)
        _evict_layouts(cache_path.parent)
    return points
