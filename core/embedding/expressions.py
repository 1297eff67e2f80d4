"""Parsing and formatting of query expressions: weighted sums of words, and proportions (a : b :: c)."""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from wordscope.core.errors import InputError, quote_text

MAX_TERMS = 200
_NUMBER = r"(?:\d{1,6}(?:\.\d*)?|\.\d+)"
_PAIR_SEPARATOR = r"[,;，；\n]"
_WORD_SEPARATOR = r"[:：→\t]|->"
_PROPORTION_PATTERN = re.compile(r"((?:(?! : ).)*) : ((?:(?! : |[,;] (?!:: )).)*) :: (.*)")
_SENTENCE_PATTERN = re.compile(r"(.+?) is to (.+?),? as (.+?)(?: is to)?", re.IGNORECASE)
# Chinese input methods produce the full-width forms. Only "-" can also be a hyphen.
_OPERATOR_FORMS = str.maketrans({"＋": "+", "＊": "*", "－": " - ", "−": " - "})
_OPERATORS = ("+", "-", "*")
_MAX_EXPRESSION_LENGTH = 20_000
_MAX_PHRASE_WORDS = 5
_MAX_WEIGHT = 1_000_000


@dataclass(frozen=True)
class Term:
    """A word and its coefficient in a sum."""

    word: str
    weight: float = 1


def build_analogy_terms(pairs: Sequence[tuple[str, str]], c: str) -> tuple[Term, ...]:
    """Return the terms of b - a + `c`, averaging the offset over all (a, b) `pairs` (3CosAvg)."""
    weight = 1 / len(pairs)
    return (*(term for a, b in pairs for term in (Term(b, weight), Term(a, -weight))), Term(c))


def extract_analogy(terms: Sequence[Term]) -> tuple[str, str, str] | None:
    """Return (a, b, c) if `terms` has the form b - a + c, else None."""
    positive, negative = ([term.word for term in terms if term.weight == sign] for sign in (1, -1))
    is_analogy = (len(terms), len(positive), len(negative)) == (3, 2, 1)
    return (negative[0], positive[0], positive[1]) if is_analogy else None


def split_words(text: str, vocabulary: Container[str] = ()) -> list[str]:
    """Split `text` at commas, semicolons and whitespace, except in a known phrase or in "new + york"."""
    parts = (part.strip() for part in re.split(r"[,;，、；\n]", text))
    return [
        word
        for part in filter(None, parts)
        for word in ([part] if part in vocabulary else re.split(r"(?<![+\s])\s+(?![+\s])|(?<=\S\+)\s+", part))
    ]


def parse_pairs(text: str) -> list[tuple[str, str]]:
    """Parse pairs such as "france:paris, japan:tokyo", or one pair per line; raise `InputError` otherwise."""
    pairs = []
    for part in filter(str.strip, re.split(_PAIR_SEPARATOR, text)):
        words = [word.strip() for word in re.split(_WORD_SEPARATOR, part) if word.strip()]
        words = words if len(words) == 2 else part.split()
        if len(words) != 2:
            raise InputError(
                "{text} is not a pair. Write pairs as france:paris, japan:tokyo.",
                text=quote_text(part.strip()),
            )
        pairs.append((words[0], words[1]))
    return pairs


def is_valid_pair_word(word: str) -> bool:
    """Return whether `word` is non-blank and contains none of the separators of `parse_pairs`."""
    return bool(word.strip()) and not re.search(f"{_PAIR_SEPARATOR}|{_WORD_SEPARATOR}", word)


def append_pair(text: str, a: str, b: str) -> str:
    """Return the pair list `text` with the pair `a`:`b` appended."""
    return ", ".join(filter(None, [text.rstrip(",;，； \n"), f"{a}:{b}"]))


