"""The `wordscope-gui` entry point, which opens the window without a console."""

import sys

from wordscope.app.cli.console import prepare_streams
from wordscope.app.cli.paths import expand_wildcards


def main() -> int:
    """Open the files in `sys.argv`. The window reports any error, as there may be no standard error."""
    prepare_streams()
    from wordscope.app.main import run_window

    return run_window(expand_wildcards(sys.argv[1:]))
