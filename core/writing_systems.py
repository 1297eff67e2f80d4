"""The Unicode scripts of words, to explain why a model cannot represent a text."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from wordscope.core.messages import Message

_SAMPLE_WORD_COUNT = 20_000
# English models contain a few stray Greek or Chinese entries, which stay below this fraction.
_MIN_SCRIPT_FRACTION = 0.002
# By the first word of the Unicode names of the script's letters.
_SCRIPT_NAMES = {
    "LATIN": Message("the Latin script"),
    "CJK": Message("Chinese characters"),
    "HIRAGANA": Message("Japanese kana"),
    "HANGUL": Message("Korean Hangul"),
    "CYRILLIC": Message("the Cyrillic script"),
    "GREEK": Message("the Greek script"),
    "ARABIC": Message("the Arabic script"),
}
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


@lru_cache(1 << 14)
def get_character_script(character: str) -> str:
    """Return the script of `character`, such as "LATIN" or "CJK", or "" if it is not a letter."""
    base = unicodedata.normalize("NFKD", character)[0]
    if unicodedata.category(base) not in ("Ll", "Lu", "Lo"):
        return ""
    script = unicodedata.name(base, "").partition(" ")[0]
    return "HIRAGANA" if script == "KATAKANA" else script


def detect_script(word: str) -> str:
    """Return the script of the first letter of `word`, or "" if it has no letter."""
    return next(filter(None, map(get_character_script, word)), "")


def is_unspaced_script(script: str) -> bool:
    """Return whether `script` is written without spaces between words."""
    return script in _UNSPACED_SCRIPTS


def list_covered_scripts(words: Sequence[str]) -> frozenset[str]:
    """Return the scripts of a significant fraction of `words`, estimated from a regular sample."""
    sample = words[:: 1 + len(words) // _SAMPLE_WORD_COUNT]
    counts = Counter(script for word in sample for script in set(map(get_character_script, word[:40])))
    return frozenset(
        script for script, count in counts.items() if script and count >= _MIN_SCRIPT_FRACTION * len(sample)
    )


def get_script_name(script: str) -> Message:
    return _SCRIPT_NAMES.get(script) or Message("the {name} script", name=script.title())
