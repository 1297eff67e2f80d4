"""Detection of two-word collocations, such as new_york, by normalized PMI (Bouma 2009)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wordscope.core.corpus.corpus import Corpus, sort_by_frequency
from wordscope.core.corpus.kernels import count_bigrams, find_bigram_positions, select_disjoint_bigrams
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Bools, Ints, compute_offsets
from wordscope.core.utils.parallel import map_parallel, split_by_offsets, split_range
from wordscope.core.vocabulary import Vocabulary

MIN_NPMI = 0.5
MIN_PHRASE_COUNT = 5
_BLOCK_TOKENS = 1 << 21


@dataclass(frozen=True)
class PhraseOccurrences:
    """Non-overlapping occurrences of phrases in a corpus.

    Attributes:
        bigrams: The ids of the two words of each phrase, shape (phrases, 2).
        positions: The ascending position in `Corpus.ids` of the first word of each occurrence.
        indices: The row of `bigrams` for each occurrence.
    """

    bigrams: Ints
    positions: Ints
    indices: Ints

    def count_phrases(self) -> Ints:
        """Return the number of occurrences of each row of `bigrams`."""
        return np.bincount(self.indices, minlength=len(self.bigrams))

    def select_occurrences(self, selection: Bools) -> PhraseOccurrences:
        """Return the occurrences where `selection` is true."""
        return PhraseOccurrences(self.bigrams, self.positions[selection], self.indices[selection])


def find_phrases(
    corpus: Corpus, min_count: int, is_excluded: Callable[[str], bool], progress: Progress
) -> PhraseOccurrences:
    """Return the bigrams with an NPMI of at least `MIN_NPMI` that can be joined at least `min_count` times.

    A phrase contains no word for which `is_excluded` is true, and never crosses the end of a line.
    """
    progress.report_step(Message("Finding phrases"), 0)
    min_count = max(min_count, MIN_PHRASE_COUNT)
    is_eligible = np.zeros(len(corpus.vocabulary), bool)
    frequent_words = corpus.vocabulary.words[: corpus.count_frequent_words(min_count)]
    is_eligible[: len(frequent_words)] = [not is_excluded(word) for word in frequent_words]
    words = np.flatnonzero(is_eligible)
    index = corpus.get_position_index(progress)
    tables = map_parallel(
        lambda block: count_bigrams(corpus.ids, *index, words[block], is_eligible, min_count),
        split_by_offsets(compute_offsets(corpus.frequencies[words]), _BLOCK_TOKENS) if len(words) else [],
        progress,
    )
    table = np.concatenate([np.empty((0, 3), np.int64), *tables])
    table = table[np.lexsort((table[:, 1], table[:, 0]))]
    joint = np.log(table[:, 2] / corpus.token_count)
    scores = np.log(corpus.frequencies[table[:, :2]] / corpus.token_count).sum(axis=1) / joint - 1
    bigrams = table[scores >= MIN_NPMI, :2]
    scores = scores[scores >= MIN_NPMI]

    progress.report_step(Message("Finding phrases"), 0.5)
    row_offsets = compute_offsets(np.bincount(bigrams[:, 0], minlength=len(corpus.vocabulary)))
    second_words = bigrams[:, 1].astype(np.int32)
    matches = map_parallel(
        lambda block: find_bigram_positions(corpus.ids, block.start, block.stop, row_offsets, second_words),
        split_range(len(corpus.ids), _BLOCK_TOKENS),
        progress,
    )
    positions, indices = map(np.concatenate, zip(*matches, strict=True))
    phrases = PhraseOccurrences(bigrams, positions, indices)
    phrases = phrases.select_occurrences(select_disjoint_bigrams(positions, scores[indices]))
    return phrases.select_occurrences(phrases.count_phrases()[phrases.indices] >= min_count)


def join_phrases(corpus: Corpus, phrases: PhraseOccurrences, progress: Progress) -> Corpus:
    """Return `corpus` with each occurrence of `phrases` as one token, its words joined by an underscore."""
    word_ids = dict(corpus.vocabulary.index)
    words = corpus.vocabulary.words
    # The text may already contain the joined form, which then keeps its id.
    phrase_ids = np.array(
        [
            word_ids.setdefault(f"{words[first]}_{words[second]}", len(word_ids))
            for first, second in phrases.bigrams
        ],
        np.int32,
    )
    phrase_counts = phrases.count_phrases()
    frequencies = np.pad(corpus.frequencies, (0, len(word_ids) - len(words)))
    np.add.at(frequencies, phrase_ids, phrase_counts)
    np.subtract.at(frequencies, phrases.bigrams, phrase_counts[:, None])
    order, new_ids = sort_by_frequency(frequencies)
    order = order[frequencies[order] > 0]
    second_positions = phrases.positions + 1
    ids = np.delete(corpus.ids, second_positions)
    ids[phrases.positions - np.arange(len(phrases.positions))] = phrase_ids[phrases.indices]
    blocks = split_range(len(ids), _BLOCK_TOKENS)
    map_parallel(lambda block: ids.__setitem__(block, new_ids[ids[block]]), blocks, progress)
    file_ends = corpus.file_ends - np.searchsorted(second_positions, corpus.file_ends)
    all_words = list(word_ids)
    vocabulary = Vocabulary(all_words[word_id] for word_id in order.tolist())
    return Corpus(vocabulary, frequencies[order], ids, file_ends, corpus.name)
