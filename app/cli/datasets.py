"""Options of the commands that read tagged text or evaluation sets."""

from wordscope.app.cli.options import add_encoding_option
from wordscope.app.cli.parser import Arguments, Parser
from wordscope.core.errors import InputError, LabelNamesError
from wordscope.core.io.streams import PathLike, list_archive_members
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import LabeledDataset


def take_member(arguments: Arguments, path: PathLike) -> str | None:
    """Remove from `arguments.member`, a comma-separated list, and return the first name that `path` holds."""
    members = list_archive_members(path)
    if not members or not arguments.member:
        return None
    names: list[str] = [arguments.member] if arguments.member in members else arguments.member.split(",")
    member = next((name for name in names if name in members), None)
    if member is None:
        return names[0] if len(members) > 1 else None
    names.remove(member)
    arguments.member = ",".join(names) or None
    return member


def add_dataset_options(parser: Parser) -> None:
    """Add the options of `load_dataset`. Call it after `add_vector_options`, whose --member it shares."""
    parser.add_argument(
        "data", metavar="DATA", help="CoNLL columns, CoNLL-U, or tags or character spans in JSON or Parquet."
    )
    group = parser.add_argument_group(
        "reading DATA (a COLUMN is a name or a number from 1; default: detected)"
    )
    group.add_argument("--token-column", metavar="COLUMN", help="The tokens.")
    group.add_argument("--tag-column", metavar="COLUMN", help="The gold tags.")
    group.add_argument("--prediction-column", metavar="COLUMN", help="Another system's tags, or none.")
    group.add_argument("--label-names", metavar="O,B-PER,..", help="The names of tags 0, 1 and so on.")
    if parser.get_default("encoding_flag") is None:
        group.add_argument("--member", metavar="NAME", help="The file in an archive.")
    add_encoding_option(parser, "DATA")
    parser.add_json_option()


def _parse_column(value: str | None) -> int | str | None:
    return int(value) if value and value.isdecimal() and len(value) < 10 else value


def load_dataset(arguments: Arguments, progress: Progress) -> LabeledDataset:
    """Read `arguments.data` with the options of `add_dataset_options`."""
    from wordscope.core.tagging.data.reader import read_labelled  # Imports pyarrow.

    try:
        return read_labelled(
            arguments.data,
            token_column=_parse_column(arguments.token_column),
            tag_column=_parse_column(arguments.tag_column),
            prediction_column=_parse_column(arguments.prediction_column),
            label_names=arguments.label_names and arguments.label_names.split(","),
            needs_predictions=getattr(arguments, "predictions", False),
            member=take_member(arguments, arguments.data),
            encoding=arguments.encoding,
            progress=progress,
        )
    except LabelNamesError as error:
        raise InputError("{error} Use {flag}.", error=error.message, flag="--label-names") from error
