import numpy as np
from scipy.ndimage import gaussian_filter

from wordscope.app.plots.density import compute_coverage, find_nearest_point, paint_contours, paint_dots

COLOR = 0xFF2060C0
POSITIONS = np.random.default_rng(0).normal(size=(20_000, 2)).astype(np.float32)
COLORS = np.full(len(POSITIONS), COLOR, np.uint32)


def count_points(transform, shape):
    x, y = (POSITIONS * transform[::2] + transform[1::2]).T
    return np.histogram2d(y, x, shape, [(0, side) for side in shape])[0]


def test_dots_and_nearest_point_match_numpy():
    transform = np.array([10.0, 20, -10, 15])
    counts = count_points(transform, (30, 40))
    visible_indices = compute_coverage(POSITIONS, COLORS, transform, counts.shape).visible_indices
    assert len(visible_indices) == counts.sum()
    pixels = np.zeros(counts.shape, np.uint32)
    paint_dots(pixels, POSITIONS, COLORS, visible_indices, transform, 0.5, 0.5)
    opacities = counts / (2 + counts)
    channels = pixels.view(np.uint8).reshape(30, 40, 4)
    np.testing.assert_allclose(channels, opacities[:, :, None] * [0xC0, 0x60, 0x20, 0xFF], atol=1.01)
    distances = np.hypot(*(POSITIONS * transform[::2] + transform[1::2]).T)
    assert find_nearest_point(POSITIONS, transform, 5) == distances.argmin()


def test_contour_bands_follow_a_gaussian_density_estimate():
    transform = np.array([30.0, 120, -30, 200])
    counts = count_points(transform, (320, 400))
    pixels = np.zeros(counts.shape, np.uint32)
    paint_contours(pixels, compute_coverage(POSITIONS, COLORS, transform, counts.shape), 8)
    density = gaussian_filter(counts, 8, mode="constant")
    assert np.corrcoef((pixels >> 24).ravel(), density.ravel() ** 0.65)[0, 1] > 0.9
    assert not pixels[density < density.max() / 1000].any()
    opacity_steps = np.diff((pixels[200, :120] >> 24).astype(int))
    assert np.count_nonzero(opacity_steps < -10) >= 4  # Uphill, the opacity falls only just after a line.
