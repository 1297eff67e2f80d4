"""Exceptions whose message is meant for the user."""

from collections.abc import Sequence
from typing import Literal

from wordscope.core.messages import Message

type ModelKind = Literal["vectors", "tagger"]
_MAX_LISTED_CHOICES = 20


class InputError(ValueError):
    """A file, word or setting cannot be used.

    Takes the arguments of `Message`, or one `Message`, and keeps it as `message` for translation.
    """

    def __init__(self, template: str, /, **parameters: object) -> None:
        self.message = template if isinstance(template, Message) else Message(template, **parameters)
        super().__init__(str(self.message))


class UnknownWordError(InputError):
    """`word` is not in the vocabulary; `suggestions` are similar words that are."""

    def __init__(self, word: str, suggestions: Sequence[str] = ()) -> None:
        if suggestions:
            message = Message(
                "“{word}” is not in the vocabulary. Did you mean {suggestions}?",
                word=word,
                suggestions=", ".join(suggestions),
            )
        else:
            message = Message("“{word}” is not in the vocabulary.", word=word)
        super().__init__(message)
        self.word = word
        self.suggestions = tuple(suggestions)


class SplitWordError(UnknownWordError):
    """`word` is the mean of several entries, its `suggestions`, but the operation needs a single entry."""

    def __init__(self, word: str, parts: Sequence[str]) -> None:
        super().__init__(word, parts)
        self.message = Message(
            "{word} has no entry of its own, which is needed here. It consists of {parts}.",
            word=quote_text(word),
            parts=", ".join(parts),
        )
        self.args = (str(self.message),)


class MissingScriptError(UnknownWordError):
    """`word` is written in `script`, such as "CJK", which the model of `kind` does not cover."""

    def __init__(self, word: str, script: str, script_name: Message, kind: ModelKind = "vectors") -> None:
        super().__init__(word)
        next_step = Message("Use vectors that were trained on text in that language.")
        if kind == "tagger":
            next_step = Message("Use a tagger for that language, or train one on vectors of that language.")
        self.message = Message(
            "{word} is written in {script}, which this model does not cover. {next_step}",
            word=quote_text(word),
            script=script_name,
            next_step=next_step,
        )
        self.args = (str(self.message),)
        self.script = script
        self.kind = kind


class EncodingError(InputError):
    """The bytes are not valid text in the given encoding."""


class IncompleteFileError(InputError):
    """A vector file is truncated or contradicts its header; `whole_rows=True` reads the complete rows."""


class LabelNamesError(InputError):
    """The tags are numbers, and `label_names` must give the name of each."""


class PlainTextError(InputError):
    """A file that was opened as vectors appears to be running text."""


class ChoiceError(InputError):
    """The file is ambiguous, and the user must set the reader option `option` to one of `choices`."""

    def __init__(self, question: Message, option: str, choices: Sequence[str]) -> None:
        message = Message(
            "{question} Choose the {option}: {choices}.",
            question=question,
            option=option.replace("_", " "),
            choices=", ".join(choices[:_MAX_LISTED_CHOICES]),
        )
        super().__init__(message)
        self.question = question
        self.option = option
        self.choices = tuple(choices)


class Cancelled(Exception):
    """The operation stopped because its `Progress` was cancelled."""


def quote_text(text: str, max_length: int = 40) -> str:
    """Return `text` in quotes for a message, truncated and with unprintable characters replaced."""
    printable = "".join(char if char.isprintable() else "�" for char in text[:max_length].expandtabs(1))
    ellipsis = "…" if len(text) > max_length else ""
    return f"“{printable}{ellipsis}”"
