from dataclasses import replace

import numpy as np
import pytest

from wordscope.core import Embedding, InputError, corpus_of, count
from wordscope.core.analysis.counts.ratios import compute_ratios, fit_log_ratios

COOCCURRENCES = {"solid": (90, 10), "gas": (9, 111), "water": (100, 100), "the": (50, 50), "fluke": (2, 0)}


@pytest.fixture(scope="module")
def counts():
    lines = [f"ice {word}\n" * a + f"steam {word}\n" * b for word, (a, b) in COOCCURRENCES.items()]
    return count(corpus_of("".join(lines) + "the end\n" * 2000 + "alone\nrare water"))


def test_ratios_classify_probes_and_match_counts(counts):
    ratios = compute_ratios(counts, "Ice", "steam", ["fluke", "end", "nothing"], probes_per_word=1)
    expected = {"fluke": "typed", "end": "typed", "solid": "a", "gas": "b", "water": "both", "the": "neither"}
    assert {probe.word: probe.kind for probe in ratios.probes} == expected
    assert (ratios.a, ratios.unknown_words) == ("ice", ["nothing"])
    fluke, end, solid = ratios.probes[:3]
    assert (solid.probability_given_a, solid.probability_given_b) == pytest.approx((90 / 251, 10 / 271))
    assert solid.ratio == pytest.approx(9 * 271 / 251)
    assert (fluke.ratio, end.ratio) == (np.inf, None)


def test_zero_numerator_gives_ratio_zero(counts):
    assert compute_ratios(counts, "rare", "ice", ["fluke"]).probes[0].ratio == 0


def test_exact_factorization_has_correlation_one(counts):
    center_vectors = np.log(counts.matrix.toarray().clip(0.1))
    context_vectors = np.eye(len(center_vectors), dtype=np.float32)
    embedding = Embedding.of(counts.words, (center_vectors + context_vectors) / 2)
    fit = fit_log_ratios(replace(embedding, context=context_vectors), counts, "ice", "steam")
    assert set(fit.words) == {"solid", "gas", "water", "the"}
    assert (fit.correlation, fit.has_context_vectors) == (pytest.approx(1), True)
    fit = fit_log_ratios(embedding, counts, "ice", "steam")
    assert fit.correlation == pytest.approx(np.corrcoef(fit.log_ratios, fit.predicted)[0, 1])
    assert not fit.has_context_vectors


@pytest.mark.parametrize("other_word", ["steam", "gas"])
def test_correlation_is_none_for_zero_variance(counts, other_word):
    embedding = Embedding.of(counts.words, np.zeros((len(counts.words), 1)))
    assert fit_log_ratios(embedding, counts, "ice", other_word).correlation is None


@pytest.mark.parametrize(("other_word", "message"), [("ice", "different"), ("alone", "no co-occurrences")])
def test_ratios_reject_identical_or_isolated_word(counts, other_word, message):
    with pytest.raises(InputError, match=message):
        compute_ratios(counts, "ice", other_word)
