"""The controls of the inspector."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtGui import QResizeEvent

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.intents import CorrectSpan
from wordscope.app.model.states.ner import (
    GOLD_OR_RUNNER_UP,
    RUNNER_UP,
    InspectorMode,
    InspectorState,
    TextSource,
)
from wordscope.app.model.view import View
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.ner.inspector.compute import (
    InspectorResult,
)
from wordscope.app.panels.ner.shared import predictors


class InspectorControls(Panel[InspectorState]):
    result: InspectorResult | None = None  # The latest, which stays while the next is computed.
    classes: Sequence[str] = ()  # Of the predictor of `result`; a file has none.

    def add_controls(self) -> None:
        self._add_text_controls()
        self._add_predictor_controls()
        self._add_mode_controls()

    def _add_token_reset[Value](self, binding: Binding[Value]) -> Binding[Value]:
        def set_value(value: Value) -> None:
            with self.workspace.batch_changes(coalesce=True):
                if value != binding.get():
                    binding.set(value)
                    self.update_state(token_index=None)

        return replace(binding, set=set_value)

    def _add_text_controls(self) -> None:
        controls = self.controls
        sources: dict[TextSource, str] = {"typed": tr("Typed"), "labelled": tr("From a file")}
        self._source_control = controls.add_segments(
            self._add_token_reset(self.bind_state(InspectorState.source)),
            "",
            sources,
            tr("Your own text, or sentences that have gold tags."),
        )
        self.input_binding = self._add_token_reset(self.bind_state(InspectorState.text))
        hint = tr("Type a sentence, or paste several paragraphs.")
        self.text_edit = controls.add_text(
            self.input_binding,
            "",
            hint,
            placeholder=hint,
            char_width=80,
            is_primary=True,
            visible_when=lambda: self.state.source == "typed",
        )
        self.text_edit.returnPressed.connect(self.setFocus)
        controls.add_asset_choice(
            self._add_token_reset(self.workspace.bind_view(View.labelled)),
            "",
            "labelled",
            tr("Labelled sentences"),
            visible_when=lambda: self.state.source == "labelled",
        )

    def _offers_file(self) -> bool:
        return self.state.source == "labelled" and predictors.has_file_predictions(self.workspace)

    def _add_predictor_controls(self) -> None:
        uses_file = self.bind_state(InspectorState.use_file_predictions)
        self.predictor_binding = predictors.bind_predictor(self.workspace, uses_file, self._offers_file)
        predictors.add_predictor_choice(self, self.predictor_binding, "", self._offers_file)
        self.controls.add_button(
            "correct",
            tr("Correct…"),
            self._open_editor,
            tr("Correct this sentence's gold tags."),
            visible_when=lambda: self.state.source == "labelled",
        )

    def _open_editor(self) -> None:
        asset = self.workspace.find_active_asset("labelled")
        if self.result and asset and asset.value.sentences is self.result.sentences:
            index = self.result.token_index
            start, stop, _ = asset.value.gold.find_entity(index) or (index, index + 1, "")
            selection = start, stop, len(self.result.sentences.token_ids)
            uses_file = self.predictor_binding.get() == predictors.FILE_PREDICTIONS
            self.workspace.open_panel(CorrectSpan(selection, uses_file))

    def _add_mode_controls(self) -> None:
        controls = self.controls
        modes: dict[InspectorMode, str] = {
            "why": tr("Why"),
            "classes": tr("All classes"),
            "what_if": tr("What if"),
            "compare": tr("Two models"),
            "training": tr("Training data"),
        }
        controls.add_segments(self.bind_state(InspectorState.mode), "", modes)
        controls.add_choice(
            self._bind_class(InspectorState.target_class),
            tr("Class"),
            lambda: {"": tr("predicted")} | {name: name for name in self.classes},
            tr("B begins an entity, I continues one, and O is outside any."),
            visible_when=lambda: self.classes and self.state.mode != "training",
        )
        controls.add_choice(
            self._bind_class(InspectorState.contrast_class),
            tr("Contrast with"),
            lambda: (
                {"": "—", RUNNER_UP: tr("runner-up"), GOLD_OR_RUNNER_UP: tr("gold")}
                | {name: name for name in self.classes}
            ),
            tr("Explain the log odds of two classes. If gold is the explained one, the runner-up is used."),
            visible_when=lambda: (
                self.classes
                and self.state.mode != "training"
                and (self.state.mode in ("why", "classes") or self.state.contrast_class)
            ),
        )
        self.control_bar.join_last_widgets()
        controls.add_choice(
            replace(
                self.bind_state(InspectorState.window_offset),
                get=lambda: self.result.replaced_offset if self.result else None,
            ),
            tr("Replace"),
            lambda: dict[int | None, str](self.result.window_words.items() if self.result else ()),
            visible_when=lambda: self.classes and self.state.mode == "what_if",
        )
        controls.add_text(
            self.bind_state(InspectorState.replacement),
            tr("with"),
            tr("Leave it empty to blank the word."),
            placeholder=tr("a blank"),
            visible_when=lambda: self.classes and self.state.mode == "what_if",
        )
        self.control_bar.join_last_widgets()
        second_binding = replace(self.bind_state(InspectorState.second_tagger), get=self.get_second_name)
        predictors.add_predictor_choice(
            self, second_binding, tr("against"), self._offers_file, lambda: self.state.mode == "compare"
        )
        controls.add_asset_choice(
            self.bind_state(InspectorState.training_name),
            tr("File"),
            "labelled",
            tr("A tagger recognizes its training sentences in any open file. For other models, choose it."),
            empty_title=tr("Automatic"),
            opens_in_place=True,
            visible_when=lambda: self.state.mode == "training",
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Keep the text field in the first row of controls.
        self.text_edit.setMaximumWidth(max(self.width() - self._source_control.sizeHint().width() - 20, 80))

    def _bind_class(self, field: str) -> Binding[str]:
        """Return a binding to `field` that reads as "" if the tagger has no such class."""
        binding = self.bind_state(field)
        return replace(
            binding,
            get=lambda: (
                binding.get() if binding.get() in (RUNNER_UP, GOLD_OR_RUNNER_UP, *self.classes) else ""
            ),
        )

    def get_second_name(self) -> str:
        name = self.predictor_binding.get()
        return predictors.choose_second_predictor(
            self.workspace, name, self.state.second_tagger, self._offers_file()
        )
