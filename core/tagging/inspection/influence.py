"""The contribution of words at each window position, and the permutation importance of each position.

Both replace one position of sampled windows and measure the change in each class's logit margin: its logit
minus the mean of the other logits. For a neural model the change is averaged over several contexts.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.model.features import Windows
from wordscope.core.tagging.model.tagger import Tagger
from wordscope.core.utils.arrays import Floats, Ints, find_top_indices

_MAX_WORDS = 4000
_CONTEXT_COUNT = 32
_SAMPLE_SIZE = 2000
_SYNTHETIC_WINDOW_COUNT = 12_000


@dataclass(frozen=True, eq=False)
class Influence:
    """Position 0 is the leftmost position of the window."""

    classes: list[str]
    words: list[list[str]]  # The candidate words of each position.
    contributions: Sequence[Floats]  # Per position, (words, classes): the margin gain over an average word.
    importance: Floats  # (positions, classes): the mean absolute change in margin under permutation.

    @property
    def position_fractions(self) -> Floats:
        """The importance of each position over all classes, normalized to sum to 1."""
        totals = self.importance.sum(axis=1)
        return np.asarray(totals / (totals.sum() or 1))

    def find_top_words(
        self, position: int, target_class: int, count: int = 10, negative: bool = False
    ) -> list[tuple[str, float]]:
        """Return (word, contribution) for the most positive, or most `negative`, contributions."""
        contributions = self.contributions[position][:, target_class]
        scores = -contributions if negative else contributions
        rows = [row for row in find_top_indices(scores, count) if scores[row] > 0]
        return [(self.words[position][row], float(contributions[row])) for row in rows]


def _sample_synthetic_windows(tagger: Tagger, rng: np.random.Generator) -> tuple[Windows, Ints]:
    """Return windows of random frequent words, whose center is capitalized if the lexicon is lowercased."""
    words = tagger.lexicon.words[:_MAX_WORDS]
    weights = 1 / np.sqrt(np.arange(len(words)) + 10)
    # One extra leading token keeps the window from including the start of the sentence.
    length = 2 * tagger.radius + 2
    ids = rng.choice(len(words), (_SYNTHETIC_WINDOW_COUNT, length), p=weights / weights.sum())
    if not any(word[:1].isupper() for word in words):
        ids[:, tagger.radius + 1] += len(words)
        words = [*words, *(word.capitalize() for word in words)]
    windows = tagger.build_windows(Sentences(words, ids.ravel(), np.arange(0, ids.size + 1, length)))
    return windows, windows.rows[tagger.radius + 1 :: length]


def _find_frequent_tokens(windows: Windows, rows: Ints) -> dict[str, int]:
    """Map the most frequent tokens in `rows` to their most frequent row of `windows.table`."""
    counts = np.bincount(rows, minlength=len(windows.table))
    counts[0] = 0
    row_by_token: dict[str, int] = {}
    for row in find_top_indices(counts, min(_MAX_WORDS, int(np.count_nonzero(counts)))).tolist():
        row_by_token.setdefault(windows.tokens[row], row)
    return row_by_token


def compute_influence(
    tagger: Tagger, sentences: Sentences | None = None, progress: Progress | None = None
) -> Influence:
    """Measure the words and windows of `sentences` or, by default, the tagger's most frequent words."""
    progress = progress or Progress()
    rng = np.random.default_rng(0)
    if sentences is None:
        windows, rows = _sample_synthetic_windows(tagger, rng)
    elif len(sentences):
        windows = tagger.build_windows(sentences)
        rows = windows.rows
    else:
        raise InputError("There is no text to tag.")
    # A neural model ignores the context of most O tokens, so half of the sample is predicted entities.
    sample = rows[rng.permutation(len(rows))[: 10 * _SAMPLE_SIZE]]
    logits = tagger.compute_logits(windows.table, sample, progress.create_silent_child())
    is_outside = logits.argmax(axis=1) == 0
    entity_rows = sample[~is_outside][: _SAMPLE_SIZE // 2]
    outside_rows = sample[is_outside][: max(len(entity_rows), _CONTEXT_COUNT)]
    sample = rng.permutation(np.concatenate([entity_rows, outside_rows]))
    class_count = len(tagger.classes)

    def compute_margins(products: Floats) -> Floats:
        logits = tagger.network.compute_logits_from_products(products)
        return np.asarray((logits - logits.mean(axis=-1, keepdims=True)) * (class_count / (class_count - 1)))

    weights = tagger.position_weights
    products = [windows.table[sample[:, position]] @ block for position, block in enumerate(weights)]
    window_products = np.sum(products, axis=0)
    margins = compute_margins(window_products)
    context_count = min(1 if tagger.is_linear else _CONTEXT_COUNT, len(sample))
    words, contributions, importance = [], [], []
    for position, original in enumerate(products):
        row_by_token = _find_frequent_tokens(windows, rows[:, position])
        contexts = window_products - original
        candidates = windows.table[list(row_by_token.values())] @ weights[position]
        total = np.zeros((len(candidates), class_count))
        for index, context in enumerate(contexts[:context_count]):
            progress.report_step(Message("Scoring words"), (position + index / context_count) / len(weights))
            total += compute_margins(context + candidates) - compute_margins(context + original).mean(axis=0)
        words.append(list(row_by_token))
        contributions.append(total / context_count)
        permuted_margins = compute_margins(contexts + np.roll(original, 1, axis=0))
        importance.append(np.abs(permuted_margins - margins).mean(axis=0))
    return Influence(tagger.classes, words, contributions, np.array(importance))
