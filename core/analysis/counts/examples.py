"""Example words for counts whose vocabulary lacks the default English ones."""

from wordscope.core.analysis.counts.submatrix import select_frequent_rows
from wordscope.core.counts.matrix import Counts

CHINESE_TOPIC_WORDS = "国王 王后 王子 冰 水 寒冷 钢琴 小提琴 音乐 银行 货币 贷款"
CHINESE_RATIO_PAIR = "国王 王后"
CHINESE_RATIO_PROBES = "王国 她 法国"


def _select_counted_words(counts: Counts, words: str) -> list[str]:
    return [word for word in words.split() if word in counts.vocabulary]


def choose_topic_words(counts: Counts, default_words: str) -> str:
    """Return the counted words of the first example that `counts` mostly covers, or ""."""
    for example in (default_words, CHINESE_TOPIC_WORDS):
        words = _select_counted_words(counts, example)
        if 2 * len(words) >= len(example.split()):
            return " ".join(words)
    return ""


def choose_ratio_pair(counts: Counts, default_pair: str) -> str:
    """Return the first example pair that `counts` covers, else its two most frequent content words."""
    for example in (default_pair, CHINESE_RATIO_PAIR):
        if len(_select_counted_words(counts, example)) == 2:
            return example
    return " ".join(
        counts.vocabulary.get_words(select_frequent_rows(counts, 2, include_function_words=False))
    )


def choose_ratio_probes(counts: Counts, pair: list[str], default_probes: str) -> str:
    """Return the example probes that co-occur with a word of `pair`."""
    rows = counts.vocabulary.resolve_words(pair)[0]
    probes = _select_counted_words(counts, f"{default_probes} {CHINESE_RATIO_PROBES}")
    totals = counts.get_dense_block(rows, list(map(counts.vocabulary.get_row, probes))).sum(axis=0)
    return " ".join(probe for probe, total in zip(probes, totals, strict=True) if total)
