"""Time wordscope and its peers. docs/benchmarks.md has the method and the current results."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from tests.benchmarks import peers  # noqa: F401 (copies os.environ before any benchmark modifies it)
from tests.benchmarks.inputs import Inputs

PARTS = [
    "files",
    "queries",
    "analysis",
    "layout",
    "tagging",
    "audit",
    "window",
    "training",
    "untuned",
    "tenfold",
]


def main():
    parser = argparse.ArgumentParser(prog="run benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Any of {', '.join(PARTS)}. Default: all.")
    parser.add_argument("--data", type=Path, required=True, help="Contains corpus/wiki-en-*.txt.xz and ner/.")
    parser.add_argument("--glove", type=Path, required=True, help="GloVe 6B 50-d as text.")
    parser.add_argument("--work", type=Path, help="Caches the prepared inputs, about 12 GB, between runs.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        os.environ["WORDSCOPE_HOME"] = temporary_directory
        inputs = Inputs(arguments.data, arguments.glove, arguments.work or Path(temporary_directory))
        print("| Job | Through | wordscope | Peer | Ratio | Peak MB | Notes |\n" + "| --- " * 7 + "|")
        for part in arguments.parts or PARTS:
            for row in importlib.import_module(f"tests.benchmarks.{part}").run_benchmarks(inputs):
                print(row, flush=True)


if __name__ == "__main__":
    main()
