"""User-facing text that keeps its template and parameters, so that an interface can translate it."""

from collections.abc import Callable, Mapping
from typing import Self


class Message(str):
    """English text that is `template.format(**parameters)`.

    `template` must be a string literal, which Babel extracts. A parameter that is itself a `Message` is
    translated too; any other parameter, such as a user's word, is never translated.
    """

    template: str
    parameters: Mapping[str, object]

    def __new__(cls, template: str, /, **parameters: object) -> Self:
        message = super().__new__(cls, template.format(**parameters) if parameters else template)
        message.template = template
        message.parameters = parameters
        return message

    def localize(self, gettext: Callable[[str], str]) -> str:
        """Return the text with every template replaced by `gettext(template)`."""
        parameters = {
            name: value.localize(gettext) if isinstance(value, Message) else value
            for name, value in self.parameters.items()
        }
        template = gettext(self.template)
        return template.format(**parameters) if parameters else template
