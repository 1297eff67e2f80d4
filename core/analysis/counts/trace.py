"""A token-by-token trace of co-occurrence counting on a short text."""

import re
from dataclasses import dataclass

import numpy as np

from wordscope.core.corpus.corpus import LINE_END, Corpus
from wordscope.core.counts.counting import compute_window_weights
from wordscope.core.errors import InputError
from wordscope.core.utils.arrays import Floats

MAX_TOKENS = 1000
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*\s|[。！？]")


@dataclass(frozen=True)
class CountStep:
    center_index: int  # Indices refer to `CountTrace.tokens`.
    context_indices: list[int]
    weights: list[float]  # The increment from each context token.
    cells: list[tuple[int, int]]  # The cell that each context token increments.
    table: Floats  # The cumulative counts after this step.

    def get_increment(self, cell: tuple[int, int]) -> float:
        """Return the total weight that this step adds to `cell`."""
        return sum(weight for target, weight in zip(self.cells, self.weights, strict=True) if target == cell)


def split_sentences_into_lines(text: str) -> str:
    """Return `text` with a line break after every sentence."""
    return _SENTENCE_END.sub("\\g<0>\n", text)


class CountTrace:
    """One step for each of `tokens`. `words` labels the rows and columns of the count table."""

    def __init__(self, corpus: Corpus, window: int = 4, weighting: str = "flat") -> None:
        if not 1 <= corpus.token_count <= MAX_TOKENS:
            raise InputError(
                "Give 1 to {maximum:,} words to step through, not {count:,}.",
                maximum=MAX_TOKENS,
                count=corpus.token_count,
            )
        is_word = corpus.ids != LINE_END
        self._token_ids = corpus.ids[is_word]
        line_indices = np.unique(np.cumsum(~is_word)[is_word], return_inverse=True)[1]
        self.words = corpus.vocabulary.words
        self.tokens = corpus.vocabulary.get_words(self._token_ids)
        self.line_indices: list[int] = line_indices.tolist()
        positions = np.arange(len(line_indices))
        distances = np.abs(positions[:, None] - positions)
        is_in_window = (distances > 0) & (distances <= window) & (line_indices[:, None] == line_indices)
        self._centers, self._contexts = np.nonzero(is_in_window)
        self._weights = compute_window_weights(window, weighting)[distances[is_in_window] - 1]
        self.final_table = self.compute_step(len(self) - 1).table

    def __len__(self) -> int:
        return len(self.tokens)

    def compute_step(self, center_index: int) -> CountStep:
        """Return the step whose center word is `tokens[center_index]`."""
        if not 0 <= center_index < len(self):
            raise InputError(
                "center_index must be from 0 to {maximum}, got {index}.",
                maximum=len(self) - 1,
                index=center_index,
            )
        start, stop = np.searchsorted(self._centers, [center_index, center_index + 1])
        rows, columns = self._token_ids[self._centers[:stop]], self._token_ids[self._contexts[:stop]]
        table = np.zeros((len(self.words), len(self.words)))
        np.add.at(table, (rows, columns), self._weights[:stop])
        cells = list(zip(rows[start:].tolist(), columns[start:].tolist(), strict=True))
        context_indices = self._contexts[start:stop].tolist()
        return CountStep(center_index, context_indices, self._weights[start:stop].tolist(), cells, table)
