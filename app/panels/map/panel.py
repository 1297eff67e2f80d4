"""The map: any subset of the vocabulary, projected to two dimensions."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent

from wordscope.app.i18n import tr
from wordscope.app.model.states.map import MapState
from wordscope.app.panels.base.panel import Actions, Panel
from wordscope.app.panels.map import compute
from wordscope.app.panels.map.actions import MapActions
from wordscope.app.panels.map.coloring import (
    MIN_CLUSTERED_WORDS,
    Coloring,
    color_by_clusters,
    compute_coloring,
)
from wordscope.app.panels.map.controls import MapControls
from wordscope.app.panels.map.legend import Legend
from wordscope.app.panels.map.selection import Selection, compute_selection, create_table, list_categories
from wordscope.app.panels.map.table import SelectionTable
from wordscope.app.panels.map.view_model import (
    DEFAULT_COLORING,
    NO_SELECTION,
    Annotations,
    MapFrame,
    compute_search_zoom,
    create_area_labels,
    create_drawing,
    create_sample_drawing,
    describe_selection,
    format_formula,
    format_subtitle,
    format_title,
    translate_name,
)
from wordscope.app.plots.dots import MAX_DISC_COUNT
from wordscope.app.plots.drawing import Drawing
from wordscope.app.plots.links import LinkGroup, LinkList
from wordscope.app.plots.plot import Plot
from wordscope.app.style.theme import theme
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.analysis.projection.clusters import Clusters
from wordscope.core.analysis.projection.word_map import WordSubset, find_map_clusters
from wordscope.core.messages import Message
from wordscope.core.utils.arrays import Floats

_DEFAULT_STATE = MapState()
_LEGEND_PIXELS = 250
_MIN_PLOT_ASPECT_RATIO = 0.75
_MIN_PLOT_WEIGHT = 1.8  # A narrower panel has the legend below the plot.


class MapPanel(Panel[MapState]):
    def build_ui(self) -> None:
        self._frame: MapFrame | None = None  # On screen: selections index it, and animations start from it.
        self._map_controls = MapControls(self)
        self._actions = actions = MapActions(self, self._map_controls, self._get_current_frame)
        self.input_binding = self._map_controls.words_binding
        self.plot = Plot(equal_aspect=True, show_ticks=False, allow_selection=True)
        self.legend = Legend()
        self.extremes_list = LinkList()
        self.table = SelectionTable()
        self._plot_card = self.create_card(self.plot)
        self._legend_card = self.create_card(self.legend)
        self._extremes_card = self.create_card(self.extremes_list, tr("Axis extremes"))
        self._table_card = self.create_card(self.table)
        self.draw_if_changed(self._arrange_cards, False, False, False, self._plot_weight)
        self.plot.zoom_changed.connect(self.bind_state(MapState.zoom).set)
        self.plot.points_enclosed.connect(actions.select_points)
        self.plot.area_clicked.connect(actions.activate_points)
        self.plot.area_double_clicked.connect(partial(actions.activate_points, is_double_click=True))
        self.legend.item_clicked.connect(actions.activate_entry)
        self.legend.item_double_clicked.connect(partial(actions.activate_entry, is_double_click=True))
        self.table.sort_requested.connect(self._sort_table)
        self.workspace.word_searched.connect(self._show_search)
        self._subset_task = self.create_task(Message("Selecting words"), compute.select_subset)
        self._layout_task = self.create_task(Message("Projecting"), compute.compute_layout, has_previews=True)
        self._kernel_task = self.create_task(Message("Preparing the map"), compute.load_density_kernels)
        self._cluster_task = self.create_task(Message("Finding clusters"), find_map_clusters)
        self._cluster_coloring_task = self.create_task(None, color_by_clusters)
        self._coloring_task = self.create_task(Message("Colouring"), compute_coloring)
        self._recall_task = self.create_task(None, compute.compute_recall)
        self._selection_task = self.create_task(None, compute_selection, error_card=self._table_card)
        self._table_task = self.create_task(None, create_table, is_cached=False)
        self._category_task = self.create_task(None, list_categories)
        self._search_task = self.create_task(None, compute_selection)
        self._neighbor_task = self.create_task(None, compute.find_neighbor_words)
        self._analogy_task = self.create_task(None, compute.find_analogy_words)

    def get_recovery_actions(self, error: Exception) -> Actions:
        if error is self._subset_task.error and self.state.subset_history:  # Another model's words.
            return {tr("Leave the selection"): self._map_controls.reset_subset}
        actions = super().get_recovery_actions(error)
        if error is self._layout_task.error and self._map_controls.method in ("tsne", "umap"):
            title = tr("The {count:,} most frequent", count=_DEFAULT_STATE.frequent_count)
            actions[title] = self._show_frequent_words
            actions[tr("Back to SVD")] = partial(self._map_controls.method_binding.set, "svd")
        return actions

    @property
    def _plot_weight(self) -> float:
        """The ratio of the plot's width to the legend's that leaves the legend about `_LEGEND_PIXELS`.

        It is 0 if the plot would then be much taller than wide.
        """
        legend_width = theme.scale_pixels(_LEGEND_PIXELS)
        if self.width() - legend_width < _MIN_PLOT_ASPECT_RATIO * self.height():
            return 0
        return round(min(self.width() / legend_width - 1, 4.8), 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.request_refresh()

    # User input.

    def _show_frequent_words(self) -> None:
        with self.workspace.batch_changes():
            self._map_controls.source_binding.set("frequent")
            self.update_state(frequent_count=_DEFAULT_STATE.frequent_count)

    def _get_current_frame(self) -> MapFrame | None:
        return self._frame if self._frame and self._frame.subset is self._subset_task.result else None

    def _sort_table(self, column_name: str) -> None:
        is_descending = column_name == self.state.sort_column and not self.state.is_sort_descending
        self.update_state(sort_column=column_name, is_sort_descending=is_descending)

    def _show_search(self, text: str, word: str) -> None:
        if self.isVisible():
            self.update_state(search_text=text, search_word=word)
            if (frame := self._get_current_frame()) and frame.layout:
                self.plot.fly_to(compute_search_zoom(frame.layout, text, word))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.focusWidget() is self.plot and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._actions.enter_selection()
        elif event.key() == Qt.Key.Key_Backspace:
            self._actions.revert_selection()
        else:
            super().keyPressEvent(event)

    # Requests.

    def release_results(self) -> None:
        super().release_results()
        self._frame = None
        self.plot.show_drawing(Drawing())
        self.table.clear_table()

    def refresh_view(self) -> None:
        state = self.state
        controls = self._map_controls
        self.plot.selection_tool = state.selection_tool
        subset = self._subset_task.request(self.workspace.get_embedding(), *self._get_subset_arguments())
        if subset is None:
            for task in (self._layout_task, self._cluster_task, self._recall_task, self._table_task):
                task.reset()
            return
        controls.word_count = len(subset)
        if controls.filters.is_categorical:
            controls.filters.categories = (
                self._category_task.request(subset, controls.filters.column_name) or ()
            )
        self.show_unknown_words([] if state.subset_history else subset.unknown_words)
        layout = self._layout_task.request(subset, controls.method, *self._get_axes())
        positions = layout.positions if layout else self._layout_task.preview
        if positions is None:
            return
        if len(subset) > MAX_DISC_COUNT and not self._kernel_task.request():
            self.draw_if_changed(self._draw_frame, None, positions)
            self._plot_card.set_title(format_title(subset), tr("Showing a sample while the map loads…"))
            self._legend_card.show_placeholder(tr("Colouring…"))
            return
        previous = self._get_current_frame()
        clusters = self._cluster_task.request(
            subset, layout.word_map if layout and not layout.word_map.axes else None, state.cluster_count
        )
        filters = state.selection_json, state.filter_text.strip(), controls.filters.active_filters
        selection = self._selection_task.request(subset, *filters) if any(filters) else NO_SELECTION
        if not any(filters):
            self._selection_task.reset()
        matches = (
            self._search_task.request(subset, "", controls.search_text, ()) if controls.search_text else None
        )
        frame = MapFrame(
            subset,
            layout,
            positions,
            clusters,
            self._request_coloring(subset, clusters) or (previous.coloring if previous else DEFAULT_COLORING),
            selection or (previous.selection if previous else NO_SELECTION),
            matches or NO_SELECTION,
            self._request_annotations(subset, layout),
        )
        has_extremes = bool(state.show_extremes and layout and layout.word_map.axes)
        has_legend = bool(frame.coloring.entries) or (
            controls.color_mode == "cluster" and len(subset) >= MIN_CLUSTERED_WORDS
        )
        self.draw_if_changed(self._arrange_cards, has_legend, has_extremes, any(filters), self._plot_weight)
        self.draw_if_changed(self._draw_frame, frame, positions)
        self.draw_if_changed(self._draw_legend, frame.coloring, frame.selection)
        self._legend_card.show_placeholder("" if frame.coloring.entries else tr("Colouring…"))
        self.plot.set_zoom(state.zoom)
        recall = self._recall_task.request(layout.word_map) if layout else None
        subtitle = format_subtitle(frame, self.plot.drawing, recall, controls.search_text)
        self._plot_card.set_title(format_title(subset), subtitle)
        self._refresh_table(frame, selection if any(filters) else None)

    def _get_subset_arguments(self) -> tuple[compute.SubsetSource, str, int]:
        state = self.state
        if state.subset_history:
            return "json", state.subset_history[-1], 0
        if word_set := self._actions.find_source_set():
            return "json", word_set.words_json, 0
        match state.source:
            case "all":
                return "all", "", 0
            case "near":
                return "near", self.workspace.view.selected_word, state.neighbor_count
            case "typed":
                return "typed", state.words_text, 0
        return "frequent", "", state.frequent_count

    def _get_axes(self) -> tuple[compute.AxisSpec, compute.AxisSpec]:
        state = self.state
        if state.method == "words":
            return state.x_expression, state.y_expression
        return (state.x_component, state.y_component) if self._map_controls.method == "svd" else (0, 0)

    def _request_coloring(self, subset: WordSubset, clusters: Clusters | None) -> Coloring | None:
        mode = self._map_controls.color_mode
        if mode == "cluster":
            return self._cluster_coloring_task.request(clusters) if clusters else None
        word = self.workspace.view.selected_word if mode == "similarity" else ""
        return self._coloring_task.request(
            subset, mode, word, self.workspace.word_sets if mode == "sets" else ()
        )

    def _request_annotations(self, subset: WordSubset, layout: compute.MapLayout | None) -> Annotations:
        """Return the requested annotations or, until they are ready, those on screen for `layout`."""
        state = self.state
        view = self.workspace.view
        # `subset.embedding` may have a row for a word of several tokens, and would not exclude them.
        neighbor_words = self._neighbor_task.request(
            self.workspace.get_embedding(), view.selected_word if state.show_neighbors else ""
        )
        has_analogy = state.show_analogy and self._map_controls.method != "umap"  # UMAP keeps no offsets.
        analogy_words = self._analogy_task.request(subset.embedding, view.query if has_analogy else "")
        if neighbor_words is not None and analogy_words is not None:
            return Annotations(view.selected_word, neighbor_words, analogy_words)
        return self._frame.annotations if self._frame and self._frame.layout is layout else Annotations()

    def _refresh_table(self, frame: MapFrame, selection: Selection | None) -> None:
        state = self.state
        if not (selection and selection.indices is not None):
            self._table_task.reset()
            return
        title = tr("{count:,} selected", count=len(selection.indices))
        self._table_card.set_title(
            title, describe_selection(state, self._map_controls.filters.active_filters)
        )
        order = state.sort_column, state.is_sort_descending
        if not len(selection.indices):
            self._table_card.show_placeholder(tr("No word passes all the filters."))
        elif not (frame.layout and frame.clusters):
            self._table_card.show_placeholder(tr("The layout is converging…"))
        elif table := self._table_task.request(frame.layout.word_map, frame.clusters, selection, *order):
            self.draw_if_changed(self.table.show_table, table, *order)

    # Drawing.

    def _arrange_cards(
        self, has_legend: bool, has_extremes: bool, has_table: bool, plot_weight: float
    ) -> None:
        cards = (self._legend_card, 1), (self._extremes_card, 1.5), (self._table_card, 1.5)
        wide = split_horizontally(
            (self._plot_card, 1.4 if has_table else plot_weight), (split_vertically(*cards), 1)
        )
        narrow = split_vertically((self._plot_card, 2.4), (split_horizontally(*cards), 1))
        self.card_grid.arrange_cards(narrow if plot_weight < _MIN_PLOT_WEIGHT else wide, narrow)
        self.card_grid.set_card_visible(self._legend_card, has_legend)
        self.card_grid.set_card_visible(self._extremes_card, has_extremes and not has_table)
        self.card_grid.set_card_visible(self._table_card, has_table)

    def _draw_legend(self, coloring: Coloring, selection: Selection) -> None:
        self._legend_card.set_title(translate_name(coloring.title))
        self.legend.show_entries(
            coloring.entries, coloring.count_words(), coloring.count_words(selection.indices)
        )

    def _draw_frame(self, frame: MapFrame | None, positions: Floats) -> None:
        """Draw `frame`, or a sample of `positions` if it is None."""
        if frame is None:
            self._frame = None
            self.plot.show_drawing(create_sample_drawing(positions))
            return
        previous = self._frame
        # The canvas keeps its picture of the same `Points`, and the anchors of the same labels.
        points = self.plot.drawing.points if previous and previous.has_same_points(frame) else None
        is_clustering_same = previous and previous.clusters is frame.clusters
        area_labels = (
            self.plot.drawing.area_labels if is_clustering_same else create_area_labels(frame.clusters)
        )
        if previous and previous.positions is not positions:
            if previous.subset is frame.subset:
                self.plot.animate_from(None)
            elif previous.subset.embedding is frame.subset.embedding:
                self.plot.animate_from(previous.subset.find_indices(frame.subset.all_rows))
        self._frame = frame
        self.plot.set_zoom(self.state.zoom)
        drawing = create_drawing(frame, points or frame.create_points(), area_labels)
        self.plot.show_drawing(drawing, frame.layout.bounds if frame.layout else None)
        if frame.layout:
            headings = tr("Right"), tr("Left"), tr("Top"), tr("Bottom")
            groups = map(LinkGroup, headings, frame.layout.word_map.extreme_words, strict=False)
            self.extremes_list.show_groups([group for group in groups if group.labels])
            self.set_formula(*format_formula(frame.layout, frame.annotations.selected_word))
