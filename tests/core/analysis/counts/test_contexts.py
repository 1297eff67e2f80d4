from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from wordscope.core import Embedding, corpus_of
from wordscope.core.analysis.counts.contexts import find_row_neighbors, find_top_contexts, reweight_counts
from wordscope.core.counts.counting import count, count_by_document
from wordscope.core.counts.reweighting import ReweightingOptions


@pytest.mark.parametrize("build_counts", [count, count_by_document])
@pytest.mark.parametrize(
    "options", [ReweightingOptions(), ReweightingOptions(drop_function_words=True, ppmi=True)]
)
def test_row_neighbors_are_ranked_by_row_cosine(corpus, build_counts, options):
    counts = reweight_counts(build_counts(corpus), options)
    cosines = cosine_similarity(counts.matrix.toarray())[counts.words.index("cat")]
    expected = {
        word: cosine
        for word, cosine in zip(counts.words, cosines, strict=True)
        if cosine > 0 and word != "cat"
    }
    matches = find_row_neighbors(counts, "cat", 99)
    assert {match.word: match.score for match in matches} == pytest.approx(expected, abs=1e-6)
    assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
    assert find_row_neighbors(counts, "alone") == []


def test_top_contexts_discount_single_cooccurrence():
    counts = count(corpus_of("ice cold\n" * 30 + "ice fluke\n" + "cold day\n" * 300 + "the end\n" * 3000))
    embedding = replace(Embedding.of(counts.words, np.ones((len(counts.words), 2))), counts=counts)
    ppmi = reweight_counts(counts, ReweightingOptions(ppmi=True)).matrix.toarray()[counts.words.index("ice")]
    assert counts.words[ppmi.argmax()] == "fluke"
    contexts = find_top_contexts(embedding, "ice").contexts
    assert [(context.word, context.count) for context in contexts] == [("cold", 30), ("fluke", 1)]
    assert contexts[0].score == pytest.approx(ppmi[counts.words.index("cold")] * 30 / 35, rel=1e-5)


def test_top_contexts_use_vectors_without_counts():
    center_vectors, context_vectors = np.random.default_rng(0).normal(size=(2, 6, 4)).astype(np.float32)
    embedding = Embedding.of("abcdef", (center_vectors + context_vectors) / 2)
    ranking = find_top_contexts(replace(embedding, context=context_vectors), "a", 3)
    assert ranking.source == "context vectors"
    expected_scores = np.sort(context_vectors[1:] @ center_vectors[0])[:1:-1]
    assert [context.score for context in ranking.contexts] == pytest.approx(expected_scores, abs=1e-5)
    assert find_top_contexts(embedding, "a") is None
    assert (
        find_top_contexts(replace(Embedding.of("ab", [[0], [1]]), context=np.ones((2, 1))), "a").contexts
        == []
    )
