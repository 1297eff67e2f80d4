from functools import cache

import numpy as np
import pytest

from tests.core.tagging.taggers import parse_dataset
from wordscope.core import Embedding, explain, load_tagger, train_tagger
from wordscope.core.progress import Progress
from wordscope.core.tagging.model.tagger import pack_tagger
from wordscope.core.tagging.model.word_clusters import WordClusters

WORDS = [f"w{index}" for index in range(700)]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 8)).astype(np.float32)
TEXT = "W3 w3 W650 unknown"


@cache
def get_cluster_tagger():
    tags = np.where(VECTORS[:600, 0] > 0, "B-LOC", "B-PER")
    data = parse_dataset("|".join(f"{WORDS[row].upper()}/{tag}" for row, tag in enumerate(tags)))
    return train_tagger(data, Embedding.of(WORDS, VECTORS), model="neural", radius=1, hidden=8, epochs=3)


def test_training_words_keep_their_clusters_after_fine_tuning():
    clusters = WordClusters.from_vectors(VECTORS, np.arange(50, 650), Progress())
    tuned_vectors = VECTORS.copy()
    tuned_vectors[50:650] *= -1
    labels = clusters.find_labels(tuned_vectors, np.arange(len(VECTORS)))
    assert labels[:, 0].tolist() == (VECTORS @ clusters.centroids.T).argmax(axis=1).tolist()


def test_cluster_is_named_exact_term():
    tagger = get_cluster_tagger()
    prediction = tagger.tag(TEXT)
    names = []
    for token in range(4):
        explanation = explain(tagger, prediction, token)
        expected = prediction.log_probabilities[token]
        assert np.log(explanation.probabilities) == pytest.approx(expected, abs=1e-4)
        assert explanation.terms[1, -1].any() == (token in (0, 2))
        names.append(str(explanation.get_feature_name(1, len(tagger.feature_names) - 1)))
    assert names[0].startswith("cluster of “W")
    assert names[1] == names[0].lower()
    assert names[2].startswith("cluster of “W")


def test_clusters_survive_saving(tmp_path):
    tagger = get_cluster_tagger()
    assert {"cluster_centroids", "cluster_offsets", "cluster_rows", "cluster_labels"} < set(
        pack_tagger(tagger)[1]
    )
    tagger.save(tmp_path / "tagger.wst")
    loaded = load_tagger(tmp_path / "tagger.wst")
    assert (loaded.tag(TEXT).log_probabilities == tagger.tag(TEXT).log_probabilities).all()
