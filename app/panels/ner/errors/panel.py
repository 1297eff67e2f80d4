"""A predictor's scores on labelled sentences, a list of cases, and the editor of the selected case."""

from PySide6.QtGui import QResizeEvent

from wordscope.app.i18n import tr
from wordscope.app.model.intents import InspectToken
from wordscope.app.model.library import Asset
from wordscope.app.model.states.ner import GOLD_OR_RUNNER_UP, SORT_ORDERS, SortColumn
from wordscope.app.panels.ner.errors import compute, view_model
from wordscope.app.panels.ner.errors.compute import Audit, CaseList
from wordscope.app.panels.ner.errors.controls import ErrorsControls
from wordscope.app.panels.ner.errors.summary import SummaryCards
from wordscope.app.panels.ner.shared.case_table import CaseTable
from wordscope.app.panels.ner.shared.editor import CaptionedPrediction, SentenceEditor
from wordscope.app.panels.ner.shared.predictors import FILE_PREDICTIONS, DatasetKey, get_predictor_asset
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.tagging.diagnosis.comparison import PredictorComparison
from wordscope.core.tagging.model.evaluation import ErrorAnalysis
from wordscope.core.tagging.model.predictor import TaggedText

_MIN_WIDE_PIXELS = 720  # For three cards in a row.


def _list_predictions(source: ErrorAnalysis | PredictorComparison | Audit) -> list[CaptionedPrediction]:
    if isinstance(source, Audit):
        return [("", source.prediction)]
    analyses = (
        {"": source}
        if isinstance(source, ErrorAnalysis)
        else {tr("baseline"): source.baseline, tr("model"): source.candidate}
    )
    return [
        (caption, TaggedText(analysis.sentences, analysis.predicted, analysis.confidence))
        for caption, analysis in analyses.items()
    ]


