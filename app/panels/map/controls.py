"""The controls that choose the map's words, projection and colors."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.map import (
    COLUMN_PREFIX,
    SET_PREFIX,
    MapState,
    ProjectionMethod,
    SelectionTool,
)
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.map.filter_controls import FilterControls
from wordscope.app.widgets.keys import format_modifier
from wordscope.core.analysis.projection.clusters import MAX_CLUSTERS

_MIN_UMAP_WORDS = 300


class MapControls:
    """Adds the controls to `panel`. A change of the words or the projection resets what depends on it."""

    def __init__(self, panel: Panel[MapState]) -> None:
        self._panel = panel
        self.word_count = 0  # Of the subset; the panel sets it.
        self.source_binding = replace(panel.bind_state(MapState.source), set=self._set_source)
        self.method_binding = replace(
            self._bind_with_reset(MapState.method, self._reset_zoom), get=lambda: self.method
        )
        self.words_binding = self._bind_with_reset(MapState.words_text, self._use_typed_words)
        self._add_source_controls()
        self._add_display_controls()
        self.filters = FilterControls(panel)
        self._add_axis_controls()
        panel.controls.add_word_edit(
            self.words_binding,
            "",
            tr("Words to project"),
            char_width=50,
            multiple_words=True,
            visible_when=lambda: panel.state.source == "typed",
        )

    @property
    def method(self) -> ProjectionMethod:
        """The projection that the user has chosen, or else the default for the words."""
        state = self._panel.state
        is_large_set = state.source not in ("typed", "near") and self.word_count >= _MIN_UMAP_WORDS
        return state.method or ("umap" if is_large_set else "svd")

    @property
    def color_mode(self) -> str:
        """The chosen mode, or clusters if the active vectors lack its column."""
        mode = self._panel.state.color_mode
        return mode if mode in self._get_color_options() else "cluster"

    @property
    def has_selection(self) -> bool:
        state = self._panel.state
        return bool(state.selection_json or state.filter_text.strip() or self.filters.active_filters)

    @property
    def search_text(self) -> str:
        state = self._panel.state
        return state.search_text if state.search_word == self._panel.workspace.view.selected_word else ""

    def clear_selection(self) -> None:
        self._panel.update_state(selection_json="", filter_text="", filters=(), search_text="")

    def _set_source(self, source: str) -> None:
        state = self._panel.state
        with self._panel.workspace.batch_changes(coalesce=True):
            if source != state.source and state.method in ("umap", "svd"):
                self._panel.update_state(method=None)
            self._panel.update_state(source=source)
            self.reset_subset()

    def _bind_with_reset[Value](self, field: Value, reset: Callable[[], None]) -> Binding[Value]:
        binding = self._panel.bind_state(field)

        def set_value(value: Value) -> None:
            with self._panel.workspace.batch_changes(coalesce=True):
                binding.set(value)
                reset()

        return replace(binding, set=set_value)

    def _reset_zoom(self) -> None:
        self._panel.update_state(zoom=())

    def reset_subset(self) -> None:
        self._panel.update_state(subset_history=(), selection_json="", zoom=())

    def _use_typed_words(self) -> None:
        self.source_binding.set("typed")

    def _add_source_controls(self) -> None:
        panel = self._panel
        panel.controls.add_choice(
            self.source_binding, tr("Words"), self._get_source_options, tr("The words on the map.")
        )
        panel.controls.add_number(
            self._bind_with_reset(MapState.frequent_count, self.reset_subset),
            "",
            1,
            10_000_000,
            tr("Number of words"),
            step=500,
            visible_when=lambda: panel.state.source == "frequent",
        )
        panel.controls.add_number(
            self._bind_with_reset(MapState.neighbor_count, self.reset_subset),
            "",
            1,
            5000,
            tr("Number of neighbours"),
            step=10,
            visible_when=lambda: panel.state.source == "near",
        )

    def _add_display_controls(self) -> None:
        panel = self._panel
        methods: dict[ProjectionMethod | None, str] = {
            "umap": "UMAP",
            "svd": "SVD",
            "words": tr("Word axes"),
            "tsne": "t-SNE",
        }
        tools: dict[SelectionTool, str] = {"": tr("Pan"), "lasso": tr("Lasso"), "box": tr("Box")}
        panel.controls.add_segments(
            self.method_binding,
            "",
            methods,
            tr("SVD (PCA) keeps the most variance. UMAP and t-SNE keep neighbourhoods, not distances."),
        )
        panel.controls.add_choice(
            replace(panel.bind_state(MapState.color_mode), get=lambda: self.color_mode),
            tr("Colour"),
            self._get_color_options,
        )
        panel.controls.add_segments(
            panel.bind_state(MapState.selection_tool),
            "",
            tools,
            tr(
                "What a drag does. {lasso_key}+drag is always the lasso, and {box_key}+drag the box.",
                lasso_key=format_modifier(Qt.KeyboardModifier.ShiftModifier),
                box_key=format_modifier(Qt.KeyboardModifier.ControlModifier),
            ),
        )

    def _add_axis_controls(self) -> None:
        panel = self._panel
        popover = panel.controls.add_popover()
        popover.add_number(
            panel.bind_state(MapState.cluster_count),
            tr("Number of clusters"),
            1,
            MAX_CLUSTERS,
            allow_auto=True,
        )
        for axis, component_field, expression_field in (
            ("x", MapState.x_component, MapState.x_expression),
            ("y", MapState.y_component, MapState.y_expression),
        ):
            popover.add_number(
                self._bind_with_reset(component_field, self._reset_zoom),
                tr("Principal component on {axis}", axis=axis),
                1,
                10_000,
                visible_when=lambda: self.method == "svd",
            )
            panel.controls.add_word_edit(
                self._bind_with_reset(expression_field, self._reset_zoom),
                axis,
                tr("A word's coordinate on this axis is its cosine similarity to this sum."),
                char_width=22,
                multiple_words=True,
                visible_when=lambda: panel.state.method == "words",
            )
        popover.add_checkbox(
            panel.bind_state(MapState.show_neighbors), tr("Mark the selected word's nearest neighbours")
        )
        popover.add_checkbox(
            panel.bind_state(MapState.show_analogy),
            tr("Draw the current analogy"),
            visible_when=lambda: self.method != "umap",
        )
        popover.add_checkbox(
            panel.bind_state(MapState.show_extremes),
            tr("List the axis extremes"),
            visible_when=lambda: self.method in ("svd", "words"),
        )

    def _get_source_options(self) -> dict[str, str]:
        options = {
            "all": tr("All"),
            "frequent": tr("Most frequent"),
            "near": tr("Neighbours"),
            "typed": tr("Typed"),
        }
        return options | {
            SET_PREFIX + word_set.name: word_set.name for word_set in self._panel.workspace.word_sets
        }

    def _get_color_options(self) -> dict[str, str]:
        options = {
            "cluster": tr("Cluster"),
            "frequency": tr("Frequency"),
            "similarity": tr("Similarity"),
            "sets": tr("Sets"),
            "": tr("None"),
        }
        asset = self._panel.workspace.find_active_asset("vectors")
        return options | {COLUMN_PREFIX + name: name for name in (asset.value.columns if asset else ())}
