"""Reweighting of raw counts, which function words dominate."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice

import numpy as np

from wordscope.core.counts.marginals import Marginals
from wordscope.core.counts.matrix import build_csr_matrix
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.settings import Settings, declare_option
from wordscope.core.utils.arrays import Floats, Ints, Sparse, compute_reciprocals
from wordscope.core.utils.parallel import map_parallel, split_by_offsets

FUNCTION_WORDS = frozenset(
    """a about after all also although am among an and another any are as at be because been before being
    between both but by can could did do does during each either for from had has have he her here hers him
    his how i if in into is it its may me might more most must my neither no nor not of off on once only or
    other our out over shall she should since so some such than that the their them then there these they
    this those though through to too under until up upon us very was we were what when where whether which
    while who whom whose why will with within without would you your 's
    的 了 和 是 在 也 就 都 而 及 与 與 或 之 以 于 於 为 為 被 把 对 對 从 從 这 這 那
    其 我 你 他 她 它 有 并 並""".split()  # noqa: SIM905
)
# Maps the (values, rows, columns) of stored cells to new values.
type CellTransform = Callable[[Floats, Ints, Ints], Floats]


def is_function_word(word: str) -> bool:
    return word.lower() in FUNCTION_WORDS


def is_function_word_or_number(word: str) -> bool:
    return is_function_word(word) or word[:1].isdecimal()


def select_content_words(words: Iterable[str], max_count: int) -> list[str]:
    """Return the first `max_count` of `words` that are neither function words nor numbers."""
    return list(islice(filterfalse(is_function_word_or_number, words), max_count))


@dataclass(frozen=True)
class ReweightingOptions(Settings):
    """The reweighting steps, applied in the order of the fields."""

    drop_function_words: bool = declare_option(
        bool, False, Message("Drop function words"), Message("Exclude contexts such as the, of and was.")
    )
    cap: float = declare_option(
        float, 0, Message("Cap"), Message("The maximum count; 0 is no cap."), bounds=(0, 10**9)
    )
    log: bool = declare_option(bool, False, Message("Log"), Message("Use log(1 + count)."))
    correlation: bool = declare_option(
        bool,
        False,
        Message("Correlation"),
        Message("The square root of the positive correlation, as in COALS."),
    )
    ppmi: bool = declare_option(
        bool,
        False,
        Message("PPMI"),
        Message("Positive pointwise mutual information: log(observed / expected)."),
    )


class _BlockedMatrix:
    """A copy of a CSR matrix's values, processed in blocks of rows so that the work can be cancelled."""

    def __init__(self, matrix: Sparse, progress: Progress) -> None:
        self.matrix = build_csr_matrix(matrix.indptr, matrix.indices, matrix.data.copy(), matrix.shape[1])
        self._blocks = split_by_offsets(matrix.indptr, 1 << 19)
        self._progress = progress

    def _get_block(self, block: slice) -> tuple[Ints, Ints, Floats]:
        """Return the zero-based offsets of the rows in `block`, and views of their columns and values."""
        offsets = self.matrix.indptr[block.start : block.stop + 1]
        cells = slice(offsets[0], offsets[-1])
        return offsets - offsets[0], self.matrix.indices[cells], self.matrix.data[cells]

    def transform_cells(self, transform: CellTransform) -> None:
        def transform_block(block: slice) -> None:
            offsets, columns, values = self._get_block(block)
            rows = np.repeat(np.arange(block.start, block.stop), np.diff(offsets))
            values[:] = transform(values, rows, columns)

        map_parallel(transform_block, self._blocks, self._progress)


def compute_marginals(
    matrix: Sparse, progress: Progress, limit: int | None = None, *, limit_columns: bool = True
) -> Marginals:
    """Return the sums of `matrix` over its first `limit` rows and, if `limit_columns`, columns."""
    row_count, column_count = matrix.shape
    row_mask = np.arange(row_count) < (limit or row_count)
    column_limit = limit if limit and limit_columns else column_count
    column_mask = np.arange(column_count) < column_limit
    row_sums, column_sums = map(np.zeros, matrix.shape)
    for rows in split_by_offsets(matrix.indptr, 1 << 19):
        progress.raise_if_cancelled()
        block = matrix[rows].astype(float)
        row_sums[rows] = block @ column_mask
        column_sums += row_mask[rows] @ block
    return Marginals.from_sums(row_sums, column_sums, column_sums[:column_limit])


def reweight_matrix(
    matrix: Sparse,
    options: ReweightingOptions,
    words: Sequence[str] = (),
    progress: Progress | None = None,
    *,
    words_on_rows: bool = False,
    marginals: Marginals | None = None,
) -> Sparse:
    """Return a reweighted copy of `matrix`; `words` labels its columns, or its rows if `words_on_rows`.

    Correlation and PPMI use `marginals`, by default the sums of their own input.
    """
    progress = progress or Progress()
    result = _BlockedMatrix(matrix, progress)
    if options.drop_function_words and words:
        mask = np.array([not is_function_word(word) for word in words])
        result.transform_cells(
            lambda values, rows, columns: values * mask[rows if words_on_rows else columns]
        )
    if options.cap:
        result.transform_cells(lambda values, rows, columns: np.minimum(values, options.cap))
    if options.log:
        result.transform_cells(lambda values, rows, columns: np.log1p(values))
    if options.correlation:
        result.transform_cells(
            _create_correlation_transform(marginals or compute_marginals(result.matrix, progress))
        )
    if options.ppmi:
        result.transform_cells(
            _create_ppmi_transform(marginals or compute_marginals(result.matrix, progress))
        )
    return result.matrix


def _create_correlation_transform(marginals: Marginals) -> CellTransform:
    row_sums, column_sums = marginals.row_sums, marginals.column_sums
    total = marginals.total
    row_scale, column_scale = (
        compute_reciprocals(np.sqrt(sums * (total - sums).clip(0))) for sums in (row_sums, column_sums)
    )

    def compute_correlation(values: Floats, rows: Ints, columns: Ints) -> Floats:
        covariance = np.float64(total) * values - row_sums[rows] * column_sums[columns]
        return np.sqrt(np.maximum(covariance * row_scale[rows] * column_scale[columns], 0))

    return compute_correlation


def _create_ppmi_transform(marginals: Marginals) -> CellTransform:
    row_scale = compute_reciprocals(marginals.row_sums).astype(np.float32)
    column_scale = compute_reciprocals(marginals.compute_context_probabilities()).astype(np.float32)
    return lambda values, rows, columns: np.log(
        np.maximum(values * row_scale[rows] * column_scale[columns], 1)
    )
