"""The `wordscope` command. Each subcommand is a function in this package and an entry in `COMMANDS`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from wordscope.app.cli import console
from wordscope.app.cli.parser import Parser, add_commands
from wordscope.app.cli.paths import expand_wildcards, validate_output
from wordscope.core.errors import InputError

COMMANDS = {
    "info": ("Describe a vector file.", "files:configure_info"),
    "convert": ("Save vectors in another format.", "files:configure_convert"),
    "download": ("List the available pretrained vectors, or download one set.", "files:configure_download"),
    "neighbors": ("List the nearest neighbours of a word.", "queries:configure_neighbors"),
    "analogy": ("Solve an analogy: A is to B as C is to what?", "queries:configure_analogy"),
    "ask": ("Evaluate a vector expression, such as “king - man + woman”.", "queries:configure_ask"),
    "similarity": ("Compute the cosine similarity of two words.", "queries:configure_similarity"),
    "bias": ("Test word lists for an association (WEAT).", "queries:configure_bias"),
    "map": ("Lay out every word in two dimensions, and save it as CSV.", "map:configure_map"),
    "senses": ("Decompose a word vector into senses.", "senses:configure_senses"),
    "count": ("Count word co-occurrences in a corpus.", "corpora:configure_count"),
    "train": ("Train word vectors on a corpus.", "corpora:configure_train"),
    "evaluate": ("Score vectors on analogies and on similarity ratings.", "evaluation:configure_evaluate"),
    "ner": ("Train, evaluate and explain named-entity taggers.", "ner:configure_ner"),
    "render": ("Draw a panel to PNG, SVG or PDF, with no display.", "drawing:configure_render"),
    "handout": ("Export a saved lecture as a PDF.", "drawing:configure_handout"),
}


def _open_window(files: list[str]) -> int:
    if files and not Path(files[0]).exists():
        import difflib

        matches = difflib.get_close_matches(files[0], COMMANDS, 1)
        if matches:
            raise InputError(
                "“{name}” is neither a command nor a file. Did you mean {command}?",
                name=files[0],
                command=matches[0],
            )
        raise InputError("“{name}” is neither a command nor a file. See wordscope --help.", name=files[0])
    for name in files[1:]:
        if not Path(name).exists():
            raise InputError("There is no file {name}.", name=name)
    from wordscope.app.main import run_window

    return run_window(files)


def _dispatch_command(argv: list[str]) -> int:
    if not argv or not (argv[0] in COMMANDS or argv[0].startswith("-")):
        return _open_window(expand_wildcards(argv))
    parser = Parser(
        prog="wordscope",
        usage="wordscope [FILE ...]\n       wordscope COMMAND ...",
        description="Explore word vectors. Without a command it opens the window, with any files named.",
    )
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="Show the version.")
    add_commands(parser, COMMANDS, "wordscope")
    arguments = parser.parse_args(argv)
    validate_output(vars(arguments))
    with console.show_progress() as progress:
        result = arguments.handler(arguments, progress)
    if result:
        result.print_output(arguments.json)
    return 0


class _VersionAction(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version  # Slow to import.

        print("wordscope", version("wordscope"))
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv` (by default `sys.argv[1:]`) and return its exit status."""
    return console.run_with_error_handling(
        lambda: _dispatch_command(list(sys.argv[1:] if argv is None else argv))
    )