def parse_expression(text: str, vocabulary: Container[str] = ()) -> tuple[Term, ...]:
    """Parse "king - man + woman", "0.5*cat + dog", "man : woman :: king" or "man woman king".

    A hyphen between letters is a minus sign only in a sum without spaces, such as "king-man+woman", and
    never inside a word of `vocabulary`. Malformed `text` raises `InputError`.
    """
    if len(text) > _MAX_EXPRESSION_LENGTH:
        raise _create_term_count_error()
    if proportion := _PROPORTION_PATTERN.fullmatch(text):
        a, b, c = (word.strip() for word in proportion.groups())
        if all(word in vocabulary for word in (a, b, c)):  # This admits words such as ":" and "?".
            return build_analogy_terms([(a, b)], c)
        if not (a and b and c):
            raise InputError("Type three words: a is to b as c is to what?")
    text = text.strip().replace("：", ":")
    if text in vocabulary:
        return (Term(text),)
    text = text.rstrip("?？=≈: ").translate(_OPERATOR_FORMS)
    if sentence := _SENTENCE_PATTERN.fullmatch(text):
        return build_analogy_terms([(sentence[1], sentence[2])], sentence[3])
    if "::" in text:
        pairs, _, c = text.rpartition("::")
        if not c.strip() or not pairs.strip():
            raise InputError("Write a proportion as man : woman :: king.")
        return build_analogy_terms(parse_pairs(pairs), c.strip())
    tokens = _tokenize_sum(text, vocabulary)
    if set(_OPERATORS).isdisjoint(tokens) and len(words := split_words(text.replace(":", " "))) == 3:
        return build_analogy_terms([(words[0], words[1])], words[2])
    return _parse_sum(_join_phrases(tokens, " ", vocabulary))


def _create_term_count_error() -> InputError:
    return InputError("Type from 1 to {maximum} words, such as king - man + woman.", maximum=MAX_TERMS)


def _tokenize_sum(text: str, vocabulary: Container[str]) -> list[str]:
    """Return the operators, numbers and words of `text`."""
    text = re.sub(r"(?<=[\u4e00-\u9fff])-(?=[\u4e00-\u9fff])", " - ", text)  # Chinese has no hyphens.
    text = re.sub(r"(?<!\S)(-[^\W\d]\S*) (?=\w)", r"\1 + ", text)  # In "a -b c", only b is negative.
    has_compact_minus = "+" in text and not re.search(r"\s[-+]|[-+]\s", text)
    return [
        token for chunk in text.split() for token in _tokenize_chunk(chunk, vocabulary, has_compact_minus)
    ]


def _tokenize_chunk(chunk: str, vocabulary: Container[str], has_compact_minus: bool) -> list[str]:
    """Split `chunk`, which has no whitespace, at each operator that is not part of a word."""
    if chunk in vocabulary and not re.fullmatch(rf"[-+]{_NUMBER}", chunk):
        return [chunk]
    prefix = re.match(rf"[-+]*(?:{_NUMBER}[*×])?", chunk)
    start = prefix.end() if prefix else 0
    tokens = re.findall(r"[-+*]|[^-+*]+", chunk[:start].replace("×", "*"))
    if (word := chunk[start:]) and word in vocabulary:
        return [*tokens, word]
    for part in filter(None, re.split(r"([+*])", word.replace("×", "*"))):
        pieces = re.split("(-)" if has_compact_minus else r"((?<![^-])-|-(?![^-]))", part)
        tokens += _join_hyphenated_words(list(filter(None, pieces)), vocabulary)
    return tokens


def _join_hyphenated_words(pieces: list[str], vocabulary: Container[str]) -> list[str]:
    return _join_phrases(pieces, "", vocabulary) if len(pieces) > 2 else pieces


def _join_phrases(tokens: list[str], separator: str, vocabulary: Container[str]) -> list[str]:
    """Replace each longest run of `tokens` that forms an entry of `vocabulary` with that entry."""
    joined_tokens = []
    start = 0
    while start < len(tokens):
        runs = (tokens[start : start + length] for length in range(_MAX_PHRASE_WORDS, 1, -1))
        candidates = (run for run in runs if run[0] not in _OPERATORS and run[-1] not in _OPERATORS)
        run = next((run for run in candidates if separator.join(run) in vocabulary), [tokens[start]])
        joined_tokens.append(separator.join(run))
        start += len(run)
    return joined_tokens


