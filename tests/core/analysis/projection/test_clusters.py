import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.core.analysis.synthetic import (
    DEGENERATE_VECTORS,
    make_clustered_embedding,
    make_numbered_embedding,
)
from wordscope.core.analysis.projection.clusters import cluster_words, compute_similarity_order
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.tokens import decode_vocabulary
from wordscope.core.vocabulary import Vocabulary


@pytest.mark.parametrize("rows", [None, np.arange(500, 0, -3)])
def test_cluster_words_recovers_clusters_and_names_them_by_members(rows):
    embedding, true_labels = make_clustered_embedding(5, 5000)
    clusters = cluster_words(embedding, rows, 5)
    rows = np.arange(len(true_labels)) if rows is None else rows
    assert adjusted_rand_score(true_labels[rows], clusters.labels) == 1
    label_by_word = dict(zip(embedding.vocabulary.get_words(rows), clusters.labels, strict=True))
    name_labels = [[label_by_word[word] for word in name.split(", ")] for name in clusters.names]
    assert name_labels == [[label] * 3 for label in range(5)]


def test_cluster_labels_are_deterministic_and_sorted_by_size():
    embedding = make_numbered_embedding(np.random.default_rng(0).normal(size=(500, 5)))
    labels = cluster_words(embedding, None).labels
    assert np.array_equal(labels, cluster_words(embedding, None).labels)
    assert (np.diff(np.bincount(labels)) <= 0).all()


@pytest.mark.parametrize("vectors", DEGENERATE_VECTORS.values(), ids=DEGENERATE_VECTORS)
def test_clustering_handles_degenerate_vectors(vectors):
    embedding = make_numbered_embedding(vectors)
    clusters = cluster_words(embedding, None)
    assert set(clusters.labels) == set(range(len(clusters.names)))
    assert [clusters.names[label] == "zero vectors" for label in clusters.labels] == list(
        embedding.norms == 0
    )
    assert sorted(compute_similarity_order(embedding.vectors)) == list(range(len(embedding)))


def test_cluster_words_rejects_zero_cluster_count():
    with pytest.raises(InputError, match="number of clusters"):
        cluster_words(make_numbered_embedding([[1]]), None, 0)


def test_similarity_order_makes_clusters_contiguous():
    embedding, true_labels = make_clustered_embedding(6, 30)
    assert np.count_nonzero(np.diff(true_labels[compute_similarity_order(embedding.vectors)])) == 5


def name_single_cluster(tokens):
    vectors = np.random.default_rng(0).normal(size=(len(tokens), 50))
    embedding = Embedding(decode_vocabulary(Vocabulary(tokens)), vectors.astype(np.float32))
    return cluster_words(embedding, None, 1).names[0]


def test_cluster_of_numbers_is_not_named_by_its_few_words():
    name = name_single_cluster(["francs", "households", *map(str, range(100, 200))])
    assert all(word.isdecimal() for word in name.split(", "))


def test_cluster_is_not_named_by_tokens_that_are_incomplete_words():
    prefixes = ["toget", "partic", "targ", "contin", "econom"]
    words = ["together", "particular", "target", "continue", "economic"]
    name = name_single_cluster([f"Ġ{token}" for token in [*"abcdefghij", *prefixes, *words]])
    assert set(name.split(", ")) <= set(words)
