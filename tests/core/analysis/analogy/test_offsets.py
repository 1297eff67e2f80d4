import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from tests.core.analysis.synthetic import DEGENERATE_VECTORS, make_numbered_embedding
from wordscope.core import InputError, UnknownWordError, analogy
from wordscope.core.analysis.analogy.offsets import (
    compute_norms_by_rank,
    compute_pair_offsets,
    find_similar_pairs,
    rank_at_offset_fraction,
)

PAIRS = [(f"w{row}", f"w{row + 10}") for row in range(10)]


@pytest.fixture(scope="module")
def embedding():
    vectors = np.random.default_rng(0).normal(size=(200, 60))
    vectors[10:20] = vectors[:10] + 0.8 * np.random.default_rng(1).normal(size=60)
    return make_numbered_embedding(vectors)


def test_pair_offsets_match_reference_and_recover_other_pairs(embedding):
    offsets = compute_pair_offsets(embedding, [*PAIRS[:4], ("w5", "nothing")])
    unit_vectors = normalize(embedding.vectors)
    expected = unit_vectors[10:14] - unit_vectors[:4]
    assert (offsets.pairs, offsets.unknown_words) == (PAIRS[:4], ["nothing"])
    assert np.allclose(offsets.cosines, cosine_similarity(expected), atol=1e-5)
    mean_displacement = (offsets.end_points - offsets.start_points).mean(0)
    assert np.allclose(mean_displacement, [np.linalg.norm(expected.mean(0)), 0], atol=1e-5)
    assert {(pair.a, pair.b) for pair in find_similar_pairs(embedding, offsets, 6)} == set(PAIRS[4:])


def test_pair_offsets_require_one_known_pair(embedding):
    with pytest.raises(UnknownWordError):
        compute_pair_offsets(embedding, [("w1", "nothing")])


def test_similar_pairs_require_nonzero_mean_offset(embedding):
    with pytest.raises(InputError, match="no mean offset"):
        find_similar_pairs(embedding, compute_pair_offsets(embedding, [("w1", "w2"), ("w2", "w1")]))


@pytest.mark.parametrize("method", ["add", "mul", "euclidean"])
def test_offset_fraction_interpolates_from_last_term_to_answer(embedding, method):
    answer = analogy(embedding, "w0", "w10", "w1", method=method)
    assert rank_at_offset_fraction(answer.query, 1).matches == answer.matches
    assert rank_at_offset_fraction(answer.query, 0, keep_inputs=True).matches[0].word == "w1"


def test_norms_by_rank_cover_whole_vocabulary():
    result = compute_norms_by_rank(make_numbered_embedding(np.arange(1, 5001)[:, None]), 100)
    assert (result.ranks[0], result.ranks[-1]) == (1, 5000)
    assert np.allclose(result.norms, result.ranks)
    assert np.allclose(result.trend_norms, result.trend_ranks, rtol=0.05)


@pytest.mark.parametrize("vectors", DEGENERATE_VECTORS.values(), ids=DEGENERATE_VECTORS)
def test_offsets_are_finite_for_degenerate_vectors(vectors):
    embedding = make_numbered_embedding(vectors)
    offsets = compute_pair_offsets(embedding, [("w0", embedding.words[-1])])
    for values in (offsets.cosines, offsets.cosines_to_mean, offsets.start_points, offsets.end_points):
        assert np.isfinite(values).all()
    assert np.isfinite(compute_norms_by_rank(embedding).trend_norms).all()
