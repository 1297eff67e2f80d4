"""The child process of `show`."""

import os
import sys
from pathlib import Path

from wordscope.app.main import Application, prepare_process, run_event_loop
from wordscope.app.model.library import Asset
from wordscope.app.model.view import View
from wordscope.app.viewer.protocol import READY_LINE, read_embedding


def _report_ready() -> None:
    """Reply to the parent, which then closes the pipe, and discard all further output."""
    sys.stdout.buffer.write(b"\n" + READY_LINE)
    sys.stdout.flush()
    with Path(os.devnull).open("wb") as null_device:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(null_device.fileno(), stream.fileno())


def open_embedding(application: Application, name: str, embedding: object) -> None:
    """Show the map of `embedding`, with an empty undo history."""
    workspace = application.window.workspace
    workspace.add_asset(
        Asset.from_value("vectors", workspace.library.create_unique_name("vectors", name), embedding)
    )
    view = workspace.view
    workspace.reset_state(
        View(panes=("projection",), selected_word=view.selected_word, query=view.query, vectors=view.vectors),
        (),
        (),
    )


def main() -> int:
    name, embedding = read_embedding(sys.stdin.buffer)
    prepare_process()
    application = Application((), has_recovery=False)
    open_embedding(application, name, embedding.warm_caches())
    del embedding  # Closing the model in the window frees its memory.
    _report_ready()
    return run_event_loop(application)


if __name__ == "__main__":
    sys.exit(main())
