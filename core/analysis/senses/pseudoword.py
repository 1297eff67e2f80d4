"""The pseudoword experiment: merge two unrelated words, train, and recover both as senses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordscope.core.analysis.projection.linear import fit_axes, fit_rotation
from wordscope.core.analysis.senses.decomposition import Senses, senses
from wordscope.core.analysis.senses.dictionary import get_dictionary
from wordscope.core.corpus.corpus import Corpus
from wordscope.core.counts.counting import build_window_matrix
from wordscope.core.counts.reweighting import ReweightingOptions, reweight_matrix, select_content_words
from wordscope.core.errors import InputError, quote_text
from wordscope.core.progress import Progress
from wordscope.core.training import resolve_settings, train_vectors
from wordscope.core.utils.arrays import Floats, normalize_rows

_MAX_ANCHORS = 10_000
_MAX_CANDIDATES = 300
_MAX_CONTEXTS = 5000
_IMBALANCE_PENALTY = 0.2  # Per unit of log frequency ratio, since the more frequent word dominates.
_MIN_RECOVERY_COSINE = 0.4


@dataclass(frozen=True, eq=False)
class SourceWord:
    """One of the two merged words, as trained on the unmodified corpus."""

    word: str
    frequency_fraction: float  # Of the pseudoword's occurrences.
    vector: Floats  # Rotated into the space of the merged embedding.
    sense_index: int | None  # The pseudoword's sense that recovers this word.
    cosine: float  # With the nearest sense.


@dataclass(frozen=True, eq=False)
class PseudowordResult:
    merged_vector: Floats
    senses: Senses
    source_words: list[SourceWord]

    @property
    def weighted_sum(self) -> Floats:
        """The frequency-weighted sum of the source vectors, which theory predicts for `merged_vector`."""
        return np.asarray(np.sum([word.frequency_fraction * word.vector for word in self.source_words], 0))

    @property
    def cosine(self) -> float:
        """The cosine between `merged_vector` and `weighted_sum`."""
        return float(normalize_rows(self.merged_vector) @ normalize_rows(self.weighted_sum))

    @property
    def points(self) -> Floats:
        """Both source vectors, `weighted_sum` and `merged_vector` in the sources' plane, shape (4, 2)."""
        first, second = (word.vector for word in self.source_words)
        axes = fit_axes(np.array([first, second, -first, -second])).select_plane(0, 1)
        return axes.project_vectors(np.array([first, second, self.weighted_sum, self.merged_vector]))


def find_unrelated_pair(corpus: Corpus, progress: Progress | None = None) -> tuple[str, str]:
    """Return two frequent content words of `corpus` with similar frequencies and dissimilar contexts."""
    vocabulary = corpus.vocabulary
    words = select_content_words(vocabulary, int(np.clip(len(vocabulary) // 30, 10, _MAX_CANDIDATES)))
    if len(words) < 2:
        raise InputError(
            "Merging needs 2 distinct content words, and the text has {count}.", count=len(words)
        )
    rows = np.array(vocabulary.resolve_words(words)[0])
    columns = np.arange(min(len(vocabulary), _MAX_CONTEXTS))
    counts = build_window_matrix(corpus, rows, columns, 5, "flat", progress or Progress())
    profiles = normalize_rows(reweight_matrix(counts, ReweightingOptions(correlation=True)).toarray() ** 2)
    log_frequencies = np.log(corpus.frequencies[rows])
    costs = profiles @ profiles.T + _IMBALANCE_PENALTY * np.abs(log_frequencies[:, None] - log_frequencies)
    costs[np.tril_indices(len(words))] = np.inf
    first_index, second_index = divmod(int(costs.argmin()), len(words))
    return words[first_index], words[second_index]


def _match_sense(
    vector: Floats, other_vector: Floats, merged_senses: Senses, center: Floats
) -> tuple[int | None, float]:
    """Return the index and cosine of the sense nearest to `vector`.

    The index is None if the cosine is too low, or if that sense is nearer to `other_vector`.
    """
    directions = np.reshape([sense.direction for sense in merged_senses.senses], (-1, len(center)))
    cosines = directions @ normalize_rows(normalize_rows(vector) - center)
    other_cosines = directions @ normalize_rows(normalize_rows(other_vector) - center)
    max_cosine = float(cosines.max(initial=0))
    is_recovered = max_cosine >= _MIN_RECOVERY_COSINE and max_cosine > other_cosines[cosines.argmax()]
    return int(cosines.argmax()) if is_recovered else None, max_cosine


def run_pseudoword_experiment(
    corpus: Corpus,
    first: str,
    second: str,
    method: str = "ppmi",
    progress: Progress | None = None,
    **settings: Any,
) -> PseudowordResult:
    """Train by `method` and `settings` on `corpus`, and again with words `first` and `second` merged."""
    progress = progress or Progress()
    rows = [corpus.vocabulary.get_row(word) for word in (first, second)]
    words = corpus.vocabulary.get_words(rows)
    frequencies = corpus.frequencies[rows].tolist()
    pseudoword = "+".join(words)
    if pseudoword in corpus.vocabulary.index:
        raise InputError(
            "The text already has a word {word}. Give the two words in the other order.",
            word=quote_text(pseudoword),
        )
    merged_corpus = corpus.merge_words(*words)
    min_count = resolve_settings(corpus, method, **settings)["min_count"]
    for word, frequency in zip(words, frequencies, strict=True):
        if frequency < min_count:
            raise InputError(
                "{word} is too rare to get a vector: its count is {count}, and the minimum is {minimum}.",
                word=quote_text(word),
                count=frequency,
                minimum=min_count,
            )
    baseline = train_vectors(corpus, method, keep_counts=False, progress=progress, **settings)
    merged = train_vectors(merged_corpus, method, keep_counts=False, progress=progress, **settings)
    merged_senses = senses(merged, pseudoword, progress=progress)
    center = get_dictionary(merged).center
    # Two training runs agree only up to a rotation, which is fitted to their shared words.
    anchors = [word for word in baseline.words[:_MAX_ANCHORS] if word not in words]
    baseline_anchors, merged_anchors = (
        embedding.get_unit_vectors(embedding.vocabulary.resolve_words(anchors)[0])
        for embedding in (baseline, merged)
    )
    vectors = baseline.vectors[rows] @ fit_rotation(baseline_anchors, merged_anchors)
    source_words = []
    for word, frequency, vector, other_vector in zip(words, frequencies, vectors, vectors[::-1], strict=True):
        sense_index, cosine = _match_sense(vector, other_vector, merged_senses, center)
        source_words.append(SourceWord(word, frequency / sum(frequencies), vector, sense_index, cosine))
    return PseudowordResult(merged[pseudoword], merged_senses, source_words)
