"""Terminal output: results on standard output; progress, warnings and errors on standard error."""

import errno
import io
import json
import os
import signal
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any, TextIO

from wordscope.core.errors import (
    Cancelled,
    ChoiceError,
    EncodingError,
    IncompleteFileError,
    InputError,
    MissingScriptError,
)
from wordscope.core.progress import Progress
from wordscope.core.utils.text import CONTROL_PATTERN, escape_controls, escape_lines

_BAR_DELAY_SECONDS = 0.5  # A faster command shows no bar and does not import tqdm.
_EXIT_INTERRUPTED = 130
_EXIT_BROKEN_PIPE = 141
_BROKEN_PIPE_ERRNO = errno.EINVAL if sys.platform == "win32" else errno.EPIPE


@dataclass(frozen=True)
class CommandResult:
    """The output of a command, as a JSON `value` and as `text`."""

    value: Any
    text: str

    def print_output(self, as_json: bool) -> None:
        print(_format_json(self.value) if as_json else escape_lines(self.text))


def _format_json(value: Any) -> str:
    """Return `value` as JSON in which control characters are escapes, so that it parses to the same value."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return CONTROL_PATTERN.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def format_table(rows: Iterable[Sequence[object]], left_aligned: Sequence[int] = (0,)) -> str:
    """Return `rows` as text in which all columns but those in `left_aligned` are right-aligned."""
    cells = [[_format_cell(cell) for cell in row] for row in rows]
    widths = [max(map(_measure_width, column)) for column in zip(*cells, strict=True)]

    def pad_cell(column: int, cell: str) -> str:
        padding = " " * (widths[column] - _measure_width(cell))
        return cell + padding if column in left_aligned else padding + cell

    return "\n".join("  ".join(pad_cell(*cell) for cell in enumerate(row)).rstrip() for row in cells)


def _format_cell(cell: object) -> str:
    if cell is None:
        return "–"
    return f"{cell:.4f}" if isinstance(cell, float) else escape_controls(str(cell))


def _measure_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def _discard_output(stream: TextIO) -> None:
    """Redirect the unwritable `stream` to the null device; flushing it would fail again at exit."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _print_diagnostic(text: str) -> None:
    try:
        print(escape_controls(text), file=sys.stderr, flush=True)
    except OSError:
        _discard_output(sys.stderr)


class _ProgressBar:
    """Shows one tqdm bar at a time, for the current stage."""

    def __init__(self) -> None:
        self._show_time = time.monotonic() + _BAR_DELAY_SECONDS
        self._bar: Any = None

    def show_step(self, stage: str, fraction: float) -> None:
        stage = escape_controls(stage)
        if self._bar is not None and (self._bar.desc != stage or fraction < self._bar.n):
            self.close_bar()
        if self._bar is not None:
            self._bar.update(fraction - self._bar.n)
        elif fraction < 1 and time.monotonic() > self._show_time:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=stage,
                total=1,
                initial=fraction,
                bar_format="{desc} {percentage:3.0f}% |{bar}| {remaining} left",
                leave=False,
                miniters=0,
                mininterval=0.1 if sys.stderr.isatty() else 2,
                smoothing=0.05,
            )

    def print_warning(self, text: str) -> None:
        self.close_bar()
        _print_diagnostic(text)

    def close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Yield a `Progress` that draws a bar and is cancelled by Ctrl-C."""
    bar = _ProgressBar()
    progress = Progress(on_step=bar.show_step, on_note=bar.print_warning)

    def handle_interrupt(_: int, frame: FrameType | None) -> None:
        is_repeated = progress.is_cancelled
        progress.cancel()  # Worker threads do not receive the exception.
        # An exception inside these modules can leave a lock held, and joining the workers would then hang.
        module_name = frame.f_globals.get("__name__", "") if frame else ""
        if is_repeated or not module_name.startswith(("threading", "concurrent.futures")):
            raise KeyboardInterrupt

    previous_handler = signal.signal(signal.SIGINT, handle_interrupt)
    try:
        yield progress
        progress.raise_if_cancelled()
    except Exception:
        progress.raise_if_cancelled()  # An interrupted library may raise a different exception.
        raise
    finally:
        signal.signal(signal.SIGINT, previous_handler)
        bar.close_bar()


def format_input_error(error: InputError) -> str:
    """Return the message of `error`, followed by the option that resolves it."""
    if isinstance(error, ChoiceError):
        return f"{error} Use --{error.option.replace('_', '-')}."
    if isinstance(error, EncodingError):
        return f"{error} Use --encoding."
    if isinstance(error, IncompleteFileError):
        return f"{error} Use --whole-rows to read the complete rows."
    if isinstance(error, MissingScriptError) and error.script == "CJK":
        return f"{error} For Chinese, use --{error.kind} demo:zh."
    return str(error)


def prepare_streams() -> None:
    """Make the output streams UTF-8, and replace one that is closed, as under pythonw, by the null device."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            stream = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def run_with_error_handling(command: Callable[[], int]) -> int:
    """Return the exit status of `command`, printing one line for any error that is not a bug."""
    prepare_streams()
    status = 1
    try:
        try:
            return command()
        finally:
            sys.stdout.flush()
    except InputError as error:
        message = format_input_error(error)
    except KeyboardInterrupt, Cancelled:
        message = "Cancelled."
        status = _EXIT_INTERRUPTED
    except MemoryError:
        message = "There is not enough memory. Use fewer words or dimensions."
    except OSError as error:
        if error.filename is None:
            _discard_output(sys.stdout)
            if isinstance(error, BrokenPipeError) or error.errno == _BROKEN_PIPE_ERRNO:
                return _EXIT_BROKEN_PIPE
        message = f"{error}."
    _print_diagnostic(f"wordscope: {message}")
    return status
