"""What the map draws: its points, annotations, titles and formula."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.model.record import Zoom
from wordscope.app.model.states.map import ColumnFilter, MapState
from wordscope.app.panels.map.coloring import MISSING_NAME, Coloring
from wordscope.app.panels.map.compute import MapLayout
from wordscope.app.panels.map.selection import Selection
from wordscope.app.plots.dots import MAX_DISC_COUNT
from wordscope.app.plots.drawing import AreaLabel, Drawing, Line, Marker, Points
from wordscope.app.widgets.formula import format_operand
from wordscope.core.analysis.projection.cluster_names import sample_evenly
from wordscope.core.analysis.projection.clusters import Clusters
from wordscope.core.analysis.projection.recall import NeighborRecall
from wordscope.core.analysis.projection.word_map import WordMap, WordSubset
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.metadata import format_value
from wordscope.core.messages import Message
from wordscope.core.utils.arrays import Floats

DEFAULT_COLORING = Coloring()
NO_SELECTION = Selection()
_MAX_SMALL_MAP_WORDS = 500
_MAX_LABELLED_SENTENCES = 200  # With more in view, only the regions are labelled.
_SEARCH_VIEW_WORDS = 150  # A search zooms in until about this many words surround its result.
_MAX_TOOLTIP_COLUMNS = 12


def translate_name(name: str) -> str:
    """Translate `name` if it is a `Message` rather than the user's text."""
    return tr(name) if isinstance(name, Message) else name


def _truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[:max_length] + "…"


def _describe_row(embedding: Embedding, row: int) -> str:
    """Return the label and the metadata of `row`, for a tooltip."""
    columns = list(embedding.columns.items())[:_MAX_TOOLTIP_COLUMNS]
    values = ((name, format_value(column, row)) for name, column in columns)
    lines = [f"{name}: {_truncate_text(value, 200)}" for name, value in values if value]
    return "\n".join([_truncate_text(embedding.words[row], 1500), *lines])


def _describe_point(subset: WordSubset, index: int) -> str:
    return _describe_row(subset.embedding, int(subset.all_rows[index]))


class Annotations(NamedTuple):
    selected_word: str = ""
    neighbor_words: tuple[str, ...] = ()
    analogy_words: tuple[str, ...] = ()


