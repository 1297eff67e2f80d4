"""Word-word and word-document counts of a corpus."""

from collections.abc import Iterable, Sequence

import numpy as np

from wordscope.core.corpus.corpus import LINE_END, Corpus
from wordscope.core.counts.marginals import Marginals
from wordscope.core.counts.matrix import Counts, build_csr_matrix
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.settings import Option
from wordscope.core.utils.arrays import Floats, Ints, Sparse, compute_offsets
from wordscope.core.utils.memory import require_memory
from wordscope.core.utils.parallel import map_lazily, split_by_offsets
from wordscope.core.vocabulary import Vocabulary

WEIGHTINGS = {"flat": Message("Flat"), "ramped": Message("Ramped"), "harmonic": Message("Harmonic")}
MAX_WINDOW = 100
DEFAULT_VOCABULARY_SIZE = 8000
_PAIRS_PER_BLOCK = 4_000_000


def compute_window_weights(window: int, weighting: str) -> Floats:
    """Return the weight of a context word at distances 1 to `window`, or raise `InputError`."""
    Option(int, Message("Window"), Message("Window"), 1, MAX_WINDOW, {}).validate("window", window)
    Option(str, Message("Weighting"), Message("Weighting"), 0, 0, WEIGHTINGS).validate("weighting", weighting)
    distances = np.arange(1.0, window + 1)
    return {"flat": np.ones(window), "ramped": distances[::-1].copy(), "harmonic": 1 / distances}[weighting]


def _compute_window_sums(corpus: Corpus, weights: Floats, progress: Progress) -> Floats:
    """Return the sum of each word's row over all contexts: its full windows, minus what line ends cut off."""
    sums = corpus.frequencies * (2 * weights.sum())
    line_ends = np.flatnonzero(corpus.ids == LINE_END)
    for direction, positions in ((1, line_ends[:-1]), (-1, line_ends[1:])):
        for index in range(len(weights)):
            progress.raise_if_cancelled()
            positions = positions[corpus.ids[positions + direction] != LINE_END] + direction
            sums -= np.bincount(corpus.ids[positions], minlength=len(sums)) * weights[index:].sum()
    return np.asarray(sums.round(6).clip(0))


def _stack_row_blocks(
    blocks: Iterable[tuple[Ints, Ints, Floats]], block_count: int, column_count: int, progress: Progress
) -> Sparse:
    """Concatenate `blocks` of (row sizes, columns, values) into one CSR matrix."""
    pending = []
    for block in blocks:
        pending.append(block)
        progress.report_step(Message("Counting"), len(pending) / block_count)
    offsets = compute_offsets(np.concatenate([row_sizes for row_sizes, _, _ in pending]))
    stop = cell_count = int(offsets[-1])
    require_memory(
        12.0 * cell_count,
        Message("A matrix of {cell_count:,} counts", cell_count=cell_count),
        Message("Raise min-count or narrow the window."),
    )
    columns = np.empty(cell_count, np.int32)
    values = np.empty(cell_count, np.float32)
    while pending:  # Free each block once it is copied, to limit peak memory.
        progress.raise_if_cancelled()
        _, block_columns, block_values = pending.pop()
        start = stop - len(block_columns)
        columns[start:stop] = block_columns
        values[start:stop] = block_values
        stop = start
    return build_csr_matrix(offsets, columns, values, column_count)


