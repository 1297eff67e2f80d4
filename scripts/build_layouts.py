"""Rebuild the bundled UMAP layouts, after a change to the bundled vectors or to `LAYOUT_VERSION`.

python -m scripts.build_layouts
"""

from collections.abc import Iterator

from wordscope.app.model.bundled import create_bundled_assets
from wordscope.app.model.states.map import MapState
from wordscope.core.analysis.projection.layout_cache import LAYOUT_SUFFIX, get_layout_name, write_layout
from wordscope.core.analysis.projection.umap import compute_umap
from wordscope.core.analysis.projection.word_map import WordSubset
from wordscope.core.progress import Progress
from wordscope.resources import DEMO_DIRECTORY


def iter_bundled_subsets() -> Iterator[tuple[str, WordSubset]]:
    """Yield the layout's file name and the subset, for all words and the most frequent of each model."""
    for asset in create_bundled_assets():
        if asset.kind == "vectors":
            for word_count in (None, MapState().frequent_count):
                subset = WordSubset.from_words(asset.value, word_count)
                yield get_layout_name(subset.embedding, subset.rows, Progress()), subset


def build_layouts() -> None:
    subsets = dict(iter_bundled_subsets())
    for path in DEMO_DIRECTORY.glob(f"*{LAYOUT_SUFFIX}"):
        path.unlink()
    for name, subset in subsets.items():
        write_layout(DEMO_DIRECTORY / name, compute_umap(subset.embedding, subset.rows))


if __name__ == "__main__":
    build_layouts()