def _is_coefficient(token: str, next_token: str) -> bool:
    """Return whether `token` multiplies `next_token`, as in "0.5 cat", unlike the year in "1990 1991"."""
    if not re.fullmatch(_NUMBER, token) or next_token in ("+", "-"):
        return False
    if re.fullmatch(_NUMBER, next_token):
        return "." in token and "." not in next_token
    return next_token == "*" or "." in token or len(token) < 4


def _parse_sum(tokens: Sequence[str]) -> tuple[Term, ...]:
    """Return the terms of `tokens`. Adjacent words, as in "- New York", share their weight."""
    terms: list[Term] = []
    weight = 1.0
    is_after_word = False
    for previous, token, following in zip(["+", *tokens], tokens, [*tokens[1:], "+"], strict=False):
        is_coefficient = _is_coefficient(token, following)
        if is_after_word and (token in ("+", "-") or is_coefficient) and previous != "*":
            weight = 1.0
            is_after_word = False
        if token == "-":
            weight = -weight
        elif is_after_word and previous == "*":
            if not re.fullmatch(_NUMBER, token):
                raise InputError("A word can be multiplied only by a number, as in 0.5 * cat.")
            terms[-1] = Term(terms[-1].word, terms[-1].weight * float(token))
        elif is_coefficient:
            weight *= float(token)
        elif token not in _OPERATORS:
            terms.append(Term(token, weight))
            is_after_word = True
    if not 0 < len(terms) <= MAX_TERMS:
        raise _create_term_count_error()
    if any(abs(term.weight) > _MAX_WEIGHT for term in terms):
        raise InputError("A coefficient must be at most {maximum:,}.", maximum=_MAX_WEIGHT)
    return tuple(terms)


def extract_words(text: str, vocabulary: Container[str] = ()) -> list[str]:
    """Return the words that `text` looks up, whether it is an expression, a list of pairs or of words."""
    if re.search(r"::|[+*−＋－]|\s-| is to ", text):
        with suppress(InputError):
            return [term.word for term in parse_expression(text, vocabulary)]
    return split_words(re.sub(_WORD_SEPARATOR, ",", text), vocabulary)


def format_expression(terms: Sequence[Term]) -> str:
    """Return the sum of `terms` in the syntax of `parse_expression`."""
    tokens = []
    for term in terms:
        magnitude = np.format_float_positional(abs(term.weight), precision=3, fractional=False, trim="-")
        coefficient = [] if magnitude == "1" else [magnitude]
        if coefficient and not _is_coefficient(magnitude, term.word):
            coefficient.append("*")
        tokens += ["−" if term.weight < 0 else "+", *coefficient, term.word]
    return " ".join(tokens).removeprefix("+ ")


def replace_word(text: str, word: str, replacement: str) -> str:
    """Return `text` with each whole-word occurrence of `word` replaced by `replacement`.

    Where `word` is subtracted and `replacement` is a sum, each of its words is subtracted.
    """

    def format_replacement(match: re.Match[str]) -> str:
        return match[1] + replacement.replace(" + ", " - ") if match[1] else replacement

    return re.sub(rf"([-−]\s*)?(?<!\w){re.escape(word)}(?!\w)", format_replacement, text)


def reorder_as_analogy(terms: Sequence[Term]) -> tuple[Term, ...]:
    """Return `terms` with the last positive term moved to the end, as the c to which the offset is added."""
    last = max((index for index, term in enumerate(terms) if term.weight > 0), default=len(terms) - 1)
    return (*terms[:last], *terms[last + 1 :], terms[last])


def parse_analogy_fields(text: str, vocabulary: Container[str] = ()) -> tuple[str, str, str]:
    """Return a, b and c of the possibly incomplete analogy `text`; empty strings for any other expression."""
    if proportion := _PROPORTION_PATTERN.fullmatch(text):
        return proportion[1], proportion[2], proportion[3]
    try:
        return extract_analogy(parse_expression(text, vocabulary)) or ("", "", "")
    except InputError:
        return "", "", ""


def format_analogy(a: str, b: str, c: str) -> str:
    """Return the proportion that `parse_analogy_fields` parses as `a`, `b` and `c`, if each is one word."""
    return f"{a} : {b} :: {c}"
