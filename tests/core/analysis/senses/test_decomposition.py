import numpy as np
import pytest

from tests.core.analysis.synthetic import make_polysemous_embedding
from tests.core.synthetic import make_random_embedding
from wordscope.core import Embedding, InputError, load, senses
from wordscope.core.analysis.senses.decomposition import suggest_ambiguous_words
from wordscope.resources import DEMO_VECTORS


def test_senses_recover_true_topics_and_weights():
    result = senses(make_polysemous_embedding(), "tie", top=5)
    assert [{word.split(".")[0] for word in sense.words} for sense in result.senses[:2]] == [{"0"}, {"1"}]
    assert result.senses[0].weight / result.senses[1].weight == pytest.approx(0.8 / 0.5, rel=0.2)
    squared_error = ((result.vector - result.weighted_sum) ** 2).sum()
    assert result.explained_fraction == pytest.approx(1 - squared_error, abs=1e-5)
    assert result.explained_fraction > 0.9
    assert [sense.is_noise for sense in result.senses] == [False, False] + [True] * (len(result.senses) - 2)


def test_demo_has_the_rare_senses_of_its_suggested_words():
    embedding = load(DEMO_VECTORS)
    for word, expected in {"bank": "river", "mouse": "rat", "bass": "fish"}.items():
        assert word in suggest_ambiguous_words(embedding)
        assert any(expected in sense.words for sense in senses(embedding, word).senses if not sense.is_noise)


@pytest.mark.parametrize(
    ("embedding", "word", "message"),
    [
        (make_random_embedding(5, 3), "w0", "at least 20 words"),
        (make_random_embedding(50, 1), "w0", "one dimension"),
        (make_polysemous_embedding(), "nil", "is zero"),
        (make_polysemous_embedding(), "tei", "Did you mean tie"),
    ],
)
def test_senses_reject_invalid_input_with_reason(embedding, word, message):
    with pytest.raises(InputError, match=message):
        senses(embedding, word)


@pytest.mark.parametrize("vectors", [np.ones((20, 2)), np.eye(20), np.eye(2).repeat(10, axis=0)])
def test_senses_are_finite_for_degenerate_vectors(vectors):
    result = senses(Embedding.of(map(str, range(20)), vectors), "0")
    assert 0 <= result.explained_fraction <= 1
    assert np.isfinite(result.weighted_sum).all()
