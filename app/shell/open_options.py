"""The dialog that asks for a file's asset kind and reader options, with a preview of its columns."""

import pkgutil
from dataclasses import replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any, Literal

from msgspec import structs
from PySide6.QtWidgets import QFormLayout, QPushButton, QWidget

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobPool, JobRunner
from wordscope.app.model.library import AssetSource, ReaderOptions
from wordscope.app.model.record import get_field_name, replace_fields
from wordscope.app.model.view import AssetKind
from wordscope.app.widgets.basics import create_row, escape_mnemonic
from wordscope.app.widgets.controls import Controls
from wordscope.app.widgets.dialogs import Dialog
from wordscope.app.widgets.file_dialogs import ask_open_paths
from wordscope.app.widgets.table_preview import TablePreviewWidget
from wordscope.core.errors import Cancelled, ChoiceError, InputError
from wordscope.core.io.tables.roles import RolesError, TablePreview
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

ENCODINGS = {
    "utf-8": Message("Unicode (UTF-8)"),
    "cp1252": Message("Western European (Windows-1252)"),
    "gb18030": Message("Simplified Chinese (GB 18030, GBK)"),
    "big5": Message("Traditional Chinese (Big5)"),
    "utf-16": Message("Unicode (UTF-16)"),
    "latin-1": Message("Western European (ISO 8859-1)"),
    "cp1250": Message("Central European (Windows-1250)"),
    "cp1251": Message("Cyrillic (Windows-1251)"),
    "shift_jis": Message("Japanese (Shift JIS)"),
    "euc-kr": Message("Korean (EUC-KR)"),
}
# Each takes a path and some reader options as keywords. They are imported on demand, for a fast start.
_PREVIEWERS: dict[AssetKind, str] = {
    "vectors": "wordscope.core.formats:preview_vectors",
    "corpus": "wordscope.core.corpus.sources:preview_corpus",
    "labelled": "wordscope.core.tagging.data.reader:preview_labelled",
}
_PREVIEW_OPTIONS = ("encoding", "member", "words")  # The options that change which table is read.


def _read_preview(kind: AssetKind, path: Path, options: ReaderOptions, _: Progress) -> TablePreview | None:
    read_preview = pkgutil.resolve_name(_PREVIEWERS[kind])
    parameters = signature(read_preview).parameters
    keywords = {name: value for name, value in options.to_keywords().items() if name in parameters}
    preview: TablePreview | None = read_preview(path, **keywords)
    return preview


