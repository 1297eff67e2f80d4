"""Rasterizes large scatters: a dot for each point, over a smoothed density with contour lines."""

from dataclasses import dataclass

import numpy as np

from wordscope.core.kernels.jit import inline, kernel
from wordscope.core.utils.arrays import Array, Floats, Ints

_PATCH_BITS = 5  # The first point in each patch of 32 x 32 pixels is a label candidate.
_CELL_BITS = 2  # The density is estimated on cells of 4 x 4 pixels.
_CONTOUR_COUNT = 6
_BAND_OPACITY = 0.05
_LINE_OPACITY = 0.3


@dataclass(frozen=True, eq=False)
class Coverage:
    visible_indices: Ints
    patch_leaders: Ints  # The first point of each patch, ascending.
    cells: Floats  # Shape (rows, columns, 4): the sums of blue, green and red, and the count.


@inline
def _add_color(sums: Floats, row: int, column: int, argb: int, weight: np.float32) -> None:
    sums[row, column, 0] += weight * np.float32(argb & 0xFF)
    sums[row, column, 1] += weight * np.float32(argb >> 8 & 0xFF)
    sums[row, column, 2] += weight * np.float32(argb >> 16 & 0xFF)
    sums[row, column, 3] += weight


@kernel
def _scan_points(
    positions: Floats, colors: Array, transform: Floats, height: int, width: int, cells: Floats, leaders: Ints
) -> Ints:
    visible = np.empty(len(positions), np.int32)
    count = 0
    for point in range(len(positions)):
        x = positions[point, 0] * transform[0] + transform[1]
        y = positions[point, 1] * transform[2] + transform[3]
        visible[count] = point
        count += (x >= 0) & (x < width) & (y >= 0) & (y < height)
    for point in visible[:count]:
        column = min(int(positions[point, 0] * transform[0] + transform[1]), width - 1)
        row = min(int(positions[point, 1] * transform[2] + transform[3]), height - 1)
        _add_color(cells, row >> _CELL_BITS, column >> _CELL_BITS, colors[point], np.float32(1))
        if leaders[row >> _PATCH_BITS, column >> _PATCH_BITS] < 0:
            leaders[row >> _PATCH_BITS, column >> _PATCH_BITS] = point
    return visible[:count]


def compute_coverage(positions: Floats, colors: Array, transform: Floats, shape: tuple[int, int]) -> Coverage:
    """Bin `positions` (points, 2) with ARGB `colors` (points,) for an image of `shape` (height, width).

    `transform` is (x scale, x offset, y scale, y offset) from data to pixels.
    """
    cells = np.zeros([*((side >> _CELL_BITS) + 2 for side in shape), 4], np.float32)
    leaders = np.full([(side >> _PATCH_BITS) + 1 for side in shape], -1, np.int32)
    visible_indices = _scan_points(positions, colors, transform, *shape, cells, leaders)
    return Coverage(visible_indices, np.sort(leaders[leaders >= 0]), cells)


@inline
def _blend_pixel(pixels: Array, row: int, column: int, color: Floats, opacity: float) -> None:
    """Composite `color`, which is (blue, green, red, weight), over a premultiplied ARGB pixel."""
    scale = opacity / color[3]
    argb = int(255 * opacity) << 24 | int(color[2] * scale) << 16
    argb |= int(color[1] * scale) << 8 | int(color[0] * scale)
    remainder = int(256 * (1 - opacity))
    previous = np.int64(pixels[row, column])
    red_blue = (previous & 0xFF00FF) * remainder >> 8 & 0xFF00FF
    pixels[row, column] = argb + (red_blue | (previous >> 8 & 0xFF00FF) * remainder & 0xFF00FF00)


