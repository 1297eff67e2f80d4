"""The controls and commands of the Errors panel."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.intents import SaveAsset, SaveReport, ShowComparison
from wordscope.app.model.states.ner import ErrorsMode, ErrorsState, Grouping
from wordscope.app.model.view import View
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.ner.errors.view_model import FILTER_TITLES
from wordscope.app.panels.ner.shared import predictors, training
from wordscope.app.widgets.file_dialogs import ask_save_path
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.tagging.inspection.export import save_predictions
from wordscope.core.tagging.model.evaluation import ErrorAnalysis


class ErrorsControls(Panel[ErrorsState]):
    analysis: ErrorAnalysis | None = None  # Of the chosen predictor on the chosen file, once it is ready.

    def add_controls(self) -> None:
        self._export_runner = JobRunner(self.workspace.jobs)
        self._training_runner = JobRunner(self.workspace.jobs)
        self._add_source_controls()
        self._add_filter_controls()
        self._add_buttons()

    def _has_file_predictions(self) -> bool:
        return predictors.has_file_predictions(self.workspace)

    def _add_source_controls(self) -> None:
        controls = self.controls
        workspace = self.workspace
        modes: dict[ErrorsMode, str] = {
            "errors": tr("Errors"),
            "slices": tr("Slices"),
            "compare": tr("Compare"),
            "audit": tr("Audit labels"),
        }
        mode_binding = replace(
            self.bind_state(ErrorsState.mode), set=lambda mode: self.update_state(mode=mode, selection=())
        )
        controls.add_segments(mode_binding, "", modes)
        tooltip = tr("The sentences to evaluate on. This choice does not affect training.")
        controls.add_asset_choice(workspace.bind_view(View.labelled), tr("Sentences"), "labelled", tooltip)
        offers_file = self._has_file_predictions
        uses_file = self.bind_state(ErrorsState.use_file_predictions)
        self.predictor_binding = predictors.bind_predictor(workspace, uses_file, offers_file)
        predictors.add_predictor_choice(
            self, self.predictor_binding, tr("Model"), offers_file, lambda: self.state.mode != "audit"
        )
        baseline_binding = replace(self.bind_state(ErrorsState.baseline), get=self.get_baseline_name)
        predictors.add_predictor_choice(
            self, baseline_binding, tr("Baseline"), offers_file, lambda: self.state.mode == "compare"
        )

    def get_baseline_name(self) -> str:
        name = self.predictor_binding.get()
        return predictors.choose_second_predictor(
            self.workspace, name, self.state.baseline, self._has_file_predictions()
        )

    def _add_filter_controls(self) -> None:
        controls = self.controls
        controls.add_choice(
            self.bind_state(ErrorsState.outcome),
            "",
            {outcome: tr(title) for outcome, title in FILTER_TITLES.items()},
            tr("A missed entity overlaps no prediction. A spurious one overlaps no gold entity."),
            visible_when=lambda: self.state.mode in ("errors", "slices"),
        )
        groupings: dict[Grouping, str] = {
            "text": tr("By text"),
            "confusion": tr("By confusion"),
            "outcome": tr("By outcome"),
        }
        grouping_binding = replace(
            self.bind_state(ErrorsState.grouping),
            set=lambda grouping: self.update_state(grouping=grouping, group_key=()),
        )
        tooltip = tr("How the listed cases are grouped and counted.")
        controls.add_choice(
            grouping_binding, "", groupings, tooltip, visible_when=lambda: self.state.mode == "errors"
        )
        hint = tr("Search sentences")
        controls.add_text(self.bind_state(ErrorsState.query), "", hint, placeholder=hint, char_width=15)
        controls.add_button(
            "clear_filter", tr("Clear filter"), self.clear_filter, visible_when=self.has_filter
        )
        controls.add_checkbox(
            self.bind_state(ErrorsState.include_training_sentences),
            tr("Include training sentences"),
            visible_when=lambda: (
                self.analysis and 0 < self.analysis.training_sentence_count < len(self.analysis.sentences)
            ),
        )

    def has_filter(self) -> bool:
        state = self.state
        filters = {"errors": state.confusion_cell or state.group_key, "slices": state.slice_key}
        return bool(state.query or filters.get(state.mode))

    def clear_filter(self) -> None:
        self.update_state(confusion_cell=(), group_key=(), slice_key="", query="", outcome="mistakes")

    def _add_buttons(self) -> None:
        controls = self.controls
        workspace = self.workspace
        controls.add_button(
            "save_tags",
            tr("Save tags"),
            partial(workspace.request_command, SaveAsset("labelled")),
            tr("Write the corrected tags to the file. Nothing else in it changes."),
            visible_when=lambda: (dataset := workspace.find_active_asset("labelled")) and dataset.is_unsaved,
        )
        controls.add_button(
            "retrain",
            tr("Retrain"),
            self._start_retraining,
            tr("Train the tagger again with its settings and its data's current tags, then compare the two."),
            is_primary=True,
            visible_when=self._can_retrain,
        )
        button = controls.add_button(
            "export", tr("Export…"), lambda: self._show_export_menu(), visible_when=lambda: self.analysis
        )
        self.export_menu = QMenu(button)
        self.export_menu.addAction(tr("Report as HTML…"), self._save_report)
        self.export_menu.addAction(tr("Predictions as CoNLL or CSV…"), self._export_predictions)

    def _show_export_menu(self) -> None:
        button = self.controls.widgets["export"]
        self.export_menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _save_report(self) -> None:
        if self.analysis:
            asset = predictors.get_predictor_asset(self.workspace, self.predictor_binding.get())
            self.workspace.request_command(SaveReport(self.analysis, asset.title if asset else ""))

    def _export_predictions(self) -> None:
        analysis = self.analysis
        path = ask_save_path(self, tr("Export predictions"), "predictions", "CoNLL (*.conll);;CSV (*.csv)")
        if path and analysis:
            status = Message("Saved {name}.", name=path.name)
            save = partial(save_predictions, path, analysis)
            self._export_runner.start(Message("Saving"), save, lambda _: self.workspace.show_status(status))

    def _can_retrain(self) -> bool:
        tagger = self.workspace.library.find_asset("tagger", self.predictor_binding.get())
        return bool(tagger and tagger.is_packable and not tagger.is_bundled and not self._training_runner.job)

    def _start_retraining(self) -> None:
        workspace = self.workspace
        previous = workspace.get_asset("tagger")
        try:
            inputs = training.create_retraining_inputs(workspace, previous)
        except InputError as error:
            workspace.jobs.failed.emit(error)
            return

        def show_comparison(run: training.TaggerRun) -> None:
            with workspace.batch_changes():
                training.add_trained_tagger(workspace, run)
                workspace.open_panel(ShowComparison(previous.name))

        self._training_runner.start(
            Message("Training on {name}", name=inputs.dataset.name),
            partial(training.train_tagger, inputs),
            show_comparison,
            on_finished=self.request_refresh,
        )
        self.request_refresh()
