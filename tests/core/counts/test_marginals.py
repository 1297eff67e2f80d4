from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from wordscope import core
from wordscope.core.analysis.counts import contexts
from wordscope.core.analysis.counts.ratios import compute_ratios
from wordscope.core.counts.counting import count_by_document
from wordscope.core.counts.reweighting import ReweightingOptions, reweight_matrix

WORDS = ["the", "of", *(f"w{index}" for index in range(40))]


@pytest.fixture(scope="module")
def text():
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(1, len(WORDS) + 1)
    lines = (" ".join(rng.choice(WORDS, rng.integers(12), p=weights / weights.sum())) for _ in range(200))
    return "\n".join(lines)


@pytest.fixture(scope="module")
def corpus(text):
    return core.corpus_of(text)


@pytest.mark.parametrize("drop_function_words", [False, True])
@pytest.mark.parametrize("measure", ["ppmi", "correlation"])
@pytest.mark.parametrize("weighting", ["flat", "ramped", "harmonic", "document"])
def test_cells_of_frequent_words_equal_those_of_the_whole_matrix(
    corpus, weighting, measure, drop_function_words
):
    is_by_document = weighting == "document"
    partial, whole = (
        count_by_document(corpus, size) if is_by_document else core.count(corpus, size, weighting=weighting)
        for size in (10, len(WORDS))
    )
    options = ReweightingOptions(drop_function_words=drop_function_words, **{measure: True})
    expected = reweight_matrix(whole.matrix, options, whole.words, words_on_rows=is_by_document).toarray()
    actual = contexts.reweight_counts(partial, options).matrix.toarray()
    assert actual == pytest.approx(expected[:10, : actual.shape[1]], abs=1e-4)
    assert contexts.get_partial_vocabulary_size(partial, options) is None


def test_stored_counts_give_the_probability_in_the_text(corpus, tmp_path):
    counts = core.count(corpus, 10)
    core.save(replace(core.Embedding.of(counts.words, np.eye(10)), counts=counts), tmp_path / "model.wsv")
    probe = compute_ratios(core.load(tmp_path / "model.wsv").counts, "the", "w0", ["of"]).probes[0]
    row = core.count(corpus, WORDS).matrix.toarray()[0]
    assert probe.probability_given_a == pytest.approx(row[1] / row.sum())


@pytest.mark.parametrize("count_words", [core.count, count_by_document])
def test_additional_rare_word_changes_no_cell_under_any_reweighting(text, monkeypatch, count_words):
    corpus = core.corpus_of(f"{text} w0 whom w1")
    monkeypatch.setattr(contexts, "DEFAULT_VOCABULARY_SIZE", 10)
    base, extended = (count_words(corpus, size) for size in (10, len(WORDS) + 1))
    assert "whom" in extended.words[10:]
    for drop_function_words, cap, log, correlation, ppmi in product([False, True], repeat=5):
        options = ReweightingOptions(drop_function_words, 3 if cap else 0, log, correlation, ppmi)
        expected = contexts.reweight_counts(base, options).matrix.toarray()
        actual = contexts.reweight_counts(extended, options).matrix.toarray()
        assert actual[:10, : expected.shape[1]] == pytest.approx(expected, abs=1e-6), options
    assert contexts.get_partial_vocabulary_size(extended, ReweightingOptions(log=True, ppmi=True)) == 10
