"""The `Embedding` type: words, their vectors and their metadata."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wordscope.core.embedding.metadata import MetadataColumn
from wordscope.core.embedding.quantized_index import QuantizedIndex
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import (
    Array,
    Floats,
    Ints,
    compute_reciprocals,
    compute_row_norms,
    normalize_rows,
)
from wordscope.core.utils.caching import shared_property
from wordscope.core.utils.memory import require_memory
from wordscope.core.utils.parallel import map_parallel, split_range
from wordscope.core.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wordscope.core.counts.matrix import Counts

ROLES = ("average", "centre", "context")
_NORM_BLOCK_VALUES = 8_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """An immutable set of word vectors. `embedding[word]` returns a copy of one vector.

    In a token table, the vector of a word of several tokens is the mean of theirs.

    Attributes:
        vocabulary: The words, in row order.
        vectors: float32, shape (words, dimensions). If `context` is set, these are the average of the
            center and context vectors.
        context: The context vectors, shape (words, dimensions), if the model has them.
        frequencies: The corpus frequency of each word, shape (words,), if known.
        counts: The co-occurrence counts of the training corpus, if stored.
        columns: Metadata by column name, one value per word: a list of text, or an array of numbers.
        info: JSON values that describe how the model was trained.
        dictionary: The arrays of a stored sense dictionary, by name.

    Raises:
        InputError: `vectors` is not a non-empty matrix with one row per word.
    """

    vocabulary: Vocabulary
    vectors: Floats
    context: Floats | None = None
    frequencies: Ints | None = None
    counts: Counts | None = None
    columns: Mapping[str, MetadataColumn] = field(default_factory=dict)
    info: Mapping[str, Any] = field(default_factory=dict)
    dictionary: Mapping[str, Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.vocabulary) or not self.vectors.size:
            raise InputError(
                "vectors must be a non-empty matrix with a row per word ({count:,}), got shape {shape}.",
                count=len(self.vocabulary),
                shape=self.vectors.shape,
            )

    @classmethod
    def of(cls, words: Iterable[str], vectors: Any) -> Embedding:
        """Create an embedding from words and a matrix.

        Args:
            words: Distinct words.
            vectors: Array-like of shape (words, dimensions). A contiguous float32 array is not copied and
                must not be modified afterwards.

        Returns:
            The embedding, with no metadata.

        Raises:
            InputError: A word is repeated, a value is not finite, or the shape does not match `words`.
        """
        embedding = cls(Vocabulary(words), np.ascontiguousarray(vectors, np.float32))
        index = embedding.vocabulary.index
        if len(index) != len(embedding):
            duplicate = next(word for row, word in enumerate(embedding.words) if index[word] != row)
            raise InputError("words must be distinct, but “{word}” occurs more than once.", word=duplicate)
        if not np.isfinite(embedding.vectors).all():
            raise InputError("vectors must not contain NaN or infinity.")
        return embedding

    def __len__(self) -> int:
        return len(self.vectors)

    def __contains__(self, word: object) -> bool:
        return word in self.vocabulary

    def __getitem__(self, word: str) -> Floats:
        return np.asarray(self.vectors[list(self.vocabulary.get_rows(word))].mean(axis=0))

    def __repr__(self) -> str:
        return f"<Embedding of {len(self):,} words x {self.dimensions} dimensions>"

    @property
    def words(self) -> list[str]:
        """The words, in row order."""
        return self.vocabulary.words

    @property
    def dimensions(self) -> int:
        """The number of columns of `vectors`."""
        return int(self.vectors.shape[1])

    @shared_property
    def norms(self) -> Floats:
        """The Euclidean norm of each vector."""
        blocks = split_range(len(self), _NORM_BLOCK_VALUES // self.dimensions)
        return np.concatenate(map_parallel(lambda block: compute_row_norms(self.vectors[block]), blocks))

    @shared_property
    def inverse_norms(self) -> Floats:
        """`1 / norms`, with 0 for a zero vector."""
        return compute_reciprocals(self.norms)

    @shared_property
    def zero_rows(self) -> Ints:
        """The rows of the zero vectors, which rankings exclude."""
        return np.flatnonzero(self.norms == 0)

    @shared_property
    def quantized_index(self) -> QuantizedIndex:
        return QuantizedIndex(self.vectors, self.inverse_norms)

    def warm_caches(self) -> Embedding:
        """Compute the norms and word index that every query needs, and return this embedding."""
        _ = self.inverse_norms, self.vocabulary.index
        return self

    def prepare(self, progress: Progress | None = None) -> None:
        """Build all search indexes now. Other threads may search meanwhile.

        Args:
            progress: Receives the progress reports and can cancel the work.

        Raises:
            Cancelled: `progress` was cancelled.
        """
        _ = self.zero_rows
        self.vocabulary.build_indexes(progress)
        self.quantized_index.build_codes(progress)

    def get_unit_vectors(self, rows: Any) -> Floats:
        """Return `vectors[rows]` scaled to unit norm."""
        return np.asarray(self.vectors[rows] * self.inverse_norms[rows][..., None])

    def compute_word_directions(self, words: Iterable[str]) -> Floats:
        """Return `self[word]` scaled to unit norm for each of `words`, shape (words, dimensions)."""
        vectors = np.array([self[word] for word in words], np.float32)
        return normalize_rows(vectors.reshape(-1, self.dimensions))

    def select_words(self, words: Iterable[str]) -> Embedding:
        """Return an embedding of only `words`, with one row each even for a word of several tokens."""
        labels = list(dict.fromkeys(map(self.vocabulary.get_label, words)))
        return Embedding(Vocabulary(labels), np.array([self[label] for label in labels]))

    def append_split_words(self, words: Iterable[str]) -> Embedding:
        """Return a copy with a row for each of `words` that is a mean of several rows; `self` if none is."""
        labels = self.vocabulary.resolve_labels(words)[0]
        if not (split_words := [label for label in labels if label not in self]):
            return self
        require_memory(self.vectors.nbytes, split_words[0], Message("Use words that are a single token."))
        vectors = np.vstack([self.vectors, *(self[word] for word in split_words)])
        return Embedding(self.vocabulary.append_words(split_words), vectors)

    def using(self, role: str) -> Embedding:
        """Select which of the model's vectors to use.

        Args:
            role: "centre", "context", or "average" for the mean of the two, which is this embedding.

        Returns:
            An embedding whose `vectors` are those of `role`.

        Raises:
            InputError: `role` is unknown, or the model has no context vectors.
        """
        if role not in ROLES:
            raise InputError("role must be one of {roles}, not {role!r}.", roles=", ".join(ROLES), role=role)
        if role == "average":
            return self
        if self.context is None:
            raise InputError("This model has one vector per word, not a centre and a context vector.")
        vectors = self.context if role == "context" else 2 * self.vectors - self.context
        return replace(self, vectors=vectors, context=None)

    def limit_vocabulary(self, word_count: int) -> Embedding:
        """Return an embedding of the first `word_count` words that shares this one's arrays."""
        if word_count >= len(self):
            return self
        return replace(
            self,
            vocabulary=self.vocabulary.truncate(word_count),
            vectors=self.vectors[:word_count],
            context=None if self.context is None else self.context[:word_count],
            frequencies=None if self.frequencies is None else self.frequencies[:word_count],
            columns={name: values[:word_count] for name, values in self.columns.items()},
        )
