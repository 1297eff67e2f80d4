"""The contract of every training method, and the SVD methods against scikit-learn."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer

from tests.core.synthetic import make_topic_text
from wordscope.core import Cancelled, InputError, Progress, corpus_of, count, neighbors, train_vectors
from wordscope.core.training import METHODS, resolve_settings, svd

SMALL_CORPUS = corpus_of(make_topic_text())
# Its vocabulary is large enough for the iterative SVD and for several GloVe tiles.
LARGE_CORPUS = corpus_of(make_topic_text(2500, 300))
parametrize_methods = pytest.mark.parametrize("method", METHODS)


def train_small_model(corpus, method, **settings):
    return train_vectors(corpus, method, **{"dim": 4, "epochs": 10, "keep_counts": False} | settings)


@parametrize_methods
@pytest.mark.parametrize("corpus", [SMALL_CORPUS, LARGE_CORPUS], ids=["small", "large"])
def test_training_recovers_synthetic_topics(method, corpus):
    # GloVe ignores zero counts, which hold most of the evidence here, so it needs more dimensions.
    model = train_small_model(corpus, method, dim=40 if method == "glove" else 4)
    is_same_topic = [
        match.word[:3] == word[:3] for word in model.words[:40] for match in neighbors(model, word, 5)
    ]
    assert np.mean(is_same_topic) > 0.85  # The random baseline is 0.25.
    assert json.loads(json.dumps(model.info))["method"] == method
    assert (model.context is not None) == (method in ("skipgram", "cbow", "glove"))


@parametrize_methods
def test_seed_determines_vectors(method):
    threads = 1 if method in ("skipgram", "cbow") else 3  # Only word2vec depends on the thread count.
    vectors = train_small_model(LARGE_CORPUS, method, threads=1, seed=1, epochs=2).vectors
    assert (
        vectors == train_small_model(LARGE_CORPUS, method, threads=threads, seed=1, epochs=2).vectors
    ).all()
    assert (vectors != train_small_model(LARGE_CORPUS, method, threads=1, seed=2, epochs=2).vectors).any()


@parametrize_methods
@pytest.mark.parametrize("callback_name", ["on_step", "on_preview"])
def test_cancel_stops_training(method, callback_name):
    progress = Progress(**{callback_name: lambda *_: progress.cancel()})
    with pytest.raises(Cancelled):
        train_small_model(LARGE_CORPUS, method, progress=progress)


@parametrize_methods
def test_finish_early_returns_partial_model(method):
    fractions = []
    progress = Progress(lambda _, fraction: fractions.append(fraction), lambda _: progress.finish_early())
    model = train_small_model(LARGE_CORPUS, method, progress=progress)
    assert fractions[-1] < 0.5
    assert model.info["stopped_early"]
    assert np.isfinite(model.vectors).all()


@parametrize_methods
def test_last_snapshot_equals_result(method):
    snapshots = []
    model = train_small_model(LARGE_CORPUS, method, progress=Progress(on_preview=snapshots.append))
    assert snapshots[0].fraction < snapshots[-1].fraction == 1
    assert snapshots[-1].embedding.words == model.words
    assert (snapshots[-1].embedding.vectors == model.vectors).all()
    assert model.context is None or snapshots[-1].loss < snapshots[0].loss


@parametrize_methods
@pytest.mark.parametrize(
    ("text", "settings", "advice"),
    [("word word", {}, "more text"), ("a b c\nb c d", {"min_count": 5}, "Lower min-count")],
)
def test_insufficient_text_is_rejected_with_advice(method, text, settings, advice):
    with pytest.raises(InputError, match=advice):
        train_vectors(corpus_of(text), method, **settings)


@pytest.mark.parametrize("method", [name for name in METHODS if name != "lsa"])
def test_corpus_without_cooccurrences_is_rejected(method):
    with pytest.raises(InputError, match="No two words share a line"):
        train_vectors(corpus_of("a\nb\nc\n" * 50), method)


@parametrize_methods
def test_training_accepts_two_sentences_and_one_dimension(method):
    corpus = corpus_of("the cat sat on the mat\nthe dog sat on the rug")
    assert train_vectors(corpus, method).norms.all()
    assert train_vectors(corpus, method, dim=1).vectors.shape == (7, 1)


@pytest.mark.parametrize("max_dense_cells", [10**6, 0], ids=["dense", "iterative"])
def test_svd_rejects_dim_above_vocabulary_size(max_dense_cells, monkeypatch):
    monkeypatch.setattr(svd, "_MAX_DENSE_CELLS", max_dense_cells)
    with pytest.raises(InputError, match="Lower dim"):
        train_vectors(SMALL_CORPUS, "ppmi", dim=len(SMALL_CORPUS.vocabulary) + 1)


@parametrize_methods
def test_defaults_recover_topics_of_short_text(method):
    model = train_vectors(corpus_of(make_topic_text(40)), method)
    assert np.mean([neighbors(model, word, 1)[0].word[:3] == word[:3] for word in model.words]) > 0.9


@pytest.mark.parametrize(
    ("method", "settings"), [("skipgram", {"sample": 0}), ("cbow", {"sample": 0}), ("glove", {"x_max": 1})]
)
def test_divergence_raises_error(method, settings):
    with pytest.raises(InputError, match="Lower the learning rate from 1"):
        train_vectors(SMALL_CORPUS, method, rate=1, dim=50, **settings)


@parametrize_methods
@pytest.mark.parametrize(
    "text",
    ["a b\nb a", "a b " * 3000 + "\nb", " ".join(f"w{index}" for index in range(1100)) + "\nw1"],
    ids=["minimal", "repetitive", "unique words"],
)
def test_degenerate_text_is_not_reported_as_divergence(method, text):
    assert np.isfinite(train_vectors(corpus_of(text), method, dim=2, min_count=1).vectors).all()


@parametrize_methods
def test_training_accepts_unsegmented_chinese(method):
    rng = np.random.default_rng(0)
    topics = [["数学", "物理", "化学", "定理"], ["苹果", "香蕉", "葡萄", "西瓜"]]
    lines = ("和".join(rng.choice(topics[index % 2], 6)) + "。" for index in range(200))
    model = train_vectors(corpus_of("\n".join(lines)), method)
    assert neighbors(model, "苹果", 1)[0].word in topics[1]


def test_lsa_rejects_single_document():
    with pytest.raises(InputError, match="several documents"):
        train_vectors(SMALL_CORPUS, "lsa", document="file")


def test_training_stores_counts_and_warns_of_unused_settings():
    warnings = []
    model = train_vectors(SMALL_CORPUS, "coals", epochs=3, progress=Progress(on_note=warnings.append))
    assert (model.counts.matrix != count(SMALL_CORPUS, window=4, weighting="ramped").matrix).nnz == 0
    assert warnings == ["COALS does not use epochs."]
    assert resolve_settings(SMALL_CORPUS, "coals")["contexts"] == 14_000


@pytest.mark.parametrize(
    ("words_per_topic", "tolerance"), [(10, 1e-5), (300, 2e-3)], ids=["dense", "iterative"]
)
def test_lsa_matches_scikit_learn(words_per_topic, tolerance):
    text = make_topic_text(1000, words_per_topic)
    model = train_vectors(corpus_of(text), "lsa", dim=4, min_count=1)
    counts = CountVectorizer(vocabulary=model.words, dtype=float).transform(text.splitlines())
    reference = TruncatedSVD(4, algorithm="arpack", random_state=0).fit(counts)
    assert_allclose(model.info["singular_values"], reference.singular_values_, rtol=tolerance)
    expected = reference.components_.T * reference.singular_values_
    assert_allclose(model.vectors @ model.vectors.T, expected @ expected.T, atol=100 * tolerance)


@pytest.mark.parametrize("right", [False, True])
def test_singular_vectors_match_scikit_learn(right):
    rng = np.random.default_rng(0)
    dense = np.float32((rng.normal(size=(900, 60)) * 0.8 ** np.arange(60)) @ rng.normal(size=(60, 700)))
    reference = TruncatedSVD(6, algorithm="arpack", random_state=0).fit(dense if right else dense.T)
    vectors, values = svd.compute_truncated_svd(csr_array(dense), 6, right=right)
    assert_allclose(values, reference.singular_values_, rtol=1e-4)
    assert_allclose(vectors, reference.components_.T, atol=1e-4)
