"""The map's computations for worker threads: its words, their positions and their annotations."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from wordscope.app.model.states.map import ProjectionMethod
from wordscope.app.plots.dots import MAX_DISC_COUNT, precompile_kernels
from wordscope.app.plots.drawing import Bounds, Drawing, Points
from wordscope.core.analysis.projection.recall import NeighborRecall, compute_neighbor_recall
from wordscope.core.analysis.projection.word_map import (
    WordMap,
    WordSubset,
    create_expression_map,
    create_svd_map,
    create_tsne_map,
    create_umap_map,
)
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import extract_analogy, parse_expression, split_words
from wordscope.core.embedding.queries import ask, neighbors
from wordscope.core.errors import InputError
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats
from wordscope.resources import DEMO_DIRECTORY

type SubsetSource = Literal["all", "frequent", "near", "typed", "json"]
type AxisSpec = str | int  # An expression, or the number of a principal component counted from 1.
_MIN_RECALL_WORDS = 5
_NEIGHBOR_COUNT = 8


@dataclass(frozen=True, eq=False)
class MapLayout:
    word_map: WordMap
    positions: Floats  # `word_map.points`, as a field so that the result cache counts its size.
    bounds: Bounds
    method: ProjectionMethod
    x_axis: AxisSpec
    y_axis: AxisSpec


def select_subset(
    embedding: Embedding, source: SubsetSource, text: str, word_count: int, _: Progress
) -> WordSubset:
    """Return the words of `source`. `text` is the center word, the typed words or a JSON list of words."""
    words: Sequence[str] | int | None
    match source:
        case "all":
            words = None
        case "frequent":
            words = word_count
        case "near":
            words = [text, *(match.word for match in neighbors(embedding, text, word_count))]
        case "typed":
            words = split_words(text, embedding)
        case "json":
            words = json.loads(text)
    if isinstance(words, list):
        embedding = embedding.append_split_words(words)
    return WordSubset.from_words(embedding, words)


def load_density_kernels(_: Progress) -> bool:
    """Compile or load the kernels that draw more than `MAX_DISC_COUNT` points, and return True."""
    precompile_kernels(MAX_DISC_COUNT + 1)
    return True


def compute_layout(
    subset: WordSubset, method: ProjectionMethod, x_axis: AxisSpec, y_axis: AxisSpec, progress: Progress
) -> MapLayout:
    match method:
        case "umap":
            word_map = create_umap_map(subset, progress, DEMO_DIRECTORY)
        case "tsne":
            word_map = create_tsne_map(subset, progress)
        case "words":
            word_map = create_expression_map(subset, str(x_axis), str(y_axis))
        case "svd":
            word_map = create_svd_map(subset, int(x_axis) - 1, int(y_axis) - 1, progress)
    bounds = Drawing(Points(word_map.points)).compute_bounds()
    return MapLayout(word_map, word_map.points, bounds, method, x_axis, y_axis)


def compute_recall(word_map: WordMap, progress: Progress) -> NeighborRecall | None:
    """Return how many true neighbors `word_map` keeps, or None if it has too few words."""
    subset = word_map.subset
    if len(subset) < _MIN_RECALL_WORDS:
        return None
    return compute_neighbor_recall(subset.embedding, subset.rows, word_map.points, progress)


def find_neighbor_words(embedding: Embedding, word: str, _: Progress) -> tuple[str, ...]:
    """Return the nearest neighbors of `word`, or () if it is unknown or a zero vector."""
    with suppress(InputError):
        return tuple(match.word for match in neighbors(embedding, word, _NEIGHBOR_COUNT))
    return ()


def find_analogy_words(embedding: Embedding, query: str, _: Progress) -> tuple[str, ...]:
    """Return a, b, c and the answer in the vocabulary's spelling, or () if `query` is no solvable analogy."""
    with suppress(InputError):
        inputs = extract_analogy(parse_expression(query, embedding))
        # This runs at each keystroke, and `ask` would search for spelling suggestions for an unknown word.
        if not inputs or any(word not in embedding for word in inputs):
            return ()
        if matches := ask(embedding, query, top=1).matches:
            vocabulary = embedding.vocabulary
            return (*vocabulary.get_words(map(vocabulary.get_row, inputs)), matches[0].word)
    return ()
