import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from tests.core.synthetic import make_random_embedding
from wordscope.core import Embedding, InputError, project
from wordscope.core.analysis.projection import linear

EMBEDDING = make_random_embedding()


@pytest.mark.parametrize("word_count", [3, 12, 13, 300])
def test_projection_matches_scikit_learn_pca(word_count, monkeypatch):
    monkeypatch.setattr(linear, "_BLOCK_VALUE_COUNT", 1000)
    pca = PCA(2, svd_solver="full")
    expected_points = pca.fit_transform(normalize(EMBEDDING.vectors[:word_count]))
    projection = project(EMBEDDING, None if word_count == 300 else EMBEDDING.words[:word_count])
    assert_allclose(projection.points, expected_points, atol=1e-4)
    assert_allclose(projection.variance, pca.explained_variance_ratio_, atol=1e-5)


@pytest.mark.parametrize("word_count", [6, 40])
def test_axis_signs_are_independent_of_word_order(word_count):
    words = EMBEDDING.words[:word_count]
    assert_allclose(project(EMBEDDING, words).points, project(EMBEDDING, words[::-1]).points[::-1], atol=1e-4)


@pytest.mark.parametrize(
    ("vectors", "variance"),
    [
        ([[1, 2]], [0, 0]),
        ([[0, 0]] * 3, [0, 0]),
        ([[1, 2, 3]] * 5, [0, 0]),
        ([[1], [-2], [3]], [1, 0]),
        ([[1, 0, 0], [0, 0, 0]], [1, 0]),
    ],
)
def test_rank_deficient_vectors_project_to_line_or_point(vectors, variance):
    projection = project(Embedding.of("abcde"[: len(vectors)], vectors))
    assert_allclose(projection.variance, variance)
    assert (np.abs(projection.points).max(axis=0) > 1e-6).tolist() == [ratio > 0 for ratio in variance]


def test_project_rejects_empty_word_list():
    with pytest.raises(InputError, match="at least one"):
        project(EMBEDDING, [])


def test_parallelogram_axes_preserve_distances():
    a, b, c = EMBEDDING.vectors[:3]
    vertices = np.array([a, b, c, b - a + c])
    points = linear.create_parallelogram_axes(a, b, c).project_vectors(vertices)
    assert_allclose(pdist(points), pdist(vertices), rtol=1e-5)


def test_expression_axes_give_cosine_coordinates():
    vectors = normalize(EMBEDDING.vectors)
    points = linear.project_rows(EMBEDDING, linear.create_expression_axes(EMBEDDING, "w0 - w1", "w2"))
    assert_allclose(points, vectors @ normalize([vectors[0] - vectors[1], vectors[2]]).T, atol=1e-5)


def test_aligned_projection_is_invariant_to_rotation():
    source, target = EMBEDDING.vectors, make_random_embedding(seed=1).vectors
    rotation = linear.fit_rotation(source, target)
    assert_allclose(rotation, orthogonal_procrustes(source, target)[0], atol=1e-4)
    points = linear.project_aligned(source, None)
    assert_allclose(linear.project_aligned(source @ rotation, points), points, atol=1e-3)
