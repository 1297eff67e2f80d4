"""The commands that query vectors: neighbors, analogy, ask, similarity and bias."""

import math
from collections.abc import Sequence
from typing import Any

from wordscope.app.cli.console import CommandResult, format_table
from wordscope.app.cli.options import add_vector_options, load_vectors, parse_positive_int
from wordscope.app.cli.parser import Arguments, Handler, Parser
from wordscope.core.embedding import queries
from wordscope.core.embedding.expressions import parse_expression, split_words
from wordscope.core.embedding.ranking import Match
from wordscope.core.progress import Progress


def _add_ranking_options(parser: Parser) -> None:
    parser.add_argument(
        "--top", type=parse_positive_int, default=10, metavar="N", help="The number of results. Default: 10."
    )
    parser.add_json_option()
    add_vector_options(parser)


def _add_query_options(parser: Parser) -> None:
    _add_ranking_options(parser)
    parser.add_argument(
        "--method",
        choices=queries.METHODS,
        default="add",
        help="Cosine similarity to the sum (3CosAdd, the default), 3CosMul, or Euclidean distance.",
    )
    parser.add_argument("--raw", action="store_true", help="Do not normalise the input vectors.")
    parser.add_argument("--keep-inputs", action="store_true", help="Include the input words in the results.")


def _get_query_options(arguments: Arguments) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("top", "method", "raw", "keep_inputs")}


def _serialize_matches(matches: Sequence[Match]) -> list[dict[str, Any]]:
    return [{"word": match.word, "score": match.score} for match in matches]


def _format_matches(matches: Sequence[Match]) -> str:
    rows = ((m.rank, m.word, m.score, "input, left out" if m.left_out else "") for m in matches)
    return format_table(rows, left_aligned=(1, 3))


def _summarize_answer(answer: queries.Answer) -> CommandResult:
    value = {
        "results": _serialize_matches(answer.matches),
        "offset": answer.query.offset.tolist(),
        "query": answer.query.vector.tolist(),
        "left_out": [{"word": m.word, "score": m.score, "rank": m.rank} for m in answer.left_out],
    }
    return CommandResult(value, _format_matches(answer.merged()))


def configure_neighbors(parser: Parser) -> Handler:
    parser.add_argument("word", metavar="WORD")
    _add_ranking_options(parser)

    def run_neighbors(arguments: Arguments, progress: Progress) -> CommandResult:
        embedding = load_vectors(arguments, progress)
        embedding.vocabulary.report_lookups([arguments.word], progress)
        matches = queries.neighbors(embedding, arguments.word, arguments.top)
        return CommandResult({"results": _serialize_matches(matches)}, _format_matches(matches))

    return run_neighbors


def configure_analogy(parser: Parser) -> Handler:
    for name in "abc":
        parser.add_argument(name, metavar=name.upper())
    _add_query_options(parser)

    def run_analogy(arguments: Arguments, progress: Progress) -> CommandResult:
        embedding = load_vectors(arguments, progress)
        embedding.vocabulary.report_lookups([arguments.a, arguments.b, arguments.c], progress)
        options = _get_query_options(arguments)
        return _summarize_answer(queries.analogy(embedding, arguments.a, arguments.b, arguments.c, **options))

    return run_analogy


def configure_ask(parser: Parser) -> Handler:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="A sum of words, or “man : woman :: king”.")
    _add_query_options(parser)

    def run_ask(arguments: Arguments, progress: Progress) -> CommandResult:
        embedding = load_vectors(arguments, progress)
        text = " ".join(arguments.text)
        embedding.vocabulary.report_lookups(
            (term.word for term in parse_expression(text, embedding)), progress
        )
        return _summarize_answer(queries.ask(embedding, text, **_get_query_options(arguments)))

    return run_ask


def configure_similarity(parser: Parser) -> Handler:
    for name in "ab":
        parser.add_argument(name, metavar=name.upper())
    parser.add_json_option()
    add_vector_options(parser)

    def run_similarity(arguments: Arguments, progress: Progress) -> CommandResult:
        embedding = load_vectors(arguments, progress)
        embedding.vocabulary.report_lookups([arguments.a, arguments.b], progress)
        cosine = queries.similarity(embedding, arguments.a, arguments.b)
        angle = math.degrees(math.acos(cosine))
        return CommandResult(
            {"cosine": cosine}, format_table([("cosine", cosine), ("angle", f"{angle:.1f}°")])
        )

    return run_similarity


def configure_bias(parser: Parser) -> Handler:
    parser.add_argument(
        "--targets",
        nargs=2,
        required=True,
        metavar=("X", "Y"),
        help="Two comma-separated lists of target words.",
    )
    parser.add_argument(
        "--attributes",
        nargs=2,
        required=True,
        metavar=("A", "B"),
        help="Two comma-separated lists of attribute words.",
    )
    parser.add_json_option()
    add_vector_options(parser)

    def run_bias(arguments: Arguments, progress: Progress) -> CommandResult:
        from wordscope.core.analysis.analogy.bias import weat

        embedding = load_vectors(arguments, progress)
        x, y, a, b = (split_words(text, embedding) for text in (*arguments.targets, *arguments.attributes))
        embedding.vocabulary.report_lookups(x + y + a + b, progress)
        result = weat(embedding, x, y, a, b, progress)
        rows = [
            (name, word, association)
            for name, words, associations in zip("XY", result.targets, result.associations, strict=True)
            for word, association in zip(words, associations.tolist(), strict=True)
        ]
        kind = "all" if result.is_exact else "a sample of"
        lines = [
            format_table([("list", "word", "association"), *rows], left_aligned=(0, 1)),
            f"\neffect size {result.effect_size:.4f}",
            f"p-value {result.p_value:.4g} (one-sided, {kind} {len(result.null_effect_sizes):,} partitions)",
        ]
        return CommandResult({"effect_size": result.effect_size, "p_value": result.p_value}, "\n".join(lines))

    return run_bias
