"""The training data behind a prediction: similar windows, and the labels that a text had."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.tagging.data.sentences import OUTSIDE_TAG, LabeledDataset, Sentences
from wordscope.core.tagging.model.predictor import Predictor, slice_sentences
from wordscope.core.tagging.model.tagger import Tagger
from wordscope.core.utils.arrays import Floats, Ints, find_top_indices, normalize_rows

_CANDIDATES_PER_RESULT = 50


@dataclass(frozen=True)
class SimilarWindow:
    token_index: int  # In the whole dataset, like `sentence_index`.
    sentence_index: int
    line_number: int | None
    window: tuple[str | None, ...]  # None is outside the sentence.
    tag: str  # The gold tag of the center token.
    similarity: float
    count: int  # The occurrences of this window with this tag.


@dataclass(frozen=True)
class LabelCount:
    label: str  # An entity type, or O.
    is_exact: bool  # False if the text overlaps an entity of that type with other boundaries.
    token_indices: tuple[int, ...]  # The first token of each occurrence.


def find_training_dataset(predictor: Predictor, datasets: Sequence[LabeledDataset]) -> LabeledDataset | None:
    """Return the one of `datasets` with the most training sentences, or None if none has any."""
    counts = [int(predictor.find_training_sentences(dataset.sentences).sum()) for dataset in datasets]
    return datasets[int(np.argmax(counts))] if any(counts) else None


class TrainingIndex:
    """A search index of the training sentences in `data`, or of all if `predictor` has no record of them.

    The features of `tagger` define similarity. It is also the default `predictor`.
    """

    def __init__(self, data: LabeledDataset, tagger: Tagger, predictor: Predictor | None = None) -> None:
        predictor = predictor or tagger
        self.data = data
        self._tagger = tagger
        is_training = predictor.find_training_sentences(data.sentences) | (not predictor.has_training_record)
        self.sentence_count = int(is_training.sum())
        self._token_indices = np.flatnonzero(np.repeat(is_training, np.diff(data.sentences.offsets)))
        windows = tagger.build_windows(data.sentences)
        self._unit_table = normalize_rows(windows.table)
        self._tokens = windows.tokens
        self._rows = windows.rows[self._token_indices]
        self._word_ids = {word: word_id for word_id, word in enumerate(data.sentences.words)}

    def _compute_similarities(self, sentences: Sentences, token_index: int) -> Floats:
        sentence_index = sentences.get_sentence_index(token_index)
        sentence, span = slice_sentences(sentences, range(sentence_index, sentence_index + 1))
        windows = self._tagger.build_windows(sentence)
        query = normalize_rows(windows.table[windows.rows[token_index - span.start]])
        weights = 0.5 ** np.abs(np.arange(len(query)) - self._tagger.radius)
        similarities = np.zeros(len(self._rows))
        for position, cosines in enumerate(query @ self._unit_table.T):
            similarities += weights[position] / weights.sum() * cosines[self._rows[:, position]]
        return similarities

    def find_similar_windows(
        self, sentences: Sentences, token_index: int, count: int = 10
    ) -> list[SimilarWindow]:
        """Return up to `count` distinct training windows, most similar to that of `token_index` first.

        Similarity is the mean cosine of the positions' features, with a weight that halves at each step
        from the center.
        """
        if not len(self._rows):
            return []
        data = self.data
        similarities = self._compute_similarities(sentences, token_index)
        codes = data.gold.codes[self._token_indices]
        results: dict[tuple[int, ...], SimilarWindow] = {}
        for candidate in find_top_indices(similarities, count * _CANDIDATES_PER_RESULT).tolist():
            rows = self._rows[candidate]
            if (key := (int(codes[candidate]), *rows.tolist())) in results:
                continue
            ties = np.flatnonzero(similarities == similarities[candidate])
            copies = ties[(self._rows[ties] == rows).all(axis=1) & (codes[ties] == codes[candidate])]
            index = int(self._token_indices[copies[0]])
            results[key] = SimilarWindow(
                index,
                data.sentences.get_sentence_index(index),
                None if data.line_numbers is None else int(data.line_numbers[index]),
                tuple(self._tokens[row] if row else None for row in rows.tolist()),
                data.gold.names[codes[candidate]],
                float(similarities[candidate]),
                len(copies),
            )
            if len(results) == count:
                break
        return list(results.values())

    def _find_occurrences(self, tokens: Sequence[str]) -> Ints:
        sentences = self.data.sentences
        starts = self._token_indices[self._token_indices <= len(sentences.token_ids) - len(tokens)]
        for offset, token in enumerate(tokens):
            starts = starts[sentences.token_ids[starts + offset] == self._word_ids.get(token, -1)]
            if offset:
                starts = starts[~sentences.is_sentence_start[starts + offset]]
        return starts

    def count_labels(self, tokens: Sequence[str]) -> list[LabelCount]:
        """Return the occurrences of the exact text `tokens` in training by label, most frequent first."""
        gold = self.data.gold
        codes = np.append(gold.codes, 0)
        occurrences: dict[tuple[str, bool], list[int]] = {}
        for start in self._find_occurrences(tokens).tolist() if tokens else ():
            *span_codes, next_code = codes[start : start + len(tokens) + 1].tolist()
            first_code = next(filter(None, span_codes), 0)
            key = OUTSIDE_TAG, True
            if first_code:
                type_index = (first_code - 1) // 2
                inside_code = 2 * type_index + 2
                entity_codes = [inside_code - 1] + [inside_code] * (len(tokens) - 1)
                key = gold.types[type_index], span_codes == entity_codes and next_code != inside_code
            occurrences.setdefault(key, []).append(start)
        counts = Counter({key: len(starts) for key, starts in occurrences.items()})
        return [LabelCount(*key, tuple(occurrences[key])) for key, _ in counts.most_common()]
