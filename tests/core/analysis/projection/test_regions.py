import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay
from sklearn.metrics import adjusted_rand_score

from tests.core.analysis.synthetic import DEGENERATE_VECTORS, make_numbered_embedding
from wordscope.core.analysis.projection.regions import find_regions
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.progress import Progress

TOPICS = ["guitar", "planet", "senate", "tennis"]


def make_topic_map(labels=None):
    rng = np.random.default_rng(0)
    topics = np.arange(1200) % 4
    vectors = np.eye(8)[topics] + 0.2 * rng.normal(size=(1200, 8))
    points = 10 * np.stack([topics // 2, topics % 2], axis=1) + rng.normal(size=(1200, 2))
    return Embedding.of(labels, vectors) if labels else make_numbered_embedding(vectors), points, topics


def find_all_regions(embedding, points, cluster_count):
    return find_regions(embedding, np.arange(len(embedding)), points, cluster_count, Progress())


def test_regions_recover_topics_nest_and_are_named_and_located_by_members():
    embedding, points, topics = make_topic_map()
    clusters = find_all_regions(embedding, points, 4)
    assert adjusted_rand_score(topics, clusters.labels) == 1
    assert np.bincount([region.level for region in clusters.regions]).tolist() == [4, 20, 100]
    for level in range(3):
        indices = np.concatenate([region.indices for region in clusters.regions if region.level == level])
        assert sorted(indices) == list(range(1200))
    for region in clusters.regions:
        assert len(set(clusters.labels[region.indices])) == 1
        assert set(region.words) <= set(embedding.vocabulary.get_words(region.indices))
        assert region.position.tolist() in points[region.indices].tolist()


def test_regions_are_contiguous_even_if_distant_words_are_similar():
    rng = np.random.default_rng(0)
    points = rng.random((3000, 2))
    labels = find_all_regions(make_numbered_embedding(np.sin(15 * points)), points, 6).labels
    starts, ends = Delaunay(points).simplices[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2).T
    is_inner = labels[starts] == labels[ends]
    graph = coo_array((np.ones(is_inner.sum()), (starts[is_inner], ends[is_inner])), (3000, 3000))
    largest_sizes = np.sort(np.bincount(connected_components(graph, directed=False)[1]))[-6:]
    assert largest_sizes.sum() > 0.95 * 3000


def test_sentence_regions_are_named_by_distinctive_words():
    labels = [f"The report about the {TOPICS[row % 4]} number {row}" for row in range(1200)]
    embedding, points, _ = make_topic_map(labels)
    clusters = find_all_regions(embedding, points, 4)
    assert [clusters.names[label].split(", ")[0] for label in clusters.labels[:4]] == TOPICS


@pytest.mark.parametrize("vectors", DEGENERATE_VECTORS.values(), ids=DEGENERATE_VECTORS)
def test_coincident_points_form_one_region(vectors):
    embedding = make_numbered_embedding(vectors)
    assert len(find_all_regions(embedding, np.zeros((len(embedding), 2)), 5).names) == 1
