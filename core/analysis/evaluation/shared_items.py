"""Scores on the items that every model answers, which are comparable across vocabularies."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from wordscope.core.analysis.evaluation.scores import AnalogyScores, SimilarityScores


def _mark_shared_items(model_items: Sequence[Sequence[Hashable]]) -> list[list[bool]]:
    """Return whether each item is common to all models that answer any item."""
    item_sets = [set(items) for items in model_items if items]
    shared_items = set.intersection(*item_sets) if item_sets else set()
    return [[item in shared_items for item in items] for items in model_items]


def select_shared_questions(model_scores: Sequence[AnalogyScores]) -> list[AnalogyScores]:
    """Return each of `model_scores` restricted to the questions that the other models answer too."""
    masks = _mark_shared_items([scores.questions for scores in model_scores])
    return [
        replace(
            scores,
            questions=list(compress(scores.questions, mask)),
            answers=list(compress(scores.answers, mask)),
            correct=list(compress(scores.correct, mask)),
        )
        for scores, mask in zip(model_scores, masks, strict=True)
    ]


def select_shared_pairs(model_scores: Sequence[SimilarityScores]) -> list[SimilarityScores]:
    """Return each of `model_scores` restricted to the pairs that the other models answer too."""
    masks = _mark_shared_items([scores.pairs for scores in model_scores])
    return [
        replace(
            scores, pairs=list(compress(scores.pairs, mask)), cosines=scores.cosines[np.array(mask, bool)]
        )
        for scores, mask in zip(model_scores, masks, strict=True)
    ]
