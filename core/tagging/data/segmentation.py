"""Rules that refine jieba's words into those of a dataset with a finer Chinese segmentation.

A rule maps a pattern, in which ? is any character, to the offset at which such a word is split, or to 0.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import accumulate

import regex

from wordscope.core.tagging.data.sentences import Sentences

_LONG_WORD_PATTERN = regex.compile(r"\p{Han}{3,8}")
_MAX_SENTENCES = 5000


def _list_patterns(word: str) -> list[str]:
    """Return the patterns that match `word`, most specific first."""
    wildcards = "?" * (len(word) - 1)
    return [word, wildcards + word[-1], word[0] + wildcards, wildcards + "?"]


def learn_split_rules(sentences: Sentences) -> tuple[tuple[str, int], ...]:
    """Return the most frequent split in `sentences` of each pattern of jieba's words that occurs twice."""
    import rjieba

    counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for index in range(min(len(sentences), _MAX_SENTENCES)):
        tokens = [
            token.encode(errors="replace").decode()
            for token in sentences.get_tokens(sentences.get_span(index))
        ]
        boundaries = set(accumulate(map(len, tokens), initial=0))
        start = 0
        for word in rjieba.cut("".join(tokens)):
            if _LONG_WORD_PATTERN.fullmatch(word) and {start, start + len(word)} <= boundaries:
                offset = next((offset for offset in range(1, len(word)) if start + offset in boundaries), 0)
                for pattern in _list_patterns(word):
                    counts[pattern][offset] += 1
            start += len(word)
    frequent = {pattern: offsets for pattern, offsets in counts.items() if offsets.total() > 1}
    return tuple(sorted((pattern, offsets.most_common(1)[0][0]) for pattern, offsets in frequent.items()))


def apply_split_rules(word: str, rules: Mapping[str, int]) -> list[str]:
    """Split `word` by the most specific of `rules` that matches, and then its remainder."""
    offset = next((rules[pattern] for pattern in _list_patterns(word) if pattern in rules), 0)
    if not 0 < offset < len(word):
        return [word]
    return [word[:offset], *apply_split_rules(word[offset:], rules)]
