"""The senses command."""

from wordscope.app.cli.console import CommandResult, format_table
from wordscope.app.cli.options import add_vector_options, load_vectors, parse_positive_int
from wordscope.app.cli.parser import Arguments, Handler, Parser
from wordscope.core.analysis.senses.decomposition import senses
from wordscope.core.progress import Progress


def configure_senses(parser: Parser) -> Handler:
    parser.add_argument("word", metavar="WORD")
    parser.add_argument(
        "--top", type=parse_positive_int, default=8, metavar="N", help="Words per sense. Default: 8."
    )
    parser.add_json_option()
    add_vector_options(parser)

    def run_senses(arguments: Arguments, progress: Progress) -> CommandResult:
        embedding = load_vectors(arguments, progress)
        embedding.vocabulary.report_lookups([arguments.word], progress)
        result = senses(embedding, arguments.word, arguments.top, progress)
        records = [
            {"weight": sense.weight, "words": sense.words, "noise": sense.is_noise} for sense in result.senses
        ]
        value = {"senses": records, "rebuilt": result.explained_fraction}
        if not records:
            return CommandResult(value, "No sense was found.")
        rows = (
            (sense.weight, ", ".join(sense.words) + (" (probably noise)" if sense.is_noise else ""))
            for sense in result.senses
        )
        table = format_table(rows, (1,))
        return CommandResult(
            value, f"{table}\nTogether they explain {result.explained_fraction:.0%} of the vector."
        )

    return run_senses
