import numpy as np
import pytest

from scripts.build_layouts import iter_bundled_subsets
from tests.core.analysis.synthetic import make_numbered_embedding
from wordscope.core.analysis.projection import layout_cache
from wordscope.core.progress import Progress
from wordscope.resources import DEMO_DIRECTORY

VECTORS = np.random.default_rng(0).normal(size=(30, 4))


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDSCOPE_HOME", str(tmp_path))
    return tmp_path / "cache" / "layouts"


def load_layout(vectors, rows=None):
    """Return the layout, and whether it was computed."""
    steps = []
    progress = Progress(on_step=lambda stage, _: steps.append(stage))
    return layout_cache.load_umap(make_numbered_embedding(vectors), rows, progress), bool(steps)


def test_layout_is_keyed_by_its_vectors_and_recomputed_if_damaged(cache_directory):
    points, is_computed = load_layout(VECTORS[:20])
    assert is_computed
    cached_points, is_computed = load_layout(VECTORS, np.arange(20))
    assert not is_computed
    assert np.array_equal(cached_points, points)
    [path] = cache_directory.iterdir()
    path.write_bytes(path.read_bytes()[:-5])
    assert np.array_equal(load_layout(VECTORS[:20])[0], points)
    assert load_layout(VECTORS[1:21])[1]


def test_cache_is_bounded(cache_directory, monkeypatch):
    monkeypatch.setattr(layout_cache, "MAX_CACHE_BYTES", 250_000)
    for row_count in range(10, 14):
        load_layout(VECTORS[:row_count])
    assert len(list(cache_directory.iterdir())) == 2


def test_unwritable_cache_is_skipped(tmp_path):
    (tmp_path / "cache").touch()
    assert load_layout(VECTORS)[0].shape == (30, 2)


def test_bundled_layouts_are_current():
    """On failure, run `python -m scripts.build_layouts`."""
    assert {path.name for path in DEMO_DIRECTORY.glob("*.layout")} == dict(iter_bundled_subsets()).keys()
