"""Turns plain text into the Markdown of captions."""

import re

# Inline markup anywhere; heading and list markers at the start of a line.
_MARKUP_PATTERN = re.compile(r"[\\*_`$]|^[ \t]*[#+-]|^[ \t]*\d+[.)]", re.MULTILINE)


def escape_markdown(text: str) -> str:
    """Return Markdown that reads as `text`."""
    return _MARKUP_PATTERN.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", text)
