"""Categories, histogram bins and filters of a map's labels and metadata."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.projection.word_map import WordSubset
from wordscope.core.embedding.metadata import MetadataColumn, format_values, select_rows
from wordscope.core.errors import InputError
from wordscope.core.io.tables import is_number, parse_number
from wordscope.core.utils.arrays import Bools, Floats, Ints
from wordscope.core.vocabulary import Vocabulary

_MAX_BIN_COUNT = 10


@dataclass(frozen=True, eq=False)
class Categories:
    """`codes[i]` is the index in `names` of the value of item i. Frequent values come first."""

    codes: Ints
    names: list[str]

    @classmethod
    def from_column(cls, column: MetadataColumn) -> Categories:
        values = format_values(column)
        code_by_name = {name: code for code, (name, _) in enumerate(Counter(values).most_common())}
        return cls(np.fromiter(map(code_by_name.__getitem__, values), np.int32), list(code_by_name))

    def match_values(self, names: Collection[str], text: str) -> Bools:
        """Return which items have one of `names` and match `text`. An empty argument matches all."""
        is_match = np.array([not names or name in names for name in self.names])
        if text:
            is_match &= match_text(Vocabulary(self.names), text)
        return is_match[self.codes]


def get_subset_column(subset: WordSubset, name: str) -> MetadataColumn:
    """Return the values of the metadata column `name` for the words of `subset`."""
    column = subset.embedding.columns[name]
    return column if subset.rows is None else select_rows(column, subset.rows)


def match_text(vocabulary: Vocabulary, text: str) -> Bools:
    """Return which words contain `text`, ignoring case, or match it if it is a /pattern/."""
    is_match = np.zeros(len(vocabulary), bool)
    # The results may include `text` itself as a mean of several tokens, which has no row.
    words = vocabulary.search_words(text, len(vocabulary))
    is_match[[vocabulary.index[word] for word in words if word in vocabulary.index]] = True
    return is_match


def _parse_bound(text: str, default: float) -> float:
    if text.strip() and not is_number(text):
        raise InputError("“{text}” is not a number.", text=text)
    return parse_number(text) if text.strip() else default


def match_range(column: MetadataColumn, minimum_text: str, maximum_text: str) -> Bools:
    """Return which values are within the inclusive bounds, of which an empty one is open."""
    values = np.asarray(column)
    return (values >= _parse_bound(minimum_text, -math.inf)) & (
        values <= _parse_bound(maximum_text, math.inf)
    )


def compute_bin_edges(values: Floats) -> Floats:
    """Return evenly spaced round numbers that span the finite `values`, except 1% at each end."""
    values = values[np.isfinite(values)].astype(float)
    if not len(values):
        return np.array([0.0, 1.0])
    low, high = np.percentile(values, [1, 99], method="nearest").tolist()
    if low == high:
        low, high = float(values.min()), float(values.max())
    min_step = (high - low) / _MAX_BIN_COUNT or max(abs(low) * 1e-3, 1)
    if (values == values.round()).all():
        min_step = max(min_step, 1)
    magnitude = 10.0 ** math.floor(math.log10(min_step))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= min_step)
    multiples = np.arange(math.floor(low / step), math.floor(high / step) + 2)
    return np.array([float(f"{multiple * step:.14g}") for multiple in multiples])
