"""Contributions by occlusion: the change in a token's log odds when one nearby token is masked."""

from dataclasses import dataclass

import numpy as np

from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.model.predictor import MASKED_TOKEN, RunnablePredictor
from wordscope.core.utils import parallel
from wordscope.core.utils.arrays import Floats

DEFAULT_RADIUS = 5
_MAX_CONTEXT_TOKENS = 100  # On each side. It keeps the cost linear in the length of a sentence.
_BLOCK_TOKENS = 64


@dataclass(frozen=True, eq=False)
class Occlusion:
    """The predictions for one token with each position of its window masked in turn.

    Unlike those of an `Explanation`, the contributions do not sum to the log odds.

    Attributes:
        classes: The class names.
        window: The token at each position, or None outside the sentence. The center is the token itself.
        log_probabilities: The prediction with nothing masked, of shape (classes,).
        masked_log_probabilities: The prediction with each position masked, of shape (positions, classes).
        chosen: The index in `classes` of the predicted class.
    """

    classes: list[str]
    window: list[str | None]
    log_probabilities: Floats
    masked_log_probabilities: Floats
    chosen: int

    @property
    def probabilities(self) -> Floats:
        return np.exp(self.log_probabilities)

    def compute_log_odds(self, target_class: int, contrast_class: int | None = None) -> float:
        """Return the log odds of `target_class` against `contrast_class`, by default all other classes."""
        return float(_compute_log_odds(self.log_probabilities[None], target_class, contrast_class)[0])

    def compute_contributions(self, target_class: int, contrast_class: int | None = None) -> Floats:
        """Return the decrease of `compute_log_odds` when each position is masked."""
        masked = _compute_log_odds(self.masked_log_probabilities, target_class, contrast_class)
        return self.compute_log_odds(target_class, contrast_class) - masked


def _compute_log_odds(log_probabilities: Floats, target_class: int, contrast_class: int | None) -> Floats:
    if contrast_class is None:
        contrast = np.logaddexp.reduce(np.delete(log_probabilities, target_class, axis=1), axis=1)
    else:
        contrast = log_probabilities[:, contrast_class]
    return np.asarray(log_probabilities[:, target_class] - contrast)


def _occlude_span(
    predictor: RunnablePredictor, sentences: Sentences, span: slice, radius: int, progress: Progress | None
) -> list[Occlusion]:
    """Explain the tokens in `span` of one sentence, with one batch of masked copies of that sentence."""
    sentence = sentences.get_span(sentences.get_sentence_index(span.start))
    margin = max(_MAX_CONTEXT_TOKENS, radius)
    start = max(sentence.start, span.start - margin)
    tokens = sentences.get_tokens(slice(start, min(sentence.stop, span.stop + margin)))
    targets = range(span.start - start, span.stop - start)
    masked = range(max(targets.start - radius, 0), min(targets.stop + radius, len(tokens)))
    copies = [tokens, *([*tokens[:index], MASKED_TOKEN, *tokens[index + 1 :]] for index in masked)]
    output = predictor.tag(Sentences.from_token_lists(copies), progress)
    log_probabilities = output.log_probabilities.reshape(len(copies), len(tokens), -1)
    occlusions = []
    for target in targets:
        indices = range(target - radius, target + radius + 1)
        copy_indices = [1 + index - masked.start if index in masked else 0 for index in indices]
        occlusion = Occlusion(
            predictor.classes,
            [tokens[index] if index in masked else None for index in indices],
            log_probabilities[0, target].copy(),
            log_probabilities[copy_indices, target],
            int(output.class_indices[target]),
        )
        occlusions.append(occlusion)
    return occlusions


def compute_occlusion(
    predictor: RunnablePredictor,
    sentences: Sentences,
    token_index: int,
    radius: int = DEFAULT_RADIUS,
    progress: Progress | None = None,
) -> Occlusion:
    """Explain one token's prediction by masking each token within `radius` of it.

    Args:
        predictor: A model from `load_predictor` or `train_tagger`.
        sentences: The text, such as `predictor.split_text(text)`.
        token_index: The 0-based index of the token, counted through all sentences.
        radius: The number of masked positions on each side.
        progress: Receives the progress.

    Raises:
        IndexError: `token_index` is out of range.
    """
    token_index = range(len(sentences.token_ids))[token_index]
    return _occlude_span(predictor, sentences, slice(token_index, token_index + 1), radius, progress)[0]


def compute_all_occlusions(
    predictor: RunnablePredictor, sentences: Sentences, progress: Progress | None = None
) -> list[Occlusion]:
    """Return `compute_occlusion` for every token. Neighboring tokens share their masked copies."""
    occlusions = []
    for sentence in map(sentences.get_span, range(len(sentences))):
        for block in parallel.split_range(sentence.stop - sentence.start, _BLOCK_TOKENS):
            span = slice(sentence.start + block.start, sentence.start + block.stop)
            occlusions += _occlude_span(predictor, sentences, span, DEFAULT_RADIUS, progress)
    return occlusions
