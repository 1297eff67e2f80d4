import gzip
import pickle
import struct
import zipfile

import numpy as np
import pytest

from wordscope.core.errors import EncodingError, IncompleteFileError, InputError
from wordscope.core.formats import binary, load

# These values are encoded as space and newline bytes, which must not be parsed as delimiters.
VECTORS = np.frombuffer(b"    \n\n\n\n\n  \n \n\n \0\0\x80?\0\0\0@", "<f4").reshape(3, 2)


def encode_word2vec(words, vectors=VECTORS, terminator=b"\n", row_count=None):
    rows = (word + b" " + vector.tobytes() + terminator for word, vector in zip(words, vectors, strict=True))
    return b"%d %d\n" % (row_count or len(words), vectors.shape[1]) + b"".join(rows)


@pytest.mark.parametrize("block_bytes", [5, 1 << 20])
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("terminator", [b"", b"\n"])
def test_record_newline_is_optional(load_content, monkeypatch, terminator, compress, block_bytes):
    monkeypatch.setattr(binary, "_BLOCK_BYTES", block_bytes)
    embedding = load_content(
        compress(encode_word2vec([b"</s>", "é\xa0".encode(), b"1"], terminator=terminator)), "vectors.bin"
    )
    assert embedding.words == ["</s>", "é\xa0", "1"]
    np.testing.assert_array_equal(embedding.vectors, VECTORS)


@pytest.mark.parametrize("block_bytes", [7, 1 << 20])
@pytest.mark.parametrize("terminator", [b"", b"\n"])
@pytest.mark.parametrize("phrase", ["New York", "a b", "the USA", "Rio de Janeiro", "北京 大学"])
def test_word_may_have_spaces(load_content, monkeypatch, phrase, terminator, block_bytes):
    monkeypatch.setattr(binary, "_BLOCK_BYTES", block_bytes)
    vectors = np.random.default_rng(0).normal(size=(4, 50)).astype("<f4")
    words = ["cat", phrase, "dog", f"in {phrase}"]
    embedding = load_content(encode_word2vec(list(map(str.encode, words)), vectors, terminator), "a.bin")
    assert embedding.words == words
    np.testing.assert_array_equal(embedding.vectors, vectors)


@pytest.mark.parametrize("scale", [1e-13, 1, 1e7])
def test_values_that_resemble_text_do_not_extend_a_word(load_content, scale):
    vectors = np.random.default_rng(0).normal(scale=scale, size=(3000, 20)).astype("<f4")
    vectors[::50, -1] = 1e-20
    content = encode_word2vec([b"w%d" % row for row in range(len(vectors))], vectors, b"")
    np.testing.assert_array_equal(load_content(content, "a.bin").vectors, vectors)


@pytest.mark.parametrize("terminator", [b"", b"\n"])
def test_last_vector_may_resemble_the_rest_of_a_phrase(load_content, terminator):
    vectors = np.frombuffer(b"z\xc8\x9c>K\xe5I&\xf9q \x80\x00\x00\x00\x80", "<f4").reshape(1, 4)
    embedding = load_content(encode_word2vec([b"sea"], vectors, terminator), "a.bin")
    np.testing.assert_array_equal(embedding.vectors, vectors)


def test_short_vectors_with_rounding_noise_do_not_extend_a_word(load_content):
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(20_000, 2)) * random.choice([1, 1e-16], (20_000, 2))).astype("<f4")
    content = encode_word2vec([b"w%d" % row for row in range(len(vectors))], vectors, b"\n")
    np.testing.assert_array_equal(load_content(content, "a.bin").vectors, vectors)


def test_newline_byte_in_the_vector_of_a_phrase_does_not_end_its_record(load_content):
    vectors = np.random.default_rng(0).normal(size=(8, 50)).astype("<f4")
    vectors.view(np.uint8)[3, -len("USA ")] = ord("\n")
    words = ["a", "b", "c", "the USA", "d", "e", "f", "g"]
    assert load_content(encode_word2vec(list(map(str.encode, words)), vectors, b"\n"), "a.bin").words == words


def test_words_with_partial_characters_remain_distinct(load_content, warnings):
    embedding = load_content(encode_word2vec(["a中".encode()[:-1], "a文".encode()[:-1], b"c"]), "vectors.bin")
    assert embedding.words == ["a\\xe4\\xb8", "a\\xe6\\x96", "c"]
    assert "middle of a character: 2" in warnings[0]


def test_non_utf8_file_requires_encoding(load_content):
    content = encode_word2vec(["naïve".encode("cp1252"), b"b", b"c"])
    with pytest.raises(EncodingError):
        load_content(content, "vectors.bin")
    assert load_content(content, "vectors.bin", encoding="cp1252").words[0] == "naïve"


def test_truncated_file_requires_whole_rows(load_content):
    content = encode_word2vec([b"a", b"b", b"c"])[:-4]
    with pytest.raises(IncompleteFileError, match="2 whole rows, though its header says 3"):
        load_content(content, "vectors.bin")
    assert load_content(content, "vectors.bin", whole_rows=True).words == ["a", "b"]


def test_nan_error_names_row_and_word(load_content):
    with pytest.raises(InputError, match="row 2: the vector of “b”"):
        load_content(encode_word2vec([b"a", b"b"], np.float32([[1, 2], [np.nan, 1]])), "vectors.bin")


def test_oversized_header_is_rejected_before_reading(tmp_path):
    with (path := tmp_path / "vectors.bin").open("wb") as file:
        file.write(encode_word2vec([b"a", b"b", b"c"], row_count=10**12))
        file.truncate(1 << 25)
    with pytest.raises(IncompleteFileError, match="declares 1,000,000,000,000 words"):
        load(path)
    assert load(path, limit=2).words == ["a", "b"]


@pytest.mark.parametrize("magic", [(793712314, 12), ()])
def test_fasttext_error_names_vec_file(load_content, magic):
    settings = (*magic, 100, 5, 5, 5, 5, 1, 2, 2, 2_000_000, 3, 6, 100)
    with pytest.raises(InputError, match=r"fastText model.*cc\.en\.vec"):
        load_content(struct.pack(f"<{len(settings)}i", *settings), "cc.en.bin")


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_pickle_error_includes_export_code(load_content, protocol):
    with pytest.raises(InputError, match=r"(?s)never loads.*save_word2vec_format"):
        load_content(pickle.dumps({"a": [1.0]}, protocol), "words.model")


def test_pytorch_error_includes_export_code(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "model.pt", "w") as archive:
        archive.writestr("model/data.pkl", pickle.dumps({}))
        archive.writestr("model/data/0", "")
    with pytest.raises(InputError, match=r"torch\.load"):
        load(path)
