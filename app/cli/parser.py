"""An argument parser that imports only the selected command, and reports usage errors in one line."""

import argparse
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

from wordscope.app.cli.console import CommandResult
from wordscope.app.cli.paths import expand_wildcards
from wordscope.core.progress import Progress
from wordscope.core.utils.text import escape_controls
from wordscope.resources import CHINESE_TAGGER, CHINESE_VECTORS, DEMO_TAGGER, DEMO_VECTORS

type Arguments = argparse.Namespace
# Each `configure_<command>(parser)` function adds the command's arguments and returns its handler.
type Handler = Callable[[Arguments, Progress], CommandResult | None]

# The arguments that name input files. In any other, such as a word, * and ? are literal.
_INPUT_METAVARS = ("FILE", "IN", "CORPUS", "DATA", "MODEL", "LECTURE")
# The bundled file for a name, by the argument's destination.
_DEMO_TAGGERS = {"demo:en": DEMO_TAGGER, "demo:zh": CHINESE_TAGGER}
_DEMO_PATHS = {
    "vectors": {"demo:en": DEMO_VECTORS, "demo:zh": CHINESE_VECTORS},
    "tagger": _DEMO_TAGGERS,
    "baseline": _DEMO_TAGGERS,
}


class Parser(argparse.ArgumentParser):
    """Calls the "module:function" in `configure_path` only when it is about to parse."""

    def __init__(self, configure_path: str | None = None, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self._configure_path = configure_path

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:  # type: ignore[override,unused-ignore]
        if self._configure_path:
            configure = pkgutil.resolve_name(f"{__package__}.{self._configure_path}")
            if handler := configure(self):
                self.set_defaults(handler=handler)
        arguments, unknown = super().parse_known_args(args, namespace)
        for action in self._actions:
            if demo_path := _DEMO_PATHS.get(action.dest, {}).get(str(getattr(arguments, action.dest, ""))):
                setattr(arguments, action.dest, str(demo_path))
            elif action.metavar in _INPUT_METAVARS and action.dest != "output":
                setattr(arguments, action.dest, self._expand_argument(getattr(arguments, action.dest)))
        return arguments, unknown

    def _expand_argument(self, value: object) -> object:
        if isinstance(value, list):
            return expand_wildcards(value)
        if not isinstance(value, str):
            return value
        paths = expand_wildcards([value])
        if len(paths) > 1:
            self.error(f"{value} matches {len(paths)} files, expected one")
        return paths[0]

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"wordscope: {escape_controls(message)}. See {self.prog} --help.\n")

    def add_json_option(self) -> None:
        self.add_argument("--json", action="store_true", help="Print the result as one JSON value.")

    def add_output_option(self, help_text: str, metavar: str = "OUT") -> None:
        """Add -o. `validate_output` checks any argument named `output` before the handler runs."""
        self.add_argument("-o", "--output", required=True, metavar=metavar, help=help_text)


def add_commands(parser: Parser, commands: Mapping[str, tuple[str, str]], prog: str) -> None:
    """Add a subparser for each entry of `commands`, which maps a name to (summary, "module:function")."""
    group = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, prog=prog)
    for name, (summary, configure_path) in commands.items():
        group.add_parser(name, help=summary, description=summary, configure_path=configure_path)
