"""Co-occurrence probability ratios P(x|a) / P(x|b), and their prediction from vectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordscope.core.analysis.counts.contexts import (
    compute_discounted_ppmi,
    estimate_raw_counts,
    get_dense_row,
    get_marginals,
)
from wordscope.core.analysis.counts.glove_loss import get_center_and_context
from wordscope.core.counts.matrix import Counts
from wordscope.core.counts.reweighting import is_function_word
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.utils.arrays import Bools, Floats, compute_row_norms, find_top_indices, normalize_rows

# "typed" is a probe from the caller; the other values name the words that a probe is associated with.
type ProbeKind = Literal["typed", "a", "b", "both", "neither"]

_MAX_NEUTRAL_LOG_RATIO = np.log(1.5)
_MIN_RELIABLE_COUNT = 5
_SMOOTHED_COUNT = 0.5


@dataclass(frozen=True)
class Probe:
    word: str
    count_a: float
    count_b: float
    probability_given_a: float
    probability_given_b: float
    kind: ProbeKind

    @property
    def ratio(self) -> float | None:
        """P(x|a) / P(x|b): infinite if only `count_b` is 0, and None if both counts are."""
        if self.count_b:
            return self.probability_given_a / self.probability_given_b
        return math.inf if self.count_a else None


@dataclass(frozen=True)
class ProbabilityRatios:
    a: str
    b: str
    probes: list[Probe]
    unknown_words: list[str]  # The caller's probes that have no counts.


@dataclass(frozen=True)
class RatioFit:
    words: list[str]
    log_ratios: Floats
    predicted: Floats  # c_x . (w_a - w_b)
    correlation: float | None  # Pearson's r; None for fewer than three points or zero variance.
    has_context_vectors: bool

    @property
    def regression_line(self) -> Floats | None:
        """The two endpoints (predicted, log ratio) of the least-squares line."""
        if self.correlation is None:
            return None
        slope = self.correlation * self.log_ratios.std() / self.predicted.std()
        x = np.array([self.predicted.min(), self.predicted.max()])
        return np.column_stack([x, self.log_ratios.mean() + slope * (x - self.predicted.mean())])


class _RowPair:
    """The rows of words `a` and `b` in a count matrix, and the ratios of their probabilities."""

    def __init__(self, counts: Counts, a: str, b: str) -> None:
        if counts.documents is not None:
            raise InputError("Ratios need word-by-word counts, not word-by-document counts.")
        rows = [counts.vocabulary.get_row(word) for word in (a, b)]
        if rows[0] == rows[1]:
            raise InputError("Choose two different words to compare, not “{word}” twice.", word=a)
        self._counts = counts
        self._rows = rows
        self.a, self.b = counts.vocabulary.get_words(rows)
        self._values = np.array([get_dense_row(counts, row) for row in rows])
        self._raw_counts = estimate_raw_counts(counts, self._values)
        totals = estimate_raw_counts(counts, get_marginals(counts).row_sums[rows, None])
        if not totals.all():
            raise InputError("“{word}” has no co-occurrences.", word=counts.words[rows[totals.argmin()]])
        self._probabilities = self._raw_counts / totals
        # `smoothed_ratios` ranks the probes; a zero count in it is at most `_SMOOTHED_COUNT`.
        # Capping by the other row's probability stops a zero count from favoring its own rare word.
        fallback = np.minimum(_SMOOTHED_COUNT / totals, self._probabilities[::-1])
        numerators, denominators = np.where(self._raw_counts > 0, self._probabilities, fallback)
        self.smoothed_ratios = np.divide(
            numerators, denominators, out=np.ones_like(numerators), where=denominators > 0
        )
        self._is_candidate = np.ones(len(counts.words), bool)
        self._is_candidate[rows] = False

    def compute_reliable_mask(self) -> Bools:
        """Mask the contexts that are frequent with both words or, if those are few, non-zero with both."""
        min_counts = np.where(self._is_candidate, self._raw_counts.min(axis=0), 0)
        is_frequent = min_counts >= _MIN_RELIABLE_COUNT
        return np.asarray(is_frequent if is_frequent.sum() >= 10 else min_counts > 0)

    def create_probe(self, column: int, kind: ProbeKind) -> Probe:
        count_a, count_b = self._values[:, column].tolist()
        probability_a, probability_b = self._probabilities[:, column].tolist()
        word = self._counts.words[column]
        return Probe(word, count_a, count_b, probability_a, probability_b, kind)

    def select_probe_columns(self, probes_per_word: int) -> dict[int, ProbeKind]:
        log_ratios = np.log(self.smoothed_ratios)
        is_neutral = np.abs(log_ratios) <= _MAX_NEUTRAL_LOG_RATIO
        # Subtracting two standard errors stops small counts from scoring highly.
        lower_bounds = np.abs(log_ratios) - 2 * np.sqrt((1 / (self._raw_counts + 1)).sum(axis=0))
        ppmi = np.array([compute_discounted_ppmi(self._counts, row) for row in self._rows])
        is_reliably_neutral = is_neutral & self.compute_reliable_mask()
        is_content_word = ~np.fromiter(map(is_function_word, self._counts.words), bool)
        is_shared = is_reliably_neutral & ppmi.all(axis=0) & is_content_word
        neutral_count = (probes_per_word + 1) // 2
        criteria: dict[ProbeKind, tuple[Floats, Bools, int]] = {
            "a": (lower_bounds, ~is_neutral & (log_ratios > 0), probes_per_word),
            "b": (lower_bounds, ~is_neutral & (log_ratios < 0), probes_per_word),
            "both": (ppmi.min(axis=0), is_shared, neutral_count),
            "neither": (self._raw_counts.min(axis=0), is_reliably_neutral & ~ppmi.any(axis=0), neutral_count),
        }
        kinds: dict[int, ProbeKind] = {}
        for kind, (scores, mask, probe_count) in criteria.items():
            columns = np.flatnonzero(mask & self._is_candidate)
            kinds |= dict.fromkeys(columns[find_top_indices(scores[columns], probe_count)].tolist(), kind)
        return kinds


def compute_ratios(
    counts: Counts, a: str, b: str, probes: Sequence[str] = (), probes_per_word: int = 6
) -> ProbabilityRatios:
    """Return the ratios of `probes`, then of `probes_per_word` contexts for `a`, for `b` and near ratio 1."""
    pair = _RowPair(counts, a, b)
    typed_columns, unknown_words = counts.vocabulary.resolve_words(probes)
    kinds: dict[int, ProbeKind] = dict.fromkeys(typed_columns, "typed")
    for column, kind in pair.select_probe_columns(probes_per_word).items():
        kinds.setdefault(column, kind)
    all_probes = [pair.create_probe(column, kind) for column, kind in kinds.items()]
    return ProbabilityRatios(pair.a, pair.b, all_probes, unknown_words)


def fit_log_ratios(embedding: Embedding, counts: Counts, a: str, b: str) -> RatioFit:
    """Correlate the log ratio with c_x . (w_a - w_b) over the contexts x that have reliable counts."""
    pair = _RowPair(counts, a, b)
    center, context = get_center_and_context(embedding)
    reliable_columns = np.flatnonzero(pair.compute_reliable_mask())
    columns = [column for column in reliable_columns if counts.words[column] in embedding]
    words = counts.vocabulary.get_words(columns)
    log_ratios = np.log(pair.smoothed_ratios[columns])
    rows = [embedding.vocabulary.get_row(word) for word in words]
    predicted = (context.vectors[rows] @ (center[pair.a] - center[pair.b])).astype(float)
    correlation = None
    if len(words) >= 3:
        deviations = np.array([log_ratios - log_ratios.mean(), predicted - predicted.mean()])
        if compute_row_norms(deviations).min() > 1e-9:
            correlation = float(normalize_rows(deviations).prod(axis=0).sum())
    return RatioFit(words, log_ratios, predicted, correlation, embedding.context is not None)
