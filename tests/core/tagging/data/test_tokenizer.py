import pytest

from wordscope.core import Cancelled, Progress
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.data.tokenizer import TaggerTokenizer


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Mr. Smith left Washington D.C. for Paris, France.",
            "Mr. Smith left Washington D.C. for Paris , France .",
        ),
        ("He won. She didn't!\nNext", "He won . | She did n't ! | Next"),
        ('"Go." John F. Kennedy\'s well-known 1,000.5', '" Go . " | John F. Kennedy \'s well-known 1,000.5'),
        ("Ask @ann, #nlp or a@b.org (today).", "Ask @ann , #nlp or a@b.org ( today ) ."),
        ("他去北京。好", "他 去 北 京 。 | 好"),
    ],
)
def test_default_tokenizer_splits_sentences_and_tokens(text, expected):
    assert " | ".join(map(" ".join, TaggerTokenizer().split_sentences(text))) == expected


@pytest.mark.parametrize("tokens", ["Mr . Li 's well - known book", "Mr. Li's well-known book"])
def test_inferred_tokenizer_follows_dataset_conventions(tokens):
    assert infer_tokenizer(tokens).split_tokens("Mr. Li's well-known book") == tokens.split()


def infer_tokenizer(text):
    return TaggerTokenizer.from_sentences(Sentences.from_token_lists(map(str.split, text.split("|"))))


@pytest.mark.parametrize(
    ("training_text", "text", "expected"),
    [
        (
            "St Louis won . | St Paul lost . | St. Louis met Sen Dole .",
            "Sen. Dole left St. Louis. He won.",
            "Sen. Dole left St. Louis . | He won .",
        ),
        ("St . Paul won . | we met St . Paul", "In St. Louis. He won.", "In St . Louis . | He won ."),
        ("Fr . Ted won . | Fr . Jack lost .", "Fr. Li won. Fr. Wu lost.", "Fr . Li won . | Fr . Wu lost ."),
        ("1 9 8 0 年 I B M 在 北 京", "IBM在1980年涨3.5。好", "I B M 在 1 9 8 0 年 涨 3 . 5 。 | 好"),
        ("1980 年 IBM 在 北 京", "IBM在1980年", "IBM 在 1980 年"),
        ("在 北京 a", "IBM在北京", "IBM 在 北京"),
    ],
)
def test_typed_text_is_split_like_training_data(training_text, text, expected):
    assert " | ".join(map(" ".join, infer_tokenizer(training_text).split_sentences(text))) == expected


@pytest.mark.parametrize("unit", ["a.", "a-", "A. ", "a@", "http://", "1,", "🇫", "'s"])
def test_repetitive_text_loses_no_characters(unit):
    text = unit * 20_000 + "b"  # A quadratic pattern would take minutes.
    assert "".join(TaggerTokenizer().split_tokens(text)) == text.replace(" ", "")


def test_tokenization_is_cancellable_within_a_line():
    fractions = []

    def cancel_at_second_step(_, fraction):
        fractions.append(fraction)
        if len(fractions) == 2:
            progress.cancel()

    progress = Progress(cancel_at_second_step)
    with pytest.raises(Cancelled):
        TaggerTokenizer().split_sentences("word " * 20_000, progress)
    assert fractions == [0, 0.1]
