"""Options that several commands share."""

import argparse
from typing import Any

from wordscope.app.cli.parser import Arguments, Parser
from wordscope.core.embedding.embedding import ROLES, Embedding
from wordscope.core.errors import EncodingError, InputError, quote_text
from wordscope.core.formats import load
from wordscope.core.progress import Progress
from wordscope.core.settings import Settings
from wordscope.resources import DEMO_VECTORS

_MAX_DIGITS = 12
OUTPUT_FORMAT_HELP = (
    "The suffix selects the format: .wsv wordscope, .vec word2vec text, .bin word2vec binary, "
    ".txt GloVe text, .tsv Embedding Projector."
)


def parse_positive_int(text: str) -> int:
    if not (text.isdecimal() and len(text) <= _MAX_DIGITS and int(text) >= 1):
        raise argparse.ArgumentTypeError(
            f"must be an integer of at least 1 with at most {_MAX_DIGITS} digits, got {quote_text(text)}"
        )
    return int(text)


def add_encoding_option(parser: Parser, subject: str) -> None:
    parser.add_argument("--encoding", default="utf-8", help=f"The encoding of {subject}. Default: utf-8.")


def add_load_options(parser: Parser, *, encoding_flag: str = "--encoding", has_limit: bool = True) -> None:
    """Add the options of `load_vectors`. A command that also reads text sets another `encoding_flag`."""
    group = parser.add_argument_group("loading the vectors")
    parser.set_defaults(encoding_flag=encoding_flag)
    group.add_argument(
        "--limit" if has_limit else "--vectors-limit",
        dest="word_limit",
        type=parse_positive_int,
        metavar="N",
        help="Read only the first N words.",
    )
    group.add_argument(
        encoding_flag, dest="vectors_encoding", default="utf-8", metavar="NAME", help="Default: utf-8."
    )
    group.add_argument("--member", metavar="NAME", help="The file in an archive, or the array in a file.")
    group.add_argument(
        "--words", "--word-list", metavar="FILE", help="The vocabulary of a bare matrix, one word per line."
    )
    group.add_argument(
        "--word-column", metavar="NAME", help="The column of words in a table or word list: a name or number."
    )
    group.add_argument(
        "--vector-columns",
        metavar="FIRST:LAST",
        help="The columns of the vector in a table: a range, a comma-separated list or one column of lists.",
    )
    group.add_argument(
        "--whole-rows", action="store_true", help="Read the complete rows of a truncated file."
    )
    group.add_argument(
        "--role", choices=ROLES, default="average", help="Centre or context vectors. Default: their average."
    )


def add_vector_options(parser: Parser, **options: Any) -> None:
    """Add --vectors, and pass `options` to `add_load_options`."""
    parser.add_argument(
        "--vectors",
        metavar="FILE",
        default=DEMO_VECTORS,
        help="demo:zh is the Chinese demo. Default: demo:en, the English one.",
    )
    add_load_options(parser, **options)


def load_vectors(arguments: Arguments, progress: Progress) -> Embedding:
    """Load `arguments.vectors` with the options of `add_load_options`."""
    try:
        embedding = load(
            arguments.vectors,
            limit=arguments.word_limit,
            encoding=arguments.vectors_encoding,
            member=arguments.member,
            words=arguments.words,
            word_column=arguments.word_column,
            vector_columns=arguments.vector_columns,
            whole_rows=arguments.whole_rows,
            progress=progress,
        )
    except EncodingError as error:
        raise InputError("{error} Use {flag}.", error=error.message, flag=arguments.encoding_flag) from error
    return embedding.using(arguments.role)


def add_setting_options(parser: Parser, settings_type: type[Settings], title: str) -> None:
    """Add a group `title` with one option, defaulting to None, for each field of `settings_type`."""
    group = parser.add_argument_group(title)
    for name, option in settings_type.get_options().items():
        flag = f"--{name.replace('_', '-')}"
        help_text = option.help.replace("%", "%%")
        if option.value_type is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=help_text)
        elif option.choices:
            group.add_argument(flag, choices=option.choices, help=help_text)
        else:
            group.add_argument(flag, type=option.value_type, metavar="N", help=help_text)


def parse_settings(arguments: Arguments, settings_type: type[Settings]) -> dict[str, Any]:
    """Return the validated fields of `settings_type` that were set in `arguments`."""
    return settings_type.validate_values(
        **{name: getattr(arguments, name) for name in settings_type.get_options()}
    )
