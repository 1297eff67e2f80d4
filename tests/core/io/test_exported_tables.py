"""Tables as pandas, polars, R and spreadsheets write them, through each reader."""

import json

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from wordscope import core
from wordscope.core.analysis.evaluation.datasets import Pair, read_pairs, read_questions
from wordscope.core.errors import ChoiceError

WORDS = ["dog", "cat", "fish"]
VECTORS = [[0.5, 0.25], [1.5, -0.75], [2.5, 0.125]]
COLUMNS = {
    str(index): dict(zip(WORDS, values, strict=True))
    for index, values in enumerate(zip(*VECTORS, strict=True))
}


@pytest.fixture
def write_file(tmp_path):
    def write_content(content, name="table.csv"):
        if isinstance(content, dict):
            parquet.write_table(pa.table(content), tmp_path / name)
        else:
            (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return write_content


def format_rows(header, template):
    rows = enumerate(zip(WORDS, VECTORS, strict=True))
    return header + "".join(
        template.format(*vector, word=word, row=row) + "\n" for row, (word, vector) in rows
    )


VECTOR_TABLES = {
    "numpy scalars": format_rows("word,v\n", '{word},"[np.float32({}), np.float32({})]"'),
    "numpy repr": format_rows("word,v\n", '{word},"array([{}, {}],\n      dtype=float32)"'),
    "torch repr": format_rows("word,v\n", "{word},\"tensor([{}, {}], device='cuda:0', grad_fn=<Mean0>)\""),
    "row vectors in JSON": format_rows("", '{{"word": "{word}", "v": [[{}, {}]]}}'),
    "row vectors in Parquet": {"word": WORDS, "v": [[vector] for vector in VECTORS]},
    "column levels": format_rows(",emb,emb\n,0,1\n", "{word},{},{}"),
    "column levels and index name": format_rows(",emb,emb,meta\n,0,1,count\nword,,,\n", "{word},{},{},7"),
    "column numbers as floats": format_rows(",0.0,1.0\n", "{word},{},{}"),
    "index levels": format_rows(",,0,1\n", "noun,{word},{},{}"),
    "polars names": format_rows("word,column_0,column_1,x,y\n", "{word},{},{},0.1,0.2"),
    "spaced with index": format_rows("", "{row} {word} {} {}"),
    "total row": format_rows("word,d0,d1\n", "{word},{},{}") + "Total,4.5,-0.38\n",
    "transposed Parquet": dict(zip(WORDS, VECTORS, strict=True)) | {"__index_level_0__": [0, 1]},
    "JSON mapping": json.dumps(dict(zip(WORDS, VECTORS, strict=True))),
    "JSON columns": json.dumps(COLUMNS, indent=2),
    "JSON split": json.dumps({"columns": [0, 1], "index": WORDS, "data": VECTORS}),
}


@pytest.mark.parametrize("layout", VECTOR_TABLES)
def test_layout_gives_the_same_vectors(write_file, layout):
    embedding = core.load(write_file(VECTOR_TABLES[layout]))
    assert embedding.words == WORDS
    np.testing.assert_array_equal(embedding.vectors, VECTORS)


def test_word_total_is_kept_unless_it_is_the_sum(write_file):
    assert core.load(write_file(format_rows("", "{word},{},{}") + "total,0.5,0.5\n")).words[-1] == "total"


def test_row_index_of_an_earlier_export_is_dropped(write_file):
    assert not core.load(write_file(format_rows(",X,word,V1,V2\n", "{row},{row},{word},{},{}"))).columns


def test_concatenated_matrices_are_ambiguous(write_file):
    with pytest.raises(ChoiceError, match="#2,#3, #4,#5"):
        core.load(write_file(format_rows("word,d0,d1,d0,d1\n", "{word},{0},{1},{1},{0}")))


def test_json_below_a_comment_is_not_read_as_csv(write_file):
    content = format_rows("// Exported\n", '{{"word":"{word}","v":[0.1,{},{},0.2]}}')
    with pytest.raises(core.InputError, match="line 1: not a complete JSON object"):
        core.load(write_file(content, "table.jsonl"))


def test_other_text_does_not_replace_a_missing_word_column(write_file):
    with pytest.raises(core.InputError, match="two words and a rating"):
        read_pairs(write_file("POS,word1,score,SD\nN,dog,9.5,0.1\nV,run,1.5,0.2\n"))


def test_arrow_file_is_not_an_encoding_error(write_file):
    with pytest.raises(core.InputError, match="damaged or truncated"):
        core.load(write_file("ARROW1\0\0", "table.feather"))


@pytest.mark.parametrize("separator", ",;\t ")
def test_default_column_numbers_are_not_data(write_file, separator):
    pairs = write_file("0,1,2\ndog,cat,9.5\ndog,car,1\n".replace(",", separator))
    assert read_pairs(pairs) == [Pair(("dog", "cat"), 9.5), Pair(("dog", "car"), 1)]


@pytest.mark.parametrize("header", ["", "0 1 2 3\n", "a a_star b b_star\n"])
def test_file_with_one_question(write_file, header):
    question = "big bigger old older" if header else "w1 w2 w3 w4"
    assert [q.words for q in read_questions(write_file(header + question, "a.txt"))] == [
        tuple(question.split())
    ]


@pytest.mark.parametrize(
    ("content", "name", "column"),
    [
        ("0\nold cat\nbig dog\n", "a.csv", None),
        ("review,stars\nold cat,good\nbig dog,bad\n", "a.csv", "1"),
        ("review\nold cat\nbig dog\n", "a.csv", None),
        ("review\nold cat\nbig dog\n", "a.tsv", "1"),
        ('"old\ncat"\nbig dog\n', "a.tsv", None),
    ],
)
def test_corpus_has_no_header_or_quotation_marks(write_file, content, name, column):
    corpus = core.read_corpus(write_file(content, name), column=column, split="spaces")
    assert sorted(corpus.vocabulary.words) == ["big", "cat", "dog", "old"]


@pytest.mark.parametrize(
    "content",
    [
        '"word"\t"tag"\n"Ada"\t"B-PER"\n"\\""\t"O"\n\n"Lima"\t"B-LOC"\n"."\t"O"\n',
        'word tag\nAda B-PER\n"""" O\n\nLima B-LOC\n. O\n',
        ',,word,tag\n0,0,Ada,B-PER\n0,1,"""",O\n1,0,Lima,B-LOC\n1,1,.,O\n',
    ],
)
def test_tagged_rows_keep_quotation_marks_and_sentences(write_file, content):
    sentences = core.read_labelled(write_file(content, "tags.txt")).sentences
    assert sentences.get_tokens(slice(None)) == ["Ada", '"', "Lima", "."]
    assert sentences.offsets.tolist() == [0, 2, 4]


def test_spans_with_inclusive_ends_are_refused(write_file):
    record = json.dumps({"text": "Anna left", "label": [[0, 3, "PER"]]})
    with pytest.raises(core.InputError, match="cut a word, such as “Ann”"):
        core.read_labelled(write_file(f"{record}\n" * 3, "spans.jsonl"))
