"""Invalid input, interruption and closed output, for all commands."""

import os
import shlex
import signal
import subprocess
import threading

import pytest

from tests.app.cli.helpers import PROCESS_COMMAND, TIMEOUT_SECONDS, read_directory
from tests.processes import send_interrupt, start_interruptible_process

# Each command, and a substring of its error message.
ERROR_CASES = {
    "neighbours king": "Did you mean neighbors",
    "model.wsv missing.wsv": "missing.wsv",
    "--json": "COMMAND",
    "ner": "COMMAND",
    "info": "FILE",
    "info missing.vec": "missing.vec",
    "info empty.txt": "empty",
    "info picture.png": "picture.png",
    "info topics.txt": "topics.txt",
    "info partial.wsv": "truncated",
    "info names.wst": "tagger",
    "info model.vec --encoding klingon": "klingon",
    "convert model.wsv out.doc": ".wsv",
    "convert model.wsv nowhere/out.vec": "nowhere",
    "convert model.vec model.vec --limit 3": "is an input",
    "convert partial.wsv model.vec": "truncated",
    "download nothing": "text8",
    "neighbors w1x --vectors model.wsv": "Did you mean w1",
    "neighbors '' --vectors model.wsv": "vocabulary",
    "neighbors 'a\nb\x1b' --vectors model.wsv": "vocabulary",
    "neighbors \udcff --vectors model.wsv": "vocabulary",
    "neighbors w1 --vectors model.wsv --top 0": "--top",
    "neighbors w1 --vectors model.wsv --role context": "one vector per word",
    "analogy w1 w2": "C",
    "analogy w1 w2 nothing --vectors model.wsv": "nothing",
    "analogy w1 w2 w3 --method div": "euclidean",
    "ask + --vectors model.wsv": "king - man + woman",
    "ask w1 - w1 --vectors model.wsv": "zero vector",
    "senses nothing --vectors model.wsv": "nothing",
    "count ice.txt --words ,": "--words",
    "count ice.txt --words ice --window 0": "window",
    "count missing.txt --words ice": "missing.txt",
    "count latin.txt --words ice": "--encoding",
    "train empty.txt -o model.vec": "empty.txt",
    "train picture.png -o model.vec": "picture.png",
    "train ice.txt -o model.vec --min-count 9": "Lower min-count",
    "train ice.txt -o model.vec --method ppmi --dim 50": "Lower dim",
    "train topics.txt -o model.vec --rate 1 --sample 0 --dim 50": "diverged",
    "train topics.txt -o model.vec --dim -3": "dim",
    "train topics.txt -o model.vec --rate nan": "rate",
    "train topics.txt -o model.vec --method bert": "skipgram",
    "train topics.txt -o out.doc": ".wsv",
    "train topics.txt -o ./topics.txt": "is an input",
    "train . -o topics.txt": "is an input",
    "evaluate --analogies pairs.tsv": "four words",
    "evaluate --similarity empty.txt": "empty.txt",
    "evaluate --limit 0": "--limit",
    "ner train empty.txt -o names.wst": "empty.txt",
    "ner train ice.txt -o names.wst": "ice.txt",
    "ner train names.conll -o names.conll": "is an input",
    "ner train names.conll -o names.wst --radius -1": "radius",
    "ner train names.conll -o names.wst --vectors names.wsv --target CAT": "CAT",
    "ner evaluate missing.conll --tagger names.wst": "missing.conll",
    "ner evaluate names.conll --tagger model.wsv": "not a tagger",
    "ner evaluate names.conll --predictions": "predictions",
    "ner tag ' ' --tagger names.wst": "no text",
    "ner tag Paris --tagger missing.wst": "missing.wst",
    "render analogy -o out.png --size 5x5": "--size",
}


@pytest.mark.parametrize(("command", "expected"), ERROR_CASES.items(), ids=map(ascii, ERROR_CASES))
def test_invalid_input_prints_one_line_and_modifies_no_file(cli, input_files, command, expected):
    status, stdout, stderr = cli.run_command(command)
    assert status in (1, 2)
    assert stdout == ""
    assert stderr.startswith("wordscope: ")
    assert stderr.removesuffix("\n").isprintable()
    assert expected in stderr
    assert read_directory() == input_files


@pytest.mark.parametrize(
    "command",
    [
        "convert model.wsv model.vec",
        "train topics.txt -o model.wsv",
        "ner train names.conll -o names.wst --vectors names.wsv",
    ],
)
def test_interrupt_during_save_modifies_no_file(cli, input_files, command, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    assert cli.run_command(command) == (130, "", "wordscope: Cancelled.\n")
    assert read_directory() == input_files


def test_training_shows_remaining_time_and_stops_on_interrupt(input_files):
    argv = shlex.split("train topics.txt -o model.wsv --epochs 10000 --sample 0 --negatives 50 --threads 1")
    with start_interruptible_process([*PROCESS_COMMAND, *argv]) as process:
        watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)  # Bounds the blocking read of stderr.
        watchdog.start()
        try:
            progress_line = next((line for line in process.stderr if line.startswith("Training")), "")
            send_interrupt(process)
            _, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
        finally:
            watchdog.cancel()
            process.kill()
    assert "left" in progress_line
    assert process.returncode == 130
    assert stderr.endswith("wordscope: Cancelled.\n")
    assert read_directory() == input_files


def test_broken_pipe_prints_no_error():
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with os.fdopen(write_descriptor) as pipe:
        result = subprocess.run(
            [*PROCESS_COMMAND, "info", "model.wsv"],
            stdout=pipe,
            stderr=subprocess.PIPE,
            timeout=TIMEOUT_SECONDS,
        )
    assert (result.returncode, result.stderr) == (141, b"")
