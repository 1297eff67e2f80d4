"""The top bar: word history, the search box, the active vectors and buttons for frequent commands."""

from PySide6.QtWidgets import QFrame, QLineEdit

from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.view import VectorRole
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.base.controls import create_word_edit
from wordscope.app.style.icons import load_icon
from wordscope.app.widgets.basics import (
    create_button,
    create_icon_button,
    create_label,
    create_row,
    format_tooltip,
)
from wordscope.app.widgets.choosers import ChoiceBox, SegmentedControl
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import Cancelled, InputError
from wordscope.core.messages import Message


class TopBar(QFrame):
    """The window connects `open_button`, `tours_button`, `capture_button` and `present_button`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("top")
        self._workspace = workspace
        self._switch_runner = JobRunner(workspace.jobs)
        self._prepare_runner = JobRunner(workspace.jobs)
        self._search_runner = JobRunner(workspace.jobs)
        self._embedding: Embedding | None = None
        self.back_button = create_icon_button(
            "back", tr("Back to the previous word"), workspace.select_previous_word
        )
        self.forward_button = create_icon_button(
            "forward", tr("Forward to the next word"), workspace.select_next_word
        )
        self.search_edit = create_word_edit(workspace, 29, is_search=True)
        self.search_edit.setPlaceholderText(tr("Find a word, or a /pattern/"))
        self.search_edit.setAccessibleName(tr("Find a word"))
        self.search_edit.addAction(load_icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search_edit.completed.connect(lambda word: self._select_word(word, word))
        self.search_edit.returnPressed.connect(self._select_best_match)
        self.model_choice = ChoiceBox({})
        self.model_choice.setAccessibleName(tr("Vectors in use"))
        self.model_choice.value_selected.connect(lambda name: self._switch_vectors(name, workspace.view.role))
        self.role_control = SegmentedControl(
            {"average": tr("Average"), "centre": tr("Centre"), "context": tr("Context")}
        )
        tooltip = tr("This model learned two vectors per word: one as a centre word, one as a context word.")
        self.role_control.setToolTip(format_tooltip(tooltip))
        self.role_control.value_selected.connect(
            lambda role: self._switch_vectors(workspace.view.vectors, role)
        )
        self._size_label = create_label(role="muted")
        self._size_label.setMinimumWidth(1)
        self.open_button = create_icon_button("open", tr("Open a file"))
        self.capture_button = create_icon_button("capture", tr("Capture this view as a scene"))
        self.present_button = create_icon_button("present", tr("Present"))
        self.tours_button = create_button(tr("Tours"))
        self.tours_button.setIcon(load_icon("tours"))
        word_widgets = self.back_button, self.forward_button, self.search_edit
        model_widgets = self.open_button, self.model_choice, self.role_control, self._size_label
        lecture_widgets = self.tours_button, self.capture_button, self.present_button
        self.setLayout(create_row(*word_widgets, *model_widgets, None, *lecture_widgets, margin=6))
        workspace.changed.connect(self._update_widgets)
        self._update_widgets()

    def set_compact(self, is_compact: bool) -> None:
        """Omit what does not fit beside large text and has no use during a lecture."""
        for widget in (self.open_button, self.tours_button, self.capture_button, self._size_label):
            widget.setHidden(is_compact)

    def _select_word(self, word: str, search_text: str) -> None:
        self._workspace.select_word(word)
        self._workspace.word_searched.emit(search_text, word)
        self.search_edit.clear()

    def _select_best_match(self) -> None:
        """Select the best match or, without one, the text itself, for which panels suggest spellings."""
        if (text := self.search_edit.text().strip()) and self._embedding:
            vocabulary = self._embedding.vocabulary
            self._search_runner.start(
                None,
                lambda _: vocabulary.search_words(text, 1),
                lambda words: self._select_word(words[0] if words else text, text),
                self._show_search_error,
            )

    def _show_search_error(self, error: InputError | Cancelled) -> None:
        if isinstance(error, InputError):
            self._workspace.show_status(error.message)

    def _switch_vectors(self, name: str, role: VectorRole) -> None:
        workspace = self._workspace
        asset = workspace.get_asset("vectors", name)

        def activate_vectors(_: object) -> None:
            if workspace.library.find_asset("vectors", name):  # The asset may have closed during the job.
                with workspace.batch_changes():
                    workspace.switch_vectors(name)
                    workspace.update_view(role=role)

        title = Message("Switching vectors")
        self._switch_runner.start(title, lambda _: asset.get_embedding(role).warm_caches(), activate_vectors)

    def _update_widgets(self) -> None:
        workspace = self._workspace
        self.back_button.setEnabled(bool(workspace.back_words))
        self.forward_button.setEnabled(bool(workspace.forward_words))
        self.model_choice.set_options(
            {asset.name: asset.title for asset in workspace.library.list_assets("vectors")}
        )
        self.model_choice.set_value(workspace.view.vectors)
        self.role_control.set_value(workspace.view.role)
        asset = workspace.find_active_asset("vectors")
        self.role_control.setVisible(asset is not None and asset.value.context is not None)
        if asset is None:
            self._embedding = None
            self._size_label.clear()
        elif (embedding := workspace.get_embedding()) is not self._embedding:
            self._embedding = embedding
            self._size_label.setText(
                tr("{words:,} words × {dimensions}", words=len(embedding), dimensions=embedding.dimensions)
            )
            self._prepare_runner.start(None, embedding.prepare, lambda _: None)
