"""Run peers that have no build for wordscope's Python in the interpreter WORDSCOPE_PEER_PYTHON."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np

from wordscope import core

WORKER_PATH = Path(__file__).with_name("peer_worker.py")
# Copied before any benchmark imports wordscope.app, whose environment settings must not apply to peers.
PEER_ENVIRONMENT = dict(os.environ)


class PeerProcess:
    """A context manager for one peer_worker.py subprocess, which keeps its model between calls."""

    def __enter__(self):
        self._python = PEER_ENVIRONMENT.get("WORDSCOPE_PEER_PYTHON", "")
        if not shutil.which(self._python):
            raise SystemExit(
                f"WORDSCOPE_PEER_PYTHON must be a Python interpreter that has gensim, got {self._python!r}. "
                "./run benchmark creates one if the variable is unset."
            )
        self._process = subprocess.Popen(
            [self._python, "-I", WORKER_PATH],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=PEER_ENVIRONMENT,
            text=True,
        )
        return self

    def __exit__(self, error_type, error, traceback):
        if error_type:
            self._process.kill()
        self._process.communicate()

    def call_method(self, method_name, *arguments):
        """Call `PeerWorker.<method_name>` in the subprocess and return its result."""
        # If the subprocess has exited, the empty response below reports it.
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps([method_name, arguments], default=os.fspath) + "\n")
            self._process.stdin.flush()
        if not (response := self._process.stdout.readline()):
            raise SystemExit(
                f"WORDSCOPE_PEER_PYTHON ({self._python}) exited with status {self._process.wait()} "
                f"during {method_name}."
            )
        return json.loads(response)

    def send_embedding(self, embedding, work_directory):
        with _create_transfer_path(work_directory) as path:
            np.save(path, embedding.vectors)
            self.call_method("import_model", embedding.words, path)

    def receive_embedding(self, work_directory):
        with _create_transfer_path(work_directory) as path:
            words = self.call_method("export_model", path)
            return core.Embedding.of(words, np.load(path))


@contextmanager
def _create_transfer_path(work_directory):
    with tempfile.TemporaryDirectory(dir=work_directory) as directory:
        yield Path(directory, "vectors.npy")


def call_peer(method_name, *arguments):
    """Make one call in a new subprocess."""
    with PeerProcess() as peer:
        return peer.call_method(method_name, *arguments)


@cache
def get_dataset_path(name):
    """Return the path of the evaluation file `name` in the peer's gensim installation."""
    return call_peer("get_dataset_path", name)
