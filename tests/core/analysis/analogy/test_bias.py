import numpy as np
import pytest
from scipy.stats import permutation_test
from sklearn.metrics.pairwise import cosine_similarity

from tests.references import load_embedding
from wordscope.core import InputError, weat

EMBEDDING = load_embedding("random")
A, B = EMBEDDING.words[50:54], EMBEDDING.words[54:57]


def compute_reference_associations(words):
    vectors, a, b = (np.array([EMBEDDING[word] for word in group], float) for group in (words, A, B))
    return cosine_similarity(vectors, a).mean(axis=1) - cosine_similarity(vectors, b).mean(axis=1)


@pytest.mark.parametrize(("x_count", "y_count"), [(5, 5), (7, 3), (2, 6), (15, 15)])
def test_weat_matches_scipy(x_count, y_count):
    x, y = EMBEDDING.words[:x_count], EMBEDDING.words[20 : 20 + y_count]
    samples = compute_reference_associations(x), compute_reference_associations(y)
    reference = permutation_test(
        samples,
        lambda x, y, axis: x.mean(axis) - y.mean(axis),
        alternative="greater",
        n_resamples=20_000,
        rng=0,
    )
    result = weat(EMBEDDING, x, y, A, B)
    assert result.is_exact == (x_count < 15)
    assert result.effect_size == pytest.approx(reference.statistic / np.hstack(samples).std(ddof=1), abs=1e-5)
    assert result.p_value == pytest.approx(reference.pvalue, abs=1e-9 if result.is_exact else 0.015)


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ((["w1"], [], A, B), "Y must be"),
        ((["w1", "w2"], ["W1"], A, B), "both lists"),
        ((["w1"], ["w2"], A, A), "undefined"),
        ((["w1"], ["absent"], A, B), "absent"),
    ],
)
def test_invalid_lists_raise_input_error(lists, message):
    with pytest.raises(InputError, match=message):
        weat(EMBEDDING, *lists)
