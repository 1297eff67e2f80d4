"""`show`, which imports neither Qt nor, until it is called, numpy."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import subprocess

_MAX_ERROR_LINES = 8


def _start_process() -> subprocess.Popen[bytes]:
    import subprocess
    import threading

    # In its own session or process group, the window survives an interrupt or restart of a notebook's kernel.
    creation_flags = 0
    if sys.platform == "win32":
        creation_flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "wordscope.app.viewer"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        creationflags=creation_flags,
    )
    threading.Thread(target=process.wait, name="wordscope-show", daemon=True).start()  # Reaps the child.
    return process


def show(
    vectors: Any, labels: Any = None, metadata: Any = None, *, name: str = "Vectors"
) -> subprocess.Popen[bytes]:
    """Open a window on a copy of `vectors`, in a separate process, and return when it is open.

    The window outlives the caller, and neither restores nor replaces the last workspace.

    Args:
        vectors: An `Embedding`, gensim's `KeyedVectors` or a model that has them, or an array-like of shape
            (rows, dimensions).
        labels: A label for each row, or the name of a column of `metadata`. Repeated labels are numbered. The
            default is the words of `vectors`, a named or non-numeric pandas index, or the row indices.
        metadata: A pandas, polars or Arrow table, or a dict of columns, in the row order of `vectors`.
        name: The name of the vectors in the window.

    Returns:
        The window's process. Its `wait()` blocks until the window closes, and `terminate()` closes it.

    Raises:
        InputError: An argument is invalid, or the window cannot open, for example without a display.
    """
    from wordscope.app.viewer.protocol import READY_LINE, write_embedding
    from wordscope.core.errors import InputError
    from wordscope.core.formats.in_memory import convert_to_embedding

    embedding = convert_to_embedding(vectors, labels, metadata)
    process = _start_process()
    assert process.stdin
    assert process.stdout
    lines = []
    try:
        with process.stdout:
            with suppress(OSError), process.stdin:  # If the child has exited, its output says why.
                write_embedding(process.stdin, str(name).strip() or "Vectors", embedding)
            for line in process.stdout:
                if line == READY_LINE:
                    return process
                lines.append(line.decode(errors="replace"))
    except BaseException:
        process.kill()
        raise
    raise InputError(
        "The window could not open (exit status {status}). It needs a display on the machine that runs "
        "Python. Its output was: {output}",
        status=process.wait(),
        output="".join(lines[-_MAX_ERROR_LINES:]).strip(),
    )
