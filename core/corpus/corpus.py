"""The `Corpus` type: a text as one array of word ids."""

from dataclasses import dataclass, field, replace

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Ints, compute_offsets
from wordscope.core.utils.parallel import map_parallel, split_range
from wordscope.core.vocabulary import Vocabulary

LINE_END = -1
DOCUMENT_UNITS = {"line": Message("line"), "block": Message("block"), "file": Message("file")}
_BLOCK_TOKENS = 1 << 20


@dataclass(frozen=True)
class Passage:
    """A span of consecutive tokens within one line."""

    words: list[str]
    highlighted_indices: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Corpus:
    """A tokenized text.

    Attributes:
        vocabulary: The words by descending frequency; a word's id is its row.
        frequencies: The number of occurrences of each word, shape (words,).
        ids: The word id of each token, with `LINE_END` at the start and after each line.
        file_ends: The position in `ids` after the end of each file.
        name: The display name.
        is_hard_wrapped: Whether the line breaks seem to be inside paragraphs, so that `join_lines` applies.
    """

    vocabulary: Vocabulary
    frequencies: Ints
    ids: Ints
    file_ends: Ints
    name: str = "text"
    is_hard_wrapped: bool = False
    _cache: dict[str, tuple[Ints, Ints]] = field(default_factory=dict, init=False, repr=False)

    @property
    def token_count(self) -> int:
        return int(self.frequencies.sum())

    def count_frequent_words(self, min_count: int) -> int:
        """Return the number of words that occur at least `min_count` times."""
        return int(np.count_nonzero(self.frequencies >= min_count))

    def limit_vocabulary(self, word_count: int, progress: Progress | None = None) -> Corpus:
        """Return this corpus with all tokens removed but those of the `word_count` most frequent words."""
        if word_count >= len(self.vocabulary):
            return self
        starts = sorted({*range(0, len(self.ids), _BLOCK_TOKENS), *self.file_ends.tolist()} - {len(self.ids)})
        stops = [*starts[1:], len(self.ids)]
        blocks = [self.ids[start:stop] for start, stop in zip(starts, stops, strict=True)]
        sizes = map_parallel(lambda block: np.count_nonzero(block < word_count), blocks, progress)
        offsets = compute_offsets(np.array(sizes))
        ids = np.empty(offsets[-1], np.int32)

        def copy_block(index: int) -> None:
            ids[offsets[index] : offsets[index + 1]] = blocks[index][blocks[index] < word_count]

        map_parallel(copy_block, range(len(blocks)), progress)
        file_ends = offsets[1:][np.searchsorted(stops, self.file_ends)]
        vocabulary = Vocabulary(self.vocabulary.words[:word_count])
        return Corpus(vocabulary, self.frequencies[:word_count], ids, file_ends, self.name)

    def join_lines(self) -> Corpus:
        """Return this corpus with line ends only around blank lines and at the ends of files."""
        is_word = self.ids != LINE_END
        positions = 1 + np.flatnonzero(is_word[:-2] & ~is_word[1:-1] & is_word[2:])
        positions = positions[~np.isin(positions, self.file_ends - 1)]
        file_ends = self.file_ends - np.searchsorted(positions, self.file_ends)
        return replace(self, ids=np.delete(self.ids, positions), file_ends=file_ends, is_hard_wrapped=False)

    def compute_document_offsets(self, unit: str) -> Ints:
        """Return the start in `ids` of each non-empty line, block or file (`unit`), then the last's end."""
        line_ends = boundaries = np.flatnonzero(self.ids == LINE_END)
        if unit != "line":
            blank_lines = line_ends[1:][np.diff(line_ends) == 1] if unit == "block" else line_ends[:0]
            boundaries = np.unique(np.concatenate([line_ends[:1], self.file_ends - 1, blank_lines]))
        preceding_token_counts = boundaries - np.searchsorted(line_ends, boundaries)
        return np.asarray(boundaries[np.unique(preceding_token_counts, return_index=True)[1]])

    def get_position_index(self, progress: Progress | None = None) -> tuple[Ints, Ints]:
        """Return the cached (offsets, positions); word w occurs at `positions[offsets[w]:offsets[w + 1]]`."""
        from wordscope.core.corpus.kernels import index_positions

        if "positions" not in self._cache:
            offsets = compute_offsets(self.frequencies)
            positions = np.empty(offsets[-1], np.int32)
            cursors = offsets.copy()
            for block in split_range(len(self.ids), 4 * _BLOCK_TOKENS):
                (progress or Progress()).raise_if_cancelled()
                index_positions(self.ids, block.start, block.stop, cursors, positions)
            self._cache["positions"] = offsets, positions
        return self._cache["positions"]

    def find_cooccurrence_passages(
        self, word: str, other_word: str, window: int, count: int = 200
    ) -> list[Passage]:
        """Return the first `count` passages in which `other_word` is within `window` tokens of `word`."""
        rare_id, frequent_id = sorted(map(self.vocabulary.get_row, (word, other_word)), reverse=True)
        offsets, positions = self.get_position_index()
        pairs = []
        for direction in (1, -1) if rare_id != frequent_id else (1,):
            centers = positions[offsets[rare_id] : offsets[rare_id + 1]]
            for distance in range(1, window + 1):
                shift = direction * distance
                centers = centers[self.ids[centers + shift] != LINE_END]
                hits = centers[self.ids[centers + shift] == frequent_id][:count]
                pairs += [(position, position + shift) for position in hits.tolist()]
        return [self.get_passage(pair) for pair in sorted(pairs)[:count]]

    def find_document_passages(
        self, word: str, unit: str, document_index: int, count: int = 200
    ) -> list[Passage]:
        """Return the first `count` passages with `word` in one document of `compute_document_offsets`."""
        start, stop = self.compute_document_offsets(unit)[document_index : document_index + 2]
        positions = start + np.flatnonzero(self.ids[start:stop] == self.vocabulary.get_row(word))
        return [self.get_passage((position,)) for position in positions[:count].tolist()]

    def get_passage(self, positions: tuple[int, ...], margin: int = 8) -> Passage:
        """Return the passage that highlights `positions`, with up to `margin` tokens on each side."""
        start, stop = min(positions), max(positions) + 1
        while start > min(positions) - margin and self.ids[start - 1] != LINE_END:
            start -= 1
        while stop <= max(positions) + margin and self.ids[stop] != LINE_END:
            stop += 1
        words = self.vocabulary.get_words(self.ids[start:stop])
        return Passage(words, tuple(position - start for position in positions))

    def merge_words(self, first: str, second: str) -> Corpus:
        """Return this corpus with the words `first` and `second` replaced by the word "first+second"."""
        first_id, second_id = self.vocabulary.get_row(first), self.vocabulary.get_row(second)
        if first_id == second_id:
            raise InputError("Choose two different words to merge.")
        words = list(self.vocabulary)
        words[first_id] = f"{words[first_id]}+{words[second_id]}"
        frequencies = self.frequencies.copy()
        frequencies[first_id] += frequencies[second_id]
        frequencies[second_id] = 0
        order, new_ids = sort_by_frequency(frequencies)
        new_ids[second_id] = new_ids[first_id]
        vocabulary = Vocabulary(words[row] for row in order[:-1])
        return replace(
            self, vocabulary=vocabulary, frequencies=frequencies[order[:-1]], ids=new_ids[self.ids]
        )


def sort_by_frequency(frequencies: Ints) -> tuple[Ints, Ints]:
    """Return the ids by descending frequency, and an old-to-new id table that maps `LINE_END` to itself."""
    order = np.argsort(-frequencies, kind="stable")
    new_ids = np.full(len(order) + 1, LINE_END, np.int32)
    new_ids[order] = np.arange(len(order))
    return order, new_ids
