import textwrap

import pytest

from tests.core.synthetic import make_topic_text
from wordscope import core
from wordscope.resources import DEMO_TEXT

PARAGRAPH = "the quick brown fox jumps over the lazy dog and runs away from home " * 8


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a _very_ small __mouse__", ["a", "very", "small", "mouse"]),
        ("_the king's_ new_york ___", ["the", "king", "'s", "new_york"]),
        ("İstanbul I\u0307stanbul", ["istanbul", "istanbul"]),
    ],
)
def test_emphasis_and_dotted_capital_i_are_normalized(text, expected):
    assert core.tokenize(text) == expected


def test_join_lines_keeps_paragraph_and_file_boundaries(tmp_path):
    (tmp_path / "1.txt").write_bytes(b"a b\r\nc\r\n\r\nd\r\ne")
    (tmp_path / "2.txt").write_bytes(b"f\ng\n")
    corpus = core.read_corpus(tmp_path, join_lines=True)
    assert core.count(corpus, list("abcdefg"), window=1).matrix.diagonal(1).tolist() == [1, 1, 0, 1, 0, 1]
    assert [len(corpus.compute_document_offsets(unit)) - 1 for unit in ("line", "file")] == [3, 2]


def test_only_wrapped_text_is_reported_as_wrapped():
    wrapped = textwrap.fill(PARAGRAPH, 72)
    assert core.corpus_of(wrapped).is_hard_wrapped
    assert not core.corpus_of(wrapped, join_lines=True).is_hard_wrapped
    assert not core.corpus_of(f"{PARAGRAPH}\n" * 9).is_hard_wrapped
    assert not core.corpus_of(f"{PARAGRAPH[:66]}.\n" * 9).is_hard_wrapped
    assert not core.corpus_of(make_topic_text()).is_hard_wrapped
    headlines = (
        "the council votes to close the old bridge in a week\na storm leaves thousands without electricity\n"
    )
    assert not core.corpus_of(headlines * 9).is_hard_wrapped
    assert not core.read_corpus(DEMO_TEXT).is_hard_wrapped


@pytest.mark.parametrize(
    ("text", "script"),
    [("今日は雨が降るので、傘を持って行きます。", "Japanese"), ("วันนี้อากาศดีมาก ฉันจะไปตลาด", "Thai")],
)
def test_unsegmented_script_is_named(text, script):
    with pytest.raises(core.InputError, match=f"{script} script.*Segment it first"):
        core.corpus_of(text)
    assert core.corpus_of(text, split="spaces").token_count == len(text.split())


@pytest.mark.parametrize(
    "text", ["He said ありがとう to me", "这部动画的原名是となりのトトロ，很受欢迎。", "ฉัน จะ ไป ตลาด"]
)
def test_stray_japanese_and_segmented_thai_are_read(text):
    assert core.corpus_of(text).token_count >= 4
