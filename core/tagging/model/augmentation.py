"""Mention replacement (Dai and Adel 2020): entities trade contexts, so that each is also learned alone."""

import numpy as np

from wordscope.core.tagging.data.sentences import LabeledDataset
from wordscope.core.tagging.model.characters import find_quoted_titles
from wordscope.core.utils.arrays import Ints, compute_offsets

_SWAP_RATE = 0.4


class EntitySwapper:
    """Permutes entities of the same type, length and context features, which leaves every label valid."""

    def __init__(self, data: LabeledDataset, rows: Ints) -> None:
        self._rows = rows
        self._starts, stops, types = data.gold.entities.T
        self._lengths = stops - self._starts
        flags = data.sentences.is_sentence_start, find_quoted_titles(data.sentences)
        attributes = np.column_stack([self._lengths, types, *(flag[self._starts] for flag in flags)])
        self._groups = np.unique(attributes, axis=0, return_inverse=True)[1].ravel()

    def sample_rows(self, rng: np.random.Generator) -> Ints:
        """Return the `Windows.rows` of the data after a random permutation of some entities."""
        selected = np.flatnonzero(rng.random(len(self._groups)) < _SWAP_RATE)
        targets = selected[np.argsort(self._groups[selected], kind="stable")]
        sources = selected[np.lexsort([rng.random(len(selected)), self._groups[selected]])]
        lengths = self._lengths[targets]
        offsets = np.arange(lengths.sum()) - np.repeat(compute_offsets(lengths)[:-1], lengths)
        radius = self._rows.shape[1] // 2
        centers = self._rows[:, radius].copy()
        replacements = centers[np.repeat(self._starts[sources], lengths) + offsets]
        centers[np.repeat(self._starts[targets], lengths) + offsets] = replacements
        rows = np.column_stack([np.roll(centers, shift) for shift in range(radius, -radius - 1, -1)])
        return np.asarray(rows * (self._rows > 0))