@dataclass(frozen=True)
class MapFrame:
    """Everything that the map shows at one time."""

    subset: WordSubset
    layout: MapLayout | None  # None while `positions` is a preview.
    positions: Floats = field(compare=False)  # `==` on arrays is elementwise.
    clusters: Clusters | None
    coloring: Coloring
    selection: Selection
    matches: Selection  # Of the search.
    annotations: Annotations

    @property
    def _label_threshold(self) -> int | None:
        """Words are labelled once the view is inside the smallest regions."""
        if self.subset.has_sentence_labels:
            return _MAX_LABELLED_SENTENCES
        if not self.layout or self.layout.word_map.axes:
            return None
        return max(MAX_DISC_COUNT, len(self.subset) // 25)

    def has_same_points(self, other: MapFrame) -> bool:
        names = "positions", "coloring", "selection", "matches"
        return all(getattr(self, name) is getattr(other, name) for name in names)

    def create_points(self) -> Points:
        return Points(
            self.positions,
            self.subset.words,
            self.coloring.colors,
            self.coloring.entry_indices,
            self.coloring.values,
            active_indices=self.selection.indices,
            highlighted_indices=self.matches.indices,
            label_threshold=self._label_threshold,
            get_tooltip=partial(_describe_point, self.subset),
        )


def _is_relevant(word_map: WordMap, *words: str) -> bool:
    """Return whether to annotate `words`. A small map is annotated only if it has one of them."""
    return len(word_map.points) > _MAX_SMALL_MAP_WORDS or len(word_map.subset.find_word_indices(words)) > 0


def _create_rings(word_map: WordMap, words: Sequence[str]) -> list[Marker]:
    has_labels = not word_map.subset.has_sentence_labels
    return [
        Marker(position, word if has_labels else "", "selected", word, is_hollow=True, is_bold=False)
        for word, position in zip(words, word_map.locate_words(words), strict=True)
        if position is not None
    ]


def _create_overlay(word_map: WordMap, annotations: Annotations) -> tuple[list[Marker], list[Line]]:
    selected_word, neighbor_words, analogy_words = annotations
    embedding = word_map.subset.embedding
    markers = []
    lines = []
    if (row := embedding.vocabulary.find_row(selected_word)) is not None:
        selected_word = embedding.words[row]
        center = word_map.locate_words([selected_word])[0]
        if center is not None and _is_relevant(word_map, selected_word):
            rings = _create_rings(word_map, neighbor_words)
            markers = [Marker(center, selected_word, "selected", selected_word), *rings]
            lines = [Line([center, ring.position], "selected", 1, opacity=0.45) for ring in rings]
    elif _is_relevant(word_map):  # A word of several tokens has neighbors, but no point.
        markers = _create_rings(word_map, neighbor_words)
    corners = [position for position in word_map.locate_words(analogy_words) if position is not None]
    if len(corners) == 4 and _is_relevant(word_map, *analogy_words):
        corner_markers = [
            Marker(position, word, "selected" if word == selected_word else "text", word)
            for word, position in dict(zip(analogy_words, corners, strict=True)).items()
        ]
        markers = corner_markers + [marker for marker in markers if marker.link not in analogy_words]
        lines += [Line(endpoints, "text", 1.8, has_arrow=True) for endpoints in (corners[:2], corners[2:])]
    rows = (embedding.vocabulary.get_row(marker.link) for marker in markers)
    tooltips = (_describe_row(embedding, row) for row in rows)
    return [replace(marker, tooltip=text) for marker, text in zip(markers, tooltips, strict=True)], lines


def _format_axis_title(layout: MapLayout, axis_index: int) -> str:
    axis = layout.y_axis if axis_index else layout.x_axis
    if layout.word_map.axes is None:
        return ""
    if isinstance(axis, str):
        return tr("cosine similarity to {expression}", expression=axis)
    ratio = layout.word_map.axes.variance_ratio[axis_index]
    return tr("component {number}: {ratio:.1%} of the variance", number=axis, ratio=ratio)


def create_area_labels(clusters: Clusters | None) -> list[AreaLabel]:
    """Return the regions' labels by level. Small regions come first, since a label has less room in them."""
    regions = sorted(
        clusters.regions if clusters else (), key=lambda region: (region.level, len(region.indices))
    )
    return [
        AreaLabel(
            region.position,
            "\n".join(region.words),
            region.diameter,
            region.spread,
            region.level == 0,
            region.indices,
        )
        for region in regions
    ]


def create_drawing(frame: MapFrame, points: Points, area_labels: Sequence[AreaLabel]) -> Drawing:
    if not (layout := frame.layout):
        return Drawing(points)
    return Drawing(
        points,
        *_create_overlay(layout.word_map, frame.annotations),
        x_title=_format_axis_title(layout, 0),
        y_title=_format_axis_title(layout, 1),
        area_labels=area_labels,
        show_origin=layout.method == "words",
    )


def create_sample_drawing(positions: Floats) -> Drawing:
    """Return a drawing of at most `MAX_DISC_COUNT` of `positions`, which needs no compiled kernel."""
    return Drawing(Points(positions[sample_evenly(np.arange(len(positions)), MAX_DISC_COUNT)]))


def compute_search_zoom(layout: MapLayout, text: str, word: str) -> Zoom:
    """Return a view of the surroundings of `word`, or () for a small map, a /pattern/ or an absent word."""
    positions = layout.positions
    indices = layout.word_map.subset.find_word_indices([word])
    if len(positions) <= _MAX_SMALL_MAP_WORDS or not len(indices) or text[0] == text[-1] == "/":
        return ()
    x, y = positions[indices[0]].tolist()
    stride = len(positions) // 100_000 + 1
    distances = np.maximum(np.abs(positions[::stride, 0] - x), np.abs(positions[::stride, 1] - y))
    rank = max(_SEARCH_VIEW_WORDS // stride, 10)
    radius = max(float(np.partition(distances, rank)[rank]), 1e-3)
    return x - radius, x + radius, y - radius, y + radius


def format_title(subset: WordSubset) -> str:
    if subset.has_sentence_labels:
        return tr("{count:,} items", count=len(subset))
    return tr("{count:,} words", count=len(subset))


def format_subtitle(
    frame: MapFrame, drawing: Drawing, recall: NeighborRecall | None, search_text: str
) -> str:
    if not frame.layout:
        return tr("The layout is converging…")
    sentences = []
    if recall:
        sentences.append(
            tr(
                "Keeps {recall:.1%} of the {count} nearest neighbours within the nearest {map_count}.",
                recall=recall.recall,
                count=recall.neighbor_count,
                map_count=recall.map_neighbor_count,
            )
        )
    if frame.matches.indices is not None:
        count = len(frame.matches.indices)
        sentences.append(tr("Matches of “{text}”: {count:,}.", text=search_text, count=count))
    elif any(marker.is_hollow and marker.label for marker in drawing.markers):
        word = _truncate_text(frame.annotations.selected_word, 20)
        sentences.append(tr("Rings: nearest to {word}.", word=word))
    return " ".join(sentences)


def _describe_filter(column_filter: ColumnFilter) -> list[str]:
    name = column_filter.column
    conditions = {
        "=": ", ".join(category or tr(MISSING_NAME) for category in column_filter.categories),
        "~": column_filter.text,
        "≥": column_filter.minimum,
        "≤": column_filter.maximum,
    }
    return [f"{name} {operator} {value}" for operator, value in conditions.items() if value]


def describe_selection(state: MapState, filters: Sequence[ColumnFilter]) -> str:
    """Return the conditions of the selection, or "" if it has no filter."""
    conditions = [condition for column_filter in filters for condition in _describe_filter(column_filter)]
    if text := state.filter_text.strip():
        conditions.insert(0, f"“{text}”")
    if conditions and state.selection_json:
        conditions.insert(0, tr("selected area"))
    return " · ".join(conditions)


def format_formula(layout: MapLayout, word: str) -> tuple[str, str]:
    """Return the LaTeX of the projection, with the coordinates of `word`, and its legend."""
    word_map = layout.word_map
    if layout.method == "umap":
        return (
            r"\min_y -\sum_{(i, j) \in E} w_{ij} \log q_{ij} - \gamma \sum_{i, k} \log (1 - q_{ik}), \quad "
            r"q_{ij} = \frac{1}{1 + \|y_i - y_j\|^2}",
            tr("E: the pairs of nearest neighbours, weighted by rank; k: a negative sample; y: a position"),
        )
    if word_map.axes is None:
        return (
            r"\min_y \sum_{i \neq j} p_{ij} \log \frac{p_{ij}}{q_{ij}}, \quad "
            r"q_{ij} \propto \frac{1}{1 + \|y_i - y_j\|^2}",
            tr(
                "p: the affinity of two of the {count:,} words in the model; q: on the map",
                count=len(word_map.points),
            ),
        )
    if word not in word_map.subset.embedding:
        word = word_map.subset.words[0]
    position = word_map.locate_words([word])[0]
    assert position is not None
    coordinates = f"({position[0]:.3f}, {position[1]:.3f})"
    x, y = layout.x_axis, layout.y_axis
    if isinstance(x, str):
        return rf"(\cos(x, u), \cos(x, v)) = {coordinates}", f"x = {word},   u = {x},   v = {y}"
    projection = rf"((x - \mu) \cdot v_{{{x}}}, (x - \mu) \cdot v_{{{y}}})"
    variance_ratio = format_operand(float(word_map.axes.variance_ratio.sum()))
    return (
        rf"X - \mu = U \Sigma V^T, \quad {projection} = {coordinates}, "
        rf"\quad (\sigma_{{{x}}}^2 + \sigma_{{{y}}}^2) / \|\Sigma\|^2 = {variance_ratio}",
        tr("X: the words' unit vectors; μ: their mean; x = {word}", word=word),
    )
