import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from tests.core.analysis.synthetic import (
    DEGENERATE_VECTORS,
    make_clustered_embedding,
    make_numbered_embedding,
)
from wordscope.core import Cancelled, InputError, Progress
from wordscope.core.analysis.projection.tsne import MAX_WORDS, compute_tsne


def find_nearest_indices(points):
    return NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[1][:, 0]


def test_tsne_preserves_clusters_and_reports_previews():
    embedding, labels = make_clustered_embedding(12, 25, noise=0.5)
    rows = np.arange(280)[::-1]
    previews = []
    points = compute_tsne(embedding, rows, Progress(on_preview=previews.append))
    assert (labels[rows][find_nearest_indices(points)] == labels[rows]).mean() > 0.98
    assert previews[0].shape == points.shape == (280, 2)
    assert previews[0].std() < points.std()


def test_tsne_separates_clusters_of_five_words():
    embedding = make_numbered_embedding([[1, 0, 0], [1, 0.2, 0], [0, 1, 0], [0, 1, 0.2], [0, 1, 0.5]])
    nearest_indices = find_nearest_indices(compute_tsne(embedding, None))
    assert [index < 2 for index in nearest_indices] == [True, True, False, False, False]


@pytest.mark.parametrize("vectors", DEGENERATE_VECTORS.values(), ids=DEGENERATE_VECTORS)
def test_tsne_handles_degenerate_vectors(vectors):
    points = compute_tsne(make_numbered_embedding(vectors), None)
    assert points.shape == (len(vectors), 2)
    assert np.isfinite(points).all()


@pytest.mark.parametrize("cancel_stage", ["Finding neighbours", "Optimizing t-SNE"])
def test_tsne_cancels_at_next_step(cancel_stage):
    stages = []

    def on_step(stage, _):
        stages.append(stage)
        if stage == cancel_stage:
            progress.cancel()

    progress = Progress(on_step)
    with pytest.raises(Cancelled):
        compute_tsne(make_clustered_embedding(3, 100)[0], None, progress)
    assert stages.index(cancel_stage) == len(stages) - 1


def test_tsne_returns_current_points_after_finish_early():
    previews = []
    progress = Progress(on_preview=previews.append)
    progress.finish_early()
    assert np.array_equal(compute_tsne(make_clustered_embedding(3, 50)[0], None, progress), previews[0])


def test_tsne_error_names_word_limit():
    with pytest.raises(InputError, match="20,000"):
        compute_tsne(make_numbered_embedding(np.ones((MAX_WORDS + 1, 1))), None)
