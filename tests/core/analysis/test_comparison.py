import numpy as np
import pytest

from tests.core.analysis.synthetic import DEGENERATE_VECTORS, make_numbered_embedding
from wordscope.core import Embedding, InputError, UnknownWordError
from wordscope.core.analysis.comparison import align, neighbour_overlap


@pytest.fixture(scope="module")
def embeddings():
    """The second is the first, rotated into more dimensions and shuffled, with w7 negated and w0 renamed."""
    rng = np.random.default_rng(0)
    first = make_numbered_embedding(rng.normal(size=(400, 8)))
    vectors = first.vectors @ np.linalg.qr(rng.normal(size=(12, 8)))[0].T
    vectors[7] *= -1
    order = rng.permutation(400)
    return first, Embedding.of([f"w{row}" if row else "new" for row in order], vectors[order])


@pytest.mark.parametrize("argument_order", [1, -1])
def test_moved_most_ranks_negated_word_first(embeddings, argument_order):
    alignment = align(*embeddings[::argument_order])
    negated, unchanged = alignment.moved_most(2)
    assert (alignment.shared_word_count, negated.word, alignment.warning) == (399, "w7", None)
    assert (negated.score, unchanged.score) == pytest.approx((2, 0), abs=0.02)


def test_joint_projection_links_shared_words(embeddings):
    projection = align(*embeddings).project(["w0", "w1", "w2", "w3", "new", "nothing"])
    assert (projection.links, projection.unknown_words) == ([(1, 0), (2, 1), (3, 2)], ["nothing"])
    assert np.allclose(projection.first.points[1:], projection.second.points[:3], atol=0.02)
    assert align(*embeddings).project(["new"]).first.points.shape == (0, 2)


def test_neighbor_overlap_measures_shared_fraction(embeddings):
    assert neighbour_overlap(*embeddings, "w7").shared_fraction == 0
    assert neighbour_overlap(*embeddings, "w1").shared_fraction >= 0.8
    assert neighbour_overlap(*embeddings, "new").first == []
    with pytest.raises(UnknownWordError):
        neighbour_overlap(*embeddings, "nothing")


@pytest.mark.parametrize("name", DEGENERATE_VECTORS)
def test_align_handles_degenerate_vectors(embeddings, name):
    embedding = make_numbered_embedding(DEGENERATE_VECTORS[name])
    if name in ("one word", "all zero"):
        with pytest.raises(InputError, match="shared words"):
            align(embedding, embeddings[0])
    else:
        alignment = align(embedding, embeddings[0])
        assert np.isfinite([alignment.agreement, *alignment.project(["w0", "w1"]).first.points.flat]).all()
        assert "Only" in alignment.warning
