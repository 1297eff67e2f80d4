"""The computations of the panel that trains a tagger, for worker threads."""

import numpy as np

from wordscope.app.model.library import Asset
from wordscope.app.panels.ner.shared.training import TrainingInputs, train_tagger
from wordscope.core.progress import Progress
from wordscope.core.tagging.model.training import EpochMetrics, compute_vocabulary_coverage, sweep_radius

type SweepScores = list[tuple[int, float]]  # Pairs of radius and F1.


def reproduce_epochs(inputs: TrainingInputs, progress: Progress) -> list[EpochMetrics]:
    return train_tagger(inputs, progress).record.epochs


def run_sweep(inputs: TrainingInputs, progress: Progress) -> SweepScores:
    return sweep_radius(**inputs.create_arguments(), progress=progress)


def is_any_validated_on_training(all_inputs: tuple[TrainingInputs, ...], _: Progress) -> bool:
    """Return whether a run has no validation sentence that is not also a training sentence."""
    return any(
        np.isin(
            inputs.validation.value.sentences.compute_hashes(),
            inputs.dataset.value.sentences.compute_hashes(),
        ).all()
        for inputs in all_inputs
        if inputs.validation
    )


def list_entity_types(dataset: Asset, _: Progress) -> tuple[str, ...]:
    return tuple(dataset.value.gold.types)


def compute_coverage(vectors: Asset, dataset: Asset, _: Progress) -> float:
    return compute_vocabulary_coverage(dataset.value.sentences, vectors.value)
