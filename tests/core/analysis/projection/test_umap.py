import numpy as np
import pytest
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

from wordscope.core import Cancelled, Embedding, Progress
from wordscope.core.analysis.projection import neighbors, umap
from wordscope.core.analysis.projection.linear import project
from wordscope.core.analysis.projection.recall import compute_neighbor_recall


def make_clustered_embedding(word_count, dimensions=24, cluster_count=40):
    rng = np.random.default_rng(0)
    centers = rng.normal(size=(cluster_count, dimensions))
    vectors = centers[rng.integers(cluster_count, size=word_count)] + 0.4 * rng.normal(
        size=(word_count, dimensions)
    )
    return Embedding.of(map(str, range(word_count)), vectors * rng.uniform(0.1, 9, (word_count, 1)))


def find_reference_neighbors(vectors, count, metric="cosine"):
    return NearestNeighbors(n_neighbors=count, metric=metric).fit(vectors).kneighbors(return_distance=False)


def compute_overlap(expected, actual):
    return np.mean(
        [len(set(row) & set(other)) / len(row) for row, other in zip(expected, actual, strict=True)]
    )


@pytest.mark.parametrize(("word_count", "dimensions"), [(13, 3), (49, 7), (500, 301)])
def test_exact_neighbors_equal_scikit_learns(word_count, dimensions):
    embedding = make_clustered_embedding(2 * word_count, dimensions)
    rows = np.arange(1, 2 * word_count, 2)
    actual = neighbors.find_exact_neighbors(embedding, rows, np.arange(word_count), 5, Progress())
    assert compute_overlap(find_reference_neighbors(embedding.vectors[rows], 5), actual) > 0.998


def test_inverted_file_finds_most_true_neighbors(monkeypatch):
    monkeypatch.setattr(neighbors, "_MAX_EXACT_OPERATIONS", 0)
    embedding = make_clustered_embedding(4000)
    graph = neighbors.build_neighbor_graph(embedding, np.arange(4000), 10, Progress())
    expected = find_reference_neighbors(embedding.vectors[graph.order], 10)
    assert sorted(graph.order) == list(range(4000))
    assert compute_overlap(expected, graph.neighbors) > 0.95


def test_repeated_and_zero_vectors_get_finite_points(monkeypatch):
    monkeypatch.setattr(neighbors, "_MAX_EXACT_OPERATIONS", 0)
    vectors = make_clustered_embedding(3000).vectors.copy()
    vectors[:1500] = vectors[0]
    vectors[-200:] = 0
    points = umap.compute_umap(Embedding.of(map(str, range(3000)), vectors), None)
    assert points.shape == (3000, 2)
    assert np.isfinite(points).all()


@pytest.mark.parametrize("word_count", [1, 2, 4, 5, 9, 40])
@pytest.mark.parametrize("dimensions", [1, 2, 6])
def test_tiny_sets_get_finite_points(word_count, dimensions):
    embedding = make_clustered_embedding(word_count, dimensions)
    points = umap.compute_umap(embedding, None)
    assert points.shape == (word_count, 2)
    assert np.isfinite(points).all()
    assert 0 <= compute_neighbor_recall(embedding, None, points).recall <= 1


def test_layout_keeps_more_neighbors_than_svd():
    embedding = make_clustered_embedding(2000)
    umap_score = trustworthiness(embedding.vectors, umap.compute_umap(embedding, None), metric="cosine")
    svd_score = trustworthiness(embedding.vectors, project(embedding).points, metric="cosine")
    assert umap_score > 0.99 > svd_score


def test_layout_does_not_depend_on_the_thread_count(monkeypatch):
    monkeypatch.setattr(umap, "_CHUNK_SIZE", 100)
    embedding = make_clustered_embedding(600)
    layouts = []
    for thread_count in (1, 3):
        monkeypatch.setattr(umap, "get_cpu_count", lambda count=thread_count: count)
        layouts.append(umap.compute_umap(embedding, None))
    np.testing.assert_array_equal(*layouts)


def test_first_preview_has_every_point_and_can_cancel():
    previews = []

    def record_and_cancel(points):
        previews.append(points)
        progress.cancel()

    progress = Progress(on_preview=record_and_cancel)
    with pytest.raises(Cancelled):
        umap.compute_umap(make_clustered_embedding(300), np.arange(100), progress)
    assert [points.shape for points in previews] == [(100, 2)]


@pytest.mark.parametrize("word_count", [300, 2100])
def test_recall_equals_a_direct_count(word_count):
    embedding = make_clustered_embedding(word_count)
    points = project(embedding).points
    result = compute_neighbor_recall(embedding, None, points, sample_size=word_count)
    expected = compute_overlap(
        find_reference_neighbors(embedding.vectors, 10),
        find_reference_neighbors(points, min(word_count // 20, 100), "euclidean"),
    )
    assert result.recall == pytest.approx(expected, abs=1e-3)
