import gzip

import pytest

from wordscope.core import InputError, Progress
from wordscope.core.analysis.evaluation.datasets import Pair, Question, read_pairs, read_questions
from wordscope.core.io.tables.roles import RolesError
from wordscope.resources import DEMO_ANALOGIES, DEMO_SIMILARITY

QUESTIONS = ": capitals\nOslo Norway Bogotá Colombia\n: family\nboy girl #he #she\n"
PAIRS = "tiger cat 7.35\ncafé tea 6\n"


def write_dataset(directory, text):
    path = directory / "data"
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        QUESTIONS,
        "\ufeff" + QUESTIONS.replace("\n", " \r\n\r\n"),
        "# Made up for this test\n" + QUESTIONS,
        QUESTIONS.replace("y g", "y\xa0g"),
        "a,b,c,d\n" + QUESTIONS.replace(" ", ",").replace(":,", ": "),
        "word1\tword2\tword3\tword4\n" + QUESTIONS.replace(" ", "\t").replace(":\t", ": "),
    ],
)
def test_read_questions_accepts_common_dialects(tmp_path, text):
    assert read_questions(write_dataset(tmp_path, text)) == [
        Question("capitals", ("Oslo", "Norway", "Bogotá", "Colombia")),
        Question("family", ("boy", "girl", "#he", "#she")),
    ]


@pytest.mark.parametrize(
    "text",
    [
        PAIRS,
        PAIRS.replace(".", ","),
        "Word 1,Word 2,Human (mean)\n" + PAIRS.replace(" ", ","),
        "Ratings;;\nWort;Wort;Wert\n" + PAIRS.replace(" ", ";").replace(".", ","),
        "word1\tword2\tPOS\tSimLex999\tconc\ntiger\tcat\tN\t7.35\t1\ncafé\ttea\tN\t6\t2\n",
        ',word1,word2,score\n0,"tiger","cat",7.35\n1,café,tea,6\n',
    ],
)
def test_read_pairs_accepts_common_dialects(tmp_path, text):
    assert read_pairs(write_dataset(tmp_path, text)) == [
        Pair(("tiger", "cat"), 7.35),
        Pair(("café", "tea"), 6),
    ]


@pytest.mark.parametrize("line", ["w0 w1 -0.07", "w0 w1 -7e-2", "w0\tw1\t-0,07", "w0,w1,-0.07"])
def test_rated_pair_is_not_parsed_as_header(tmp_path, line):
    assert read_pairs(write_dataset(tmp_path, f"{line}\n{PAIRS}"))[0] == Pair(("w0", "w1"), -0.07)


def test_read_questions_warns_about_ambiguous_header(tmp_path):
    assert len(read_questions(write_dataset(tmp_path, "w1 w2 w3 w17\n"))) == 1
    warnings = []
    path = write_dataset(tmp_path, "w1 w2 w3 w4\n" + QUESTIONS)
    assert len(read_questions(path, progress=Progress(on_note=warnings.append))) == 2
    assert "w1 w2 w3 w4" in warnings[0]


@pytest.mark.parametrize(
    ("read_dataset", "text", "message"),
    [
        (read_questions, QUESTIONS + "only three words\n", "line 5: the row of “only” has 3 columns"),
        (read_questions, QUESTIONS.replace("Oslo ", "") + QUESTIONS, "line 2"),
        (read_questions, ": empty\n", "no questions"),
        (read_questions, PAIRS, "line 1|no questions"),
        (read_pairs, PAIRS + "a b NaN\n", "line 3"),
        (read_pairs, "word1 word2 score\nbook paper n/a\n" + PAIRS, "line 2"),
        (read_pairs, "word1,word2,score\n", "no line of two words and a rating"),
        (read_pairs, "", "empty"),
        (read_pairs, "book paper n/a\n" + PAIRS, "line 1: “n/a” is not a rating"),
        (read_pairs, "book paper 7.5x\n" + PAIRS, "line 1"),
        (read_pairs, "book,paper,\n" + PAIRS.replace(" ", ","), "line 1"),
        (read_pairs, "note book paper 7.5\n" + PAIRS, "line 1"),
        (read_pairs, "w0,w1,-0.07,noun\n" + PAIRS, "line 1"),
    ],
)
def test_malformed_dataset_raises_descriptive_error(tmp_path, read_dataset, text, message):
    with pytest.raises(InputError, match=message):
        read_dataset(write_dataset(tmp_path, text))


