"""The base class of panels: a state in the workspace, controls bound to it, tasks and cards."""

from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.jobs.task import Task
from wordscope.app.model.bundled import CHINESE_DEMO_NAME
from wordscope.app.model.intents import OpenAsset, PasteText
from wordscope.app.model.record import Replaceable, get_field_name
from wordscope.app.model.view import PanelKey
from wordscope.app.model.workspace import MissingAssetError, Workspace
from wordscope.app.panels.base.controls import PanelControls
from wordscope.app.plots.figure import Figure
from wordscope.app.widgets.basics import create_column, create_label, wrap_layout
from wordscope.app.widgets.cards import Card, CardGrid
from wordscope.app.widgets.flow import FlowBar
from wordscope.app.widgets.formula import Formula, FormulaView, typeset_formula
from wordscope.app.widgets.notice import Notice
from wordscope.core.embedding.expressions import replace_word
from wordscope.core.errors import Cancelled, InputError, MissingScriptError, UnknownWordError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.vocabulary import Vocabulary

type Actions = dict[str, Callable[[], object]]
_MAX_STEP_COUNT = 10_000
_MAX_LISTED_WORDS = 12
_MAX_DESCRIBED_WORDS = 1000


def format_word_list(words: Sequence[str]) -> str:
    """Join `words` with commas, truncating a long list."""
    ellipsis = "…" if len(words) > _MAX_LISTED_WORDS else ""
    return ", ".join(words[:_MAX_LISTED_WORDS]) + ellipsis


def _is_same_input(old: object, new: object) -> bool:
    """Compare like `==`, except that arrays, also inside containers and dataclasses, compare by identity."""
    if old is new:
        return True
    if isinstance(old, np.ndarray) or isinstance(new, np.ndarray):
        return False
    try:
        return bool(old == new)
    except ValueError:  # Distinct arrays inside a container have no truth value.
        return False


