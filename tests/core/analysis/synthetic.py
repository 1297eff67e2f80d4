"""Synthetic embeddings with a known structure."""

import numpy as np

from wordscope.core import Embedding
from wordscope.core.utils.arrays import normalize_rows

DEGENERATE_VECTORS = {
    "one word": [[1, 2]],
    "one dimension": [[1], [2], [-1], [3], [-2]],
    "all zero": np.zeros((5, 3)),
    "all alike": np.ones((6, 3)),
    "some zero": [[1, 0], [0, 0], [0, 1], [1, 1], [0, 0]],
}


def make_numbered_embedding(vectors):
    """Return an embedding of `vectors` with the words w0, w1 and so on."""
    return Embedding.of([f"w{row}" for row in range(len(vectors))], vectors)


def make_clustered_embedding(cluster_count, cluster_size, dimensions=20, noise=0.15):
    """Return an embedding and the true cluster label of each word."""
    rng = np.random.default_rng(1)
    labels = rng.permutation(np.repeat(np.arange(cluster_count), cluster_size))
    centroids = rng.normal(size=(cluster_count, dimensions))
    vectors = centroids[labels] + rng.normal(0, noise, (len(labels), dimensions))
    return make_numbered_embedding(vectors), labels


def make_polysemous_embedding(topic_count=30, words_per_topic=10):
    """Return an embedding in which "3.7" has only topic 3, "tie" mixes topics 0 and 1, and "nil" is zero."""
    rng = np.random.default_rng(0)
    directions = normalize_rows(rng.normal(size=(topic_count, 40)))
    vectors = np.repeat(directions, words_per_topic, axis=0)
    vectors += rng.normal(0, 0.03, vectors.shape)
    words = [f"{topic}.{index}" for topic in range(topic_count) for index in range(words_per_topic)]
    return Embedding.of([*words, "tie", "nil"], [*vectors, [0.8, 0.5] @ directions[:2], np.zeros(40)])
