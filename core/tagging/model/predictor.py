"""The interface of every source of predicted tags, and the predictor that replays a file's predictions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import LabeledDataset, Sentences, Tags
from wordscope.core.tagging.data.tokenizer import TaggerTokenizer
from wordscope.core.utils.arrays import Bools, Floats, Ints

MASKED_TOKEN = ""


@dataclass(frozen=True)
class PredictedSpan:
    start: int
    stop: int
    type: str
    confidence: float | None  # The mean over its tokens.


@dataclass(frozen=True, eq=False)
class TaggedText:
    """The output of any `Predictor`. Token indices count through all `sentences`."""

    sentences: Sentences
    tags: Tags
    confidence: Floats | None  # The probability of each token's tag; NaN where a file has none.

    def list_spans(self) -> list[PredictedSpan]:
        """Return the predicted entities in text order."""
        spans = []
        for start, stop, type_index in self.tags.entities.tolist():
            mean = np.nan if self.confidence is None else float(self.confidence[start:stop].mean())
            spans.append(PredictedSpan(start, stop, self.tags.types[type_index], drop_nan(mean)))
        return spans


@dataclass(frozen=True, eq=False)
class ModelOutput(TaggedText):
    """The output of a `RunnablePredictor`."""

    confidence: Floats
    log_probabilities: Floats  # Shape (tokens, classes).
    class_indices: Ints  # The decoded class of each token, which may not be its most probable class.


def drop_nan(value: float) -> float | None:
    """Return `value` as a Python float, or None if it is NaN."""
    return None if np.isnan(value) else float(value)


def select_probabilities(log_probabilities: Floats, class_indices: Ints) -> Floats:
    """Return the probability of the class `class_indices[t]` for each token t."""
    return np.asarray(np.exp(log_probabilities[np.arange(len(class_indices)), class_indices]))


def slice_sentences(sentences: Sentences, sentence_range: range) -> tuple[Sentences, slice]:
    """Return the sentences in `sentence_range`, and their token indices in `sentences`."""
    offsets = sentences.offsets[sentence_range.start : sentence_range.stop + 1]
    span = slice(int(offsets[0]), int(offsets[-1]))
    return Sentences.from_tokens(sentences.get_tokens(span), offsets - span.start), span


class Predictor(ABC):
    """A source of entity tags: a `Tagger`, a `FilePredictor` or a `TransformerPredictor`."""

    @property
    @abstractmethod
    def description(self) -> Message:
        """The kind of predictor and its origin, for reports."""

    @abstractmethod
    def tag(self, text: str | Sentences, progress: Progress | None = None) -> TaggedText:
        """Predict an IOB2 tag for each token of `text`."""

    def tag_range(
        self, sentences: Sentences, sentence_range: range, progress: Progress | None = None
    ) -> TaggedText:
        """Tag only `sentence_range` of `sentences`. The result's indices start at its first token."""
        return self.tag(slice_sentences(sentences, sentence_range)[0], progress)

    def restrict_gold_tags(self, gold: Tags) -> Tags:
        """Return the entities of `gold` on which this predictor is scored."""
        return gold

    @property
    def has_training_record(self) -> bool:
        """Whether `find_training_sentences` knows the training data."""
        return False

    def find_training_sentences(self, sentences: Sentences) -> Bools:
        """Return a mask of the `sentences` that are known to have been used in training."""
        return np.zeros(len(sentences), bool)

    def find_training_entities(self, sentences: Sentences, spans: Ints) -> Bools | None:
        """Return a mask of the `spans` whose text was an entity in training, or None if that is unknown."""
        return None

    def find_unknown_words(self, words: list[str]) -> Bools | None:
        """Return a mask of the `words` that are out of vocabulary, or None if there is no vocabulary."""
        return None


class RunnablePredictor(Predictor):
    """A model that tags any text. It treats `MASKED_TOKEN` as a token whose identity is hidden."""

    tokenizer: TaggerTokenizer

    @property
    @abstractmethod
    def classes(self) -> list[str]:
        """The name of each column of `ModelOutput.log_probabilities`."""

    @abstractmethod
    def tag(self, text: str | Sentences, progress: Progress | None = None) -> ModelOutput:
        """Predict an IOB2 tag and the class probabilities for each token of `text`."""

    def split_text(self, text: str, progress: Progress | None = None) -> Sentences:
        """Split `text` into sentences and tokens with `tokenizer`."""
        return Sentences.from_token_lists(self.tokenizer.split_sentences(text, progress))


class FilePredictor(Predictor):
    """The predictions that were read with `data`. Raises `InputError` if there are none."""

    def __init__(self, data: LabeledDataset) -> None:
        self._name = data.name or Message("The data")
        if data.predicted is None:
            raise InputError("{name} holds no predictions beside its gold tags.", name=self._name)
        self._output = TaggedText(data.sentences, data.predicted, data.confidence)

    @property
    def description(self) -> Message:
        return Message("the predictions in {name}", name=self._name)

    def tag(self, text: str | Sentences, progress: Progress | None = None) -> TaggedText:
        """Return the stored predictions, or raise `InputError` if `text` is not the file's sentences."""
        stored = self._output.sentences
        if text is not stored and (
            isinstance(text, str) or not np.array_equal(text.compute_hashes(), stored.compute_hashes())
        ):
            raise InputError("The predictions in {name} cover only its own sentences.", name=self._name)
        return self._output

    def tag_range(
        self, sentences: Sentences, sentence_range: range, progress: Progress | None = None
    ) -> TaggedText:
        output = self.tag(sentences)
        selection, span = slice_sentences(sentences, sentence_range)
        confidence = None if output.confidence is None else output.confidence[span]
        return TaggedText(selection, replace(output.tags, codes=output.tags.codes[span]), confidence)
