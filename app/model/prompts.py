"""The questions that the document asks the user. The shell shows them as dialogs."""

from pathlib import Path
from typing import Literal, Protocol

from wordscope.app.model.view import AssetKind
from wordscope.core.messages import Message

type FileKind = AssetKind | Literal["workspace"]

CANCEL = Message("Cancel")
DISCARD = Message("Discard")
REPLACE = Message("Replace")
SAVE_AS = Message("Save as…")


class Prompts(Protocol):
    def ask_question(self, title: Message, text: Message, *answers: Message) -> Message | None:
        """Return the chosen one of `answers`, whose first is the default, or None if it is dismissed."""

    def ask_save_path(self, kind: FileKind, title: Message, name: str) -> Path | None:
        """Return an output path, which the user has agreed to replace if it exists, or None to cancel."""


def ask_about_conflict(prompts: Prompts, path: Path) -> Message | None:
    """Return `SAVE_AS`, `REPLACE`, `CANCEL` or None for a file that another writer has changed."""
    text = Message(
        "Another window or program has changed {name} since it was opened here. "
        "Replacing it discards those changes.",
        name=path.name,
    )
    return prompts.ask_question(Message("The file has changed"), text, SAVE_AS, REPLACE, CANCEL)
