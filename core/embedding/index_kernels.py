"""The scan kernel of `QuantizedIndex`."""

import numpy as np

from wordscope.core.kernels.jit import kernel
from wordscope.core.kernels.simd import (
    CACHE_LINE_FLOATS,
    LANES,
    broadcast_scalar,
    load_int8_vector,
    load_vector,
    prefetch_for_read,
    reduce_sums,
    store_vector,
)
from wordscope.core.utils.arrays import Array, Floats

_UNROLLED_ROWS = 4  # Independent accumulators hide the latency of the additions.
_PREFETCH_BYTES = 4096


@kernel
def compute_product_bounds(
    codes: Array, scales: Floats, errors: Floats, query: Floats, lower: Floats, upper: Floats
) -> None:
    """Set `lower` and `upper` to `scales * (codes @ query)` minus and plus `errors`."""
    width = codes.shape[1]
    flat_codes = codes.reshape(-1)
    last_row = len(scales) - 1
    products = np.empty(len(scales) + LANES, np.float32)
    for row in range(0, len(scales), _UNROLLED_ROWS):
        start0, start1 = row * width, min(row + 1, last_row) * width
        start2, start3 = min(row + 2, last_row) * width, min(row + 3, last_row) * width
        for offset in range(_PREFETCH_BYTES, _PREFETCH_BYTES + _UNROLLED_ROWS * width, 4 * CACHE_LINE_FLOATS):
            prefetch_for_read(flat_codes, start0 + offset)
        sum0 = sum1 = sum2 = sum3 = broadcast_scalar(0)
        for lane in range(0, width, LANES):
            query_lanes = load_vector(query, lane)
            sum0 += load_int8_vector(flat_codes, start0 + lane) * query_lanes
            sum1 += load_int8_vector(flat_codes, start1 + lane) * query_lanes
            sum2 += load_int8_vector(flat_codes, start2 + lane) * query_lanes
            sum3 += load_int8_vector(flat_codes, start3 + lane) * query_lanes
        store_vector(products, row, reduce_sums((sum0, sum1, sum2, sum3)))
    for row in range(len(scales)):
        estimate = products[row] * scales[row]
        lower[row], upper[row] = estimate - errors[row], estimate + errors[row]
