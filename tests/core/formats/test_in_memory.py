from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from wordscope.core import Embedding, InputError
from wordscope.core.embedding.metadata import list_values
from wordscope.core.formats.in_memory import convert_to_embedding

COLUMNS = {"title": ["a", "a", None], "year": [1, 2, 3], "price": [1, None, 3], "is_new": [True, False, True]}


@pytest.mark.parametrize("metadata", [COLUMNS, pa.table(COLUMNS), pa.record_batch(COLUMNS)])
def test_metadata_keeps_its_types(metadata):
    embedding = convert_to_embedding(np.eye(3), "title", metadata)
    assert embedding.words == ["a", "a (2)", "2"]
    assert [column.dtype for column in embedding.columns.values()] == [np.int64, np.float64, bool]
    assert list_values(embedding.columns["price"]) == [1, None, 3]


def test_keyed_vectors_and_embeddings_keep_their_words():
    keyed_vectors = SimpleNamespace(index_to_key=["a", 7], vectors=np.eye(2))
    assert convert_to_embedding(SimpleNamespace(wv=keyed_vectors)).words == ["a", "7"]
    embedding = convert_to_embedding(Embedding.of("ab", np.eye(2)), metadata={"mixed": [1, "x"]})
    assert (embedding.words, embedding.columns) == (["a", "b"], {"mixed": ["1", "x"]})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("model.wsv",), "got str"),
        (([1, 2],), r"got \(2,\)"),
        (([[1], [np.nan]],), r"vectors\[1\]"),
        ((np.eye(2), ["a"]), "labels has 1 values"),
        ((np.eye(3), "name", COLUMNS), "not a column"),
        ((np.eye(3), pa.table(COLUMNS)), "as metadata"),
        ((np.eye(2), None, COLUMNS), "has 3 values"),
        ((np.eye(2), None, ["a", "b"]), "data frame"),
    ],
)
def test_invalid_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        convert_to_embedding(*arguments)