def build_window_matrix(
    corpus: Corpus,
    rows: Ints,
    columns: Ints,
    window: int,
    weighting: str,
    progress: Progress,
    threads: int = 0,
) -> Sparse:
    """Return the matrix whose cell (i, j) counts word `columns[j]` within `window` of word `rows[i]`."""
    from wordscope.core.counts.kernels import count_windows

    weights = compute_window_weights(window, weighting)
    rows = rows.astype(np.int64)
    offsets, positions = corpus.get_position_index(progress)
    word_columns = np.full(len(corpus.vocabulary), len(columns), np.int32)
    word_columns[columns] = np.arange(len(columns))
    blocks = split_by_offsets(compute_offsets(corpus.frequencies[rows]), _PAIRS_PER_BLOCK // (2 * window))

    def count_block(block: slice) -> tuple[Ints, Ints, Floats]:
        return count_windows(corpus.ids, offsets, positions, rows[block], word_columns, len(columns), weights)

    return _stack_row_blocks(map_lazily(count_block, blocks, threads), len(blocks), len(columns), progress)


def build_document_matrix(
    corpus: Corpus, vocabulary_size: int, document: str, progress: Progress, threads: int = 0
) -> Sparse:
    """Return the (documents, `vocabulary_size`) counts of the most frequent words; `document` is the unit."""
    from wordscope.core.counts.kernels import count_documents

    offsets = corpus.compute_document_offsets(document)
    blocks = split_by_offsets(offsets, _PAIRS_PER_BLOCK // 4)

    def count_block(block: slice) -> tuple[Ints, Ints, Floats]:
        return count_documents(corpus.ids, offsets[block.start : block.stop + 1], vocabulary_size)

    return _stack_row_blocks(map_lazily(count_block, blocks, threads), len(blocks), vocabulary_size, progress)


def count(
    corpus: Corpus,
    words: Sequence[str] | int = DEFAULT_VOCABULARY_SIZE,
    *,
    window: int = 4,
    weighting: str = "flat",
    progress: Progress | None = None,
) -> Counts:
    """Count co-occurrences in a symmetric window that never crosses the end of a line.

    Args:
        corpus: The tokenized text.
        words: The words to count, or the number of most frequent words to count.
        window: The number of context words on each side, from 1 to 100.
        weighting: The weight at distance d: "flat" (1), "ramped" (window + 1 - d) or "harmonic" (1 / d).
        progress: Receives progress reports and can cancel.

    Returns:
        Counts whose `matrix` is a symmetric float32 CSR array of shape (len(result.words),) * 2. Their
        `marginals` are the sums over the whole corpus.

    Raises:
        InputError: `words` is empty or has an unknown word, or `window` or `weighting` is out of range.
    """
    if isinstance(words, int):
        rows = np.arange(min(words, len(corpus.vocabulary)))
    else:
        rows = np.array(list(dict.fromkeys(map(corpus.vocabulary.get_row, words))), np.int64)
    if not len(rows):
        raise InputError("words must select at least one word, not {words!r}.", words=words)
    progress = progress or Progress()
    matrix = build_window_matrix(corpus, rows, rows, window, weighting, progress)
    sums = _compute_window_sums(corpus, compute_window_weights(window, weighting), progress)
    marginals = Marginals.from_sums(sums[rows], sums[rows], sums)
    vocabulary = Vocabulary(corpus.vocabulary.get_words(rows))
    return Counts(vocabulary, lambda: matrix, window, weighting, marginals=marginals)


def build_count_table(
    corpus: Corpus, words: Sequence[str], window: int, weighting: str, progress: Progress | None = None
) -> Floats:
    """Return dense counts among `words`, matched exactly; a word may repeat, and an unknown one has zeros."""
    table = np.zeros((len(words), len(words)))
    if known_indices := [index for index, word in enumerate(words) if word in corpus.vocabulary.index]:
        known_words = [words[index] for index in known_indices]
        counts = count(corpus, known_words, window=window, weighting=weighting, progress=progress)
        rows = [counts.vocabulary.index[word] for word in known_words]
        table[np.ix_(known_indices, known_indices)] = counts.get_dense_block(rows, rows)
    return table


def count_by_document(
    corpus: Corpus,
    vocabulary_size: int = DEFAULT_VOCABULARY_SIZE,
    *,
    document: str = "line",
    progress: Progress | None = None,
) -> Counts:
    """Return the word-document counts of the most frequent words; `document` is line, block or file."""
    vocabulary = Vocabulary(corpus.vocabulary.words[:vocabulary_size])
    matrix = build_document_matrix(corpus, len(vocabulary), document, progress or Progress()).T.tocsr()
    titles = Vocabulary(f"{document} {index + 1}" for index in range(matrix.shape[1]))
    offsets = corpus.compute_document_offsets(document)
    line_ends = np.flatnonzero(corpus.ids == LINE_END)
    lengths = np.diff(offsets - np.searchsorted(line_ends, offsets)).astype(float)
    marginals = Marginals.from_sums(corpus.frequencies[: len(vocabulary)].astype(float), lengths, lengths)
    return Counts(vocabulary, lambda: matrix, documents=titles, marginals=marginals)
