"""The explanation of one token, with the predictions for the sentences around it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.tagging.data.sentences import LabeledDataset, Sentences, Tags
from wordscope.core.tagging.inspection.counterfactual import compute_counterfactual
from wordscope.core.tagging.inspection.explanation import Explanation, explain
from wordscope.core.tagging.model.predictor import slice_sentences
from wordscope.core.tagging.model.tagger import Prediction, Tagger


@dataclass(frozen=True, eq=False)
class TokenInspection:
    """`prediction` and `gold` cover a range of sentences that starts at `token_offset` of the whole text."""

    tagger: Tagger
    prediction: Prediction
    gold: Tags | None
    token_offset: int
    token_index: int  # Relative to `token_offset`.

    @cached_property
    def explanation(self) -> Explanation:
        return explain(self.tagger, self.prediction, self.token_index)

    @property
    def word(self) -> str:
        sentences = self.prediction.sentences
        return sentences.words[int(sentences.token_ids[self.token_index])]

    @property
    def sentence_span(self) -> slice:
        sentences = self.prediction.sentences
        return sentences.get_span(sentences.get_sentence_index(self.token_index))

    @property
    def gold_class(self) -> int | None:
        """The class of the gold tag; None if there is no gold tag or the tagger has no such class."""
        if self.gold is None:
            return None
        return self.tagger.find_class_index(self.gold.names[self.gold.codes[self.token_index]])

    @property
    def window_offsets(self) -> list[int]:
        """The offset from the center of each window position that is not padding."""
        window = enumerate(self.explanation.window, -self.tagger.radius)
        return [offset for offset, word in window if word is not None]

    def apply_tagger(self, tagger: Tagger) -> TokenInspection:
        """Return the inspection of the same token by another `tagger`."""
        return replace(self, tagger=tagger, prediction=tagger.tag(self.prediction.sentences))

    def replace_token(self, window_offset: int, replacement: str) -> TokenInspection:
        """Inspect this sentence alone, with the token at `window_offset` replaced, or masked by ""."""
        counterfactual = compute_counterfactual(
            self.tagger, self.prediction.sentences, self.token_index + window_offset, replacement
        )
        token_index = counterfactual.map_index(self.token_index - self.sentence_span.start)
        return TokenInspection(self.tagger, counterfactual.after, None, 0, token_index)


def inspect_token(
    tagger: Tagger,
    text: LabeledDataset | Sentences,
    token_index: int | None = None,
    sentence_range: range | None = None,
) -> TokenInspection:
    """Tag `sentence_range` of `text` (by default all of it), or raise `InputError` if it is empty.

    `token_index` counts through the whole text and is clamped to the range. It defaults to the first token
    of a predicted entity.
    """
    sentences = text.sentences if isinstance(text, LabeledDataset) else text
    if sentence_range is None:
        sentence_range = range(len(sentences))
    if not sentence_range:
        raise InputError("There is no text to tag.")
    selection, span = slice_sentences(sentences, sentence_range)
    prediction = tagger.tag(selection)
    gold = None
    if isinstance(text, LabeledDataset):
        gold = tagger.restrict_gold_tags(replace(text.gold, codes=text.gold.codes[span]))
    if token_index is None:
        token_index = span.start + int(np.argmax(prediction.class_indices > 0))
    token_index = min(max(token_index, span.start), span.stop - 1)
    return TokenInspection(tagger, prediction, gold, span.start, token_index - span.start)
