"""The computations of the inspector, for worker threads."""

from dataclasses import dataclass, replace

import numpy as np

from wordscope.app.model.library import Asset
from wordscope.core.errors import InputError
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import LabeledDataset, Sentences, Tags
from wordscope.core.tagging.diagnosis.training_examples import (
    LabelCount,
    SimilarWindow,
    TrainingIndex,
    find_training_dataset,
)
from wordscope.core.tagging.inspection.counterfactual import suggest_replacements
from wordscope.core.tagging.inspection.occlusion import DEFAULT_RADIUS, Occlusion, compute_occlusion
from wordscope.core.tagging.inspection.token_inspection import TokenInspection, inspect_token
from wordscope.core.tagging.model.predictor import (
    MASKED_TOKEN,
    FilePredictor,
    Predictor,
    RunnablePredictor,
    TaggedText,
)
from wordscope.core.tagging.model.tagger import Tagger

PAGE_TOKEN_COUNT = 400
_TRANSFORMER_PAGE_TOKEN_COUNT = 50
_REPLACEMENT_COUNT = 14
_SIMILAR_WINDOW_COUNT = 30
type PredictorSource = Asset | str  # A string stands for the predictions in the inspected file.
type Text = LabeledDataset | Sentences


@dataclass(frozen=True, eq=False)
class OpaqueInspection:
    """Like `TokenInspection`, for a predictor without exact contributions. A file's has no `occlusion`."""

    prediction: TaggedText
    gold: Tags | None
    token_offset: int
    token_index: int
    occlusion: Occlusion | None

    @property
    def sentence_span(self) -> slice:
        sentences = self.prediction.sentences
        return sentences.get_span(sentences.get_sentence_index(self.token_index))

    @property
    def window_offsets(self) -> list[int]:
        window = self.occlusion.window if self.occlusion else []
        return [offset for offset, word in enumerate(window, -DEFAULT_RADIUS) if word is not None]


type Inspection = TokenInspection | OpaqueInspection


@dataclass(frozen=True, eq=False)
class InspectorResult:
    sentences: Sentences  # The whole text.
    inspection: Inspection
    other_inspection: Inspection | None = None  # After the edit, or by the second predictor.
    replaced_offset: int = 0
    replacements: tuple[str, ...] = ()

    @property
    def window_words(self) -> dict[int, str]:
        """The words of the window by offset, without padding."""
        return {offset: _get_word(self.inspection, offset) for offset in self.inspection.window_offsets}

    @property
    def token_index(self) -> int:
        return self.inspection.token_offset + self.inspection.token_index


def _get_word(inspection: Inspection, offset: int) -> str:
    index = inspection.token_index + offset
    return inspection.prediction.sentences.get_tokens(slice(index, index + 1))[0]


def split_text(tagger: Asset, text: str, progress: Progress) -> Sentences:
    sentences: Sentences = tagger.value.split_text(text, progress)
    return sentences


def _get_sentences(text: Text) -> Sentences:
    return text.sentences if isinstance(text, LabeledDataset) else text


def _get_predictor(source: PredictorSource, text: Text) -> Predictor:
    if isinstance(source, Asset):
        predictor: Predictor = source.value
        return predictor
    assert isinstance(text, LabeledDataset)
    return FilePredictor(text)


def _find_page(sentences: Sentences, token_index: int, page_size: int) -> range:
    """Return the indices of the sentences that start on the same page as the sentence of `token_index`."""
    if not len(sentences):
        raise InputError("There is no text to tag.")
    token_index = min(max(token_index, 0), len(sentences.token_ids) - 1)
    sentence_start = sentences.get_span(sentences.get_sentence_index(token_index)).start
    page_start = sentence_start // page_size * page_size
    return range(*np.searchsorted(sentences.offsets[:-1], [page_start, page_start + page_size]))


