"""The colors of the map's points and the entries of its legend, computed on a worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wordscope.app.model.states.map import COLUMN_PREFIX
from wordscope.app.model.view import WordSet
from wordscope.app.style.theme import LIGHT, ColorKey
from wordscope.core.analysis.projection.clusters import Clusters
from wordscope.core.analysis.projection.filters import Categories, compute_bin_edges, get_subset_column
from wordscope.core.analysis.projection.word_map import WordSubset
from wordscope.core.embedding.metadata import is_numeric
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints

MISSING_NAME = Message("missing")
MIN_CLUSTERED_WORDS = 9
_MAX_CATEGORIES = len(LIGHT.categories)


@dataclass(frozen=True)
class LegendEntry:
    name: str  # Only a name that is a `Message` is translated.
    color: ColorKey | float  # A float is a position on the gradient.
    category: str | None = None  # The value of a categorical column that the entry stands for.


@dataclass(frozen=True, eq=False)
class Coloring:
    """Word i belongs to `entries[entry_indices[i]]`. With `values`, in [0, 1], colors form a gradient."""

    title: str = ""
    entries: Sequence[LegendEntry] = ()
    entry_indices: Ints | None = None
    values: Floats | None = None

    @property
    def colors(self) -> list[ColorKey]:
        return [entry.color for entry in self.entries if not isinstance(entry.color, float)] or ["accent"]

    def count_words(self, indices: Ints | None = None) -> list[int]:
        """Return how many of the words at `indices`, or of all words, each entry has."""
        if self.entry_indices is None:
            return []
        entry_indices = self.entry_indices if indices is None else self.entry_indices[indices]
        return list(np.bincount(entry_indices, minlength=len(self.entries)).tolist())


def _format_edge(edge: float) -> str:
    return f"{edge:{',' if abs(edge) >= 10_000 else ''}.12g}".replace("-", "−")


def _create_gradient(title: str, values: Floats, edges: Floats) -> Coloring:
    """Color `values` along `edges`, with an entry for each bin. The outer bins include the outliers."""
    texts = list(map(_format_edge, edges.tolist()))
    is_finite = np.isfinite(values)
    has_unit_bins = (np.diff(edges) == 1).all() and (values == np.round(values))[is_finite].all()
    names = texts[:-1] if has_unit_bins else [f"{low} – {high}" for low, high in pairwise(texts)]
    if (values < edges[0]).any():
        names[0] = f"< {texts[1]}"
    if (values >= edges[-1]).any():
        names[-1] = f"≥ {texts[-2]}"
    stops = np.linspace(0, 1, len(names))
    entries = list(map(LegendEntry, names, stops.tolist(), strict=True))
    entry_indices = np.searchsorted(edges[1:-1], values, "right").astype(np.int16)
    if (is_missing := np.isnan(values)).any():
        entry_indices[is_missing] = len(entries)
        entries.append(LegendEntry(MISSING_NAME, "faint"))
    centers = edges[:-1] if has_unit_bins else (edges[:-1] + edges[1:]) / 2
    gradient = np.where(is_missing, np.nan, np.interp(values, centers, stops)).astype(np.float32)
    return Coloring(title, entries, entry_indices, gradient)


def _color_by_frequency(subset: WordSubset) -> Coloring:
    ranks = subset.all_rows + 1
    log_ranks = np.log10(ranks, dtype=np.float32)
    bounds = 10 ** np.arange(len(str(ranks[-1])) + 1)
    scale = float(log_ranks[-1]) or 1
    entries = [
        LegendEntry(f"{low:,} – {min(high - 1, ranks[-1]):,}", max(1 - (index + 0.5) / scale, 0.0))
        for index, (low, high) in enumerate(pairwise(bounds.tolist()))
    ]
    entry_indices = np.searchsorted(bounds[1:], ranks, "right").astype(np.int16)
    return Coloring(Message("Frequency rank"), entries, entry_indices, 1 - log_ranks / scale)


def _color_by_column(subset: WordSubset, name: str) -> Coloring:
    column = get_subset_column(subset, name)
    if is_numeric(column):
        values = np.asarray(column, float)
        return _create_gradient(name, values, compute_bin_edges(values))
    categories = Categories.from_column(column)
    entries = [
        LegendEntry(value or MISSING_NAME, color if value else "faint", value)
        for color, value in enumerate(categories.names[:_MAX_CATEGORIES])
    ]
    if (other_count := len(categories.names) - _MAX_CATEGORIES) > 0:
        entries.append(LegendEntry(Message("{count:,} other values", count=other_count), "faint"))
    return Coloring(name, entries, np.minimum(categories.codes, _MAX_CATEGORIES))


def _color_by_sets(subset: WordSubset, word_sets: Sequence[WordSet]) -> Coloring:
    set_indices = np.full(len(subset), len(word_sets))
    for index, word_set in enumerate(word_sets):
        set_indices[subset.find_word_indices(word_set.words)] = index
    entries = [LegendEntry(word_set.name, word_set.color_index) for word_set in word_sets]
    return Coloring(Message("Sets"), [*entries, LegendEntry(Message("in no set"), "faint")], set_indices)


def color_by_clusters(clusters: Clusters, _: Progress) -> Coloring:
    if len(clusters.labels) < MIN_CLUSTERED_WORDS:
        return Coloring()
    entries = [LegendEntry(name, color) for color, name in enumerate(clusters.names)]
    return Coloring(Message("Clusters"), entries, clusters.labels)


def compute_coloring(
    subset: WordSubset, mode: str, word: str, word_sets: tuple[WordSet, ...], _: Progress
) -> Coloring:
    """Return the colors for `mode`, a `MapState.color_mode`, or a single color if it does not apply."""
    if mode == "frequency":
        return _color_by_frequency(subset)
    if mode == "similarity" and subset.embedding.vocabulary.find_row(word) is not None:
        title = Message("Cosine to {word}", word=word)
        return _create_gradient(title, subset.compute_cosines(word), np.arange(11) / 10)
    if mode == "sets":
        return _color_by_sets(subset, word_sets)
    if (
        mode.startswith(COLUMN_PREFIX)
        and (name := mode.removeprefix(COLUMN_PREFIX)) in subset.embedding.columns
    ):
        return _color_by_column(subset, name)
    return Coloring()
