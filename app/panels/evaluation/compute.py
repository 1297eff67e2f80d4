"""Scoring models on a worker thread."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from wordscope.app.model.library import Asset
from wordscope.app.model.states.evaluation import DatasetOptions
from wordscope.app.model.view import VectorRole
from wordscope.app.plots.dots import precompile_kernels
from wordscope.core.analysis.evaluation.datasets import read_pairs, read_questions
from wordscope.core.analysis.evaluation.scores import (
    AnalogyScores,
    SimilarityScores,
    evaluate_analogies,
    evaluate_similarity,
)
from wordscope.core.analysis.evaluation.shared_items import select_shared_pairs, select_shared_questions
from wordscope.core.errors import ChoiceError, InputError
from wordscope.core.io.schema import encode_struct
from wordscope.core.progress import Progress


@dataclass(frozen=True)
class DatasetFile:
    path: Path
    encoding: str = "utf-8"
    # The modification time and size, so that a changed file is a new input.
    version: tuple[int, int] = (0, 0)
    options: DatasetOptions = field(default_factory=DatasetOptions)


class AmbiguousDatasetError(InputError):
    """The analogy or similarity file cannot be read until the user answers `choice`."""

    def __init__(self, choice: ChoiceError, is_analogies: bool) -> None:
        super().__init__(choice.question)
        self.choice = choice.with_traceback(None)
        self.is_analogies = is_analogies


def _read_dataset[Item](read: Callable[..., list[Item]], file: DatasetFile, progress: Progress) -> list[Item]:
    try:
        return read(file.path, file.encoding, progress, **encode_struct(file.options))
    except ChoiceError as error:
        raise AmbiguousDatasetError(error, is_analogies=read is read_questions) from None


@dataclass(frozen=True, eq=False)
class EvaluationResult:
    """Each list has an item for each model."""

    model_names: list[str]
    analogy_scores: list[AnalogyScores]
    similarity_scores: list[SimilarityScores]
    shared_analogy_scores: list[AnalogyScores]
    shared_similarity_scores: list[SimilarityScores]


def evaluate_models(
    models: tuple[Asset, ...],
    role: VectorRole,
    analogy_file: DatasetFile,
    similarity_file: DatasetFile,
    vocabulary_limit: int,
    progress: Progress,
) -> EvaluationResult:
    questions = _read_dataset(read_questions, analogy_file, progress)
    pairs = _read_dataset(read_pairs, similarity_file, progress)
    precompile_kernels(len(pairs))
    analogy_scores = []
    similarity_scores = []
    for model in models:
        embedding = model.get_embedding(role)
        analogy_scores.append(evaluate_analogies(embedding, questions, vocabulary_limit, progress))
        similarity_scores.append(evaluate_similarity(embedding, pairs, vocabulary_limit))
    return EvaluationResult(
        [model.name for model in models],
        analogy_scores,
        similarity_scores,
        select_shared_questions(analogy_scores),
        select_shared_pairs(similarity_scores),
    )
