"""Decision regions of a linear and a neural classifier fitted to a 2-D projection of a tagger's windows.

The classifiers use only the two coordinates. They illustrate a hidden layer, not the tagger's boundaries.
"""

from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.projection.linear import fit_axes
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import OUTSIDE_TAG, LabeledDataset, Sentences
from wordscope.core.tagging.model.network import Adam, Network
from wordscope.core.tagging.model.tagger import Tagger, combine_windows
from wordscope.core.utils.arrays import (
    Floats,
    Ints,
    compute_canonical_signs,
    compute_reciprocals,
    normalize_rows,
)

PROJECTIONS = ("classes", "variance")
_MAX_POINTS = 1000
_MAX_COMPONENTS = 200
_GRID_SIZE = 240
_GRID_MARGIN = 0.3
_HIDDEN_SIZE = 32
_STEP_COUNT = 400


@dataclass(frozen=True, eq=False)
class FittedClassifier:
    grid: Ints  # The predicted class at [y, x], in ascending coordinates across `DecisionRegions.bounds`.
    accuracy: float  # On the training points.


@dataclass(frozen=True, eq=False)
class DecisionRegions:
    classes: list[str]  # O and the entity types.
    token_indices: Ints  # The token of each point, counted through all sentences.
    points: Floats
    labels: Ints  # Indices into `classes`.
    bounds: tuple[float, float, float, float]  # Left, bottom, right and top.
    linear: FittedClassifier
    neural: FittedClassifier


def _sample_balanced_indices(labels: Ints, rng: np.random.Generator) -> Ints:
    classes = np.unique(labels)
    count = max(_MAX_POINTS // len(classes), 1)
    samples = [rng.permutation(np.flatnonzero(labels == label))[:count] for label in classes]
    return np.sort(np.concatenate(samples))


def _project_on_discriminants(points: Floats, labels: Ints) -> Floats:
    """Project uncorrelated `points` on Fisher's discriminants, with shrinkage for small samples."""
    variances = points.var(axis=0)
    scaled = points / np.sqrt(variances + variances.mean() + 1e-12)
    means = np.array([scaled[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    first, second = np.linalg.svd(means[labels], full_matrices=False)[2][:2]
    if len(means) == 2:  # Two classes have one discriminant; add the residuals' first principal axis.
        second = normalize_rows(fit_axes(points - np.outer(points @ first, first)).directions[0])
    projected = scaled @ np.column_stack([first, second])
    return np.asarray(projected * compute_canonical_signs(projected.T))


def _project_inputs(inputs: Floats, labels: Ints, projection: str) -> Floats:
    """Return two standardized coordinates per row of `inputs`; one without variance is all 0."""
    centered = inputs - inputs.mean(axis=0, dtype=np.float64)
    # The eigendecomposition of the Gram matrix costs the same for any window size.
    eigenvalues, eigenvectors = (
        array[..., ::-1][..., :_MAX_COMPONENTS] for array in np.linalg.eigh(centered @ centered.T)
    )
    singular_values = np.sqrt(np.where(eigenvalues > 1e-9 * eigenvalues[0], eigenvalues, 0))
    points: Floats = eigenvectors * compute_canonical_signs(eigenvectors.T) * singular_values
    points = _project_on_discriminants(points, labels) if projection == "classes" else points[:, :2]
    deviations = points.std(axis=0)
    return np.asarray(points * compute_reciprocals(np.where(deviations > 1e-6, deviations, 0)), np.float32)


def _fit_classifier(
    sizes: list[int], points: Floats, labels: Ints, grid: Floats, progress: Progress
) -> FittedClassifier:
    network = Network.from_random_weights(sizes, np.random.default_rng(0))
    optimizer = Adam(network.parameters, 0.02)
    weights = np.full(len(labels), 1 / len(labels), np.float32)
    for step in range(_STEP_COUNT):
        progress.report_step(Message("Fitting classifiers"), step / _STEP_COUNT)
        gradient = network.compute_gradient(points, labels, weights)
        optimizer.apply_gradient(gradient.parameters, 0.1 * (1 - step / _STEP_COUNT))
    predictions = np.array([network.compute_logits(row).argmax(axis=1) for row in grid], np.int16)
    accuracy = float(np.mean(network.compute_logits(points).argmax(axis=1) == labels))
    return FittedClassifier(predictions, accuracy)


def compute_decision_regions(
    tagger: Tagger,
    text: LabeledDataset | Sentences | str,
    projection: str = "classes",
    progress: Progress | None = None,
) -> DecisionRegions:
    """Fit both classifiers to the gold tags of `text` or, if it is unlabeled, to the predicted tags.

    `projection` is "classes" for the discriminant projection, or "variance" for PCA.
    """
    progress = progress or Progress()
    if projection not in PROJECTIONS:
        raise InputError(
            "projection must be one of {choices}, got {value!r}.",
            choices=", ".join(PROJECTIONS),
            value=projection,
        )
    if isinstance(text, LabeledDataset):
        windows = tagger.build_windows(text.sentences)
        tags = tagger.restrict_gold_tags(text.gold)
    else:
        prediction = tagger.tag(text, progress)
        windows = prediction.windows
        tags = prediction.tags
    type_codes = (tags.codes + 1) // 2
    if len(np.unique(type_codes)) < 2:
        raise InputError(
            "Decision regions need tokens of at least two classes. Use text with named entities."
        )
    token_indices = _sample_balanced_indices(type_codes, np.random.default_rng(0))
    distinct_codes, labels = np.unique(type_codes[token_indices], return_inverse=True)
    inputs = combine_windows(windows.table[windows.rows[token_indices]], tagger.combine)
    points = _project_inputs(inputs, labels, projection)
    left, bottom = (points.min(0) - _GRID_MARGIN).tolist()
    right, top = (points.max(0) + _GRID_MARGIN).tolist()
    centers = (np.arange(_GRID_SIZE, dtype=np.float32) + 0.5) / _GRID_SIZE
    grid = np.stack(np.meshgrid(left + (right - left) * centers, bottom + (top - bottom) * centers), axis=-1)
    classes = [(OUTSIDE_TAG, *tags.types)[code] for code in distinct_codes]
    linear = _fit_classifier([2, len(classes)], points, labels, grid, progress)
    neural = _fit_classifier([2, _HIDDEN_SIZE, len(classes)], points, labels, grid, progress)
    return DecisionRegions(classes, token_indices, points, labels, (left, bottom, right, top), linear, neural)
