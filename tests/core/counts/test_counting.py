from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from wordscope.core import InputError, Progress, corpus_of, count, read_corpus, tokenize
from wordscope.core.corpus import sources
from wordscope.core.counts import counting

WEIGHT_FUNCTIONS = {
    "flat": lambda distance, window: 1,
    "ramped": lambda distance, window: window + 1 - distance,
    "harmonic": lambda distance, window: 1 / distance,
}


def make_random_lines(line_count, max_length, vocabulary_size=30):
    rng = np.random.default_rng(0)
    return [
        [f"w{index}" for index in rng.zipf(1.1, rng.integers(max_length + 1)) % vocabulary_size]
        for _ in range(line_count)
    ]


def join_lines(lines, newline="\n"):
    return newline.join(map(" ".join, lines))


def compute_reference_counts(lines, window, weighting="flat"):
    counts = Counter()
    for line in lines:
        for distance in range(1, window + 1):
            for left, right in zip(line, line[distance:], strict=False):
                counts[left, right] += WEIGHT_FUNCTIONS[weighting](distance, window)
                counts[right, left] += WEIGHT_FUNCTIONS[weighting](distance, window)
    return dict(counts)


def get_cells(counts):
    matrix = counts.matrix.tocoo()
    cells = zip(*matrix.coords, matrix.data, strict=True)
    return {(counts.words[row], counts.words[column]): value for row, column, value in cells}


@pytest.mark.parametrize("weighting", WEIGHT_FUNCTIONS)
@pytest.mark.parametrize("window", [1, 4, 30])
def test_window_counts_match_reference(window, weighting, monkeypatch):
    monkeypatch.setattr(counting, "_PAIRS_PER_BLOCK", 2000)
    lines = make_random_lines(80, 20)
    counts = count(corpus_of(join_lines(lines)), window=window, weighting=weighting)
    assert get_cells(counts) == pytest.approx(compute_reference_counts(lines, window, weighting))


def test_wide_matrix_matches_reference():
    lines = make_random_lines(2000, 40, vocabulary_size=50_000)
    counts = count(corpus_of(join_lines(lines)), 50_000, window=1)
    assert len(counts.words) > 10_000
    assert get_cells(counts) == compute_reference_counts(lines, 1)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " "], ids=["LF", "CRLF", "CR", "single line"])
def test_block_boundaries_preserve_counts(newline, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_BLOCK_BYTES", 101)
    lines = make_random_lines(1500, 16)
    (tmp_path / "text.txt").write_bytes(join_lines(lines, newline).encode())
    expected_lines = [[word for line in lines for word in line]] if newline == " " else lines
    counts = count(read_corpus(tmp_path / "text.txt"), window=2)
    assert get_cells(counts) == compute_reference_counts(expected_lines, 2)


def test_chinese_is_segmented_before_counting():
    lines = [["我们", "喜欢", "音乐", "他们", "喜欢", "数学"], ["北京", "是", "中国", "的", "首都"]]
    counts = count(corpus_of("我们喜欢音乐，他们喜欢数学。\n北京是中国的首都"), window=2)
    assert get_cells(counts) == compute_reference_counts(lines, 2)


def test_window_stops_at_file_boundary(tmp_path):
    (tmp_path / "1.txt").write_text("a b")
    (tmp_path / "2.txt").write_text("c d")
    assert get_cells(count(read_corpus(tmp_path))) == compute_reference_counts(["ab", "cd"], 4)


def test_uncounted_words_occupy_window_positions():
    table = counting.build_count_table(corpus_of("a x b a"), ["b", "no", "a", "b"], 1, "flat")
    assert table.tolist() == [[0, 0, 1, 0], [0, 0, 0, 0], [1, 0, 0, 1], [0, 0, 1, 0]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"words": []}, r"at least one word, not \[\]"),
        ({"window": 0}, "window must be .* from 1 to 100, not 0"),
        ({"weighting": "cubic"}, "weighting must be one of flat, ramped, harmonic, not 'cubic'"),
    ],
)
def test_count_rejects_invalid_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        count(corpus_of("a x b a"), **arguments)


@pytest.mark.parametrize(
    ("unit", "documents"),
    [
        ("line", ["a b", "b b c", "c", "a d"]),
        ("block", ["a b b b c", "c", "a d"]),
        ("file", ["a b b b c c", "a d"]),
    ],
)
def test_document_counts_match_scikit_learn(unit, documents, tmp_path):
    for index, text in enumerate(["\na b\nb b c\n\n\nc", "", "a d\n"]):
        (tmp_path / f"{index}.txt").write_text(text)
    corpus = read_corpus(tmp_path)
    expected = CountVectorizer(analyzer=str.split, vocabulary=corpus.vocabulary.words).transform(documents)
    actual = counting.build_document_matrix(corpus, 4, unit, Progress())
    assert actual.toarray().tolist() == expected.toarray().tolist()


def test_limited_vocabulary_removes_rare_tokens_from_windows():
    corpus = corpus_of("a x b\na b y").limit_vocabulary(2)
    assert get_cells(count(corpus, window=1)) == compute_reference_counts(["ab", "ab"], 1)


def test_merged_words_count_as_one_word():
    merged = corpus_of("a a a x y\ny x").merge_words("x", "y")
    expected = compute_reference_counts([["a", "a", "a", "x+y", "x+y"], ["x+y", "x+y"]], 4)
    assert get_cells(count(merged)) == expected
    assert merged.frequencies.tolist() == [4, 3]


def test_passage_count_equals_cooccurrence_count():
    lines = make_random_lines(20, 12, vocabulary_size=5)
    passages = corpus_of(join_lines(lines)).find_cooccurrence_passages("w1", "w2", 3)
    assert len(passages) == compute_reference_counts(lines, 3)["w1", "w2"]
    for passage in passages:
        assert {passage.words[index] for index in passage.highlighted_indices} == {"w1", "w2"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The king's men don't pay 3.14, ever.", "the king 's men don't pay 3.14 ever"),
        ("“Cafe\u0301”—it’s\u00a0well-known", "café it 's well known"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("GPU加速", "gpu 加速"),
    ],
)
def test_corpus_tokens_match_tokenize(text, expected):
    corpus = corpus_of(text)
    assert tokenize(text) == corpus.vocabulary.get_words(corpus.ids[1:-1]) == expected.split()


def test_splitting_on_spaces_preserves_tokens():
    corpus = corpus_of("New-York , NY", keep_case=True, split="spaces")
    assert corpus.vocabulary.words == ["New-York", ",", "NY"]


def test_text_without_words_is_rejected():
    with pytest.raises(InputError, match="no words"):
        corpus_of(" ... \n")
