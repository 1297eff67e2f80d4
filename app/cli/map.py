"""The map command."""

from pathlib import Path

from wordscope.app.cli.console import CommandResult, format_table
from wordscope.app.cli.options import add_vector_options, load_vectors, parse_positive_int
from wordscope.app.cli.parser import Arguments, Handler, Parser
from wordscope.core.analysis.projection.clusters import check_cluster_count
from wordscope.core.analysis.projection.map_table import MapTable
from wordscope.core.analysis.projection.word_map import (
    WordMap,
    WordSubset,
    create_svd_map,
    create_tsne_map,
    create_umap_map,
    find_map_clusters,
)
from wordscope.core.errors import InputError
from wordscope.core.io.tables import save_csv
from wordscope.core.progress import Progress
from wordscope.resources import DEMO_DIRECTORY


def _create_map(subset: WordSubset, layout: str, progress: Progress) -> WordMap:
    if layout == "umap":
        return create_umap_map(subset, progress, DEMO_DIRECTORY)
    return (
        create_tsne_map(subset, progress) if layout == "tsne" else create_svd_map(subset, progress=progress)
    )


def configure_map(parser: Parser) -> Handler:
    parser.add_output_option("Gets word, x, y, cluster and the metadata.", "OUT.csv")
    parser.add_argument("--layout", choices=("umap", "svd", "tsne"), default="umap", help="Default: umap.")
    parser.add_argument(
        "--clusters",
        type=parse_positive_int,
        metavar="N",
        help="Default: by the number of words, at most 16.",
    )
    parser.add_json_option()
    add_vector_options(parser)

    def run_map(arguments: Arguments, progress: Progress) -> CommandResult:
        if Path(arguments.output).suffix.lower() != ".csv":
            raise InputError(
                "The output must end in .csv, got {path}. For a picture, use wordscope render projection.",
                path=arguments.output,
            )
        check_cluster_count(arguments.clusters or 1)
        subset = WordSubset.from_words(load_vectors(arguments, progress))
        word_map = _create_map(subset, arguments.layout, progress)
        clusters = find_map_clusters(subset, word_map, arguments.clusters, progress)
        table = MapTable.from_map(word_map, clusters)
        save_csv(arguments.output, list(table.columns), table.iter_rows(), progress)
        sizes = [int((clusters.labels == label).sum()) for label in range(len(clusters.names))]
        records = [{"name": name, "words": size} for name, size in zip(clusters.names, sizes, strict=True)]
        summary = format_table(
            ((f"{size:,}", name) for name, size in zip(clusters.names, sizes, strict=True)), (1,)
        )
        value = {"path": arguments.output, "words": len(subset), "clusters": records}
        return CommandResult(value, f"{summary}\nSaved {len(subset):,} words to {arguments.output}.")

    return run_map