class ErrorsPanel(ErrorsControls):
    def build_ui(self) -> None:
        self.cases: CaseList | None = None  # The list on screen, which stays during a correction.
        self._columns: list[SortColumn] = []
        self._clicked_row = 0
        self._is_narrow = False
        self._list_key: object = None
        self._source_key: object = None
        self.add_controls()
        self._add_cards()
        self._prediction_task = self.create_task(Message("Tagging"), compute.run_predictor)
        self._baseline_task = self.create_task(Message("Tagging"), compute.run_predictor)
        self._fold_task = self.create_task(Message("Cross-validating"), compute.cross_validate)
        listing = Message("Listing")
        self._score_task = self.create_task(listing, compute.score_predictions, is_cached=False)
        self._filter_task = self.create_task(listing, compute.filter_cases, is_cached=False)
        self._slice_task = self.create_task(listing, compute.compute_slices, is_cached=False)
        self._error_task = self.create_task(listing, compute.list_errors, is_cached=False)
        self._comparison_task = self.create_task(listing, compute.compare_predictions, is_cached=False)
        self._change_task = self.create_task(listing, compute.list_changes, is_cached=False)
        self._ranking_task = self.create_task(listing, compute.rank_issues, is_cached=False)
        self._issue_task = self.create_task(listing, compute.list_issues, is_cached=False)

    def _add_cards(self) -> None:
        self.summary = summary = SummaryCards(self)
        self.editor = editor = SentenceEditor(self)
        self.case_table = table = CaseTable(editor)
        self._case_card = self.create_card(table)
        self._arrange_cards()
        summary.confusion_heatmap.item_clicked.connect(self._on_cell_clicked)
        summary.group_chart.item_clicked.connect(
            lambda key: self.update_state(group_key=() if tuple(key) == self.state.group_key else tuple(key))
        )
        for chart in (summary.context_chart, summary.form_chart):
            chart.item_clicked.connect(
                lambda key: self.update_state(slice_key="" if key == self.state.slice_key else key)
            )
        summary.change_chart.item_clicked.connect(lambda change: self.update_state(change=change))
        table.horizontalHeader().setSectionsClickable(True)
        table.header_clicked.connect(self._sort_by_column)
        table.item_clicked.connect(self._select_case)
        editor.close_requested.connect(lambda: self.update_state(selection=()))
        editor.explanation_requested.connect(self._open_inspector)

    def _arrange_cards(self) -> None:
        wide, narrow = self.summary.create_splits(self.editor.card, self._case_card)
        self.card_grid.arrange_cards(narrow if self._is_narrow else wide, narrow)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (is_narrow := self.width() < _MIN_WIDE_PIXELS) != self._is_narrow:
            self._is_narrow = is_narrow
            self._arrange_cards()
            self.request_refresh()

    # Input.

    def _list_types(self) -> list[str]:
        return [*self.analysis.comparison.types, ""] if self.analysis else []

    def _find_selected_cell(self) -> tuple[int, int] | None:
        types = self._list_types()
        cell = self.state.confusion_cell
        if self.state.mode == "errors" and len(cell) == 2 and {*cell} <= {*types}:
            return types.index(cell[0]), types.index(cell[1])
        return None

    def _on_cell_clicked(self, cell: tuple[int, int]) -> None:
        if cell == self._find_selected_cell():
            self.clear_filter()
        elif types := self._list_types():
            self.update_state(
                confusion_cell=tuple(types[index] for index in cell), outcome="all", group_key=()
            )

    def _sort_by_column(self, index: int) -> None:
        column = self._columns[index]
        sorted_column, was_descending = self._order
        is_descending = not was_descending if column == sorted_column else column == "confidence"
        self.update_state(order=f"-{column}" if is_descending else column)

    def _select_case(self, row: int) -> None:
        if self.cases:
            self._clicked_row = row
            self.case_table.mark_row(row)
            token_count = len(self.workspace.get_asset("labelled").value.sentences.token_ids)
            self.update_state(selection=(*self.cases.spans[row].tolist(), token_count))

    def _find_selected_span(self, dataset: Asset) -> slice | None:
        match self.state.selection:
            case (start, stop, count) if 0 <= start < stop <= count == len(dataset.value.sentences.token_ids):
                return slice(start, stop)
        return None

    def _open_inspector(self, token_index: int) -> None:
        if self.state.mode != "audit":
            uses_file = self.predictor_binding.get() == FILE_PREDICTIONS
            self.workspace.open_panel(InspectToken(token_index, GOLD_OR_RUNNER_UP, uses_file))

    # Drawing.

    def release_results(self) -> None:
        super().release_results()
        self.analysis = self.cases = self._source_key = None

    def refresh_view(self) -> None:
        state = self.state
        dataset = self.workspace.get_asset("labelled")
        self._invalidate_stale_results(dataset)
        if state.mode == "audit":
            cases = self._request_issues(dataset)
        elif state.mode == "compare":
            cases = self._request_changes(dataset)
        else:
            cases = self._request_errors(dataset)
        if cases:
            self.draw_if_changed(self._draw_cases, cases, dataset)
        span = self._find_selected_span(dataset) if self.cases else None
        visible_cards = self.summary.list_cards(state.mode, span is not None, state.slice_key)
        if span and self._is_narrow:
            visible_cards = []
        if span or state.mode == "audit":
            visible_cards.append(self.editor.card)
        for card in (*self.summary.cards, self.editor.card):
            self.card_grid.set_card_visible(card, card in visible_cards)
        if self.cases:
            self.draw_if_changed(self._draw_selection, self.cases, dataset, span)
        analysis = self.analysis
        overlap = analysis and analysis.score.training_sentence_count and analysis.describe_training_overlap()
        self.show_warning(tr(overlap) if isinstance(overlap, Message) else "")

    def _invalidate_stale_results(self, dataset: Asset) -> None:
        """Blank the cards when the file or a model changes, so that no score shows under another's name."""
        mode = self.state.mode
        view = self.workspace.view
        models = (view.vectors, view.role) if mode == "audit" else (self.predictor_binding.get(),)
        key = mode, dataset.value.sentences, models, mode == "compare" and self.get_baseline_name()
        if key == self._source_key:
            return
        self._source_key = key
        self.analysis = self.cases = None
        self._drawn_inputs.clear()
        if (
            (focus_widget := self.focusWidget())
            and focus_widget.hasFocus()
            and self.card_grid.isAncestorOf(focus_widget)
        ):
            self.setFocus()  # Qt would move the focus of a hidden card to the search box.
        for task in self._error_cards:  # The error of another mode's task must not cover this one.
            if task.error:
                task.reset()
        for card in (*self.summary.list_cards(mode, False, ""), self.editor.card, self._case_card):
            card.set_title("")
            card.show_placeholder(" ")
        self._case_card.show_placeholder(tr("Cross-validating…") if mode == "audit" else tr("Tagging…"))

    @property
    def _order(self) -> compute.SortOrder:
        return SORT_ORDERS[self.state.order]

    def _request_predictions(self, dataset: Asset) -> ErrorAnalysis | None:
        tagger = get_predictor_asset(self.workspace, self.predictor_binding.get())
        return self._prediction_task.request(DatasetKey.from_asset(dataset), tagger)

    def _request_errors(self, dataset: Asset) -> CaseList | None:
        state = self.state
        summary = self.summary
        predictions = self._request_predictions(dataset)
        if not predictions or not (
            analysis := self._score_task.request(predictions, dataset.value, state.include_training_sentences)
        ):
            return None
        self.analysis = analysis
        self.set_formula(*view_model.format_score_formula(analysis.score))
        cell = self._find_selected_cell()
        grouping = state.grouping if state.mode == "errors" else None
        filtered = self._filter_task.request(analysis, state.outcome, cell, state.query.strip(), grouping)
        if state.mode == "slices":
            if not (slices := self._slice_task.request(analysis)):
                return None
            selected = next((item for item in slices.scores if item.key == state.slice_key), None)
            self.draw_if_changed(summary.draw_slices, analysis, slices, selected)
            if not filtered:
                return None
            return self._error_task.request(analysis, filtered.everything, selected, self._order)
        self.draw_if_changed(summary.draw_scores, analysis)
        summary.confusion_heatmap.mark_cells([cell] if cell else [])
        if not filtered:
            return None
        group = next((group for group in filtered.group_counts if group.key == state.group_key), None)
        self.draw_if_changed(summary.draw_groups, filtered, state.grouping, group)
        return self._error_task.request(analysis, group or filtered.everything, None, self._order)

    def _request_changes(self, dataset: Asset) -> CaseList | None:
        state = self.state
        if not (baseline_name := self.get_baseline_name()):
            raise InputError("A comparison needs a second model. Train a tagger, or open one under Baseline.")
        candidate = self._request_predictions(dataset)
        baseline_asset = get_predictor_asset(self.workspace, baseline_name)
        baseline = self._baseline_task.request(DatasetKey.from_asset(dataset), baseline_asset)
        if not baseline or not candidate:
            return None
        includes_training = state.include_training_sentences
        if not (
            comparison := self._comparison_task.request(baseline, candidate, dataset.value, includes_training)
        ):
            return None
        self.analysis = comparison.candidate
        self.set_formula(*view_model.format_score_formula(comparison.score))
        self.draw_if_changed(self.summary.draw_comparison, comparison, state.change)
        return self._change_task.request(comparison, state.change, state.query.strip(), self._order)

    def _request_issues(self, dataset: Asset) -> CaseList | None:
        workspace = self.workspace
        self._formula = None
        key = DatasetKey.from_asset(dataset)
        types = dataset.value.gold.types
        prediction = self._fold_task.request(key, types, workspace.get_asset("vectors"), workspace.view.role)
        if not prediction or not (audit := self._ranking_task.request(prediction, dataset.value)):
            return None
        return self._issue_task.request(audit, self.state.query.strip(), self._order)

    def _describe_list(self, count: int) -> str:
        state = self.state
        if state.mode == "audit":
            return tr("{count:,} possible label errors", count=count)
        if state.mode == "compare":
            return f"{tr(view_model.CHANGE_TITLES[state.change])}: {count:,}"
        if self._find_selected_cell():
            gold, predicted = (name or tr("none") for name in state.confusion_cell)
            return tr(
                "{count:,} with gold {gold}, predicted {predicted}",
                count=count,
                gold=gold,
                predicted=predicted,
            )
        return tr("{count:,} listed", count=count)

    def _draw_cases(self, cases: CaseList, dataset: Asset) -> None:
        self.cases = cases
        list_key = self._source_key, self.state.__replace__(selection=())
        self._columns, records = view_model.create_case_records(cases, dataset.value, self._order)
        self.case_table.replace_records(records, keeps_position=list_key == self._list_key)
        self._list_key = list_key
        subtitle = ""
        hint = tr("Click a row to correct it; double-click to explain it.")
        if self.state.mode == "audit":
            subtitle = tr("Suggested by taggers that did not see the sentence.")
            hint = tr("A accepts; Down goes to the next.")
        self._case_card.set_title(self._describe_list(len(cases.rows)), subtitle, hint=hint)
        if self.hasFocus():
            self.case_table.setFocus()
        if not len(cases.rows):
            self._case_card.show_placeholder(tr("Nothing of this kind. Choose another list or filter."))

    def _draw_selection(self, cases: CaseList, dataset: Asset, span: slice | None) -> None:
        self.case_table.mark_row(cases.find_row(span, self._clicked_row))
        self.editor.explain_button.setVisible(self.state.mode != "audit")
        if span:
            self.editor.show_sentence(dataset, span, _list_predictions(cases.source))
        else:
            self.editor.card.set_title(tr("Correct a label"))
            self.editor.card.show_placeholder(
                tr("Click a row below to see its sentence. Then accept the suggestion, or tag it yourself.")
            )