def _inspect_page(
    predictor: Predictor, text: Text, token_index: int | None, progress: Progress
) -> Inspection:
    sentences = _get_sentences(text)
    if isinstance(predictor, Tagger):
        page = _find_page(sentences, token_index or 0, PAGE_TOKEN_COUNT)
        return inspect_token(predictor, text, token_index, page)
    is_runnable = isinstance(predictor, RunnablePredictor)
    page_size = _TRANSFORMER_PAGE_TOKEN_COUNT if is_runnable else PAGE_TOKEN_COUNT
    page = _find_page(sentences, token_index or 0, page_size)
    prediction = predictor.tag_range(sentences, page, progress)
    start, stop = sentences.offsets[[page.start, page.stop]].tolist()
    index = int(np.argmax(prediction.tags.codes > 0)) if token_index is None else token_index - start
    index = min(max(index, 0), stop - start - 1)
    gold = replace(text.gold, codes=text.gold.codes[start:stop]) if isinstance(text, LabeledDataset) else None
    occlusion = None
    if isinstance(predictor, RunnablePredictor):
        occlusion = compute_occlusion(predictor, prediction.sentences, index, progress=progress)
    return OpaqueInspection(prediction, gold, start, index, occlusion)


def _replace_token(
    predictor: RunnablePredictor, inspection: Inspection, offset: int, replacement: str, progress: Progress
) -> Inspection:
    if isinstance(inspection, TokenInspection):
        return inspection.replace_token(offset, replacement)
    span = inspection.sentence_span
    tokens = inspection.prediction.sentences.get_tokens(span)
    index = inspection.token_index - span.start
    inserted = predictor.tokenizer.split_tokens(replacement) or [MASKED_TOKEN]
    tokens[index + offset : index + offset + 1] = inserted
    shift = len(inserted) - 1 if offset < 0 else 0
    return _inspect_page(predictor, Sentences.from_token_lists([tokens]), index + shift, progress)


def inspect_text(
    source: PredictorSource,
    text: Text,
    token_index: int | None,
    second_source: PredictorSource | None,
    edit: tuple[int | None, str] | None,
    progress: Progress,
) -> InspectorResult:
    """Tag the page of `token_index`, and again after `edit` (a window offset and its new text) if given."""
    predictor = _get_predictor(source, text)
    inspection = _inspect_page(predictor, text, token_index, progress)
    result = InspectorResult(_get_sentences(text), inspection)
    if second_source:
        other = _inspect_page(_get_predictor(second_source, text), text, result.token_index, progress)
        return replace(result, other_inspection=other)
    if edit is None or not isinstance(predictor, RunnablePredictor):
        return result
    requested_offset, replacement = edit
    candidates = (requested_offset, -1, 1, 0)
    offset = next(
        offset for offset in candidates if offset is not None and offset in inspection.window_offsets
    )
    replacements = []
    if isinstance(predictor, Tagger):
        replacements = suggest_replacements(predictor, _get_word(inspection, offset), _REPLACEMENT_COUNT)
    other = _replace_token(predictor, inspection, offset, replacement, progress)
    return InspectorResult(result.sentences, inspection, other, offset, tuple(replacements))


# Training examples.


@dataclass(frozen=True, eq=False)
class TrainingData:
    asset: Asset | None = None  # None if no candidate has training sentences.
    index: TrainingIndex | None = None


@dataclass(frozen=True, eq=False)
class TrainingExamples:
    asset: Asset
    sentence_count: int
    tokens: list[str]  # The entity at the inspected token, or else that token.
    label_counts: list[LabelCount]
    windows: list[SimilarWindow]


def index_training_data(
    source: Asset | LabeledDataset, tagger: Asset, candidates: tuple[Asset, ...], _: Progress
) -> TrainingData:
    """Index the candidate with the most training sentences, by the features of the window `tagger`."""
    predictor: Predictor = source.value if isinstance(source, Asset) else FilePredictor(source)
    datasets = [asset.value for asset in candidates]
    if predictor.has_training_record:
        dataset = find_training_dataset(predictor, datasets)
    else:
        dataset = next(iter(datasets), None)
    if dataset is None:
        return TrainingData()
    return TrainingData(candidates[datasets.index(dataset)], TrainingIndex(dataset, tagger.value, predictor))


def find_examples(
    asset: Asset, index: TrainingIndex, inspection: Inspection, _: Progress
) -> TrainingExamples:
    sentences = inspection.prediction.sentences
    token_index = inspection.token_index
    entities = (
        tags.find_entity(token_index) for tags in (inspection.gold, inspection.prediction.tags) if tags
    )
    start, stop, _type = next(filter(None, entities), (token_index, token_index + 1, ""))
    tokens = sentences.get_tokens(slice(start, stop))
    windows = index.find_similar_windows(sentences, token_index, _SIMILAR_WINDOW_COUNT)
    return TrainingExamples(asset, index.sentence_count, tokens, index.count_labels(tokens), windows)
