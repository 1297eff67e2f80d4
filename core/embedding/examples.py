"""Fallback queries and words for a model that lacks the current ones."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import format_analogy, parse_expression
from wordscope.core.errors import InputError

_EXAMPLE_ANALOGIES = (
    ("man", "woman", "king"),
    ("北京", "中国", "巴黎"),
    ("中国", "北京", "日本"),
    ("中國", "北京", "日本"),
)
_SAMPLE_WORDS = 100


def choose_example_query(embedding: Embedding, current: str) -> str:
    """Return `current` if all its words are known, else a standard analogy, else one of frequent words."""
    with suppress(InputError):
        if all(embedding.vocabulary.find_rows(term.word) for term in parse_expression(current, embedding)):
            return current
    for words in _EXAMPLE_ANALOGIES:
        if all(word in embedding for word in words):
            return format_analogy(*words)
    start = min(len(embedding) // 10, 200)
    rows = range(start, min(start + _SAMPLE_WORDS, len(embedding)))
    candidates = [embedding.words[row] for row in rows if embedding.norms[row]]
    candidates = sorted(candidates, key=lambda word: not word.isalpha()) or embedding.words[:1]
    return format_analogy(*candidates[:3]) if len(candidates) > 3 else candidates[0]


def is_unanswerable_query(embedding: Embedding, query: str) -> bool:
    """Return whether `query` has no known word, or is a standard analogy with an unknown word."""
    with suppress(InputError):
        is_known = [embedding.vocabulary.find_rows(term.word) for term in parse_expression(query, embedding)]
        is_example = any(query == format_analogy(*words) for words in _EXAMPLE_ANALOGIES)
        return not any(is_known) or (is_example and not all(is_known))
    return False


def is_mostly_chinese(words: Sequence[str]) -> bool:
    """Return whether most of the first 100 `words` of a vocabulary are Chinese."""
    sample = words[:_SAMPLE_WORDS]
    return 2 * sum(map(_is_chinese, sample)) > len(sample)


def filter_by_script(words: Sequence[str], examples: Iterable[str]) -> list[str]:
    """Return the Chinese `examples` if `words` are mostly Chinese, else the other ones."""
    is_chinese = is_mostly_chinese(words)
    return [word for word in examples if _is_chinese(word) == is_chinese]


def _is_chinese(word: str) -> bool:
    return "\u4e00" <= word[:1] <= "\u9fff"


def choose_example_word(embedding: Embedding, current: str, query: str) -> str:
    """Return the model's spelling of `current`, else of the last word of `query`, else its first word."""
    try:
        word = current if current in embedding else parse_expression(query, embedding)[-1].word
        return embedding.vocabulary.get_label(word)
    except InputError:
        return embedding.words[0]