@pytest.mark.parametrize(
    ("path", "read_dataset"), [(DEMO_ANALOGIES, read_questions), (DEMO_SIMILARITY, read_pairs)]
)
def test_bundled_dataset_parses_completely_and_has_attribution(path, read_dataset):
    attribution, *lines = path.read_text("utf-8").splitlines()
    assert "model-labelled" in attribution
    assert len(set(read_dataset(path))) == sum(not line.startswith(":") for line in lines)


RATED = [("tiger", "cat", 7.5), ("book", "paper", 6.0), ("king", "cabbage", 0.5), ("cup", "tea", 4.5)]


def format_pairs(header, template):
    rows = (
        template.format(
            a=a, b=b, score=score, low=score - i / 2, high=score + i / 2, id=i + 1, other=9 - i * i
        )
        for i, (a, b, score) in enumerate(RATED)
    )
    return "\n".join(filter(None, [header, *rows])) + "\n"


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("word1,word2,rater_a,rater_b,mean", "{a},{b},{low},{high},{score}"),
        ("Word 1,Word 2,Human (mean),1,2", "{a},{b},{score},{low},{high}"),
        ("", "{a}\t{b}\t{low}\t{score}\t{high}"),
        ("word1 word2 id score", "{a} {b} {other} {score}"),
        ("", "{a} {b} {id} {score}"),
        ("", "{id} {a} {b} {score}"),
        (",similarity,word1,word2", "{id},{score},{a},{b}"),
        ('"Word.1" "Word.2" "Human..mean."', '"{id}" "{a}" "{b}" {score}'),
        ("", "{a}\t{b}\tV\t{score}\tantonyms"),
        ("", '{{"score": {score}, "pos": "noun", "word1": "{a}", "word2": "{b}"}}'),
    ],
)
def test_rating_column_is_detected(tmp_path, header, template):
    pairs = read_pairs(write_dataset(tmp_path, format_pairs(header, template)))
    assert pairs == [Pair((a, b), score) for a, b, score in RATED]


def test_ambiguous_rating_column_must_be_specified(tmp_path):
    path = write_dataset(tmp_path, format_pairs("word1,word2,ann,bob", "{a},{b},{other},{score}"))
    with pytest.raises(RolesError, match="score column: ann, bob"):
        read_pairs(path)
    assert read_pairs(path, score_column="bob")[0].rating == 7.5


@pytest.mark.parametrize(
    "text",
    [
        ",type,word1,word2,word3,target\n0,toy,e,f,g,h\n1,toy,i,j,k,l\n",
        "d;c;b;a;Category\nh;g;f;e;toy\nl;k;j;i;toy\n",
        "toy\te\tf\tg\th\ntoy\ti\tj\tk\tl\n",
    ],
)
def test_question_table_has_category_column(tmp_path, text):
    questions = read_questions(write_dataset(tmp_path, text))
    assert questions == [Question("toy", tuple("efgh")), Question("toy", tuple("ijkl"))]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"a b c d\n" * 1_000_001, "1,000,000 lines"), (b"a " * 2_000_000, "line of over")],
    ids=["many", "long"],
)
def test_oversized_file_is_refused(tmp_path, data, message):
    (tmp_path / "a.gz").write_bytes(gzip.compress(data, 1))
    with pytest.raises(InputError, match=message):
        read_questions(tmp_path / "a.gz")
