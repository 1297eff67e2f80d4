"""Shows the document's questions as dialogs."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from wordscope.app.i18n import tr
from wordscope.app.model.prompts import FileKind
from wordscope.app.widgets.dialogs import ask_question
from wordscope.app.widgets.file_dialogs import ask_save_path
from wordscope.core.formats import iter_formats
from wordscope.core.messages import Message

_FILTERS = {"workspace": "wordscope (*.wsw)", "tagger": "wordscope (*.wst)", "labelled": "CoNLL (*.conll)"}
# The text format writes several dialects, which users know by these names.
_DIALECT_NAMES = {".vec": "word2vec", ".txt": "GloVe", ".tsv": "Embedding Projector", ".csv": "CSV"}


def _build_vector_filters() -> str:
    return ";;".join(
        f"{_DIALECT_NAMES.get(suffix, file_format.name)} (*{suffix})"
        for file_format in iter_formats()
        for suffix in file_format.writers
    )


class DialogPrompts:
    def __init__(self, window: QWidget) -> None:
        self._window = window

    def ask_question(self, title: Message, text: Message, *answers: Message) -> Message | None:
        answers_by_label = {tr(answer): answer for answer in answers}
        return answers_by_label.get(ask_question(self._window, tr(title), tr(text), *answers_by_label) or "")

    def ask_save_path(self, kind: FileKind, title: Message, name: str) -> Path | None:
        return ask_save_path(self._window, tr(title), name, _FILTERS.get(kind) or _build_vector_filters())
