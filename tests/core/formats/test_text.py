import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pytest

from wordscope.core.embedding.queries import neighbors
from wordscope.core.errors import ChoiceError, EncodingError, IncompleteFileError, InputError
from wordscope.core.formats import load
from wordscope.core.io.tables import delimited

WORDS = ["the", "café", "cat"]
VECTORS = np.float32([[0.5, -1.25, 2], [1.5, 0.25, -3], [0.75, 1, 0.125]])
GLOVE_TEXT = "the 0.5 -1.25 2.0\ncafé 1.5 0.25 -3.0\ncat 0.75 1.0 0.125\n"
CSV = GLOVE_TEXT.replace(" ", ",")
MATRIX_TSV = "0.5\t-1.25\t2.0\n1.5\t0.25\t-3.0\n0.75\t1.0\t0.125\n"


def assert_expected_vectors(embedding, words=WORDS):
    assert embedding.words == words
    np.testing.assert_array_equal(embedding.vectors, VECTORS[: len(words)])


@pytest.fixture(params=["one block", "many blocks"])
def block_size(request, monkeypatch):
    if request.param == "many blocks":
        monkeypatch.setattr(delimited, "BLOCK_BYTES", 256)


EQUIVALENT_FILES = {
    "no header.vec": GLOVE_TEXT,
    "header.txt": "3 3\n" + GLOVE_TEXT,
    "text named.bin": "3 3\n" + GLOVE_TEXT,
    "trailing spaces.vec": "3 3\n" + GLOVE_TEXT.replace("\n", " \n"),
    "crlf.txt": GLOVE_TEXT.replace("\n", "\r\n"),
    "cr.txt": GLOVE_TEXT.replace("\n", "\r"),
    "bom.vec": "\ufeff3 3\n" + GLOVE_TEXT,
    "empty rows.txt": "\n" + GLOVE_TEXT.replace("\n", "\n \n\n"),
    "no last newline.txt": GLOVE_TEXT.rstrip(),
    "aligned.txt": GLOVE_TEXT.replace(" ", "   "),
    "tab after word.txt": GLOVE_TEXT.replace("e ", "e\t").replace("é ", "é\t").replace("t ", "t\t"),
    "tabs.tsv": GLOVE_TEXT.replace(" ", "\t"),
    "plain.csv": CSV,
    "header.csv": "word,x,y,z\n" + CSV,
    "pandas.csv": ",0,1,2\n" + CSV,
    "numbered.csv": ",word,0,1,2\n" + "".join(f"{index},{row}\n" for index, row in enumerate(CSV.split())),
    "r.csv": '"V1","V2","V3"\n' + CSV.replace("cat", '"cat"'),
    "german.csv": "Wort;x;y;z\n" + GLOVE_TEXT.replace(" ", ";").replace(".", ","),
    "title.csv": "My vectors,,,\n,,,\nword,x,y,z\n" + CSV,
    "excel.csv": "sep=,\nword,x,y,z\n" + CSV.replace("-", "−"),
    "compressed.txt.gz": gzip.compress(GLOVE_TEXT.encode()),
    "compressed.vec.bz2": bz2.compress(GLOVE_TEXT.encode()),
    "compressed.csv.xz": lzma.compress(CSV.encode()),
}


@pytest.mark.parametrize("name", EQUIVALENT_FILES)
def test_layout_variants_load_identically(load_content, name):
    assert_expected_vectors(load_content(EQUIVALENT_FILES[name], name))


@pytest.mark.parametrize("header", ["", "3 3\n"])
@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize(
    "word",
    [
        *["a\xa0b", "\xa0", "a\x85b", "\x85", "\u2028", "\u3000", ". . .", "at name@example.com", "route 66"],
        *["1990", "3.14", "1e5", "nan", "NaN", "NA", "null", "inf", '"', '"a', "'", "#", "#tag", "//", ","],
        *["<b>", "</s>", "=1+1", "", " "],
    ],
)
def test_edge_case_words_are_preserved(load_content, word, row, header):
    words = [word if index == row else default for index, default in enumerate(WORDS)]
    assert_expected_vectors(load_content(header + GLOVE_TEXT.replace(WORDS[row], word)), words)


def test_numeric_vocabulary_is_parsed_as_words(load_content):
    assert load_content("1 0.5 0.1\n2 0.25 0.3\n30 0.1 0.2\n").words == ["1", "2", "30"]


@pytest.mark.parametrize(
    ("content", "message", "row_count"),
    [
        ("5 3\n" + GLOVE_TEXT, "3 whole rows, though its header says 5", 3),
        ("2 3\n" + GLOVE_TEXT, "3 whole rows, though its header says 2", 3),
        ("3 3\n" + GLOVE_TEXT[:-9], "2 whole rows, though its header says 3", 2),
        ("4 3\n" + GLOVE_TEXT[:-2], "2 whole rows, though its header says 4", 2),
        (GLOVE_TEXT[:-9], "2 whole rows. It is truncated: on line 3", 2),
        (gzip.compress(GLOVE_TEXT.encode())[:-8], "compressed data ends early", 3),
    ],
)
def test_incomplete_file_requires_whole_rows(load_content, warnings, content, message, row_count):
    with pytest.raises(IncompleteFileError, match=message):
        load_content(content)
    assert_expected_vectors(load_content(content, whole_rows=True), WORDS[:row_count])
    assert message in warnings[0]


def test_duplicate_word_retains_first_vector(load_content, warnings):
    assert_expected_vectors(
        load_content(GLOVE_TEXT.replace("cat", "the 9.0 9.0 9.0\ncat") + "cat 8.0 8.0 8.0\n")
    )
    assert "Repeated words: 2" in warnings[0]


