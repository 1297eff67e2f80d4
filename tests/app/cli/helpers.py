"""Drivers and reference data for the command-line tests."""

import json
import shlex
import sys
from pathlib import Path

from tests.references import load_embedding
from wordscope.app.cli import main

EMBEDDING = load_embedding("random")
PROCESS_COMMAND = [sys.executable, "-c", "import sys; from wordscope.app.cli import main; sys.exit(main())"]
TIMEOUT_SECONDS = 120


def read_directory(directory="."):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}


class CommandRunner:
    def __init__(self, capsys):
        self._capsys = capsys

    def run_command(self, command):
        """Return the exit status, stdout and stderr of `command`."""
        self._capsys.readouterr()
        try:
            status = main(shlex.split(command))
        except SystemExit as error:
            status = error.code
        return status, *self._capsys.readouterr()

    def get_json(self, command):
        """Return the JSON output of `command`, and assert that it also succeeds without --json."""
        for option in ("", " --json"):
            status, stdout, stderr = self.run_command(command + option)
            assert status == 0, stderr
            assert stdout.strip()
        return json.loads(stdout)
