"""Loading and saving vectors. A format is a `Format` in a module here, and an entry in `_FORMAT_PATHS`."""

import pkgutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.formats.base import Format, LoadOptions, get_metadata_path
from wordscope.core.io.atomic import check_writable
from wordscope.core.io.dataset_directories import is_dataset_directory
from wordscope.core.io.streams import (
    HEAD_BYTES,
    PathLike,
    convert_read_errors,
    list_archive_members,
    open_source,
)
from wordscope.core.io.tables.roles import TablePreview
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tokens import decode_vocabulary
from wordscope.core.vocabulary import Vocabulary

# Tried in order and imported on demand, so that loading a .wsv file does not import pyarrow.
_FORMAT_PATHS = (
    "wsv:FORMAT",
    "unsupported:PICKLE",
    "unsupported:FASTTEXT",
    "transformer:FORMAT",
    "numpy_arrays:FORMAT",
    "binary:FORMAT",
    "tables:FORMAT",
)
_METADATA_SUFFIXES = (".csv", ".tsv", ".parquet")


def iter_formats() -> Iterator[Format]:
    """Import and yield the formats in detection order."""
    return (pkgutil.resolve_name(f"{__name__}.{import_path}") for import_path in _FORMAT_PATHS)


def _detect_format(options: LoadOptions) -> tuple[Format, LoadOptions]:
    """Return the format of `options.path`, and `options` with the archive member resolved."""
    path = options.path
    suffix = path.suffix.lower()
    raw_head = head = b""
    if not path.is_dir():
        with convert_read_errors(path), path.open("rb") as file:
            raw_head = head = file.read(HEAD_BYTES)
        if not head:
            raise InputError("{name} is empty.", name=path.name)
        members = list_archive_members(path)
        # NumPy and PyTorch files are zip archives, but are detected as a whole.
        if suffix != ".npz" and not any(member.endswith("data.pkl") for member in members):
            with open_source(path, options.member) as source:
                head, suffix = source.head, source.suffix
            options = replace(options, member=source.name) if members else options
    file_format = next(candidate for candidate in iter_formats() if candidate.matches(path, head, suffix))
    if file_format.requires_uncompressed and head != raw_head:
        raise InputError(
            "Decompress {name} first: {format} files need random access.",
            name=path.name,
            format=file_format.name,
        )
    return file_format, options


def _create_options(
    path: PathLike,
    encoding: str,
    member: str | None,
    words: PathLike | None,
    word_column: str | None = None,
    vector_columns: str | None = None,
) -> LoadOptions:
    return LoadOptions(
        Path(path),
        encoding=encoding,
        member=member,
        word_list_path=None if words is None else Path(words),
        word_column=word_column,
        vector_columns=vector_columns,
    )


def load(
    path: PathLike,
    *,
    limit: int | None = None,
    encoding: str = "utf-8",
    member: str | None = None,
    words: PathLike | None = None,
    word_column: str | None = None,
    vector_columns: str | None = None,
    whole_rows: bool = False,
    progress: Progress | None = None,
) -> Embedding:
    """Load word vectors in any supported format, which is detected from the contents.

    Args:
        path: A file, which may be compressed, or a Hugging Face model or dataset directory.
        limit: The maximum number of rows to read; by default all.
        encoding: The text encoding of the words.
        member: The archive member, array or column to read, if the file has several.
        words: The path of the word list, for a matrix that has no words.
        word_column: The name or 1-based number of the column of words, in a table or a word list.
        vector_columns: The vector's columns in a table: one column of lists, "FIRST:LAST", or "A,B,C".
        whole_rows: Whether to read the complete rows of a truncated file instead of raising an error.
        progress: Receives progress reports and warnings, and can cancel.

    Returns:
        An embedding whose `vectors` is a float32 matrix of shape (words, dimensions).

    Raises:
        InputError: The file is missing, invalid, truncated, ambiguous or too large, or `limit` is below 1.
    """
    if limit is not None and limit < 1:
        raise InputError("limit must be at least 1, not {limit}.", limit=limit)
    options = _create_options(path, encoding, member, words, word_column, vector_columns)
    file_format, options = _detect_format(
        replace(options, limit=limit, whole_rows=whole_rows, progress=progress or Progress())
    )
    with convert_read_errors(path):
        embedding = file_format.read(options)
    vocabulary = decode_vocabulary(embedding.vocabulary)
    return embedding if vocabulary is embedding.vocabulary else replace(embedding, vocabulary=vocabulary)


