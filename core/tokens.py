"""The vocabulary of a subword tokenizer, with readable labels in place of raw tokens such as "Ġking"."""

import re
from collections.abc import Sequence
from typing import Any, override

from wordscope.core.progress import Progress
from wordscope.core.utils.caching import shared_property
from wordscope.core.vocabulary import Vocabulary
from wordscope.core.writing_systems import get_character_script, is_unspaced_script

FRAGMENT_MARK = "##"
_BYTE_LEVEL_SPACE = "Ġ"
_SENTENCEPIECE_SPACE = "▁"
_END_OF_WORD = "</w>"
_SAMPLE_TOKEN_COUNT = 2000
_MIN_MARKED_COUNT = 3
_MIN_MARKED_FRACTION = 0.05
_MAX_WORD_LENGTH = 100
_UNKNOWN_TOKENS = ("[UNK]", "<unk>", "<|unk|>")
# Byte-level BPE writes the printable bytes as themselves, and the others as U+0100 onwards.
_UNPRINTABLE_BYTES = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
_BYTES_BY_CODE_POINT = dict(enumerate(_UNPRINTABLE_BYTES, 0x100))
_WHITESPACE_SYMBOLS = {" ": "␣", "\n": "↵", "\t": "⇥"}


def _detect_marker(tokens: Sequence[str]) -> str:
    """Return the string with which `tokens` mark word boundaries, or "" if they are ordinary words."""
    sample = tokens[:: 1 + len(tokens) // _SAMPLE_TOKEN_COUNT]
    counts = {
        marker: sum(token.startswith(marker) for token in sample)
        for marker in (_BYTE_LEVEL_SPACE, _SENTENCEPIECE_SPACE, FRAGMENT_MARK)
    }
    counts[_END_OF_WORD] = sum(token.endswith(_END_OF_WORD) for token in sample)
    marker = max(counts, key=counts.__getitem__)
    return marker if counts[marker] >= max(_MIN_MARKED_COUNT, _MIN_MARKED_FRACTION * len(sample)) else ""


def _decode_bytes(token: str) -> str:
    """Return the text of a byte-level `token`. A byte of an incomplete character becomes a surrogate."""
    try:
        return token.translate(_BYTES_BY_CODE_POINT).encode("latin-1").decode(errors="surrogateescape")
    except UnicodeEncodeError:  # Added tokens are stored as plain text.
        return token


def _escape_character(character: str) -> str:
    if character in _WHITESPACE_SYMBOLS:
        return _WHITESPACE_SYMBOLS[character]
    if character.isprintable():
        return character
    return "".join(f"<0x{byte:02X}>" for byte in character.encode(errors="surrogateescape"))


def _escape_text(text: str) -> str:
    return text if text.isprintable() and " " not in text else "".join(map(_escape_character, text))


def _is_preceded_by_space(text: str) -> bool:
    """Return whether `text` as a word follows a space, unlike punctuation or a Chinese word."""
    return text[:1].isalnum() and not is_unspaced_script(get_character_script(text[0]))


def _create_labels(tokens: Sequence[str], marker: str) -> list[str]:
    """Return a distinct label for each token: "king" for a whole word and "##king" for a fragment."""
    if marker in ("", FRAGMENT_MARK):
        return list(tokens)
    if marker == _SENTENCEPIECE_SPACE:
        texts = [token.replace(marker, " ") for token in tokens]
    else:
        texts = list(map(_decode_bytes, tokens))
    all_texts = set(texts)

    def format_label(text: str) -> str:
        if marker == _END_OF_WORD:
            is_prefix = not text.endswith((marker, ">"))
            return text + FRAGMENT_MARK if is_prefix else text.removesuffix(marker)
        if text.startswith(" ") and text[1:]:
            return text[1:] if _is_preceded_by_space(text[1:]) or text[1:] not in all_texts else text
        return FRAGMENT_MARK + text if _is_preceded_by_space(text) else text

    labels: dict[str, None] = {}
    for row, text in enumerate(texts):
        label = _escape_text(format_label(text))
        while label in labels:
            label += f"<{row}>"
        labels[label] = None
    return list(labels)


class TokenVocabulary(Vocabulary):
    """`words` are the labels of `tokens`, so a typed word finds its whole-word token.

    `tokenizer_json` is the text of the model's tokenizer.json, or "" if there is none.
    """

    def __init__(
        self, tokens: Sequence[str], labels: Sequence[str], marker: str, tokenizer_json: str
    ) -> None:
        super().__init__(labels)
        self._tokens = list(tokens)
        self._marker = marker
        self.tokenizer_json = tokenizer_json

    @property
    @override
    def stored_words(self) -> list[str]:
        return self._tokens

    @override
    def truncate(self, word_count: int) -> Vocabulary:
        tokens = self._tokens[:word_count]
        return TokenVocabulary(tokens, self.words[:word_count], self._marker, self.tokenizer_json)

    @override
    def append_words(self, words: Sequence[str]) -> Vocabulary:
        # The empty string is not a token, so the tokenizer never selects a new row.
        tokens = self._tokens + [""] * len(words)
        return TokenVocabulary(tokens, [*self.words, *words], self._marker, self.tokenizer_json)

    @shared_property
    def _token_index(self) -> dict[str, int]:
        return {token: row for row, token in enumerate(self._tokens)}

    @shared_property
    def _tokenizer(self) -> Any:
        """The compiled tokenizer, or None if there is none or the library does not support it."""
        if not self.tokenizer_json:
            return None
        from tokenizers import Tokenizer

        try:
            tokenizer: Any = Tokenizer.from_str(self.tokenizer_json)
            if hasattr(tokenizer, "compile"):
                tokenizer.padding = tokenizer.truncation = None
                return tokenizer.compile()
            tokenizer.no_padding()  # tokenizers 0.23, which the `transformers` extra installs.
            tokenizer.no_truncation()
            return tokenizer
        except Exception:  # The library raises the base class.
            return None

    @override
    def build_indexes(self, progress: Progress | None = None) -> None:
        super().build_indexes(progress)
        _ = self._token_index, self._tokenizer

    @override
    def find_row(self, word: str) -> int | None:
        # A raw token without a marker is a fragment, which a typed word must not select.
        is_raw_token = self._marker and self._marker in word and word not in self.index
        if is_raw_token and word in self._token_index:
            return self._token_index[word]
        return super().find_row(word)

    @override
    def _split_into_rows(self, word: str) -> tuple[int, ...]:
        if rows := super()._split_into_rows(word):
            return rows
        word = word.strip()
        is_word = len(word) <= _MAX_WORD_LENGTH and word.isprintable() and re.search(r"\w", word)
        if not is_word or self.find_missing_script(word):
            return ()
        if self._tokenizer is None:
            return self._match_longest_tokens(word)
        needs_space = self._marker == _BYTE_LEVEL_SPACE and _is_preceded_by_space(word)
        encoding = self._tokenizer.encode(f" {word}" if needs_space else word, add_special_tokens=False)
        tokens = [self._tokenizer.id_to_token(token_id) for token_id in encoding.ids]
        if any(token in _UNKNOWN_TOKENS or token not in self._token_index for token in tokens):
            return ()
        return tuple(self._token_index[token] for token in tokens)

    def _match_longest_tokens(self, text: str) -> tuple[int, ...]:
        """Split `text` by greedy longest match, as WordPiece does, or return () if that fails."""
        rows = []
        for word in re.findall(r"\w+|\S", text if self._is_cased else text.lower()):
            prefix = ""
            while word:
                prefix = prefix if _is_preceded_by_space(word) else ""
                lengths = range(len(word), 0, -1)
                length = next((length for length in lengths if prefix + word[:length] in self.index), 0)
                if not length:
                    return ()
                rows.append(self.index[prefix + word[:length]])
                word = word[length:]
                prefix = FRAGMENT_MARK
        return tuple(rows)

    @shared_property
    def _is_cased(self) -> bool:
        return any(word.isalpha() and word.istitle() for word in self.words)


def decode_vocabulary(vocabulary: Vocabulary, tokenizer_json: str = "") -> Vocabulary:
    """Return a `TokenVocabulary` if `vocabulary` holds raw tokens or has a tokenizer, else `vocabulary`."""
    if isinstance(vocabulary, TokenVocabulary):
        return vocabulary
    tokens = vocabulary.words
    marker = _detect_marker(tokens)
    if not marker and not tokenizer_json:
        return vocabulary
    return TokenVocabulary(tokens, _create_labels(tokens, marker), marker, tokenizer_json)