class Panel[State](QWidget):
    """A subclass implements `build_ui`, which creates controls, cards and tasks, and `refresh_view`.

    `refresh_view` is the only method that draws. It runs, never re-entrantly, when the workspace changes or
    a task delivers while the panel is visible. It requests each task's result, and passes those that are
    ready to `draw_if_changed`.
    """

    def __init__(self, workspace: Workspace, key: PanelKey) -> None:
        super().__init__()
        self.workspace = workspace
        self.key = key
        self.input_binding: Binding[str] | None = None  # The target of `wordscope render --input`.
        self.control_bar = FlowBar()
        self.controls = PanelControls(workspace, self.control_bar)
        self.card_grid = CardGrid()
        self.notice = Notice(self.card_grid)
        self.formula_view = FormulaView()
        self.warning_label = create_label(role="warning", wrap=True)
        self.lookup_label = create_label(role="muted", wrap=True)
        content_layout = create_column(
            (self.card_grid, 1), self.formula_view, self.lookup_label, self.warning_label, spacing=8
        )
        self.content = wrap_layout(content_layout)
        self.setLayout(create_column(self.control_bar, (self.content, 1), spacing=8))
        self.formula_view.hide()
        self.warning_label.hide()
        self.lookup_label.hide()

        self.all_cards: list[Card] = []  # Includes those that are not in use.
        self._figures: list[Figure] = []
        self._error_cards: dict[Task[*tuple[Any, ...], Any], Card | None] = {}  # Has every task.
        self._drawn_inputs: dict[object, tuple[object, ...]] = {}
        self._unknown_words: tuple[str, ...] = ()
        self._is_refreshing = False
        self._needs_refresh = False
        self._refresh_error: InputError | None = None
        self._displayed_error: Exception | None = None
        self._formula: Formula | None = None
        self._typeset_task = self.create_task(None, typeset_formula)
        self.build_ui()
        workspace.changed.connect(self.request_refresh)
        workspace.library.asset_closed.connect(self.release_results)

    def build_ui(self) -> None:
        raise NotImplementedError

    def refresh_view(self) -> None:
        """Bring the cards up to date. An `InputError` that it raises is shown over them."""
        raise NotImplementedError

    def advance_step(self, offset: int) -> bool:
        """Move a step-by-step panel by `offset` steps, and return whether it moved."""
        return False

    def finish_steps(self) -> None:
        """Move a step-by-step panel to the state that a handout prints."""
        with self.workspace.batch_changes():
            for _ in range(_MAX_STEP_COUNT):
                if not self.advance_step(1):
                    break

    # State.

    @property
    def state(self) -> State:
        state: State = getattr(self.workspace.view.panels, self.key)
        return state

    def update_state[**Fields](
        self: Panel[Replaceable[Fields, Any]], *args: Fields.args, **changes: Fields.kwargs
    ) -> None:
        """Change fields of the state."""
        state = self.state.__replace__(*args, **changes)
        self.workspace.set_view(self.workspace.view.replace_panel_state(self.key, state), coalesce=True)

    def bind_state[Value](self: Panel[Any], field: Value) -> Binding[Value]:
        """Return a binding to a field of the state, given as a class attribute such as `MapState.zoom`."""
        name = get_field_name(field)
        return Binding(
            name, lambda: getattr(self.state, name), lambda value: self.update_state(**{name: value})
        )

    @property
    def known_words(self) -> Container[str]:
        """The vocabulary of the active vectors; empty if they are not open."""
        asset = self.workspace.find_active_asset("vectors")
        return asset.value.vocabulary if asset else ()

    def get_lookup_vocabularies(self) -> dict[str, Vocabulary]:
        """Return the vocabularies in which the panel looks typed words up, by the title of their model."""
        asset = self.workspace.find_active_asset("vectors")
        return {asset.title: asset.value.vocabulary} if asset else {}

    def list_typed_words(self, vocabulary: Vocabulary) -> list[str]:
        return self.controls.list_typed_words(vocabulary)

    def find_known_word(self, token: str) -> str:
        """Return the word that a click on `token` selects, or "" if the vectors lack it."""
        return next((word for word in (token, token.lower()) if word in self.known_words), "")

    # Parts.

    def create_card(
        self,
        figure: QWidget,
        title: str = "",
        subtitle: str = "",
        *,
        hint: str = "",
        priority: int = 0,
        key: str = "",
    ) -> Card:
        """Wrap `figure` in a card, and link its labels to the selected word.

        Scenes store the card's `key`, which defaults to the name of the attribute that holds `figure`. To
        rename that attribute, declare the old name as `key`.
        """
        if isinstance(figure, Figure):
            figure.label_clicked.connect(self.workspace.select_word)
            self._figures.append(figure)
        card = Card(figure, title, subtitle, hint=hint, priority=priority)
        card.key = f"{self.key}/{key or self._find_attribute_name(figure) or len(self.all_cards)}"
        self.all_cards.append(card)
        return card

    def _find_attribute_name(self, figure: QWidget) -> str:
        for name, value in vars(self).items():
            if value is figure:
                return name.lstrip("_")
            if name != "_figures" and isinstance(value, list | tuple):
                for index, item in enumerate(value):
                    if item is figure:
                        return f"{name.lstrip('_')}.{index}"
        return ""

    def create_task[*Inputs, Result](
        self,
        title: Message | None,
        compute: Callable[[*Inputs, Progress], Result],
        *,
        error_card: Card | None = None,
        is_cached: bool = True,
        has_previews: bool = False,
    ) -> Task[*Inputs, Result]:
        """Create a task that refreshes the panel. Its errors show in `error_card`, or over all cards."""
        cache = self.workspace.library.result_cache if is_cached else None
        task = Task(self.workspace.jobs, title, compute, self.request_refresh, cache, has_previews)
        self._error_cards[task] = error_card
        return task

    def show_warning(self, text: str) -> None:
        """Show `text` under the cards; "" removes it."""
        self.warning_label.setText(text)
        self.warning_label.setVisible(bool(text))

    def show_unknown_words(self, words: Sequence[str]) -> None:
        """Report that the panel has left `words` out."""
        self._unknown_words = tuple(words)
        self.show_warning(
            tr("Not in the vocabulary: {words}", words=format_word_list(words)) if words else ""
        )

    def refresh_lookup_notes(self) -> None:
        """Say which typed words found another spelling, several tokens, or a script that the model lacks."""
        vocabularies = self.get_lookup_vocabularies()
        lines = []
        for title, vocabulary in vocabularies.items():
            words = [word for word in self.list_typed_words(vocabulary) if word not in self._unknown_words]
            notes = vocabulary.describe_lookups(words[:_MAX_DESCRIBED_WORDS])
            explained_words = (
                word
                for word in self._unknown_words[:_MAX_LISTED_WORDS]
                if vocabulary.find_missing_script(word) or len(vocabulary.find_rows(word)) > 1
            )
            if word := next(explained_words, None):
                notes.append(vocabulary.create_unknown_word_error(word).message)
            if text := " ".join(map(tr, notes)):
                lines.append(f"{title}: {text}" if len(vocabularies) > 1 else text)
        self.show_lookup_text("" if self.error else "\n".join(lines))

    def show_lookup_text(self, text: str) -> None:
        self.lookup_label.setText(text)
        self.lookup_label.setVisible(bool(text))

    def set_formula(self, latex: str, legend: str = "") -> None:
        """Set the panel's formula, which is typeset only while formulas are shown."""
        self._formula = Formula(latex, legend)

    # Refreshing.

    def draw_if_changed[*Inputs](self, draw: Callable[[*Inputs], object], *inputs: *Inputs) -> None:
        """Call `draw(*inputs)` unless its previous call had the same inputs. Arrays compare by identity."""
        previous_inputs = self._drawn_inputs.pop(draw, None)
        if previous_inputs is None or not all(map(_is_same_input, previous_inputs, inputs, strict=True)):
            draw(*inputs)
        self._drawn_inputs[draw] = inputs

    def showEvent(self, event: QShowEvent) -> None:
        self.request_refresh()

    def request_refresh(self) -> None:
        """Refresh now if visible, or after the refresh that is in progress."""
        self._needs_refresh = True
        if self._is_refreshing:
            return
        self._is_refreshing = True
        try:
            while self._needs_refresh and self.isVisible():
                self._needs_refresh = False
                self._run_refresh()
        finally:
            self._is_refreshing = False

    def _run_refresh(self) -> None:
        try:
            self.refresh_view()
            self._refresh_error = None
        except InputError as error:
            self._refresh_error = error.with_traceback(None)
        self.controls.update_widgets()
        view = self.workspace.view
        for figure in self._figures:
            figure.set_highlight(view.selected_word)
        formula = self._formula if view.show_formulas else None
        self.formula_view.setVisible(formula is not None)
        if formula and (typeset := self._typeset_task.request(formula)):
            self.draw_if_changed(self.formula_view.show_formula, typeset)
        self._show_errors()
        self.refresh_lookup_notes()
        self.card_grid.fit_cards()

    def release_results(self) -> None:
        """Drop every reference to results, so that a closed asset can be freed."""
        self._drawn_inputs.clear()
        for task in self._error_cards:
            task.reset()

    # Errors.

    @property
    def error(self) -> Exception | None:
        """The error that is shown over all cards."""
        task_errors = (task.error for task, card in self._error_cards.items() if card is None)
        return self._refresh_error or next(filter(None, task_errors), None)

    def format_error(self, error: Exception) -> str:
        if type(error) is UnknownWordError:  # Its suggestions become buttons.
            return tr("“{word}” is not in the vocabulary.", word=error.word)
        return tr(error.message) if isinstance(error, InputError) else tr("Cancelled.")

    def _show_errors(self) -> None:
        for task, card in self._error_cards.items():
            if card and task.error:
                card.show_placeholder(self.format_error(task.error))
                self._drawn_inputs.clear()  # The next result must replace the placeholder.
        error = self.error
        if error is None:
            self.notice.hide()
        elif error is not self._displayed_error:
            self.notice.show_message(self.format_error(error), self.get_recovery_actions(error))
        self._displayed_error = error

    def get_recovery_actions(self, error: Exception) -> Actions:
        """Return the buttons to show under `error`, by title."""
        if isinstance(error, MissingScriptError):
            return self.get_script_actions(error)
        if isinstance(error, UnknownWordError):
            return {word: partial(self._correct_word, error.word, word) for word in error.suggestions}
        if isinstance(error, MissingAssetError):
            return self._get_asset_actions(error)
        return {tr("Try again"): self._retry_failed_tasks} if isinstance(error, Cancelled) else {}

    def get_script_actions(self, error: MissingScriptError) -> Actions:
        """Return the buttons that lead to a model of `error.kind` that covers `error.script`."""
        workspace = self.workspace
        actions: Actions = {}
        if error.script == "CJK" and workspace.view.get_asset_name(error.kind) != CHINESE_DEMO_NAME:
            title = tr("Use “{name}”", name=workspace.get_asset(error.kind, CHINESE_DEMO_NAME).title)
            actions[title] = partial(workspace.activate_asset, error.kind, CHINESE_DEMO_NAME)
        return actions | {tr("Open a file…"): partial(workspace.request_command, OpenAsset(error.kind))}

    def _get_asset_actions(self, error: MissingAssetError) -> Actions:
        workspace = self.workspace
        actions: Actions = {tr("Open a file…"): partial(workspace.request_command, OpenAsset(error.kind))}
        if error.kind == "corpus":
            actions[tr("Paste text…")] = partial(workspace.request_command, PasteText())
        for asset in workspace.list_compatible_assets(error.kind):
            if asset.is_bundled and asset is not workspace.find_active_asset(error.kind):
                title = tr("Use “{name}”", name=asset.title)
                actions[title] = partial(workspace.activate_asset, asset.kind, asset.name)
        return actions

    def _retry_failed_tasks(self) -> None:
        for task in self._error_cards:
            if task.error:
                task.reset()
        self.request_refresh()

    def _correct_word(self, misspelling: str, correction: str) -> None:
        with self.workspace.batch_changes():
            for binding in self.controls.text_bindings:
                text = binding.get()
                if (corrected_text := replace_word(text, misspelling, correction)) != text:
                    binding.set(corrected_text)
            if self.workspace.view.selected_word == misspelling:
                self.workspace.select_word(correction)
