import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordscope.core import InputError
from wordscope.core.embedding.expressions import (
    Term,
    append_pair,
    format_analogy,
    format_expression,
    is_valid_pair_word,
    parse_analogy_fields,
    parse_expression,
    parse_pairs,
    reorder_as_analogy,
    replace_word,
)


@pytest.mark.parametrize(
    "text",
    [
        "king - man + woman",
        "king-man+woman",
        "king −man +woman = ?",
        "-man + king + woman",
        "man : woman :: king : ?",
        "man woman king",
        "man, woman, king",
        "man is to woman as king is to",
    ],
)
def test_analogy_notations_parse_to_same_terms(text):
    assert set(parse_expression(text)) == {Term("king"), Term("man", -1), Term("woman")}


def test_parser_distinguishes_coefficients_from_numeric_and_hyphenated_words():
    vocabulary = {"x-ray", "1990", "c++"}
    terms = parse_expression("0.5*x-ray - 2 c++ + 1990", vocabulary)
    assert terms == (Term("x-ray", 0.5), Term("c++", -2), Term("1990"))
    assert parse_expression(format_expression(terms), vocabulary) == terms


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text("ab1. +-*:,?", max_size=12))
def test_any_text_parses_or_raises_input_error(text):
    try:
        terms = parse_expression(text)
    except InputError:
        return
    assert terms
    assert all(term.word and np.isfinite(term.weight) for term in terms)


@pytest.mark.parametrize(
    ("text", "word", "replacement", "expected"),
    [
        ("kin - man + kinship", "kin", "king", "king - man + kinship"),
        ("a:pari,pari:b", "pari", "paris", "a:paris,paris:b"),
        ("c+( - x", "c+(", r"\1", r"\1 - x"),
        ("国玉 - 男人", "国玉", "国王", "国王 - 男人"),
    ],
)
def test_replace_word_changes_only_whole_words(text, word, replacement, expected):
    assert replace_word(text, word, replacement) == expected


def test_reorder_moves_last_positive_term_to_end():
    terms = parse_expression("king + woman - man")
    assert reorder_as_analogy(terms) == (Term("king"), Term("man", -1), Term("woman"))
    for text in ("king", "man : woman :: king", "- man - woman"):
        assert reorder_as_analogy(parse_expression(text)) == parse_expression(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("woman - man + king", ("man", "woman", "king")),
        ("man is to woman as king is to ?", ("man", "woman", "king")),
        ("man :  :: ", ("man", "", "")),
        ("a : b, c : d :: e", ("", "", "")),
        ("2 woman - man + king", ("", "", "")),
        ("::", ("", "", "")),
    ],
)
def test_analogy_fields_are_extracted_from_text(text, expected):
    assert parse_analogy_fields(text) == expected


def test_format_analogy_round_trips_any_tokens():
    tokens = ["man", ":", "::", ",", ";", "?", "-", "+", "new york", "<3", "国王", "1.5", "10:30"]
    for a, b, c in np.random.default_rng(0).choice(tokens, (400, 3)).tolist():
        assert parse_analogy_fields(format_analogy(a, b, c), tokens) == (a, b, c)
        assert parse_expression(format_analogy(a, b, c), tokens) == (Term(b), Term(a, -1), Term(c))


@pytest.mark.parametrize("text", ["", "a:b", "a:b, ", "a b；\n"])
def test_append_pair_extends_pair_list(text):
    assert parse_pairs(append_pair(text, "new york", "x-y")) == [*parse_pairs(text), ("new york", "x-y")]


def test_words_with_separators_are_invalid_in_pairs():
    assert list(filter(is_valid_pair_word, [",", "10:30", "1,000", "->", " ", "u.s."])) == ["u.s."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("vice-president - man + woman", [("vice-president", 1), ("man", -1), ("woman", 1)]),
        ("vice-president", [("vice-president", 1)]),
        ("x-ray-man+woman", [("x-ray", 1), ("man", -1), ("woman", 1)]),
        ("king−man", [("king", 1), ("man", -1)]),
        ("国王-男人", [("国王", 1), ("男人", -1)]),
        ("1990 1991", [("1990", 1), ("1991", 1)]),
        ("1990 olympics", [("1990", 1), ("olympics", 1)]),
        ("0.5 1990 - 2 * 1991", [("1990", 0.5), ("1991", -2)]),
        ("cat * 2 + dog", [("cat", 2), ("dog", 1)]),
        ("usa - new york + paris", [("usa", 1), ("new york", -1), ("paris", 1)]),
        ("usa - los angeles", [("usa", 1), ("los", -1), ("angeles", -1)]),
        ("king -man woman", [("king", 1), ("man", -1), ("woman", 1)]),
        pytest.param("-" * 3000 + "king", [("king", 1)], id="3000 signs"),
    ],
)
def test_hyphens_numbers_and_phrases_keep_their_meaning(text, expected):
    vocabulary = {"x-ray", "new york", "vice", "president", "1990", "1991", "2"}
    terms = parse_expression(text, vocabulary)
    assert terms == tuple(Term(*term) for term in expected)
    assert parse_expression(format_expression(terms), vocabulary) == terms


@pytest.mark.parametrize("text", ["+" * 3000, "- " * 3000, "999999*" * 100 + "cat", "a " * 100_000], ids=len)
def test_oversized_expression_raises_input_error(text):
    with pytest.raises(InputError):
        parse_expression(text)


def test_subtracted_word_is_replaced_by_subtracted_parts():
    assert replace_word("a - x-y + x-y", "x-y", "x + y") == "a - x - y + x + y"
