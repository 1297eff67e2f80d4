"""A map as a table: each word with its coordinates, its cluster and its metadata."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.projection.clusters import Clusters
from wordscope.core.analysis.projection.filters import get_subset_column
from wordscope.core.analysis.projection.word_map import WordMap
from wordscope.core.embedding.metadata import MetadataColumn, MetadataValue, list_values, select_rows
from wordscope.core.utils.arrays import Ints
from wordscope.core.utils.parallel import split_range

_BLOCK_SIZE = 10_000


@dataclass(frozen=True, eq=False)
class MapTable:
    """The rows `indices`, in that order, of `columns`: word, x, y, cluster, then the metadata."""

    columns: dict[str, MetadataColumn]
    indices: Ints

    @classmethod
    def from_map(cls, word_map: WordMap, clusters: Clusters, indices: Ints | None = None) -> MapTable:
        """Tabulate the words of `word_map` at `indices`, or all of them if None."""
        subset = word_map.subset
        columns: dict[str, MetadataColumn] = {
            "word": subset.words,
            "x": word_map.points[:, 0].astype(float).round(6),
            "y": word_map.points[:, 1].astype(float).round(6),
            "cluster": select_rows(clusters.names, clusters.labels),
        }
        for name in subset.embedding.columns:
            unique_name = name
            while unique_name in columns:
                unique_name += " (metadata)"
            columns[unique_name] = get_subset_column(subset, name)
        return cls(columns, np.arange(len(subset)) if indices is None else indices)

    def sort_rows(self, column_name: str, is_descending: bool) -> MapTable:
        """Return the table stably sorted by `column_name`, ignoring case, with missing values last."""
        values = select_rows(self.columns[column_name], self.indices)
        if isinstance(values, np.ndarray):
            keys = values.astype(float)
        else:
            ranks = {text: rank for rank, text in enumerate(sorted(set(values), key=_get_sort_key))}
            keys = np.array([ranks[text] if text else np.nan for text in values], float)
        order = np.argsort(-keys if is_descending else keys, kind="stable")
        return MapTable(self.columns, self.indices[order])

    def iter_rows(self) -> Iterator[tuple[MetadataValue, ...]]:
        """Yield the rows, with None for a missing number."""
        for block in split_range(len(self.indices), _BLOCK_SIZE):
            cells = (
                list_values(select_rows(column, self.indices[block])) for column in self.columns.values()
            )
            yield from zip(*cells, strict=True)


def _get_sort_key(text: str) -> tuple[str, str]:
    return text.casefold(), text
