"""The state of the map panel."""

from typing import Literal

from msgspec import field

from wordscope.app.model.record import Record, Zoom

type ProjectionMethod = Literal["umap", "svd", "words", "tsne"]
type SelectionTool = Literal["", "lasso", "box"]
SET_PREFIX = "set:"
COLUMN_PREFIX = "column:"
_EXAMPLE_WORDS = (
    "cat dog horse cow france germany italy spain guitar piano violin drums red green blue yellow"
)


class ColumnFilter(Record, frozen=True):
    """A condition on a metadata column. An empty field imposes none."""

    column: str
    categories: tuple[str, ...] = ()
    text: str = ""
    minimum: str = ""  # The bounds are kept as typed.
    maximum: str = ""


class MapState(Record, frozen=True):
    source: str = "all"  # Or "frequent", "near", "typed", or `SET_PREFIX` and the name of a word set.
    words_text: str = field(default=_EXAMPLE_WORDS, name="text")
    frequent_count: int = field(default=2000, name="frequent")
    neighbor_count: int = field(default=60, name="near")
    # Word lists are JSON text, which compares quickly at any length.
    selection_json: str = field(default="", name="picked")
    subset_history: tuple[str, ...] = field(default=(), name="trail")  # The selections refitted to, in order.
    # None is UMAP for large sets, and SVD for small sets, typed words and neighborhoods.
    method: ProjectionMethod | None = field(default=None, name="layout")
    x_component: int = field(default=1, name="x")  # Counted from 1.
    y_component: int = field(default=2, name="y")
    x_expression: str = field(default="she - he", name="x_words")
    y_expression: str = field(default="rich - poor", name="y_words")
    # Or "frequency", "similarity", "sets", "", or `COLUMN_PREFIX` and the name of a metadata column.
    color_mode: str = field(default="cluster", name="colour")
    show_neighbors: bool = field(default=True, name="neighbours")
    show_analogy: bool = field(default=True, name="analogy")
    show_extremes: bool = field(default=True, name="ends")
    selection_tool: SelectionTool = field(default="", name="tool")
    zoom: Zoom = ()
    cluster_count: int | None = None  # None depends on the number of words.
    filter_text: str = ""
    filters: tuple[ColumnFilter, ...] = ()
    filter_column: str = ""  # The column whose filter is being edited.
    sort_column: str = ""
    is_sort_descending: bool = False
    search_text: str = ""  # Its matches are highlighted while `search_word` is selected.
    search_word: str = ""
