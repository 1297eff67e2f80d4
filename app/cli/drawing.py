"""The commands that draw without a display: render and handout. They import Qt only when they run."""

import argparse
import re
from pathlib import Path

from wordscope.app.cli.parser import Arguments, Handler, Parser
from wordscope.core.progress import Progress

_MIN_PIXELS = 200
_MAX_PIXELS = 8000


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text)
    if not match or not all(_MIN_PIXELS <= int(length) <= _MAX_PIXELS for length in match.groups()):
        raise argparse.ArgumentTypeError(
            f"must be like 1280x720, each side from {_MIN_PIXELS} to {_MAX_PIXELS}, got {text!r}"
        )
    return int(match[1]), int(match[2])


def configure_render(parser: Parser) -> Handler:
    parser.add_argument(
        "panel", metavar="PANEL", help="Such as analogy, projection, cooccurrence or inspector."
    )
    parser.add_output_option("The output file, with the suffix .png, .svg or .pdf.")
    parser.add_argument(
        "--vectors", metavar="FILE", help="demo:zh is the Chinese demo. Default: demo:en, the English one."
    )
    parser.add_argument(
        "--tagger", metavar="MODEL", help="demo:zh is the Chinese demo. Default: demo:en, the English one."
    )
    parser.add_argument("--input", metavar="TEXT", help="The text of the panel's input field.")
    parser.add_argument(
        "--size", type=_parse_size, default="1280x720", metavar="WxH", help="Default: 1280x720."
    )
    parser.add_argument("--dark", action="store_true", help="Use the dark theme.")

    def run_render(arguments: Arguments, progress: Progress) -> None:
        from wordscope.app.export.render import render_panel

        render_panel(
            arguments.panel,
            Path(arguments.output),
            progress,
            vectors_path=arguments.vectors,
            tagger_path=arguments.tagger,
            input_text=arguments.input,
            size=arguments.size,
            is_dark=arguments.dark,
        )

    return run_render


def configure_handout(parser: Parser) -> Handler:
    parser.add_argument("lecture", metavar="LECTURE", help="A saved workspace.")
    parser.add_output_option("The PDF to write.", "OUT.pdf")

    def run_handout(arguments: Arguments, progress: Progress) -> None:
        from wordscope.app.export.render import render_handout

        render_handout(Path(arguments.lecture), Path(arguments.output), progress)

    return run_handout
