"""The evaluate command."""

from wordscope.app.cli.console import CommandResult, format_table
from wordscope.app.cli.datasets import take_member
from wordscope.app.cli.options import (
    add_encoding_option,
    add_vector_options,
    load_vectors,
    parse_positive_int,
)
from wordscope.app.cli.parser import Arguments, Handler, Parser
from wordscope.core.analysis.evaluation.datasets import read_pairs, read_questions
from wordscope.core.analysis.evaluation.scores import (
    DEFAULT_LIMIT,
    AnalogyScores,
    SimilarityScores,
    evaluate_analogies,
    evaluate_similarity,
)
from wordscope.core.embedding.examples import is_mostly_chinese
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.resources import get_evaluation_paths


def _summarize_scores(
    title: str, metric: str, value: float | None, scores: AnalogyScores | SimilarityScores
) -> CommandResult:
    skipped = scores.skip_report
    return CommandResult(
        {metric: value, "answered": scores.answered_count, "skipped": scores.skipped_count},
        f"{title}: {metric} {'undefined' if value is None else f'{value:.4f}'} on {scores.answered_count:,}. "
        f"Skipped {skipped.unknown_count:,} for an unknown word "
        f"and {skipped.beyond_limit_count:,} for a word past the limit.",
    )


def _summarize_analogies(scores: AnalogyScores) -> CommandResult:
    summary = _summarize_scores("Analogies", "accuracy", scores.accuracy, scores)
    counts = scores.count_by_category().items()
    categories = {name: {"correct": correct, "answered": total} for name, (correct, total) in counts}
    table = format_table(
        (f"  {name}", correct / total, f"{correct}/{total}") for name, (correct, total) in counts
    )
    return CommandResult(summary.value | {"categories": categories}, f"{summary.text}\n{table}".rstrip())


def configure_evaluate(parser: Parser) -> Handler:
    parser.epilog = "With neither --analogies nor --similarity, it uses the bundled model-labelled sets."
    parser.add_argument("--analogies", metavar="FILE", help="Four words per line, under “: category” lines.")
    parser.add_argument("--similarity", metavar="FILE", help="Two words and a rating per line.")
    parser.add_argument(
        "--limit",
        type=parse_positive_int,
        default=DEFAULT_LIMIT,
        metavar="N",
        help=f"Use only the N most frequent words. Default: {DEFAULT_LIMIT:,}.",
    )
    group = parser.add_argument_group("tables (a COLUMN is a name or a number from 1; default: detected)")
    group.add_argument("--question-columns", metavar="A,B,C,D", help="The four words of an analogy.")
    group.add_argument("--category-column", metavar="COLUMN", help="The category of an analogy.")
    group.add_argument("--pair-columns", metavar="A,B", help="The two words of a rated pair.")
    group.add_argument("--score-column", metavar="COLUMN", help="The rating of a pair.")
    add_encoding_option(parser, "the questions and pairs")
    parser.add_json_option()
    add_vector_options(parser, encoding_flag="--vectors-encoding", has_limit=False)

    def run_evaluate(arguments: Arguments, progress: Progress) -> CommandResult:
        embedding = None
        if arguments.analogies is None and arguments.similarity is None:
            embedding = load_vectors(arguments, progress)
            arguments.analogies, arguments.similarity = get_evaluation_paths(
                is_mostly_chinese(embedding.words)
            )
            arguments.encoding = "utf-8"
        questions = pairs = None
        if arguments.analogies is not None:
            questions = read_questions(
                arguments.analogies,
                arguments.encoding,
                progress,
                member=take_member(arguments, arguments.analogies),
                question_columns=arguments.question_columns,
                category_column=arguments.category_column,
            )
        if arguments.similarity is not None:
            pairs = read_pairs(
                arguments.similarity,
                arguments.encoding,
                progress,
                member=take_member(arguments, arguments.similarity),
                pair_columns=arguments.pair_columns,
                score_column=arguments.score_column,
            )
        embedding = embedding or load_vectors(arguments, progress)
        results = {}
        notes: list[Message] = []
        if questions:
            analogy_scores = evaluate_analogies(embedding, questions, arguments.limit, progress)
            results["analogy"] = _summarize_analogies(analogy_scores)
            notes += analogy_scores.lookup_notes
        if pairs:
            scores = evaluate_similarity(embedding, pairs, arguments.limit)
            results["similarity"] = _summarize_scores("Similarity", "spearman", scores.spearman, scores)
            notes += scores.lookup_notes
        for note in notes:
            progress.report_warning(note)
        value = {name: result.value for name, result in results.items()}
        return CommandResult(value, "\n".join(result.text for result in results.values()))

    return run_evaluate
