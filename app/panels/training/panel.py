"""Trains vectors on a corpus, and shows their loss, projection and neighbors during training."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.intents import SaveAsset, ShowPanel
from wordscope.app.model.library import Asset
from wordscope.app.model.states.training import MethodName, SettingOverrides, SettingValue, TrainingState
from wordscope.app.model.view import View
from wordscope.app.panels.base.panel import Actions, format_word_list
from wordscope.app.panels.base.training import BaseTrainingPanel
from wordscope.app.panels.training import view_model
from wordscope.app.panels.training.view_model import RunStatus
from wordscope.app.plots.links import LinkList
from wordscope.app.plots.metrics import MetricRow
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.controls import Controls
from wordscope.core.analysis.training_monitor import (
    MAX_MONITORED_WORDS,
    TrainingFrame,
    TrainingMonitor,
    TrainingPlan,
    WordCategories,
    create_training_plan,
)
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import split_words
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.training import METHODS, train_vectors
from wordscope.core.training.settings import COMMON_SETTING_NAMES, TrainingSettings

_OPTIONS = TrainingSettings.get_options()
_BAR_SETTING_NAMES = ("dim", "window", "epochs", "document")


class _Request(NamedTuple):
    corpus_name: str
    corpus_title: str
    method: MethodName
    overrides: SettingOverrides


def _create_plan(
    corpus: Asset, method: MethodName, overrides: SettingOverrides, progress: Progress
) -> TrainingPlan:
    return create_training_plan(corpus.value, method, progress, **dict(overrides))


def _train_embedding(corpus: Asset, request: _Request, progress: Progress) -> Embedding:
    settings = dict[str, Any](request.overrides)
    return train_vectors(corpus.value, request.method, progress=progress, **settings).warm_caches()


def _create_frame(
    monitor: TrainingMonitor,
    embedding: Embedding,
    words: tuple[str, ...],
    categories: WordCategories,
    _: Progress,
) -> TrainingFrame:
    return monitor.create_frame(embedding, words, categories)


class TrainingPanel(BaseTrainingPanel[TrainingState, _Request, Embedding]):
    def build_ui(self) -> None:
        self._monitor = TrainingMonitor()
        self._settings: dict[
            str, Any
        ] = {}  # Of the latest plan, so that the controls stay while the next is made.
        self._speeds_by_model: dict[str, float] = {}
        self._add_controls()
        self.corpus_metrics = MetricRow()
        self.run_metrics = MetricRow()
        self.neighbor_list = LinkList()
        self.projection_plot = Plot(equal_aspect=True, show_ticks=False)
        self.curve_plot = Plot()
        self.frequency_plot = Plot(log_x=True)
        self.projection_plot.zoom_changed.connect(self.bind_state(TrainingState.zoom).set)
        self.neighbor_list.item_clicked.connect(self.workspace.select_word)
        self._corpus_card = self.create_card(self.corpus_metrics)
        self._run_card = self.create_card(self.run_metrics)
        self._projection_card = self.create_card(self.projection_plot)
        self._curve_card = self.create_card(self.curve_plot)
        self._frequency_card = self.create_card(
            self.frequency_plot, tr("Word frequencies"), tr("grey is below the minimum count")
        )
        neighbor_card = self.create_card(
            self.neighbor_list, tr("Monitored words"), tr("their nearest neighbours")
        )
        curves = split_vertically((self._curve_card, 1), (self._frequency_card, 1))
        sidebar = split_vertically((curves, 1), (neighbor_card, 1))
        self.card_grid.arrange_cards(
            split_horizontally(
                (split_vertically((self._corpus_card, 1), (self._projection_card, 5.4)), 6),
                (split_vertically((self._run_card, 1), (curves, 2.4), (neighbor_card, 3)), 5),
            ),
            split_vertically(
                (self._corpus_card, 1),
                (self._run_card, 1),
                (split_horizontally((self._projection_card, 3), (sidebar, 2)), 6),
            ),
        )
        self._plan_task = self.create_task(Message("Reading the corpus"), _create_plan)
        self._frame_task = self.create_task(None, _create_frame, is_cached=False)

    def _add_controls(self) -> None:
        controls = self.controls
        controls.add_asset_choice(self.workspace.bind_view(View.corpus), tr("Corpus"), "corpus")
        methods: dict[Any, str] = {name: tr(method.title) for name, method in METHODS.items()}
        controls.add_choice(
            Binding("method", lambda: self.state.method, self._set_method), tr("Method"), methods
        )
        for name in _BAR_SETTING_NAMES:
            self._add_setting(controls, name)
        popover = controls.add_popover(tr("Settings"))
        for name in _OPTIONS:
            if name not in _BAR_SETTING_NAMES:
                self._add_setting(popover, name)
        popover.add_button(
            "defaults",
            tr("Restore defaults"),
            self._clear_overrides,
            tr("The default of a setting depends on the method and the size of the corpus."),
            visible_when=lambda: self.state.overrides,
        )
        self.add_training_buttons()
        self.input_binding = self.bind_state(TrainingState.monitored_words)
        tooltip = tr("Up to {count} words whose neighbours are shown.", count=MAX_MONITORED_WORDS)
        self._words_edit = controls.add_text(self.input_binding, tr("Monitor"), tooltip, char_width=22)
        show_evaluation = partial(self.workspace.open_panel, ShowPanel("evaluate"))
        controls.add_button(
            "evaluate", tr("Evaluate"), show_evaluation, visible_when=self._find_trained_model
        )
        controls.add_button("save", tr("Save…"), self._save_model, visible_when=self._find_trained_model)

    # Settings. The controls show the effective values, and the state stores those that the user changed.

    def _add_setting(self, controls: Controls, name: str) -> None:
        binding = Binding(name, partial(self._get_setting, name), partial(self._set_setting, name))
        controls.add_setting(binding, _OPTIONS[name], visible_when=lambda: name in self._settings)

    def _get_setting(self, name: str) -> SettingValue | None:
        fallback = False if _OPTIONS[name].value_type is bool else None
        return dict(self.state.overrides).get(name, self._settings.get(name, fallback))

    def _set_setting(self, name: str, value: SettingValue | None) -> None:
        if value is not None and value != self._get_setting(name):
            self.update_state(overrides=tuple((dict(self.state.overrides) | {name: value}).items()))

    def _set_method(self, method: MethodName) -> None:
        """Select `method`, which is a preset: only the overrides that are common to all methods stay."""
        if method != self.state.method:
            overrides = tuple(pair for pair in self.state.overrides if pair[0] in COMMON_SETTING_NAMES)
            self.update_state(method=method, overrides=overrides)

    def _clear_overrides(self) -> None:
        self.update_state(overrides=())

    def get_recovery_actions(self, error: Exception) -> Actions:
        actions = super().get_recovery_actions(error)
        if not actions and self.state.overrides:
            actions[tr("Restore defaults")] = self._clear_overrides
        return actions

    # Training.

    def create_request(self) -> _Request:
        corpus = self.workspace.find_active_asset("corpus")
        title = corpus.title if corpus else ""
        return _Request(self.workspace.view.corpus, title, self.state.method, self.state.overrides)

    def create_training_function(self, request: _Request) -> Callable[[Progress], Embedding]:
        return partial(_train_embedding, self.workspace.get_asset("corpus", request.corpus_name), request)

    def add_trained_model(self, request: _Request, result: Embedding) -> Message:
        base_name = f"{tr(METHODS[request.method].title)} · {request.corpus_title}"
        name = self.workspace.add_trained_model("vectors", base_name, result).name
        if self.preview:
            self._speeds_by_model[name] = self.preview.words_per_second
        self.update_state(model_name=name, model_corpus_name=request.corpus_name)
        return Message("“{name}” is now open in every panel.", name=name)

    def _find_trained_model(self) -> Asset | None:
        """Return the last trained vectors, if they are open and their corpus is the active one."""
        if self.is_training or self.state.model_corpus_name != self.workspace.view.corpus:
            return None
        return self.workspace.library.find_asset("vectors", self.state.model_name)

    def _save_model(self) -> None:
        self.workspace.activate_asset("vectors", self.state.model_name)
        self.workspace.request_command(SaveAsset("vectors"))

    # Drawing.

    def refresh_view(self) -> None:
        state = self.state
        corpus = self.workspace.get_asset("corpus")
        self.draw_if_changed(self._corpus_card.set_title, corpus.title)
        if (plan := self._plan_task.request(corpus, state.method, state.overrides)) is None:
            return
        self._settings = plan.settings
        self.draw_if_changed(self._draw_plan, plan)
        status, embedding = self._get_status_and_embedding(plan)
        self.draw_if_changed(self._draw_status, status)
        words = split_words(state.monitored_words, embedding.vocabulary) or plan.suggested_words
        categories = tuple((word_set.name, word_set.words) for word_set in self.workspace.word_sets)
        if frame := self._frame_task.request(self._monitor, embedding, tuple(words), categories):
            self.draw_if_changed(self._draw_frame, frame, status.is_finished)
        self.projection_plot.set_zoom(state.zoom)

    def _get_status_and_embedding(self, plan: TrainingPlan) -> tuple[RunStatus, Embedding]:
        if model := self._find_trained_model():
            status = RunStatus.from_model(model, self._speeds_by_model.get(model.name))
            return status, model.get_embedding(self.workspace.view.role)
        if self.running_request is None:
            status = RunStatus(
                tr("Not trained yet"), tr("random initialisation"), self.state.method, plan.settings
            )
            return status, plan.initial_embedding
        method = self.running_request.method
        title = tr(METHODS[method].title)
        if (snapshot := self.preview) is None:
            return RunStatus(title, tr("preparing…"), method, plan.settings, 0), plan.initial_embedding
        status = RunStatus(
            title,
            tr("training…"),
            method,
            plan.settings,
            snapshot.fraction,
            snapshot.words_per_second,
            snapshot.losses,
        )
        return status, snapshot.embedding

    def _draw_plan(self, plan: TrainingPlan) -> None:
        self.corpus_metrics.show_metrics(view_model.create_corpus_metrics(plan))
        self.frequency_plot.show_drawing(view_model.create_frequency_drawing(plan))
        self._words_edit.setPlaceholderText(", ".join(plan.suggested_words))

    def _draw_status(self, status: RunStatus) -> None:
        self._run_card.set_title(status.title, status.subtitle)
        self.run_metrics.show_metrics(view_model.create_run_metrics(status))
        self.set_formula(*view_model.format_objective(status))
        has_curve = bool(status.losses or status.singular_values)
        self.card_grid.set_card_visible(self._curve_card, has_curve)
        self.card_grid.set_card_visible(self._frequency_card, not has_curve)
        if status.losses:
            drawing = view_model.create_curve_drawing(status.losses, tr("epoch"), tr("loss"))
            self._curve_card.set_title(tr("Loss"), tr("lower is better"))
            self.curve_plot.show_drawing(
                drawing, (0, status.settings.get("epochs", 1), *drawing.compute_bounds()[2:])
            )
        elif status.singular_values:
            positions = list(enumerate(status.singular_values, 1))
            self._curve_card.set_title(tr("Singular values"), tr("an SVD has no loss curve"))
            self.curve_plot.show_drawing(
                view_model.create_curve_drawing(positions, tr("dimension"), tr("value"))
            )

    def _draw_frame(self, frame: TrainingFrame, is_finished: bool) -> None:
        subtitle = tr("colours are not used in training") if frame.category_names else tr("frequent words")
        self._projection_card.set_title(tr("Projection during training"), subtitle)
        drawing = view_model.create_projection_drawing(frame)
        self.projection_plot.show_drawing(drawing, view_model.compute_projection_bounds(drawing))
        self.neighbor_list.show_groups(view_model.create_neighbor_groups(frame))
        if is_finished or not frame.unknown_words:
            self.show_unknown_words(frame.unknown_words)
        else:
            words = format_word_list(frame.unknown_words)
            self.show_warning(tr("Too rare to monitor until training ends: {words}", words=words))
