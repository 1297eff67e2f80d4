"""The map's selection, which is what the lasso and all filters agree on, computed on a worker."""

import json
from dataclasses import dataclass

import numpy as np

from wordscope.app.model.states.map import ColumnFilter
from wordscope.core.analysis.projection.clusters import Clusters
from wordscope.core.analysis.projection.filters import Categories, get_subset_column, match_range, match_text
from wordscope.core.analysis.projection.map_table import MapTable
from wordscope.core.analysis.projection.word_map import WordMap, WordSubset
from wordscope.core.embedding.metadata import is_numeric
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Bools, Ints

_MAX_LISTED_CATEGORIES = 200


@dataclass(frozen=True, eq=False)
class Selection:
    indices: Ints | None = None  # Ascending. None if nothing restricts the words.


def _match_column(subset: WordSubset, column_filter: ColumnFilter) -> Bools:
    column = get_subset_column(subset, column_filter.column)
    if is_numeric(column):
        return match_range(column, column_filter.minimum, column_filter.maximum)
    return Categories.from_column(column).match_values(column_filter.categories, column_filter.text)


def compute_selection(
    subset: WordSubset, words_json: str, text: str, filters: tuple[ColumnFilter, ...], progress: Progress
) -> Selection:
    """Return the words that are in the list `words_json`, contain `text` and pass `filters`, where given."""
    masks = []
    if words_json:
        masks.append(np.zeros(len(subset), bool))
        masks[0][subset.find_word_indices(json.loads(words_json))] = True
    if text:
        masks.append(match_text(subset.embedding.vocabulary, text)[subset.all_rows])
    for column_filter in filters:
        progress.raise_if_cancelled()
        masks.append(_match_column(subset, column_filter))
    return Selection(np.flatnonzero(np.logical_and.reduce(masks)) if masks else None)


def encode_words(subset: WordSubset, indices: Ints) -> str:
    """Return the words of `subset` at `indices` as a JSON list, or "" if there are none."""
    return json.dumps([subset.words[index] for index in indices.tolist()]) if len(indices) else ""


def list_categories(subset: WordSubset, column_name: str, _: Progress) -> list[str]:
    """Return the most frequent values of the column `column_name`."""
    return Categories.from_column(get_subset_column(subset, column_name)).names[:_MAX_LISTED_CATEGORIES]


def create_table(
    word_map: WordMap,
    clusters: Clusters,
    selection: Selection,
    sort_column: str,
    is_descending: bool,
    _: Progress,
) -> MapTable:
    table = MapTable.from_map(word_map, clusters, selection.indices)
    return table.sort_rows(sort_column, is_descending) if sort_column in table.columns else table
