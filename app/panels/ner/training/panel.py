"""Trains a tagger while its loss and validation F1 are drawn, and sweeps the radius."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from msgspec import structs

from wordscope.app.i18n import tr
from wordscope.app.model.intents import SaveAsset, ShowErrors
from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.ner import TaggerOptions, TaggerRequest, TaggerTrainingState
from wordscope.app.model.view import View
from wordscope.app.model.workspace import MissingAssetError
from wordscope.app.panels.base.training import BaseTrainingPanel
from wordscope.app.panels.ner.shared import training
from wordscope.app.panels.ner.shared.training import RunRecord, TaggerRun, TrainingInputs
from wordscope.app.panels.ner.training import compute, view_model
from wordscope.app.panels.ner.training.compute import SweepScores
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.formula import format_operand
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.model.training import MIN_VOCABULARY_COVERAGE, EpochMetrics, TaggerSettings

_MAX_SWEEPS = 3
type Curves = tuple[TaggerRequest | None, Sequence[EpochMetrics]]


class TaggerTrainingPanel(BaseTrainingPanel[TaggerTrainingState, TaggerRequest, TaggerRun]):
    """The curves of a stored `run` or sweep are reproduced by training again, which adds no tagger."""

    def build_ui(self) -> None:
        self._displayed_request: TaggerRequest | None = None
        self._add_controls()
        self.loss_plot = Plot()
        self.f1_plot = Plot()
        self.sweep_plot = Plot()
        self.loss_card = self.create_card(self.loss_plot)
        self._f1_card = self.create_card(self.f1_plot)
        self._sweep_card = self.create_card(self.sweep_plot)
        curve_cards = (self.loss_card, 1), (self._f1_card, 1)
        self.card_grid.arrange_cards(
            split_horizontally((split_vertically(*curve_cards), 1), (self._sweep_card, 1)),
            split_vertically((split_horizontally(*curve_cards), 1), (self._sweep_card, 1)),
        )
        self._type_task = self.create_task(None, compute.list_entity_types)
        self._coverage_task = self.create_task(None, compute.compute_coverage)
        self._overlap_task = self.create_task(None, compute.is_any_validated_on_training, is_cached=False)
        self._stored_run_task = self.create_task(
            Message("Training"), compute.reproduce_epochs, error_card=self.loss_card, has_previews=True
        )
        self._sweep_tasks = [
            self.create_task(
                Message("Sweeping the radius"),
                compute.run_sweep,
                error_card=self._sweep_card,
                has_previews=True,
            )
            for _ in range(_MAX_SWEEPS)
        ]

    def _add_controls(self) -> None:
        controls = self.controls
        workspace = self.workspace
        options = TaggerSettings.get_options()
        dataset_binding = replace(
            self.bind_state(TaggerTrainingState.dataset_name),
            get=self._get_dataset_name,
            set=lambda name: self.update_state(dataset_name=name, run=None, sweeps=()),
        )
        tooltip = tr("The training data. The file that other panels evaluate on is a separate choice.")
        controls.add_asset_choice(dataset_binding, tr("Train on"), "labelled", tooltip, opens_in_place=True)
        validation_binding = replace(
            self.bind_state(TaggerOptions.validation_name), get=self._get_validation_name
        )
        controls.add_asset_choice(
            validation_binding,
            tr("Validate on"),
            "labelled",
            tr("The sentences that are scored after each epoch, and never trained on."),
            empty_title=tr("A fifth of the sentences"),
            opens_in_place=True,
        )
        controls.add_asset_choice(workspace.bind_view(View.vectors), tr("Vectors"), "vectors")
        for name in ("model", "radius", "combine"):
            controls.add_setting(self.bind_state(getattr(TaggerOptions, name)), options[name])
        popover = controls.add_popover()
        target_binding = replace(self.bind_state(TaggerOptions.target_type), get=self._get_target_type)
        popover.add_choice(target_binding, tr("Classes"), self._get_target_titles)
        popover.add_setting(
            self.bind_state(TaggerOptions.hidden),
            options["hidden"],
            visible_when=lambda: self.state.model == "neural",
        )
        for name in ("tune_vectors", "shapes", "characters", "epochs", "seed"):
            popover.add_setting(
                self.bind_state(getattr(TaggerOptions, name)), options[name], allow_auto=name == "epochs"
            )
        self.add_training_buttons()
        controls.add_button(
            "sweep", tr("Sweep the radius"), self._start_sweep, tr("Train once at each radius from 0 to 5.")
        )
        controls.add_button(
            "errors", tr("See its errors"), self._open_errors, visible_when=self._has_unsaved_tagger
        )
        save_tagger = partial(workspace.request_command, SaveAsset("tagger"))
        controls.add_button("save", tr("Save…"), save_tagger, visible_when=self._has_unsaved_tagger)

    def _get_dataset_name(self) -> str:
        return training.get_training_name(self.state)

    def _get_target_titles(self) -> dict[str, str]:
        types = self._type_task.result or ()
        return {"": tr("Every type (softmax)")} | {
            name: tr("{type} against the rest (sigmoid)", type=name) for name in types
        }

    def _get_target_type(self) -> str:
        types = self._type_task.result
        return "" if types and self.state.target_type not in types else self.state.target_type

    def _get_validation_name(self) -> str:
        name = self.state.validation_name
        return name if self.workspace.library.find_asset("labelled", name) else ""

    def _has_unsaved_tagger(self) -> bool:
        tagger = self.workspace.find_active_asset("tagger")
        return tagger is not None and tagger.is_unsaved and not self.is_training

    def _open_errors(self) -> None:
        request = self._displayed_request or self.create_request()
        self.workspace.open_panel(ShowErrors(request.validation_name or request.dataset_name))

    # Training.

    def create_request(self) -> TaggerRequest:
        view = self.workspace.view
        request = TaggerRequest(
            target_type=self._get_target_type(),
            validation_name=self._get_validation_name(),
            vectors_name=view.vectors,
            role=view.role,
            dataset_name=self._get_dataset_name(),
        )
        return structs.replace(
            request, **{name: getattr(self.state, name) for name in TaggerSettings.get_options()}
        )

    def _find_inputs(self, request: TaggerRequest | None) -> TrainingInputs | None:
        try:
            return TrainingInputs.from_request(self.workspace, request) if request else None
        except MissingAssetError:
            return None

    def create_training_function(self, request: TaggerRequest) -> Callable[[Progress], TaggerRun]:
        return partial(training.train_tagger, TrainingInputs.from_request(self.workspace, request))

    def add_trained_model(self, request: TaggerRequest, result: TaggerRun) -> Message:
        name = training.add_trained_tagger(self.workspace, result).name
        return Message("“{name}” is now open in every panel.", name=name)

    def _list_sweep_inputs(self) -> list[TrainingInputs]:
        """Return the inputs of the stored sweeps whose assets are open."""
        return list(filter(None, map(self._find_inputs, self.state.sweeps)))[-_MAX_SWEEPS:]

    def _start_sweep(self) -> None:
        default_radius = TaggerRequest().radius
        request = replace_fields(self.create_request(), radius=default_radius)
        for task in self._sweep_tasks:
            if task.error:
                task.reset()
        other_requests = [inputs.request for inputs in self._list_sweep_inputs() if inputs.request != request]
        self.update_state(sweeps=(*other_requests, request)[-_MAX_SWEEPS:])
        self.request_refresh()

    @property
    def can_cancel(self) -> bool:
        return (
            self.is_training
            or self._stored_run_task.is_running
            or any(task.is_running for task in self._sweep_tasks)
        )

    def cancel_training(self) -> None:
        """Cancel training, and remove the unfinished run and sweeps from the state."""
        sweeps = zip(self._list_sweep_inputs(), self._sweep_tasks, strict=False)
        self.update_state(
            run=None if self._stored_run_task.is_running else self.state.run,
            sweeps=tuple(inputs.request for inputs, task in sweeps if task.result),
        )
        super().cancel_training()

    # Drawing.

    def refresh_view(self) -> None:
        vectors = self.workspace.get_asset("vectors")
        dataset = self.workspace.get_asset("labelled", self._get_dataset_name())
        self._type_task.request(dataset)
        if (coverage := self._coverage_task.request(vectors, dataset)) is not None:
            warning = tr(
                "These vectors cover only {coverage:.0%} of the tokens. Choose others.", coverage=coverage
            )
            self.show_warning(warning if coverage < MIN_VOCABULARY_COVERAGE else "")
        self._displayed_request, epochs = self._request_curves()
        self.draw_if_changed(self._draw_curves, self._displayed_request, epochs)
        sweep_inputs = self._list_sweep_inputs()
        sweeps = [
            (inputs.request, task.request(inputs) or task.preview)
            for inputs, task in zip(sweep_inputs, self._sweep_tasks, strict=False)
        ]
        for task in self._sweep_tasks[len(sweep_inputs) :]:
            task.reset()
        is_inflated = self._overlap_task.request(tuple(sweep_inputs))
        self.draw_if_changed(self._draw_sweeps, sweeps, bool(is_inflated))

    def _request_curves(self) -> Curves:
        task = self._stored_run_task
        inputs = self._find_inputs(self.state.run)
        if self.is_training:
            if task.error:
                task.reset()
            return self.running_request, self.preview or ()
        record = self._find_displayed_record()
        if inputs and not record:
            return inputs.request, task.request(inputs) or task.preview or ()
        task.reset()
        return (record.request, record.epochs) if record else (None, ())

    def _find_displayed_record(self) -> RunRecord | None:
        """Return the record of the latest tagger of `run` or, without one, of a run that was stopped."""
        run = self.state.run
        for asset in reversed(self.workspace.library.list_assets("tagger")):
            if not (record := training.find_run_record(asset)):
                continue
            if record.is_stopped_early:
                is_current = asset.name == self.workspace.view.tagger and run is None
                if is_current and record.request.dataset_name == self._get_dataset_name():
                    return record
            elif record.request == run:
                return record
        return None

    def _draw_curves(self, request: TaggerRequest | None, epochs: Sequence[EpochMetrics]) -> None:
        if request is None or not epochs:
            self.loss_card.set_title(tr("Loss"))
            self._f1_card.set_title(tr("Validation F1"))
            self.loss_card.show_placeholder(
                tr("Training…") if request else tr("Choose the settings above, then press Train.")
            )
            self._f1_card.show_placeholder(" ")
            return
        losses = [epoch.loss for epoch in epochs]
        scores = [epoch.validation_f1 or 0 for epoch in epochs]
        descriptions = [training.describe_run(request)]
        if inputs := self._find_inputs(request):
            descriptions = [inputs.dataset.title, *descriptions, inputs.vectors.title]
        self.loss_card.set_title(tr("Loss {loss:.3f}", loss=losses[-1]), " · ".join(descriptions))
        subtitle = tr("inflated: all are training sentences")
        if epochs[-1].is_held_out:
            validation = inputs and (inputs.validation or inputs.dataset)
            name = validation.title if validation else request.validation_name or request.dataset_name
            subtitle = tr("on held-out sentences of {name}", name=name)
        self._f1_card.set_title(tr("Validation F1 {f1:.3f}", f1=scores[-1]), subtitle)
        self.loss_plot.show_drawing(
            *view_model.create_epoch_curve(losses, 1, tr("cross-entropy"), max(losses))
        )
        self.f1_plot.show_drawing(*view_model.create_epoch_curve(scores, 0, "F1", 1))
        self.set_formula(
            rf"J = -\frac{{1}}{{N}} \sum_t \log p(y_t \mid x_t) = {format_operand(losses[-1])}",
            tr("x is the window around token t and y its gold tag, in epoch {epoch}.", epoch=len(epochs)),
        )

    def _draw_sweeps(self, sweeps: list[tuple[TaggerRequest, SweepScores | None]], is_inflated: bool) -> None:
        subtitle = tr("inflated: all are training sentences") if is_inflated else ""
        self._sweep_card.set_title(
            tr("F1 by radius"), subtitle, hint=tr("Change a setting and sweep again to compare.")
        )
        if scored_sweeps := [(request, scores) for request, scores in sweeps if scores]:
            self.sweep_plot.show_drawing(*view_model.create_sweep_curves(scored_sweeps))
        elif sweeps:
            self._sweep_card.show_placeholder(tr("Sweeping…"))
        else:
            self._sweep_card.show_placeholder(tr("Press “Sweep the radius” to see how much context helps."))