@kernel
def _blur_rows(values: Floats, weights: Floats) -> Floats:
    """Convolve each row of `values` (rows, columns, 4) with `weights`, and return the transpose."""
    row_count, column_count, _ = values.shape
    result = np.empty((column_count, row_count, 4), np.float32)
    padded = np.zeros(4 * (column_count + len(weights)), np.float32)
    sums = np.empty(4 * column_count, np.float32)
    start = 4 * (len(weights) // 2)
    for row in range(row_count):
        source = values[row].reshape(-1)
        for index in range(len(sums)):
            padded[start + index] = source[index]
            sums[index] = 0
        for tap in range(len(weights)):
            shifted = padded[4 * tap :]
            for index in range(len(sums)):
                sums[index] += weights[tap] * shifted[index]
        for index in range(len(sums)):
            result[index >> 2, row, index & 3] = sums[index]
    return result


@kernel
def _shade_contours(pixels: Array, cells: Floats, levels: Floats) -> None:
    """Fill a band between whole values of the bilinear interpolation of `levels`, and outline it."""
    cell_size = 1 << _CELL_BITS
    for row in range(len(pixels)):
        y = max((row + 0.5) / cell_size - 0.5, 0)
        top = int(y)
        for column in range(pixels.shape[1]):
            x = max((column + 0.5) / cell_size - 0.5, 0)
            left = int(x)
            if levels[top, left] < 0.3:
                continue
            upper_slope = levels[top, left + 1] - levels[top, left]
            lower_slope = levels[top + 1, left + 1] - levels[top + 1, left]
            upper = levels[top, left] + (x - left) * upper_slope
            y_slope = levels[top + 1, left] + (x - left) * lower_slope - upper
            x_slope = upper_slope + (y - top) * (lower_slope - upper_slope)
            level = upper + (y - top) * y_slope
            nearest_level = min(max(int(level + 0.5), 1), _CONTOUR_COUNT)
            distance = (level - nearest_level) * cell_size / np.sqrt(x_slope**2 + y_slope**2 + 1e-12)
            band = nearest_level - 1 + min(max(distance + 0.5, 0), 1)
            opacity = _BAND_OPACITY * band + _LINE_OPACITY * max(1 - abs(distance), 0)
            _blend_pixel(pixels, row, column, cells[top, left], opacity)


def paint_contours(pixels: Array, coverage: Coverage, bandwidth: float) -> None:
    """Paint the Gaussian density estimate of `coverage` over `pixels`. `bandwidth` is in pixels."""
    sigma = bandwidth / (1 << _CELL_BITS)
    radius = int(3 * sigma) + 1
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2).astype(np.float32)
    cells = _blur_rows(_blur_rows(coverage.cells, weights), weights)
    density = cells[:, :, 3]
    # The top contour encloses the densest points. A lone point, of density 1, stays below the first contour.
    typical_densities = density[coverage.cells[:, :, 3] > 0]
    peak = max(np.percentile(typical_densities, 97) if len(typical_densities) else 0, 30)
    _shade_contours(pixels, cells, _CONTOUR_COUNT * (density / np.float32(peak)) ** np.float32(0.65))


@kernel
def _accumulate_dots(
    sums: Floats, positions: Floats, colors: Array, indices: Ints, transform: Floats, radius: float
) -> None:
    """Add an antialiased disc for each of `indices`, or one pixel if `radius` is at most 0.5."""
    height, width, _ = sums.shape
    reach = int(radius + 0.99) if radius > 0.5 else 0
    for point in indices:
        x = positions[point, 0] * transform[0] + transform[1]
        y = positions[point, 1] * transform[2] + transform[3]
        for row in range(max(int(y) - reach, 0), min(int(y) + reach + 1, height)):
            for column in range(max(int(x) - reach, 0), min(int(x) + reach + 1, width)):
                weight = 1.0
                if reach:
                    weight = min(radius + 0.5 - np.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2), 1)
                if weight > 0:
                    _add_color(sums, row, column, colors[point], np.float32(weight))


@kernel
def _shade_dots(pixels: Array, sums: Floats, gain: float) -> None:
    for row in range(len(pixels)):
        for column in range(pixels.shape[1]):
            weight = gain * sums[row, column, 3]
            if weight > 0:
                _blend_pixel(pixels, row, column, sums[row, column], weight / (1 + weight))


def paint_dots(
    pixels: Array,
    positions: Floats,
    colors: Array,
    indices: Ints,
    transform: Floats,
    radius: float,
    gain: float,
) -> None:
    """Paint the points `indices` over `pixels`. A pixel with n dots has their mean color, and an opacity
    of n * `gain` / (1 + n * `gain`).
    """
    sums = np.zeros((*pixels.shape, 4), np.float32)
    _accumulate_dots(sums, positions, colors, indices, transform, float(radius))
    _shade_dots(pixels, sums, float(gain))


@kernel
def _scan_nearest_point(positions: Floats, transform: Floats, radius: float) -> int:
    min_squared_distance = radius * radius
    nearest = -1
    for point in range(len(positions)):
        x = positions[point, 0] * transform[0] + transform[1]
        y = positions[point, 1] * transform[2] + transform[3]
        squared_distance = x**2 + y**2
        if squared_distance < min_squared_distance:
            min_squared_distance = squared_distance
            nearest = point
    return nearest


def find_nearest_point(positions: Floats, transform: Floats, radius: float) -> int:
    """Return the index that `transform` maps nearest to the origin, or -1 if none is within `radius`."""
    positions = np.ascontiguousarray(positions, np.float32)
    return _scan_nearest_point(positions, transform.astype(np.float64), float(radius))


def compile_kernels() -> None:
    """Trigger JIT compilation. Call it on a worker thread."""
    positions = np.zeros((2, 2), np.float32)
    colors = np.zeros(2, np.uint32)
    pixels = np.zeros((1, 1), np.uint32)
    coverage = compute_coverage(positions, colors, np.zeros(4), (1, 1))
    paint_contours(pixels, coverage, 1)
    paint_dots(pixels, positions, colors, coverage.visible_indices, np.zeros(4), 1, 1)
    find_nearest_point(positions, np.zeros(4), 1)
