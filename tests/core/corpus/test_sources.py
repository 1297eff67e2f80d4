import gzip
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wordscope.core.corpus import sources
from wordscope.core.errors import ChoiceError, EncodingError, InputError
from wordscope.core.progress import Progress

TEXTS = ['Café, they said "yes"', "second row"]
WORDS = " ".join(TEXTS).split()
CSV = 'id,text\n1,"Café, they said ""yes"""\n2,"second\nrow"\n'
RECORDS = [{"id": 1, "text": text} for text in TEXTS]
FILES = {
    "windows.txt": "\ufeff" + "\r\n".join(TEXTS),
    "compressed.txt.gz": gzip.compress("\n".join(TEXTS).encode()),
    "plain.csv": CSV,
    "compressed.csv.gz": gzip.compress(CSV.encode()),
    "titled.csv": "Reviews, 2020\n\n" + CSV + ",\n",
    "german.csv": f"sep=;\nID;Text\n1;{TEXTS[0]}\n2;{TEXTS[1]}\n",
    "unquoted.tsv": f"text\tid\n{TEXTS[0]}\t1\n{TEXTS[1]}\t2\n",
    "headerless.csv": f"Café,\n{TEXTS[0][6:]}\nsecond\nrow\n",
    "one column.csv": 'text\n"Café, they said ""yes"""\nsecond row\n',
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "list.json": json.dumps(RECORDS, indent=1),
    "tokens.jsonl": json.dumps({"tokens": WORDS}),
}


def read_words(path, content=None, encoding="utf-8", column=None, on_note=None):
    """Return the whitespace-separated words streamed from `path`, after writing `content` to it if given."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    blocks = filter(None, sources.iter_corpus_blocks([path], encoding, column, Progress(on_note=on_note)))
    return [word for block in blocks for word in block.decode().split()]


@pytest.mark.parametrize("name", FILES)
def test_each_format_yields_only_its_text(tmp_path, name):
    assert read_words(tmp_path / name, FILES[name]) == WORDS


def test_ambiguous_column_must_be_specified(tmp_path):
    path = tmp_path / "a.csv"
    assert read_words(path, CSV.replace("text", "review")) == WORDS
    content = CSV.replace("text", "author,review").replace(',"Caf', ',ada,"Caf').replace(',"sec', ',bo,"sec')
    with pytest.raises(ChoiceError, match="author, review"):
        read_words(path, content)
    assert read_words(path, column="Review") == WORDS


@pytest.mark.parametrize(("name", "text"), [("a.txt", "\n".join(TEXTS)), ("a.csv", CSV)])
def test_non_utf8_encoding_must_be_specified(tmp_path, name, text):
    with pytest.raises(EncodingError):
        read_words(tmp_path / name, text.encode("cp1252"))
    assert read_words(tmp_path / name, encoding="cp1252") == WORDS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,fine\n2,one, too many\n", "line 3: .* 3 columns"),
        ("a.csv", 'id,text\n1,"never closed\n', "quotation mark"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("a.jsonl", '{"text": "a"}\n{"text": 5}\n', "line 2"),
        ("a.gz", gzip.compress(b"some words\n")[:-6], "truncated"),
        ("a.txt", b"%PDF-1.4", "a PDF"),
    ],
)
def test_malformed_file_error_states_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_words(tmp_path / name, content)


def test_directory_yields_text_files_and_warns_about_binary_files(tmp_path):
    (tmp_path / "a.txt").write_text("one")
    (tmp_path / ".hidden").write_text("no")
    (tmp_path / "b.pdf").write_text("%PDF-1.4")
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.writestr("d.txt", "two")
        archive.writestr("e.csv", "id,text\n1,three\n")
    warnings = []
    assert read_words(tmp_path, on_note=warnings.append) == ["one", "two", "three"]
    assert warnings == ["Skipped b.pdf, which seems to be a PDF document."]


def test_long_line_is_split_between_words(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_BLOCK_BYTES", 16)
    assert read_words(tmp_path / "a.txt", " ".join(WORDS * 20)) == WORDS * 20


def test_parquet_column_and_archive_member_are_read(tmp_path):
    pq.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert read_words(tmp_path / "a.parquet") == WORDS
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "one")
        archive.writestr("b.txt", "two")
    assert list(sources.iter_corpus_blocks([tmp_path / "a.zip"], "utf-8", None, Progress(), "b.txt")) == [
        b"two",
        None,
    ]


@pytest.mark.parametrize(
    ("name", "header", "rows"),
    [
        ("a.csv", "review", ["Awful", "I liked it", "Too long for me"]),
        ("a.csv", "Review Text", ["I liked it more than the book that it was based on"] * 2),
        ("a.tsv", "review", ["Good, but slow", "Bad, and long"]),
        ("a.csv", "评论", ["这部电影非常好看。", "剧情太慢了，不推荐。"]),
    ],
)
def test_unknown_header_of_only_column_is_skipped_and_reported(tmp_path, name, header, rows):
    notes = []
    words = " ".join(rows).split()
    assert read_words(tmp_path / name, "\n".join([header, *rows]), on_note=notes.append) == words
    assert notes == [f"Read this line as column names: “{header}”"]


@pytest.mark.parametrize("text", ["Great film\nI liked it\nToo long for me", "cat\ndog\nNew York\nfish"])
def test_first_row_like_the_others_is_text(tmp_path, text):
    assert read_words(tmp_path / "a.csv", text) == text.split()
