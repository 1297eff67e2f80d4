"""The row and column sums from which probabilities, PPMI and correlations are computed."""

from dataclasses import dataclass
from typing import Self

from wordscope.core.utils.arrays import Floats

PPMI_SMOOTHING = 0.75


def smooth_context_counts(column_sums: Floats) -> Floats:
    """Return `column_sums` raised to the exponent of context-distribution smoothing."""
    return column_sums**PPMI_SMOOTHING


@dataclass(frozen=True, eq=False)
class Marginals:
    """The sums of a count matrix, for those of its rows and columns that are stored.

    Attributes:
        row_sums: The sum of each stored row over all columns.
        column_sums: The sum of each stored column over all rows.
        total: The sum of all cells.
        smoothed_total: The sum of `smooth_context_counts` over all columns.
    """

    row_sums: Floats
    column_sums: Floats
    total: float
    smoothed_total: float

    @classmethod
    def from_sums(cls, row_sums: Floats, column_sums: Floats, all_column_sums: Floats) -> Self:
        """Return the marginals whose totals are those of `all_column_sums`."""
        smoothed_total = float(smooth_context_counts(all_column_sums).sum())
        return cls(row_sums, column_sums, float(all_column_sums.sum()), smoothed_total)

    def compute_context_probabilities(self) -> Floats:
        """Return PPMI's smoothed probability P(c) of each stored column."""
        return smooth_context_counts(self.column_sums) / (self.smoothed_total or 1)