def test_zero_vector_is_excluded_from_neighbors(load_content):
    embedding = load_content("a 1.0 0.0\nzero 0.0 0.0\nb -1.0 0.5\n")
    assert np.isfinite(embedding.get_unit_vectors(slice(None))).all()
    assert [match.word for match in neighbors(embedding, "a")] == ["b"]


@pytest.mark.parametrize("row", ["1 nan 2", "inf 1 2", "1e39 1 2", "1.0 2.0", "1.5 2.5 3.5 4.5", "1 x 2"])
def test_invalid_row_error_names_line_and_word(load_content, block_size, row):
    lines = [f"w{index} 0.5 0.25 1.5\n" for index in range(100)]
    lines[70] = f"\nbad {row}\n"
    with pytest.raises(InputError, match=r"line 72: .*“bad”"):
        load_content("".join(lines))


def test_block_boundaries_preserve_rows_and_characters(load_content, block_size):
    words = [f"词{'é' * (index % 7)}{index}" for index in range(300)]
    embedding = load_content("".join(f"{word} {row}.5 0.25\r\n" for row, word in enumerate(words)))
    assert embedding.words == words
    np.testing.assert_array_equal(embedding.vectors[:, 0], np.arange(300) + 0.5)


def test_limit_ignores_later_invalid_rows(load_content, block_size):
    assert_expected_vectors(load_content("9 3\n" + GLOVE_TEXT + "bad nan\n", limit=2), WORDS[:2])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("<!DOCTYPE html>\n<p>Not match</p>\n", "a web page"),
        ('{"a": [1, 2]}\n', "JSON"),
        ("It was a dark night.\nNobody came.\n", "plain text"),
        ("Anna B-PER\nleft O\n", "tagged text"),
        ("the 500\ncat 20\n", "words with counts"),
        ("tiger\tcat\t7.35\nbook\tpaper\t7.46\n", "pairs of words"),
        ("version https://git-lfs.github.com/spec/v1\nsize 5\n", "Git LFS"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"\x89PNG\r\n", "a PNG"),
        ("3 4\n" + GLOVE_TEXT, "says 4 dimensions, but its rows have 3"),
        ("word,x,y\n,0.5,0.1\n,0.2,0.3\n,0.1,0.3\n", "no word"),
        ('"a,0.5,0.1,0.2\n' + CSV, "line 1: a quotation mark is not closed"),
        (CSV + "dog,0.5,,0.1\n", "line 4: “dog” has an empty cell"),
        (MATRIX_TSV, "numbers but no words"),
    ],
)
def test_invalid_file_error_describes_content(load_content, content, message):
    with pytest.raises(InputError, match=message):
        load_content(content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "gb18030"])
def test_non_utf8_file_requires_encoding(load_content, encoding):
    with pytest.raises(EncodingError, match="encoding"):
        load_content(GLOVE_TEXT.encode(encoding))
    assert_expected_vectors(load_content(GLOVE_TEXT.encode(encoding), encoding=encoding))


def test_archive_with_several_files_requires_member(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
        for name, content in {"a.txt": GLOVE_TEXT, "b.tsv": MATRIX_TSV, "metadata.tsv": "x\ny\nz\n"}.items():
            archive.writestr(name, content)
        archive.writestr("__MACOSX/._a.txt", "")
    with pytest.raises(ChoiceError) as error:
        load(path)
    assert (error.value.option, error.value.choices) == ("member", ("a.txt", "b.tsv", "metadata.tsv"))
    assert_expected_vectors(load(path, member="a.txt"))
    assert_expected_vectors(load(path, member="b.tsv"), ["x", "y", "z"])


METADATA = {"kind": ["x", "y", "x"]}


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("metadata.tsv", "the\ncafé\ncat\n", {}),
        ("vectors_metadata.tsv", "\ufeffthe\r\ncafé\r\ncat\r\n\r\n", {}),
        ("vocab.txt", "the 90\ncafé 8\ncat 7\n", {}),
        ("vocab.json", '{"cat": 2, "the": 0, "café": 1}', {}),
        ("metadata.tsv", "word\tkind\nthe\tx\ncafé\ty\ncat\tx\n", METADATA),
        ("metadata.tsv", "kind\tlabel\nx\tthe\ny\tcafé\nx\tcat\n", METADATA),
        ("metadata.tsv", "word;kind\nthe;x\ncafé;y\ncat;x\n", METADATA),
        ("words.csv", "My list\n\nword, kind\nthe, x\ncafé, y\ncat, x\n", METADATA),
    ],
)
def test_matrix_without_words_uses_sibling_word_list(load_content, tmp_path, name, content, columns):
    (tmp_path / name).write_bytes(content.encode())
    embedding = load_content(MATRIX_TSV, "vectors.tsv")
    assert_expected_vectors(embedding)
    assert embedding.columns == columns


def test_word_list_preserves_commas(load_content, tmp_path):
    labels = ["Paris, France", "Oslo, Norway", "Lima, Peru"]
    (tmp_path / "metadata.tsv").write_text("\n".join(labels))
    assert_expected_vectors(load_content(MATRIX_TSV, "vectors.tsv"), labels)


@pytest.mark.parametrize("limit", [None, 2])
def test_word_list_length_mismatch_is_rejected(load_content, tmp_path, limit):
    (tmp_path / "list").write_text("word\na\nb\nc\n")
    with pytest.raises(InputError, match="3 vectors, but its word list has 4"):
        load_content(MATRIX_TSV, "vectors.tsv", words=tmp_path / "list", limit=limit)
