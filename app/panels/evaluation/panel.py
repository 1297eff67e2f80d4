"""The open models side by side, scored on analogy questions and on similarity ratings."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QTimer
from PySide6.QtWidgets import QMenu

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.intents import OpenAsset, ShowAnalogy
from wordscope.app.model.states.evaluation import DatasetOptions, EvaluationState
from wordscope.app.panels.base.panel import Actions, Panel
from wordscope.app.panels.evaluation import view_model
from wordscope.app.panels.evaluation.compute import (
    AmbiguousDatasetError,
    DatasetFile,
    EvaluationResult,
    evaluate_models,
)
from wordscope.app.panels.evaluation.dialogs import ask_dataset_options
from wordscope.app.plots.plot import Plot
from wordscope.app.plots.scores import ScoreTable
from wordscope.app.plots.table import RecordTable
from wordscope.app.widgets.basics import escape_mnemonic
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.file_dialogs import ask_open_paths
from wordscope.core.analysis.evaluation.datasets import Question
from wordscope.core.analysis.evaluation.scores import AnalogyScores, SimilarityScores
from wordscope.core.embedding.expressions import format_analogy
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.resources import get_evaluation_paths


class EvaluationPanel(Panel[EvaluationState]):
    def build_ui(self) -> None:
        self._add_controls()
        self.analogy_table = ScoreTable()
        self.similarity_table = ScoreTable()
        self.item_table = RecordTable()
        self.plot = Plot()
        self.analogy_table.item_clicked.connect(self._on_score_clicked)
        self.similarity_table.item_clicked.connect(self._on_score_clicked)
        self.item_table.item_clicked.connect(self._open_question)
        self.plot.item_clicked.connect(self._select_pair)
        self.plot.zoom_changed.connect(self.bind_state(EvaluationState.zoom).set)
        analogy_card = self.create_card(
            self.analogy_table, tr("Analogies"), hint=tr("click a row to list its questions")
        )
        similarity_card = self.create_card(
            self.similarity_table, tr("Word similarity"), tr("correlation with ratings")
        )
        self._item_card = self.create_card(self.item_table)
        self._plot_card = self.create_card(self.plot)
        self.card_grid.arrange_cards(
            split_horizontally(
                (split_vertically((analogy_card, 3), (self._item_card, 2)), 7),
                (split_vertically((similarity_card, 1), (self._plot_card, 2.7)), 6),
            ),
            split_vertically(
                (analogy_card, 3),
                (similarity_card, 1.5),
                (split_horizontally((self._item_card, 2), (self._plot_card, 1)), 2.6),
            ),
        )
        self._evaluation_task = self.create_task(Message("Evaluating"), evaluate_models)
        self._listed_questions: list[Question] = []
        self._is_opening_file = False  # Whether an ambiguous file opens its question without a click.
        self._file_watcher = QFileSystemWatcher(self)
        self._file_watcher.fileChanged.connect(self.request_refresh)
        self._file_watcher.directoryChanged.connect(
            self.request_refresh
        )  # Editors save by replacing the file.

    def _add_controls(self) -> None:
        self.input_binding = self.bind_state(EvaluationState.analogies_path)
        self._add_dataset_choice(
            self.input_binding,
            self.bind_state(EvaluationState.analogies_options),
            tr("Analogies"),
            tr("Four words per line, under category lines such as “: capitals”."),
            tr("Open questions"),
        )
        self._add_dataset_choice(
            self.bind_state(EvaluationState.similarity_path),
            self.bind_state(EvaluationState.similarity_options),
            tr("Similarity"),
            tr("Two words and a rating per line."),
            tr("Open rated pairs"),
        )
        self.model_menu = QMenu(self)
        self.model_menu.aboutToShow.connect(self._populate_model_menu)
        model_button = self.controls.add_button(
            "models", tr("Models"), lambda: None, tr("The open models to score.")
        )
        model_button.setMenu(self.model_menu)
        popover = self.controls.add_popover()
        popover.add_number(
            self.bind_state(EvaluationState.vocabulary_limit),
            tr("Vocabulary limit"),
            1,
            10**8,
            tr("Use only this many of the most frequent words."),
            step=10_000,
        )
        popover.add_checkbox(
            self.bind_state(EvaluationState.include_correct), tr("List the correct answers too")
        )
        popover.add_text(
            self.bind_state(EvaluationState.encoding),
            tr("Encoding"),
            tr("Of your own files, such as utf-8 or cp1252."),
        )

    # Datasets and models.

    def _add_dataset_choice(
        self,
        path_binding: Binding[str],
        options_binding: Binding[DatasetOptions],
        title: str,
        tooltip: str,
        dialog_title: str,
    ) -> None:
        """Add a choice of the bundled dataset (""), the current path, and opening a file (None)."""

        def get_options() -> dict[str | None, str]:
            options: dict[str | None, str] = {"": tr("Bundled (model-labelled)")}
            if path := path_binding.get():
                options[path] = Path(path).name
            return options | {None: tr("Open a file…")}

        def select_option(option: str | None) -> None:
            if option is None:
                paths = ask_open_paths(self, dialog_title)
                self.controls.update_widgets()
                if not paths:
                    return
                option = str(paths[0])
            self._is_opening_file = True
            with self.workspace.batch_changes():
                path_binding.set(option)
                options_binding.set(DatasetOptions())

        binding = Binding[str | None](path_binding.name, path_binding.get, select_option)
        self.controls.add_choice(binding, title, get_options, tooltip)

    def _watch_dataset(self, stored_path: str, options: DatasetOptions, bundled_path: Path) -> DatasetFile:
        """Return the current version of the file, and refresh the panel whenever it changes."""
        if not stored_path:
            return DatasetFile(bundled_path)
        path = Path(stored_path)
        watcher = self._file_watcher
        for unwatched_path in {str(path), str(path.parent)} - {*watcher.files(), *watcher.directories()}:
            watcher.addPath(unwatched_path)
        try:
            status = path.stat()
        except OSError as error:
            raise InputError("“{path}” cannot be read: {reason}.", path=path, reason=error.strerror) from None
        return DatasetFile(path, self.state.encoding, (status.st_mtime_ns, status.st_size), options)

    def _is_evaluated(self, name: str) -> bool:
        return name == self.workspace.view.vectors or name not in self.state.excluded_models

    def _populate_model_menu(self) -> None:
        self.model_menu.clear()
        for asset in self.workspace.list_compatible_assets("vectors"):
            action = self.model_menu.addAction(escape_mnemonic(asset.title))
            action.setCheckable(True)
            action.setChecked(self._is_evaluated(asset.name))
            action.setEnabled(asset.name != self.workspace.view.vectors)
            action.triggered.connect(lambda _=False, name=asset.name: self._toggle_model(name))
        self.model_menu.addSeparator()
        self.model_menu.addAction(
            tr("Open a file…"), partial(self.workspace.request_command, OpenAsset("vectors"))
        )

    def _toggle_model(self, name: str) -> None:
        self.update_state(excluded_models=tuple(sorted({*self.state.excluded_models} ^ {name})))

    def _ask_dataset_options(self, error: AmbiguousDatasetError) -> None:
        binding = self.bind_state(
            EvaluationState.analogies_options if error.is_analogies else EvaluationState.similarity_options
        )
        if options := ask_dataset_options(self, error.choice, binding.get()):
            self._is_opening_file = True
            binding.set(options)

    def get_recovery_actions(self, error: Exception) -> Actions:
        if actions := super().get_recovery_actions(error):
            return actions
        if isinstance(error, AmbiguousDatasetError):
            actions[tr("Choose…")] = ask_options = partial(self._ask_dataset_options, error)
            if self._is_opening_file:
                QTimer.singleShot(0, self, ask_options)  # A dialog must not open during a refresh.
        self._is_opening_file = False
        if self.state.analogies_path:
            actions[tr("Use the bundled questions")] = lambda: self.update_state(analogies_path="")
        if self.state.similarity_path:
            actions[tr("Use the bundled pairs")] = lambda: self.update_state(similarity_path="")
        return actions

    # Clicks.

    def _on_score_clicked(self, cell: tuple[str | None, int | None]) -> None:
        row_key, model_index = cell
        result = self._evaluation_task.result
        with self.workspace.batch_changes():
            if row_key:
                self.update_state(row_key=row_key)
            if result and model_index is not None:
                self.workspace.activate_asset("vectors", result.model_names[model_index])

    def _open_question(self, row: int) -> None:
        if self._listed_questions:
            a, b, c, expected_word = self._listed_questions[row].words
            self.workspace.open_panel(ShowAnalogy(format_analogy(a, b, c), expected_word))

    def _select_pair(self, index: int) -> None:
        self.update_state(row_key=view_model.PAIRS_KEY)
        self.item_table.selectRow(index)

    # Refreshing.

    def refresh_lookup_notes(self) -> None:
        """The words come from the datasets, so `_draw_result` shows their notes."""

    def refresh_view(self) -> None:
        state = self.state
        workspace = self.workspace
        active_model = workspace.get_asset("vectors")
        models = tuple(
            asset for asset in workspace.list_compatible_assets("vectors") if self._is_evaluated(asset.name)
        )
        questions_path, pairs_path = get_evaluation_paths(workspace.has_chinese_vectors)
        result = self._evaluation_task.request(
            models,
            workspace.view.role,
            self._watch_dataset(state.analogies_path, state.analogies_options, questions_path),
            self._watch_dataset(state.similarity_path, state.similarity_options, pairs_path),
            state.vocabulary_limit,
        )
        if result:
            self._is_opening_file = False
            titles = [model.title for model in models]
            model_index = models.index(active_model)
            self.draw_if_changed(
                self._draw_result, result, titles, model_index, state.row_key, state.include_correct
            )
        self.plot.set_zoom(state.zoom)

    def _draw_result(
        self,
        result: EvaluationResult,
        titles: list[str],
        model_index: int,
        row_key: str,
        include_correct: bool,
    ) -> None:
        analogy_rows = view_model.create_analogy_rows(result.analogy_scores, result.shared_analogy_scores)
        similarity_rows = view_model.create_similarity_rows(
            result.similarity_scores, result.shared_similarity_scores
        )
        if all(row.key != row_key for row in analogy_rows + similarity_rows):
            row_key = view_model.ALL_QUESTIONS_KEY
        self.analogy_table.show_scores(titles, analogy_rows, (row_key, model_index))
        self.similarity_table.show_scores(titles, similarity_rows, (row_key, model_index))

        title = titles[model_index]
        analogies = result.analogy_scores[model_index]
        similarity = result.similarity_scores[model_index]
        self._plot_card.set_title(
            tr("Cosine against rating"), tr("{model}; rings mark the outliers", model=title)
        )
        self.plot.show_drawing(view_model.create_scatter_plot(similarity, model_index))
        if not similarity.answered_count:
            self._plot_card.show_placeholder(
                tr("Every pair has an out-of-vocabulary word. Open pairs that suit this model.")
            )
        self._draw_items(analogies, similarity, title, row_key, include_correct)
        self._draw_formula(analogies, similarity, title)
        notes = " ".join(map(tr, analogies.lookup_notes or similarity.lookup_notes))
        self.show_lookup_text(f"{title}: {notes}" if notes else "")

    def _draw_items(
        self,
        analogies: AnalogyScores,
        similarity: SimilarityScores,
        title: str,
        row_key: str,
        include_correct: bool,
    ) -> None:
        self._listed_questions = []
        subtitle = title
        hint = ""
        match row_key:
            case view_model.PAIRS_KEY:
                heading = tr("Rated pairs")
                records = view_model.create_pair_records(similarity)
            case view_model.SKIPPED_PAIRS_KEY:
                heading = tr("Skipped pairs")
                records = view_model.create_skipped_records(similarity.skip_report)
            case view_model.SKIPPED_QUESTIONS_KEY:
                heading = tr("Skipped questions")
                records = view_model.create_skipped_records(analogies.skip_report)
            case _:
                is_category = row_key != view_model.ALL_QUESTIONS_KEY
                category = row_key.removeprefix(view_model.CATEGORY_PREFIX) if is_category else None
                indices = [
                    index
                    for index, question in enumerate(analogies.questions)
                    if category in (None, question.category)
                    and (include_correct or not analogies.correct[index])
                ]
                self._listed_questions = [analogies.questions[index] for index in indices]
                if include_correct:
                    heading = tr("{count:,} answered", count=len(indices))
                else:
                    heading = tr("{count:,} incorrect", count=len(indices))
                subtitle = " · ".join(filter(None, (title, category)))
                hint = tr("click one to open it")
                records = view_model.create_question_records(analogies, indices)
        self._item_card.set_title(heading, subtitle, hint=hint)
        self.item_table.show_records(records)
        if row_key == view_model.ALL_QUESTIONS_KEY and not analogies.answered_count:
            self._item_card.show_placeholder(tr("Every question has an out-of-vocabulary word."))
        elif not records.row_count:
            self._item_card.show_placeholder(tr("There are none."))

    def _draw_formula(self, analogies: AnalogyScores, similarity: SimilarityScores, title: str) -> None:
        accuracy, spearman = (
            "?" if score is None else f"{score:.3f}" for score in (analogies.accuracy, similarity.spearman)
        )
        self.set_formula(
            rf"A = \frac{{{sum(analogies.correct)}}}{{{analogies.answered_count}}} = {accuracy}, \qquad "
            rf"\rho = \mathrm{{corr}}(\mathrm{{rank}}(r), \mathrm{{rank}}(\cos)) = {spearman}",
            tr(
                "{model}. A: accuracy on the answered questions; ρ: Spearman correlation; r: the ratings",
                model=title,
            ),
        )
