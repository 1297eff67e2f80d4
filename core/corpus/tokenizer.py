"""The word tokenizer for corpora."""

import unicodedata

import regex

_LETTER = r"[[\p{L}\p{M}\p{N}\u200c\u200d]--\p{Han}]"
_WORD_PATTERN = regex.compile(
    # "don't", "3.14" and "new_york" are one token each; the 's of "king's" is a separate token.
    # Underscores around a word mark emphasis and are dropped.
    rf"\p{{Han}}+|(?<={_LETTER})'[sS](?!{_LETTER})|"
    rf"{_LETTER}+(?:(?:'(?![sS](?!{_LETTER}))|_+|(?<=\d)[.,](?=\d)){_LETTER}+)*",
    regex.V1,
)
_HAN_PATTERN = regex.compile(r"\p{Han}")


def normalize_text(text: str) -> str:
    """Return `text` in NFC, with straight apostrophes and without soft hyphens."""
    return unicodedata.normalize("NFC", text).replace("’", "'").replace("\xad", "")


def convert_to_lowercase(text: str) -> str:
    """Return `text` in lowercase, with Turkish İ as i; `str.lower` appends a combining dot to it."""
    return text.lower().replace("i\u0307", "i")


def find_words(text: str, lower: bool = True) -> list[str]:
    """Return the tokens of `text` as `tokenize` does, but with each run of Han characters as one token."""
    if lower:
        text = convert_to_lowercase(text)
    if text.isascii():
        return [text] if text.isalnum() else _WORD_PATTERN.findall(text)
    return _WORD_PATTERN.findall(normalize_text(text))


def tokenize(text: str, lower: bool = True) -> list[str]:
    """Split text into words, dropping punctuation. jieba segments runs of Chinese characters.

    Args:
        text: The text to split.
        lower: Convert the text to lowercase first.

    Returns:
        The tokens, in order.
    """
    if text.isascii():
        return find_words(text, lower)
    words: list[str] = []
    for word in find_words(text, lower):
        if _HAN_PATTERN.match(word):
            import rjieba

            words += rjieba.cut(word)
        else:
            words.append(word)
    return words
