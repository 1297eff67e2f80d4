"""The contract of every writable format."""

import contextlib
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.core.synthetic import make_random_embedding
from tests.references import REFERENCE_DIRECTORY, load_embedding, load_gensim_parse_result
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import Cancelled, InputError
from wordscope.core.formats import load, save
from wordscope.core.progress import Progress
from wordscope.core.utils import memory

SUFFIXES = [".wsv", ".vec", ".txt", ".bin", ".csv", ".tsv", ".npz", ".parquet"]
parametrize_formats = pytest.mark.parametrize("suffix", SUFFIXES)
EDGE_CASE_WORDS = [
    "1",
    "2",
    "0.5",
    "nan",
    '"',
    "'",
    "#",
    ",",
    ";",
    "|",
    "=1+1",
    "'=1",
    "</s>",
    "\xa0",
    "\x85",
    "word",
]


def assert_embeddings_equal(actual, expected):
    assert actual.words == expected.words
    np.testing.assert_array_equal(actual.vectors, expected.vectors)


@st.composite
def draw_embedding(draw):
    word = st.sampled_from(EDGE_CASE_WORDS) | st.text(st.characters(codec="utf-8"), max_size=4)
    words = draw(st.lists(word, min_size=1, max_size=6, unique=True))
    shape = len(words), draw(st.integers(1, 5))
    return Embedding.of(words, draw(arrays(np.float32, shape, elements=st.floats(-1e6, 1e6, width=32))))


@parametrize_formats
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(draw_embedding())
def test_save_round_trips_exactly_or_raises(suffix, embedding):
    with tempfile.TemporaryDirectory() as directory:
        try:
            save(embedding, path := Path(directory, f"model{suffix}"))
        except InputError as error:
            message = str(error)
        else:
            assert_embeddings_equal(load(path), embedding)
            return
        assert "Save as" in message
        assert suffix not in (".wsv", ".parquet")
        assert not list(Path(directory).iterdir())


@parametrize_formats
def test_edge_case_words_round_trip(tmp_path, suffix):
    words = [word for word in EDGE_CASE_WORDS if suffix != ".tsv" or not word.isspace()]
    embedding = Embedding.of(words, make_random_embedding(len(words)).vectors)
    save(embedding, path := tmp_path / f"model{suffix}")
    assert_embeddings_equal(load(path), embedding)
    assert_embeddings_equal(load(path, limit=3), embedding.limit_vocabulary(3))


def test_projector_words_may_all_be_decimal_numbers(tmp_path):
    embedding = Embedding.of(["0.5", "1.50"], make_random_embedding(2).vectors)
    save(embedding, path := tmp_path / "model.tsv")
    assert_embeddings_equal(load(path), embedding)


@pytest.mark.parametrize("suffix", [".wsv", ".tsv", ".parquet"])
def test_metadata_columns_round_trip(tmp_path, suffix):
    embedding = replace(make_random_embedding(3), columns={"kind": ["x", "", "y"]})
    save(embedding, path := tmp_path / f"model{suffix}")
    assert load(path).columns == embedding.columns
    assert load(path, limit=1).columns == {"kind": ["x"]}


def test_projector_metadata_has_a_header_only_with_several_columns(tmp_path):
    embedding = Embedding.of("ab", [[1, 0.5], [2, 3]])
    metadata = tmp_path / "model_metadata.tsv"
    save(embedding, path := tmp_path / "model.tsv")
    assert (path.read_text(), metadata.read_text()) == ("1\t0.5\n2\t3\n", "a\nb\n")
    save(replace(embedding, columns={"kind": ["x", "y"]}), path)
    assert metadata.read_text() == "word\tkind\na\tx\nb\ty\n"


@pytest.mark.parametrize("suffix", [".vec", ".bin", ".txt"])
def test_files_are_compatible_with_gensim(tmp_path, suffix):
    embedding = load_embedding("edge_cases")
    path = tmp_path / f"edge_cases{suffix}"
    assert embedding.words == EDGE_CASE_WORDS
    save(embedding, path)
    assert_embeddings_equal(load_gensim_parse_result(path), embedding)
    assert_embeddings_equal(load(REFERENCE_DIRECTORY / "written_by_gensim" / path.name), embedding)


@parametrize_formats
def test_corrupt_file_loads_or_raises_input_error(tmp_path, suffix):
    save(make_random_embedding(20, 4), path := tmp_path / f"model{suffix}")
    content = path.read_bytes()
    rng = np.random.default_rng(0)
    for offset in rng.integers(len(content), size=40).tolist():
        for damaged in (content[:offset], content[:offset] + rng.bytes(1) + content[offset + 1 :]):
            path.unlink()
            path.write_bytes(damaged)
            with contextlib.suppress(InputError):
                assert np.isfinite(load(path).vectors).all()


@parametrize_formats
def test_cancelled_save_preserves_existing_file(tmp_path, suffix):
    save(original := make_random_embedding(), path := tmp_path / f"model{suffix}")
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        save(make_random_embedding(seed=1), path, progress)
    with pytest.raises(Cancelled):
        load(path, progress=progress)
    assert_embeddings_equal(load(path), original)


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_file_too_large_for_memory_loads_with_limit(tmp_path, monkeypatch, suffix):
    save(embedding := make_random_embedding(), path := tmp_path / f"model{suffix}")
    monkeypatch.setattr(memory, "_MIN_CHECKED_BYTES", 0)
    monkeypatch.setattr(memory, "_get_free_bytes", lambda: 10_000)
    with pytest.raises(InputError, match="Open only its first words"):
        load(path)
    assert_embeddings_equal(load(path, limit=10), embedding.limit_vocabulary(10))


def test_unknown_suffix_error_lists_supported_suffixes(tmp_path):
    with pytest.raises(InputError, match=r"\.wsv.*\.vec"):
        save(make_random_embedding(), tmp_path / "model.xyz")
