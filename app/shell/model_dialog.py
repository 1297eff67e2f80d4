"""The question for a Hugging Face token classifier."""

from PySide6.QtWidgets import QLineEdit, QWidget

from wordscope.app.i18n import tr
from wordscope.app.widgets.basics import create_button, create_row
from wordscope.app.widgets.dialogs import Dialog
from wordscope.app.widgets.file_dialogs import ask_directory


def ask_model_location(parent: QWidget) -> str:
    """Return a hub name or the path of a directory, or "" if the user cancels."""
    title = tr("Open a Hugging Face model")
    prompt = tr("The name of a token classifier, which is downloaded once, or its directory.")
    edit = QLineEdit()
    edit.setPlaceholderText("dslim/bert-base-NER")
    edit.setAccessibleName(prompt)

    def choose_directory() -> None:
        for path in ask_directory(dialog, title):
            edit.setText(str(path))

    browse_button = create_button(tr("Browse…"), choose_directory)
    browse_button.setAutoDefault(False)
    dialog = Dialog(parent, title, prompt, [create_row((edit, 1), browse_button)], [tr("Open"), tr("Cancel")])
    edit.setFocus()
    return edit.text().strip() if dialog.ask_confirmation() else ""