class _OptionsForm:
    """The state and widgets of the dialog. Each asset kind has its own options, but for the encoding."""

    def __init__(self, parent: QWidget, jobs: JobPool, source: AssetSource, error: RolesError | None) -> None:
        self._source = source
        self._error = error
        self._kind: AssetKind = "vectors" if source.kind == "tagger" else source.kind
        self._options_by_kind: dict[AssetKind, ReaderOptions] = {self._kind: source.options}
        self._members: tuple[str, ...] = ()
        self._runner = JobRunner(jobs)
        self._preview = TablePreviewWidget()
        file_form, kind_form = QFormLayout(), QFormLayout()
        for form in (file_form, kind_form):
            form.setVerticalSpacing(8)
        self._controls = Controls(file_form), Controls(kind_form)
        self._add_file_controls(self._controls[0])
        self._add_kind_controls(self._controls[1])
        self._dialog = Dialog(
            parent,
            tr("Open {name}", name=source.name),
            tr(error.question) if error else "",
            [create_row((file_form, 1), (kind_form, 1), spacing=24), (self._preview, 1)],
            [tr("Open"), tr("Cancel")],
        )
        for button in set(self._dialog.findChildren(QPushButton)) - set(self._dialog.buttons):
            button.setAutoDefault(False)  # Enter must open the file, whichever control has the focus.
        self._preview.changed.connect(self._update_widgets)
        if error:
            self._preview.show_preview(error.preview)
        else:
            self._request_preview()
        self._update_widgets()

    @property
    def _options(self) -> ReaderOptions:
        return self._options_by_kind[self._kind]

    def _add_file_controls(self, controls: Controls) -> None:
        kinds: dict[AssetKind, str] = {
            "vectors": tr("Vectors"),
            "corpus": tr("Text"),
            "labelled": tr("Tagged sentences"),
        }
        controls.add_segments(
            Binding[AssetKind]("kind", lambda: self._kind, self._set_kind), tr("Contents"), kinds
        )
        encodings = {name: tr(title) for name, title in ENCODINGS.items()}
        controls.add_choice(self._bind_option(ReaderOptions.encoding), tr("Encoding"), encodings)
        controls.add_choice(
            self._bind_option(ReaderOptions.member),
            tr("File in the archive"),
            lambda: {member: member for member in self._members},
            visible_when=lambda: self._members and self._kind != "corpus",
        )

    def _add_kind_controls(self, controls: Controls) -> None:
        def is_vectors() -> bool:
            return self._kind == "vectors"

        def is_corpus() -> bool:
            return self._kind == "corpus"

        limit_box = controls.add_number(
            self._bind_option(ReaderOptions.limit),
            tr("Only the first"),
            1,
            10**9,
            tr("Reads only the first words of the file, which are usually the most frequent."),
            step=10_000,
            allow_auto=True,
            visible_when=is_vectors,
        )
        limit_box.setSpecialValueText(tr("all words"))
        tooltip = tr("For a matrix with no words in it.")
        self._words_button = controls.add_button(
            "words", "", self._ask_word_list, tooltip, visible_when=is_vectors
        )
        splits: dict[Literal["words", "spaces"], str] = {
            "words": tr("Find words"),
            "spaces": tr("Only at spaces"),
        }
        bind = self._bind_option
        controls.add_segments(bind(ReaderOptions.split), tr("Split into"), splits, visible_when=is_corpus)
        controls.add_checkbox(bind(ReaderOptions.keep_case), tr("Keep case"), visible_when=is_corpus)
        controls.add_checkbox(bind(ReaderOptions.join_lines), tr("Join lines"), visible_when=is_corpus)

    def _bind_option[Value](self, field: Value) -> Binding[Value]:
        name = get_field_name(field)
        return Binding(name, lambda: getattr(self._options, name), partial(self._set_option, name))

    def _set_option(self, name: str, value: object) -> None:
        self._options_by_kind[self._kind] = structs.replace(self._options, **{name: value})
        if name in _PREVIEW_OPTIONS:
            self._request_preview()

    def _set_kind(self, kind: AssetKind) -> None:
        options = self._options_by_kind.get(kind, ReaderOptions())
        self._options_by_kind[kind] = replace_fields(options, encoding=self._options.encoding)
        self._kind = kind
        self._request_preview()

    def _ask_word_list(self) -> None:
        for path in ask_open_paths(self._dialog, tr("Word list")):
            self._set_option("words", str(path.resolve()))

    def _request_preview(self) -> None:
        self._update_widgets()
        if self._source.paths:
            read_preview = partial(_read_preview, self._kind, self._source.paths[0], self._options)
            self._runner.start(None, read_preview, self._show_preview, self._show_preview_error)

    def _show_preview(self, preview: TablePreview | None) -> None:
        if preview is None and self._error and self._kind == self._source.kind:
            preview = self._error.preview
        if preview is None:
            self._preview.show_message("")
        else:
            self._preview.show_preview(preview)

    def _show_preview_error(self, error: InputError | Cancelled) -> None:
        if isinstance(error, RolesError):
            self._preview.show_preview(error.preview)
        elif isinstance(error, ChoiceError) and error.option == "member" and not self._options.member:
            self._members = error.choices
            self._set_option("member", error.choices[0])
        elif isinstance(error, InputError):
            self._preview.show_message(tr(error.message))

    def _update_widgets(self) -> None:
        for controls in self._controls:
            controls.update_widgets()
        words = self._options.words
        self._words_button.setText(escape_mnemonic(Path(words).name) if words else tr("Choose a word list…"))
        self._dialog.buttons[0].setEnabled(not self._preview.find_problem())
        self._dialog.message_label.setVisible(self._error is not None and self._kind == self._source.kind)

    def ask_source(self) -> AssetSource | None:
        is_confirmed = self._dialog.ask_confirmation()
        self._runner.cancel()
        if not is_confirmed:
            return None
        # Confirming the preview also answers any question about the roles that the reader would ask.
        columns: dict[str, Any] = self._preview.get_column_options()
        return replace(self._source, kind=self._kind, options=structs.replace(self._options, **columns))


def ask_reader_options(
    parent: QWidget, jobs: JobPool, source: AssetSource, error: RolesError | None = None
) -> AssetSource | None:
    """Return `source` with the kind, options and column roles that the user sets, or None on cancelling.

    `error` is the reader's question about the roles, if it has asked one.
    """
    return _OptionsForm(parent, jobs, source, error).ask_source()