def preview_vectors(
    path: PathLike,
    *,
    encoding: str = "utf-8",
    member: str | None = None,
    words: PathLike | None = None,
    word_column: str | None = None,
    vector_columns: str | None = None,
) -> TablePreview | None:
    """Return the first rows of the table or word list that `load` would read, or None if there is none."""
    file_format, options = _detect_format(
        _create_options(path, encoding, member, words, word_column, vector_columns)
    )
    with convert_read_errors(path):
        return file_format.preview(options)


def list_input_files(
    path: PathLike, *, member: str | None = None, words: PathLike | None = None, encoding: str = "utf-8"
) -> list[Path]:
    """Return every file that `load` reads with these arguments, or may read if `path` cannot be loaded."""
    options = _create_options(path, encoding, member, words)
    paths = [options.path, *filter(None, [options.word_list_path])]
    with suppress(InputError), convert_read_errors(path):
        if is_dataset_directory(options.path):
            paths += sorted(options.path.rglob("*.arrow"))
        elif options.path.is_dir() or options.path.suffix == ".safetensors":
            directory = options.path if options.path.is_dir() else options.path.parent
            from wordscope.core.formats.transformer import STATIC_EMBEDDING_DIRECTORY, VOCABULARY_FILES

            for parent in (directory, directory / STATIC_EMBEDDING_DIRECTORY):
                paths += filter(Path.exists, (parent / name for name in VOCABULARY_FILES))
                paths += parent.glob("*.safetensors") if options.path.is_dir() else []
        else:
            file_format, options = _detect_format(options)
            paths += file_format.list_sidecars(options)
    return list(dict.fromkeys(paths))


def list_output_files(path: PathLike) -> list[Path]:
    """Return every file that `save` writes for `path`."""
    path = Path(path)
    return [path, get_metadata_path(path)] if path.suffix.lower() == ".tsv" else [path]


def list_dropped_parts(embedding: Embedding, path: PathLike) -> list[Message]:
    """Return a noun phrase for each part of `embedding` that the format of `path` does not store."""
    suffix = Path(path).suffix.lower()
    if suffix == ".wsv":
        return []
    columns = () if suffix in _METADATA_SUFFIXES else embedding.columns
    parts = {
        Message("context vectors"): embedding.context is not None,
        Message("word frequencies"): embedding.frequencies is not None,
        Message("co-occurrence counts"): embedding.counts is not None,
        Message("metadata columns ({names})", names=", ".join(columns)): bool(columns),
        Message("training settings"): bool(embedding.info),
        Message("the sense dictionary"): bool(embedding.dictionary),
        Message("the tokenizer"): bool(embedding.vocabulary.tokenizer_json),
    }
    return [part for part, is_present in parts.items() if is_present]


def _validate_sidecars(path: Path) -> None:
    """Raise `InputError` if saving to `path` would replace a sidecar that does not belong to `path` alone."""
    for sidecar in list_output_files(path)[1:]:
        if not sidecar.exists():
            continue
        check_writable(sidecar)
        owners = [
            sibling.name
            for sibling in path.parent.iterdir()
            if sibling.name.lower().startswith(path.stem.lower())
            and sibling.is_file()
            and any(file.exists() and file.samefile(sidecar) for file in list_input_files(sibling)[1:])
        ]
        if len(owners) != 1 or not path.exists() or not path.samefile(path.with_name(owners[0])):
            raise InputError(
                "Saving {name} would also replace {sidecar}, which is not exclusively its word list. "
                "Choose another name.",
                name=path.name,
                sidecar=sidecar.name,
            )


def get_output_format(path: PathLike) -> Format:
    """Return the format for the suffix of `path`; raise `InputError` if it is unknown or not writable."""
    check_writable(path)
    _validate_sidecars(Path(path))
    for file_format in iter_formats():
        if Path(path).suffix.lower() in file_format.writers:
            return file_format
    raise InputError(
        "Cannot infer the format from the name {name}. Its suffix must be one of {suffixes}.",
        name=Path(path).name,
        suffixes=", ".join(suffix for file_format in iter_formats() for suffix in file_format.writers),
    )


def save(embedding: Embedding, path: PathLike, progress: Progress | None = None) -> None:
    """Save word vectors atomically. Only .wsv stores context vectors, frequencies and counts.

    Args:
        embedding: The vectors to save.
        path: The output file. Its suffix is .wsv, .vec, .txt, .bin, .csv, .tsv, .npz or .parquet.
        progress: Receives progress reports and warnings, and can cancel.

    Raises:
        InputError: The suffix is unknown, `path` is not writable, the format cannot store a word,
            or the word list of a .tsv file would replace an unrelated file.
    """
    path = Path(path)
    if path.suffix.lower() != ".wsv" and (words := embedding.vocabulary.stored_words) is not embedding.words:
        embedding = replace(embedding, vocabulary=Vocabulary(words))
    get_output_format(path).writers[path.suffix.lower()](embedding, path, progress or Progress())
