"""The terms from which one reweighted cell is computed."""

from dataclasses import dataclass, replace

from wordscope.core.analysis.counts.contexts import get_dense_row, get_marginals, reweight_counts
from wordscope.core.counts.matrix import Counts
from wordscope.core.counts.reweighting import ReweightingOptions
from wordscope.core.progress import Progress


@dataclass(frozen=True)
class CellBreakdown:
    """The sums are of the matrix that is the input of `last_transform`."""

    word: str
    context: str
    last_transform: str | None  # "ppmi", "correlation" or "log".
    input_value: float
    output_value: float
    row_sum: float
    column_sum: float
    total: float
    context_probability: float  # Smoothed P(context).


def compute_cell_breakdown(
    raw_counts: Counts,
    reweighted_counts: Counts,
    options: ReweightingOptions,
    word: str,
    context: str,
    progress: Progress | None = None,
) -> CellBreakdown:
    """Break down cell (`word`, `context`) of `reweighted_counts`, which is `raw_counts` after `options`."""
    last_transform = next((name for name in ("ppmi", "correlation", "log") if getattr(options, name)), None)
    input_counts = reweighted_counts
    if last_transform:
        input_counts = reweight_counts(raw_counts, replace(options, **{last_transform: False}), progress)
    row = raw_counts.vocabulary.get_row(word)
    column = raw_counts.contexts.get_row(context)
    row_values = get_dense_row(input_counts, row)
    marginals = get_marginals(input_counts)
    return CellBreakdown(
        word,
        context,
        last_transform,
        input_value=float(row_values[column]),
        output_value=float(get_dense_row(reweighted_counts, row)[column]),
        row_sum=float(marginals.row_sums[row]),
        column_sum=float(marginals.column_sums[column]),
        total=marginals.total,
        context_probability=float(marginals.compute_context_probabilities()[column]),
    )
