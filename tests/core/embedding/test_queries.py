import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.spatial.distance import cdist

from tests.references import GENSIM_RESULTS, load_embedding
from wordscope.core import Embedding, InputError, analogy, ask, nearest, neighbors, odd_one_out
from wordscope.core.embedding.queries import METHODS
from wordscope.core.utils.arrays import normalize_rows

MODEL = load_embedding("random")


def assert_matches_equal(matches, expected):
    assert [match.word for match in matches] == [word for word, _ in expected]
    assert [match.score for match in matches] == approx([score for _, score in expected], rel=1e-4)


def test_analogy_reproduces_worked_example():
    model = Embedding.of(["man", "woman", "king", "queen"], [(1, 0), (0, 1), (0.9, 0.2), (0.05, 0.99)])
    answer = analogy(model, "man", "woman", "king", raw=True)
    query = answer.query.vector
    assert answer.query.offset.tolist() == [-1, 1]
    assert query == approx([-0.1, 1.2])
    assert np.linalg.norm(query) == approx(1.2042, abs=5e-5)
    assert normalize_rows(query) == approx([-0.0830, 0.9965], abs=5e-5)
    assert normalize_rows(query) @ model["queen"] == approx(0.9824, abs=5e-5)
    assert model.norms[3] == approx(0.9913, abs=5e-5)
    assert [(match.word, round(match.score, 4)) for match in answer.matches] == [("queen", 0.9911)]
    woman = answer.merged()[0]
    assert (woman.word, round(woman.score, 4), woman.rank, woman.left_out) == ("woman", 0.9965, 1, True)
    assert analogy(model, "man", "woman", "king", raw=True, keep_inputs=True).matches[0].word == "woman"


@pytest.mark.parametrize("expected", GENSIM_RESULTS["random_triples"])
def test_rankings_match_gensim(expected):
    a, b, c = expected["words"]
    assert_matches_equal(neighbors(MODEL, a), expected["neighbors_of_a"])
    assert_matches_equal(nearest(MODEL, MODEL[a] + 1), expected["nearest_to_a_plus_one"])
    assert_matches_equal(analogy(MODEL, a, b, c).matches, expected["3cosadd"])
    assert_matches_equal(ask(MODEL, f"{c} - {a} + {b}").matches, expected["3cosadd"])
    assert_matches_equal(analogy(MODEL, a, b, c, method="mul").matches, expected["3cosmul"])
    assert odd_one_out(MODEL, [a, b, c])[0].word == expected["doesnt_match"]


def test_euclidean_method_ranks_raw_vectors_by_distance():
    distances = cdist([MODEL["w2"] - MODEL["w1"] + MODEL["w3"]], MODEL.vectors)[0]
    matches = analogy(MODEL, "w1", "w2", "w3", method="euclidean", keep_inputs=True).matches
    assert_matches_equal(matches, [(f"w{row}", distances[row]) for row in distances.argsort()[:10]])


def test_multiple_pairs_use_mean_offset():
    w0, w1, w2, w3, w4 = normalize_rows(MODEL.vectors[:5])
    assert ask(MODEL, "w0:w1, w2:w3 :: w4").query.vector == approx((w1 - w0 + w3 - w2) / 2 + w4, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_excluded_inputs_report_hypothetical_rank(method):
    answer = analogy(MODEL, "w1", "w2", "w3", method=method, top=300)
    sign = -1 if method == "euclidean" else 1
    assert len(answer.left_out) == 3
    for match in answer.left_out:
        assert match.rank == 1 + sum(sign * other.score > sign * match.score for other in answer.matches)


@pytest.mark.parametrize("method", METHODS)
def test_zero_vector_is_never_a_match(method):
    model = Embedding.of("abcdz", [(1, 0), (0, 1), (1, 1), (-1, -2), (0, 0)])
    assert [match.word for match in analogy(model, "a", "b", "c", method=method).matches] == ["d"]
    assert all(np.isfinite(match.score) for match in analogy(model, "z", "b", "c", method=method).merged())


def test_zero_query_vector_is_rejected():
    with pytest.raises(InputError, match="zero vector"):
        neighbors(Embedding.of("az", [(1, 0), (0, 0)]), "z")
    with pytest.raises(InputError, match="zero vector"):
        ask(MODEL, "w1 - w1")


@pytest.mark.parametrize("vector", [np.zeros(12), np.ones(3), np.full(12, np.nan)])
def test_nearest_rejects_invalid_vector(vector):
    with pytest.raises(InputError, match=rf"vector .* shape \(12,\), got shape \({len(vector)},\)"):
        nearest(MODEL, vector)


def test_neighbors_handles_single_word_and_single_dimension():
    assert neighbors(Embedding.of(["only"], [[1, 2]]), "only") == []
    assert_matches_equal(neighbors(Embedding.of("abc", [[1], [-2], [3]]), "a"), [("c", 1), ("b", -1)])


def test_unknown_word_error_suggests_spellings():
    with pytest.raises(InputError, match="Did you mean paris"):
        neighbors(Embedding.of(["paris", "new_york", "Bath", "bath"], np.eye(4)), "pairs")
