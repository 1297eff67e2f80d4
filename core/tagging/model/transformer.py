"""A subword token classifier as a `Predictor`: batching, long sentences and the alignment with words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import Sentences, Tags, split_tag
from wordscope.core.tagging.data.tokenizer import TaggerTokenizer
from wordscope.core.tagging.model.network import compute_log_softmax
from wordscope.core.tagging.model.predictor import (
    MASKED_TOKEN,
    ModelOutput,
    RunnablePredictor,
    select_probabilities,
)
from wordscope.core.utils.arrays import Bools, Floats, Ints, compute_offsets

_BATCH_SUBWORDS = 1024  # Bounds the delay of a cancellation.
_MAX_WORD_SUBWORDS = 32


@dataclass(frozen=True)
class SubwordModel:
    """The parts of a token classifier that `TransformerPredictor` uses."""

    labels: tuple[str, ...]
    encode_words: Callable[[list[str]], list[list[int]]]  # Without special tokens.
    # Maps ids and an attention mask of shape (sequences, length) to logits (sequences, length, labels).
    compute_logits: Callable[[Ints, Ints], Floats]
    prefix_ids: tuple[int, ...]  # The special tokens around each sequence.
    suffix_ids: tuple[int, ...]
    mask_id: int
    unknown_id: int
    padding_id: int
    max_length: int


class _Chunk(NamedTuple):
    """A model input of the subwords `context`, which supplies the predictions of the subwords `core`."""

    context: range
    core: range


def _iter_chunks(start: int, stop: int, capacity: int) -> Iterator[_Chunk]:
    """Cover the subwords from `start` to `stop` with overlapping inputs of at most `capacity` subwords."""
    margin = 0 if stop - start <= capacity else capacity // 4
    step = capacity - 2 * margin
    for core_start in range(start, stop, step):
        core = range(core_start, min(core_start + step, stop))
        yield _Chunk(range(max(core.start - margin, start), min(core.stop + margin, stop)), core)


@dataclass(frozen=True, eq=False, repr=False)
class TransformerPredictor(RunnablePredictor):
    """A Hugging Face token classifier, from `load_predictor`. A word takes its first subword's label."""

    name: str
    model: SubwordModel
    tokenizer: TaggerTokenizer = field(default_factory=TaggerTokenizer)

    @property
    def description(self) -> Message:
        return Message("the Hugging Face model {name}", name=self.name)

    @property
    def classes(self) -> list[str]:
        return list(self.model.labels)

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(sorted({split_tag(label)[1] for label in self.model.labels} - {""}))

    def _encode_words(self, words: list[str]) -> list[list[int]]:
        model = self.model
        valid_words = [word.encode(errors="replace").decode() for word in words]
        return [
            [model.mask_id] if word == MASKED_TOKEN else ids[:_MAX_WORD_SUBWORDS] or [model.unknown_id]
            for word, ids in zip(words, model.encode_words(valid_words), strict=True)
        ]

    def find_unknown_words(self, words: list[str]) -> Bools:
        """Return a mask of the `words` that are not a single known subword."""
        encodings = self._encode_words(words)
        return np.array([len(ids) > 1 or ids[0] == self.model.unknown_id for ids in encodings], bool)

    def _run_batch(self, subword_ids: Ints, chunks: Sequence[_Chunk], logits: Floats) -> None:
        """Fill the `core` rows of `logits` for `chunks`, of which the first is the longest."""
        model = self.model
        length = len(model.prefix_ids) + len(chunks[0].context) + len(model.suffix_ids)
        ids = np.full((len(chunks), length), model.padding_id, np.int64)
        attention_mask = np.zeros_like(ids)
        for row, (context, _) in enumerate(chunks):
            sequence = [*model.prefix_ids, *subword_ids[context.start : context.stop], *model.suffix_ids]
            ids[row, : len(sequence)] = sequence
            attention_mask[row, : len(sequence)] = 1
        for output, (context, core) in zip(model.compute_logits(ids, attention_mask), chunks, strict=True):
            first = len(model.prefix_ids) + core.start - context.start
            logits[core.start : core.stop] = output[first : first + len(core)]

    def tag(self, text: str | Sentences, progress: Progress | None = None) -> ModelOutput:
        progress = progress or Progress()
        model = self.model
        sentences = self.split_text(text, progress) if isinstance(text, str) else text
        if not len(sentences):
            empty = np.zeros((0, len(model.labels)), np.float32)
            class_indices = empty.argmax(axis=1)
            return ModelOutput(sentences, Tags(self.types, class_indices), empty[:, 0], empty, class_indices)
        encodings = self._encode_words(sentences.words)
        offsets = compute_offsets(np.array([len(ids) for ids in encodings])[sentences.token_ids])
        subword_ids = np.fromiter(
            chain.from_iterable(encodings[token_id] for token_id in sentences.token_ids.tolist()), np.int64
        )
        capacity = model.max_length - len(model.prefix_ids) - len(model.suffix_ids)
        starts = offsets[sentences.offsets].tolist()
        chunks = [
            chunk
            for index in range(len(sentences))
            for chunk in _iter_chunks(starts[index], starts[index + 1], capacity)
        ]
        chunks.sort(key=lambda chunk: -len(chunk.context))  # Minimizes padding.
        logits = np.empty((len(subword_ids), len(model.labels)), np.float32)
        chunk_index = 0
        finished_count = 0
        while chunk_index < len(chunks):
            progress.report_step(Message("Tagging"), finished_count / len(subword_ids))
            batch_size = max(_BATCH_SUBWORDS // len(chunks[chunk_index].context), 1)
            batch = chunks[chunk_index : chunk_index + batch_size]
            self._run_batch(subword_ids, batch, logits)
            chunk_index += batch_size
            finished_count += sum(len(chunk.core) for chunk in batch)
        log_probabilities = compute_log_softmax(logits[offsets[:-1]])
        class_indices = log_probabilities.argmax(axis=1)
        labels = [model.labels[index] for index in class_indices.tolist()]
        tags = Tags.from_strings(labels, sentences.is_sentence_start).convert_to_types(self.types)
        confidence = select_probabilities(log_probabilities, class_indices)
        return ModelOutput(sentences, tags, confidence, log_probabilities, class_indices)
