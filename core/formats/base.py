"""The interface of a vector format, and the helpers that the writers share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError, quote_text
from wordscope.core.io.tables.roles import TablePreview
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.parallel import split_range


@dataclass(frozen=True)
class LoadOptions:
    """The arguments of `load`."""

    path: Path
    limit: int | None = None
    encoding: str = "utf-8"
    member: str | None = None
    word_list_path: Path | None = None
    whole_rows: bool = False
    progress: Progress = field(default_factory=Progress)
    word_column: str | None = None
    vector_columns: str | None = None


@dataclass(frozen=True)
class Format:
    name: str
    # Takes the path, the first decompressed bytes, and the suffix before any compression suffix.
    matches: Callable[[Path, bytes, str], bool]
    read: Callable[[LoadOptions], Embedding]
    writers: Mapping[str, Callable[[Embedding, Path, Progress], None]] = field(
        default_factory=dict
    )  # By suffix.
    requires_uncompressed: bool = False
    # Returns the files besides `path` that `read` reads.
    list_sidecars: Callable[[LoadOptions], list[Path]] = lambda options: []
    # Returns the table whose columns have roles, if there is one.
    preview: Callable[[LoadOptions], TablePreview | None] = lambda options: None


def compute_block_size(dimensions: int) -> int:
    """Return the number of rows to read or write at a time."""
    return min(20_000, 1_000_000 // dimensions)


def iter_row_blocks(embedding: Embedding, progress: Progress) -> Iterator[slice]:
    """Yield the rows of `embedding` in blocks, reporting the progress of saving."""
    for block in split_range(len(embedding), compute_block_size(embedding.dimensions)):
        progress.report_step(Message("Saving"), block.start / len(embedding))
        yield block


def number_repeats(names: Sequence[str]) -> list[str]:
    """Return `names` made distinct: each repeat gets the next unused suffix of " (2)", " (3)" and so on."""
    used = set(names)
    last_numbers: dict[str, int] = {}
    distinct_names = []
    for name in names:
        distinct_name = name
        if name in last_numbers:
            while distinct_name in used:
                last_numbers[name] += 1
                distinct_name = f"{name} ({last_numbers[name]})"
            used.add(distinct_name)
        last_numbers.setdefault(name, 1)
        distinct_names.append(distinct_name)
    return distinct_names


def get_metadata_path(matrix_path: Path) -> Path:
    """Return the path of the word list that the Embedding Projector format has beside `matrix_path`."""
    return matrix_path.with_name(f"{matrix_path.stem}_metadata.tsv")


def validate_words(words: Sequence[str], forbidden_chars: str, format_name: str) -> None:
    """Raise `InputError` if any of `words` is empty or contains one of `forbidden_chars`."""
    joined = "".join(words)
    if "" in words or any(char in joined for char in forbidden_chars):
        invalid_words = [word for word in words if not word or any(char in word for char in forbidden_chars)]
        raise create_unsupported_words_error(invalid_words, format_name)


def create_unsupported_words_error(words: Sequence[str], format_name: str) -> InputError:
    return InputError(
        "{format} cannot store {word} (unsupported words: {word_count:,}). "
        "Save as .wsv or .parquet, which store any word.",
        format=format_name,
        word=quote_text(words[0]),
        word_count=len(words),
    )
