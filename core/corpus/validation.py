"""Detection of text that the default tokenizer options would misread."""

from itertools import pairwise

import regex

from wordscope.core.corpus.corpus import Corpus
from wordscope.core.errors import InputError
from wordscope.core.messages import Message

_SAMPLE_BYTES = 1 << 16
_MIN_WRAPPED_LINE_COUNT = 3
_WRAP_WIDTHS = range(40, 161)  # In UTF-8 bytes.
_SENTENCE_END = regex.compile(r"[.!?。！？]\W*$")
_INNER_SENTENCE_END = regex.compile(r"\w\w[.!?]\W*\s\p{Lu}|[。！？]\w")

_KANA_PATTERN = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_UNSPACED_SCRIPTS = {
    Message("Thai"): regex.compile(r"\p{Thai}"),
    Message("Lao"): regex.compile(r"\p{Lao}"),
    Message("Khmer"): regex.compile(r"\p{Khmer}"),
    Message("Burmese"): regex.compile(r"\p{Myanmar}"),
}
# About 40% of the tokens of Japanese contain kana.
_MIN_KANA_FRACTION = 0.25
_MIN_KANA_TOKEN_COUNT = 3
_MAX_SEGMENTED_MEAN_LENGTH = 8


def is_hard_wrapped(block: bytes) -> bool:
    """Return whether most line breaks at the start of `block` are near one width and inside a sentence."""
    lines = [line.strip() for line in block[:_SAMPLE_BYTES].splitlines()]
    line_pairs = [(line, next_line) for line, next_line in pairwise(lines) if line and next_line]
    continued = [line for line, _ in line_pairs]
    if len(continued) < _MIN_WRAPPED_LINE_COUNT:
        return False
    width = sorted(map(len, continued))[len(continued) * 9 // 10]
    wrapped_count = sum(
        0.8 * width <= len(line) <= 1.1 * width and not _SENTENCE_END.search(line.decode(errors="ignore"))
        for line in continued
    )
    if width not in _WRAP_WIDTHS or wrapped_count < 0.65 * len(continued):
        return False
    # Unpunctuated sentences of similar length pass that test too, so wrapping needs one more sign:
    # sentences that end inside lines, or lines that have no room for the next word.
    inner_end_count = sum(
        bool(_INNER_SENTENCE_END.search(line.decode(errors="ignore"))) for line in continued
    )
    full_count = sum(len(line) + len(next_line.split()[0]) >= width for line, next_line in line_pairs)
    return inner_end_count >= 0.1 * len(continued) or full_count >= 0.9 * len(continued)


def _find_unsegmented_script(corpus: Corpus) -> Message | None:
    words = corpus.vocabulary.words
    frequencies = {word: int(corpus.frequencies[row]) for row, word in enumerate(words) if not word.isascii()}
    if not frequencies:
        return None
    kana_count = sum(count for word, count in frequencies.items() if _KANA_PATTERN.search(word))
    if kana_count >= max(_MIN_KANA_FRACTION * corpus.token_count, _MIN_KANA_TOKEN_COUNT):
        return Message("Japanese")
    for script, pattern in _UNSPACED_SCRIPTS.items():
        matches = {word: count for word, count in frequencies.items() if pattern.match(word)}
        token_count = sum(matches.values())
        character_count = sum(len(word) * count for word, count in matches.items())
        is_unsegmented = character_count > _MAX_SEGMENTED_MEAN_LENGTH * token_count
        if is_unsegmented and 2 * token_count >= corpus.token_count:
            return script
    return None


def raise_if_unsegmented(corpus: Corpus) -> None:
    """Raise `InputError` if `corpus` is mostly in a script whose words the tokenizer cannot separate."""
    if script := _find_unsegmented_script(corpus):
        raise InputError(
            "{name} is in {script} script, which wordscope cannot split into words. Segment it first, with "
            "a space between words, then read it with split set to “spaces”.",
            name=corpus.name,
            script=script,
        )
