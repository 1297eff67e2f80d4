"""The commands for vector files: info, convert and download."""

from collections.abc import Mapping

from wordscope.app.cli.console import CommandResult, format_table
from wordscope.app.cli.options import (
    OUTPUT_FORMAT_HELP,
    add_load_options,
    load_vectors,
)
from wordscope.app.cli.parser import Arguments, Handler, Parser
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import quote_text
from wordscope.core.formats import get_output_format, list_dropped_parts, save
from wordscope.core.messages import Message
from wordscope.core.progress import Progress


def save_embedding(embedding: Embedding, path: str, progress: Progress) -> CommandResult:
    """Write `embedding` to `path`, warn of what the format drops, and return its size and the path."""
    save(embedding, path, progress)
    if parts := list_dropped_parts(embedding, path):
        progress.report_warning(
            Message(
                "The format of {path} does not store {parts}. A .wsv file stores everything.",
                path=path,
                parts=", ".join(parts),
            )
        )
    return CommandResult(
        {"words": len(embedding), "dimensions": embedding.dimensions, "path": path},
        f"Saved {len(embedding):,} words of {embedding.dimensions} dimensions to {path}.",
    )


def _shorten_label(label: str) -> str:
    return quote_text(label) if " " in label or len(label) > 40 else label


def _describe_embedding(embedding: Embedding) -> str:
    rows = [
        ("words", f"{len(embedding):,}"),
        ("dimensions", str(embedding.dimensions)),
        ("first words", " ".join(map(_shorten_label, embedding.words[:10]))),
        ("context vectors", "no" if embedding.context is None else "yes"),
        ("counts", f"for {len(embedding.counts.words):,} words" if embedding.counts else "no"),
    ]
    if embedding.columns:
        rows.append(("metadata columns", ", ".join(embedding.columns)))
    for name, value in embedding.info.items():
        if isinstance(value, Mapping):
            value = ", ".join(f"{key} {setting}" for key, setting in value.items())
        if not isinstance(value, list):
            rows.append((name.replace("_", " "), str(value)))
    return format_table(rows, left_aligned=(0, 1))


def configure_info(parser: Parser) -> Handler:
    parser.add_argument("vectors", metavar="FILE")
    parser.add_json_option()
    add_load_options(parser)

    def run_info(arguments: Arguments, progress: Progress) -> CommandResult:
        embedding = load_vectors(arguments, progress)
        value = {
            "words": len(embedding),
            "dimensions": embedding.dimensions,
            "columns": list(embedding.columns),
        }
        return CommandResult(value, _describe_embedding(embedding))

    return run_info


def configure_convert(parser: Parser) -> Handler:
    parser.add_argument("vectors", metavar="IN")
    parser.add_argument("output", metavar="OUT", help=OUTPUT_FORMAT_HELP)
    parser.add_json_option()
    add_load_options(parser)

    def run_convert(arguments: Arguments, progress: Progress) -> CommandResult:
        get_output_format(arguments.output)  # Validates before loading.
        return save_embedding(load_vectors(arguments, progress), arguments.output, progress)

    return run_convert


def configure_download(parser: Parser) -> Handler:
    from wordscope.core.formats.downloads import CATALOG, fetch_resource

    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="A name from the list, or a Hugging Face owner/model."
    )
    parser.add_json_option()

    def run_download(arguments: Arguments, progress: Progress) -> CommandResult:
        if arguments.name is not None:
            path = str(fetch_resource(arguments.name, progress))
            return CommandResult({"path": path}, path)
        records = [
            {
                "name": entry.name,
                "kind": entry.kind,
                "size": entry.size_bytes,
                "md5": entry.md5,
                "url": entry.url,
                "source": entry.source,
                "licence": entry.license,
                "description": entry.description,
            }
            for entry in CATALOG
        ]
        rows = (
            (entry.name, f"{entry.size_bytes / 1e6:,.0f} MB", entry.license, entry.description)
            for entry in CATALOG
        )
        return CommandResult({"downloads": records}, format_table(rows, left_aligned=(0, 2, 3)))

    return run_download
