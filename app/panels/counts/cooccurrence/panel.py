"""A heatmap of counts, their reweighting, and its effect on the selected word's neighbors."""

from collections.abc import Sequence
from typing import Any

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.counts import CellMeasure, CooccurrenceState, WordScope
from wordscope.app.panels.base.rankings import create_match_bars
from wordscope.app.panels.counts.cooccurrence import compute, view_model
from wordscope.app.panels.counts.shared.base import CountsPanel, add_measure_control
from wordscope.app.panels.counts.shared.compute import CountsSource
from wordscope.app.plots.bars import BarChart
from wordscope.app.plots.concordance import ConcordanceLine, ConcordanceView
from wordscope.app.plots.heatmap import Heatmap, Matrix
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.analysis.counts.submatrix import MAX_WORDS
from wordscope.core.corpus.corpus import DOCUMENT_UNITS
from wordscope.core.counts.reweighting import ReweightingOptions
from wordscope.core.embedding.expressions import split_words
from wordscope.core.messages import Message


class CooccurrencePanel(CountsPanel[CooccurrenceState]):
    def build_ui(self) -> None:
        self._context_keys: Sequence[str] = ()  # The untranslated labels of the heatmap's columns.
        super().build_ui()
        self._add_controls()
        self.heatmap = Heatmap()
        self.concordance = ConcordanceView()
        self.neighbor_chart = BarChart()
        self.context_chart = BarChart()
        self._matrix_card = self.create_card(self.heatmap)
        self.passage_card = self.create_card(self.concordance)
        self._neighbor_card = self.create_card(self.neighbor_chart)
        self._context_card = self.create_card(self.context_chart)
        row_cards = (self._neighbor_card, 1), (self._context_card, 1)
        self.card_grid.arrange_cards(
            split_horizontally(
                (split_vertically((self._matrix_card, 5), (self.passage_card, 2)), 5),
                (split_vertically(*row_cards), 2),
            ),
            split_vertically(
                (self._matrix_card, 7), (self.passage_card, 2.5), (split_horizontally(*row_cards), 3.5)
            ),
        )
        self.card_grid.set_card_visible(self.passage_card, False)
        self.heatmap.item_clicked.connect(self._on_cell_clicked)
        self.heatmap.zoom_changed.connect(self.bind_state(CooccurrenceState.zoom).set)
        self._submatrix_task = self.create_task(Message("Arranging counts"), compute.select_submatrix)
        self._row_task = self.create_task(Message("Ranking"), compute.summarize_row)
        self._passage_task = self.create_task(
            Message("Finding passages"),
            compute.find_cell_passages,
            error_card=self.passage_card,
            is_cached=False,
        )
        self._breakdown_task = self.create_task(None, compute.explain_cell)

    def _add_controls(self) -> None:
        controls = self.controls
        scopes: dict[WordScope | None, str] = {
            "selected": tr("Selected word"),
            "frequent": tr("Most frequent"),
        }
        controls.add_segments(
            self.add_zoom_reset(Binding("scope", self._get_scope, self._set_scope)),
            "",
            scopes,
            tr("The selected word and its strongest contexts, or the most frequent words."),
        )
        controls.add_number(
            self.bind_with_zoom_reset(CooccurrenceState.word_count),
            "",
            2,
            MAX_WORDS,
            tr("The number of words."),
            step=100,
            visible_when=lambda: self._get_scope() == "frequent",
        )
        self.input_binding = self.bind_with_zoom_reset(CooccurrenceState.words)
        controls.add_word_edit(
            self.input_binding,
            tr("Words"),
            placeholder="ice steam water solid gas",
            char_width=22,
            multiple_words=True,
        )
        controls.add_segments(
            self.bind_with_zoom_reset(CooccurrenceState.by_document),
            "",
            {False: tr("By word"), True: tr("By document")},
            tr("A word-word matrix captures syntax and similarity. A term-document matrix captures topics."),
        )
        add_measure_control(controls, Binding("measure", self._get_measure, self._set_measure))
        options = ReweightingOptions.get_options()
        controls.add_setting(
            self.bind_state(CooccurrenceState.drop_function_words), options.pop("drop_function_words")
        )
        self.add_count_controls(self.bind_state, lambda: not self.state.by_document)
        units: dict[Any, str] = {unit: tr(title) for unit, title in DOCUMENT_UNITS.items()}
        controls.add_choice(
            self.bind_with_zoom_reset(CooccurrenceState.document_unit),
            tr("A document is a"),
            units,
            tr("A line, a block between blank lines, or a file."),
            visible_when=lambda: self.state.by_document,
        )
        controls.add_checkbox(
            self.bind_with_zoom_reset(CooccurrenceState.is_clustered),
            tr("Order by cluster"),
            tr("Put words with similar rows side by side."),
        )
        popover = controls.add_popover()
        for name, option in options.items():
            popover.add_setting(self.bind_state(getattr(CooccurrenceState, name)), option)

    def reset_zoom(self) -> None:
        self.update_state(zoom=())

    def _get_scope(self) -> WordScope | None:
        return None if self.state.words.strip() else self.state.scope

    def _set_scope(self, scope: WordScope | None) -> None:
        self.update_state(scope=scope or self.state.scope, words="")

    def _get_measure(self) -> CellMeasure | None:
        if self.state.ppmi:
            return "ppmi"
        if self.state.correlation:
            return None
        return "log" if self.state.log else "counts"

    def _set_measure(self, measure: CellMeasure | None) -> None:
        self.update_state(log=measure == "log", ppmi=measure == "ppmi", correlation=False)

    def _on_cell_clicked(self, indices: tuple[int, int]) -> None:
        if matrix := self.heatmap.matrix:
            cell = matrix.row_labels[indices[0]], self._context_keys[indices[1]]
            self.update_state(selected_cell=() if cell == self.state.selected_cell else cell)

    def refresh_view(self) -> None:
        state = self.state
        word = self.workspace.view.selected_word
        source = self.request_counts(
            [word, *split_words(state.words)], state.document_unit if state.by_document else ""
        )
        if source is None:
            return
        options = ReweightingOptions(
            **{name: getattr(state, name) for name in ReweightingOptions.get_options()}
        )
        reweighted = self.get_reweighted_counts(source, options)
        if summary := self._row_task.request(reweighted, word):
            self.draw_if_changed(self._draw_row_summary, summary, state.by_document)
        center_word = word if self._get_scope() == "selected" else None
        request = compute.SubmatrixRequest(state.words, center_word, state.word_count, state.is_clustered)
        if (result := self._submatrix_task.request(reweighted, request)) is None:
            return
        self.draw_if_changed(self._draw_matrix, result, state.by_document, source.corpus is not None)
        self.heatmap.set_zoom(state.zoom)
        submatrix = result.submatrix
        indices = submatrix.find_cell(*state.selected_cell) if len(state.selected_cell) == 2 else None
        self.heatmap.mark_cells([indices] if indices else [])
        self.card_grid.set_card_visible(self.passage_card, indices is not None)
        if indices:
            self._refresh_passages(source)
        else:
            self._passage_task.reset()
        if self.workspace.view.show_formulas and submatrix.values.size:
            row, column = indices or submatrix.find_largest_cell(word)
            labels = submatrix.row_labels[row], submatrix.column_labels[column]
            if breakdown := self._breakdown_task.request(reweighted, *labels):
                legend = tr("w = {word},   c = {context}", word=breakdown.word, context=breakdown.context)
                self.set_formula(view_model.format_cell_formula(breakdown), legend)

    def _refresh_passages(self, source: CountsSource) -> None:
        cell = self.state.selected_cell
        self.passage_card.title = " · ".join(map(view_model.format_context, cell))
        embedding = None if source.corpus else self.workspace.get_embedding()
        corpus_asset = self.workspace.find_active_asset("corpus")
        if result := self._passage_task.request(
            source, cell, self.state.document_unit, embedding, corpus_asset
        ):
            self.draw_if_changed(self._draw_passages, result)

    def _draw_matrix(self, result: compute.SubmatrixResult, by_document: bool, has_corpus: bool) -> None:
        subtitle = view_model.format_matrix_subtitle(result, by_document)
        hint = view_model.format_matrix_hint(result, has_corpus)
        self._matrix_card.set_title(view_model.format_matrix_title(result, by_document), subtitle, hint=hint)
        submatrix = result.submatrix
        labels = self._context_keys = submatrix.column_labels
        self.heatmap.show_matrix(
            Matrix(
                submatrix.values,
                submatrix.row_labels,
                list(map(view_model.format_context, labels)) if by_document else labels,
                tr(result.unit),
                color_limit=result.color_limit,
                linked_axes=(True, not by_document),
            )
        )
        self.show_uncounted_words(result.unknown_words)

    def _draw_row_summary(self, summary: compute.RowSummary, by_document: bool) -> None:
        self._neighbor_card.set_title(tr("Neighbours of {word}", word=summary.word), tr("cosine of rows"))
        self.neighbor_chart.show_bars(create_match_bars(summary.neighbors), (0, 1))
        if not summary.has_counts:
            message = tr("“{word}” has no counts here. Click a word of the matrix.", word=summary.word)
            self._neighbor_card.show_placeholder(message)
        elif not summary.neighbors:
            self._neighbor_card.show_placeholder(tr("No other word shares a context with it."))
        breakdown = summary.norm_breakdown
        subtitle = tr("Function words hold {fraction:.0%}.", fraction=breakdown.function_word_fraction)
        self._context_card.set_title(tr("Squared norm of its row"), "" if by_document else subtitle)
        self.context_chart.show_bars(view_model.create_context_bars(breakdown, by_document))
        self.card_grid.set_card_visible(self._context_card, bool(breakdown.top_contexts))

    def _draw_passages(self, result: compute.CellPassages) -> None:
        passages = result.passages or []
        if result.passages is None:
            subtitle = ""
        elif len(passages) == compute.MAX_PASSAGES:
            subtitle = tr("The first {count} passages", count=len(passages))
        else:
            subtitle = tr("Passages: {count}", count=len(passages))
        self.passage_card.set_title(" · ".join(result.cell), subtitle)
        self.concordance.show_lines(
            [ConcordanceLine(passage.words, passage.highlighted_indices) for passage in passages]
        )
        if result.passages is None:
            message = tr("The corpus of these counts is not open. Choose a corpus under “Counts of”.")
            self.passage_card.show_placeholder(message)
        elif not passages:
            self.passage_card.show_placeholder(tr("They never co-occur in this corpus."))
