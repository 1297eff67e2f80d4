"""The methods that factorize a reweighted count matrix by SVD. They differ only in their defaults."""

from typing import Any

import numpy as np

from wordscope.core.corpus.corpus import DOCUMENT_UNITS
from wordscope.core.counts.counting import build_document_matrix
from wordscope.core.counts.reweighting import reweight_matrix
from wordscope.core.errors import InputError
from wordscope.core.training.method import FitResult, TrainingContext, TrainingMethod
from wordscope.core.training.settings import REWEIGHTING_SETTING_NAMES
from wordscope.core.training.svd import compute_truncated_svd
from wordscope.core.utils.arrays import Floats, Sparse

_DEFAULTS = dict.fromkeys(REWEIGHTING_SETTING_NAMES, False) | {"cap": 0, "power": 1}


def _factorize_counts(training: TrainingContext, matrix: Sparse, words_on_columns: bool) -> FitResult:
    settings = training.settings
    words = training.corpus.vocabulary.words[: matrix.shape[1]]
    matrix = reweight_matrix(matrix, settings, words, training.progress)
    if not matrix.data.any():
        raise InputError(
            "All counts are zero after reweighting. Give more text, or turn off a reweighting step."
        )

    def scale_vectors(vectors: Floats, singular_values: Floats) -> FitResult:
        scaled = vectors * (singular_values**settings.power).astype(np.float32)
        return FitResult(scaled, info={"singular_values": singular_values.tolist()})

    def report_estimate(vectors: Floats, singular_values: Floats, fraction: float) -> None:
        training.report_snapshot(lambda: scale_vectors(vectors, singular_values), fraction)

    vectors, singular_values = compute_truncated_svd(
        matrix,
        settings.dim,
        right=words_on_columns,
        seed=settings.seed,
        threads=settings.threads,
        progress=training.progress,
        on_estimate=report_estimate,
    )
    # The vector of a word whose counts are all zero holds only rounding errors.
    vectors[np.abs(vectors).max(axis=1) < 1e-12] = 0
    result = scale_vectors(vectors, singular_values)
    training.report_snapshot(lambda: result, 1)
    return result


def _fit_window_counts(training: TrainingContext) -> FitResult:
    return _factorize_counts(training, training.count_cooccurrences(), words_on_columns=False)


def _fit_document_counts(training: TrainingContext) -> FitResult:
    unit = training.settings.document
    matrix = build_document_matrix(
        training.corpus, training.vocabulary_size, unit, training.progress, training.settings.threads
    )
    if matrix.shape[0] < 2:
        if unit == "line":
            raise InputError(
                "LSA needs several documents, and the text is one line. Put one document on each line."
            )
        raise InputError(
            "LSA needs several documents, and the text is one {unit}. Set document to line.",
            unit=DOCUMENT_UNITS[unit],
        )
    return _factorize_counts(training, matrix, words_on_columns=True)


def _create_window_method(**overrides: Any) -> TrainingMethod:
    defaults = _DEFAULTS | {"window": 4, "weighting": "flat", "contexts": 0} | overrides
    return TrainingMethod(_fit_window_counts, lambda token_count: defaults)


RAW = _create_window_method()
PPMI = _create_window_method(ppmi=True, power=0.5, window=5, weighting="harmonic")
COALS = _create_window_method(correlation=True, weighting="ramped", contexts=14_000, power=0)
LSA = TrainingMethod(_fit_document_counts, lambda token_count: _DEFAULTS | {"document": "line"})
