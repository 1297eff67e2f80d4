"""NumPy, Parquet and Hugging Face files, as written by their reference libraries."""

import json

import ml_dtypes
import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from safetensors.numpy import save_file

from wordscope.core.errors import ChoiceError, IncompleteFileError, InputError
from wordscope.core.formats import load

WORDS = ["the", "Ġcafé", "<s>"]
VECTORS = np.array([[0.5, -1.25], [1.5, 0.25], [0.75, 1]])


def assert_loads_vectors(path, **options):
    for limit in (None, 2):
        embedding = load(path, limit=limit, **options)
        assert embedding.words == WORDS[:limit]
        assert embedding.vectors.dtype == np.float32
        np.testing.assert_array_equal(embedding.vectors, VECTORS[:limit])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f4", "<f8"])
def test_npy_requires_word_list(tmp_path, dtype, order):
    np.save(tmp_path / "vectors.npy", np.array(VECTORS, dtype, order=order))
    with pytest.raises(InputError, match="no words"):
        load(tmp_path / "vectors.npy")
    (tmp_path / "words.txt").write_text("\n".join(WORDS), "utf-8")
    assert_loads_vectors(tmp_path / "vectors.npy")


def test_truncated_npy_reports_actual_and_declared_rows(tmp_path):
    np.save(path := tmp_path / "vectors.npy", VECTORS)
    path.write_bytes(path.read_bytes()[:-3])
    (tmp_path / "words.txt").write_text("a\nb\nc\n")
    with pytest.raises(IncompleteFileError, match="2 whole rows, though its header says 3"):
        load(path)


def test_npz_with_several_matrices_requires_member(tmp_path):
    np.savez_compressed(path := tmp_path / "a.npz", vocab=WORDS, center=VECTORS, context=-VECTORS)
    with pytest.raises(ChoiceError, match="center, context"):
        load(path)
    assert_loads_vectors(path, member="center")


def test_npz_objects_are_never_unpickled(tmp_path):
    np.savez(path := tmp_path / "a.npz", words=np.array(WORDS, object), vectors=VECTORS)
    with pytest.raises(InputError, match="pickled objects"):
        load(path)


@pytest.mark.parametrize(
    "vector_columns", [{"vector": VECTORS.tolist()}, {"x": VECTORS[:, 0], "y": VECTORS[:, 1]}]
)
def test_parquet_loads_list_or_scalar_columns(tmp_path, vector_columns):
    table = pa.table({"id": [7, 8, 9], "kind": ["a", None, "b"], "token": WORDS} | vector_columns)
    parquet.write_table(table, path := tmp_path / "a.parquet")
    assert_loads_vectors(path)
    columns = load(path).columns
    assert (columns["id"].tolist(), columns["kind"]) == ([7, 8, 9], ["a", "", "b"])


@pytest.mark.parametrize("vector", [[1.0], None, [1.0, None]])
def test_parquet_error_names_word_of_invalid_row(tmp_path, vector):
    table = pa.table({"word": ["a", "b"], "vector": [[1.0, 2.0], vector]})
    parquet.write_table(table, path := tmp_path / "a.parquet")
    with pytest.raises(InputError, match="“b”"):
        load(path)


VOCABULARIES = {
    "vocab.txt": "\n".join(WORDS) + "\n",
    "vocab.json": json.dumps({"<s>": 2, "the": 0, "Ġcafé": 1}),
    "tokenizer.json": json.dumps(
        {"model": {"vocab": [["the", -1], ["Ġcafé", -2]]}, "added_tokens": [{"id": 2, "content": "<s>"}]}
    ),
}


def write_model_directory(
    directory, name="bert.embeddings.word_embeddings.weight", dtype="f4", vocabulary="vocab.txt"
):
    padded = np.vstack([VECTORS, np.zeros((5, 2))]).astype(dtype)
    save_file({"a.position_embeddings.weight": -padded, name: padded}, directory / "model.safetensors")
    (directory / vocabulary).write_text(VOCABULARIES[vocabulary], "utf-8")
    return directory


@pytest.mark.parametrize("vocabulary", VOCABULARIES)
@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_model_directory_loads_token_embeddings(tmp_path, dtype, vocabulary):
    assert_loads_vectors(write_model_directory(tmp_path, dtype=dtype, vocabulary=vocabulary))
    assert_loads_vectors(tmp_path / "model.safetensors")


def test_unknown_tensor_name_requires_member(tmp_path):
    with pytest.raises(ChoiceError, match="lookup"):
        load(write_model_directory(tmp_path, "lookup"))
    assert_loads_vectors(tmp_path, member="lookup")


def test_truncated_model_is_rejected(tmp_path):
    path = write_model_directory(tmp_path) / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(InputError, match="damaged or truncated"):
        load(tmp_path)
