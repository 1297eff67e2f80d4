import numpy as np
import pytest

from wordscope.core import Embedding, InputError
from wordscope.core.vocabulary import Vocabulary


def test_using_recovers_center_and_context_vectors():
    model = Embedding(Vocabulary("ab"), np.float32([[2], [3]]), np.float32([[1], [5]]))
    assert model.using("centre").vectors.tolist() == [[3], [1]]
    assert model.using("context").limit_vocabulary(1).vectors.tolist() == [[1]]
    with pytest.raises(InputError, match="one vector per word"):
        model.using("centre").using("context")


@pytest.mark.parametrize(
    ("words", "vectors", "message"),
    [
        ("baa", [[1], [2], [3]], "“a” occurs more than once"),
        ("a", [[np.nan]], "NaN"),
        ("ab", [[1]], r"shape \(1, 1\)"),
        ("", [], "non-empty"),
    ],
)
def test_invalid_embedding_is_rejected(words, vectors, message):
    with pytest.raises(InputError, match=message):
        Embedding.of(words, vectors)
