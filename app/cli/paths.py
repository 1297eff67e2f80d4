"""The rules for file arguments, which `main` applies to every command."""

import glob
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wordscope.core.errors import InputError

_SHELL_EXPANDS_WILDCARDS = sys.platform != "win32"
# The corpus reader skips these in a directory, so `train . -o model.wsv` can be repeated.
_BINARY_SUFFIXES = (".wsv", ".wst", ".bin", ".png", ".pdf")


def expand_wildcards(patterns: list[str]) -> list[str]:
    """Return `patterns` with * and ? expanded where the shell does not; one without a match is unchanged."""
    if _SHELL_EXPANDS_WILDCARDS:
        return patterns
    # On Windows, brackets are ordinary characters. Path.glob does not accept an absolute pattern.
    return [
        path
        for pattern in patterns
        for path in sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True)) or [pattern]  # noqa: PTH207
    ]


def _iter_inputs(arguments: dict[str, Any]) -> Iterator[Path]:
    """Yield every existing path that an argument other than `output` names, and the vectors' sidecars."""
    from wordscope.core.formats import list_input_files

    values = [value for name, value in arguments.items() if name != "output"]
    if vectors := arguments.get("vectors"):
        values += list_input_files(vectors, member=arguments.get("member"), words=arguments.get("words"))
    for value in values:
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str | Path) and os.path.exists(item):  # noqa: PTH110  Path("") is ".".
                yield Path(item)


def validate_output(arguments: dict[str, Any]) -> None:
    """Raise `InputError` if the argument `output` is not writable, or writing it would replace an input."""
    if (output := arguments.get("output")) is None:
        return
    from wordscope.core.formats import list_output_files
    from wordscope.core.io.atomic import check_writable

    check_writable(output)
    for path in filter(Path.exists, list_output_files(output)):
        resolved = path.resolve()
        candidates = [resolved, *(() if path.suffix.lower() in _BINARY_SUFFIXES else resolved.parents)]
        if any(source.samefile(candidate) for source in _iter_inputs(arguments) for candidate in candidates):
            raise InputError(
                "{path} is an input, and the result would replace it. Choose another name.", path=path
            )
