"""Escaping of characters that a terminal would interpret instead of display."""

import re

# C0 and C1 controls, bidirectional controls, line separators, invisible formatting characters and surrogates.
# The joiners U+200C and U+200D are part of Persian and Indic spelling and of emoji, so they are kept.
CONTROL_PATTERN = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffb]"
)


def escape_controls(text: str) -> str:
    """Return `text` with each match of `CONTROL_PATTERN`, newlines included, as a Python escape sequence."""
    return CONTROL_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text)


def escape_lines(text: str) -> str:
    """Return `text` with `escape_controls` applied to each line."""
    return "\n".join(map(escape_controls, text.split("\n")))
