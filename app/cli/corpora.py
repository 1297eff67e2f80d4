"""The commands that read a corpus: count and train."""

from pathlib import Path

from wordscope.app.cli.console import CommandResult, format_table
from wordscope.app.cli.files import save_embedding
from wordscope.app.cli.options import (
    OUTPUT_FORMAT_HELP,
    add_encoding_option,
    add_setting_options,
    parse_settings,
)
from wordscope.app.cli.parser import Arguments, Handler, Parser
from wordscope.core.corpus.corpus import Corpus
from wordscope.core.corpus.reader import TokenizerOptions, read_corpus
from wordscope.core.counts.counting import WEIGHTINGS, build_count_table, compute_window_weights
from wordscope.core.embedding.expressions import split_words
from wordscope.core.errors import InputError, quote_text
from wordscope.core.formats import get_output_format
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.training import METHODS, train_vectors
from wordscope.core.training.settings import TrainingSettings


def _add_corpus_options(parser: Parser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="Text files, archives or directories.")
    parser.add_argument("--column", metavar="NAME", help="The text column of a CSV, JSON or Parquet file.")
    parser.add_argument("--member", metavar="NAME", help="The one file to read in an archive. Default: all.")
    add_encoding_option(parser, "the corpus")
    parser.add_json_option()
    add_setting_options(parser, TokenizerOptions, "tokenisation")


def _load_corpus(arguments: Arguments, progress: Progress) -> Corpus:
    corpus = read_corpus(
        arguments.corpus,
        encoding=arguments.encoding,
        column=arguments.column,
        member=arguments.member,
        progress=progress,
        **parse_settings(arguments, TokenizerOptions),
    )
    if corpus.is_hard_wrapped and arguments.join_lines is None:
        progress.report_warning(
            Message(
                "{name} looks wrapped at a fixed width, and context windows stop at line breaks. "
                "Use --join-lines to join the lines of each paragraph.",
                name=corpus.name,
            )
        )
    return corpus


def configure_count(parser: Parser) -> Handler:
    parser.add_argument("--words", required=True, metavar="W1,W2,..", help="The rows and columns.")
    parser.add_argument(
        "--window", type=int, default=4, metavar="N", help="Context words on each side. Default: 4."
    )
    parser.add_argument(
        "--weighting", choices=WEIGHTINGS, default="flat", help="The weighting by distance. Default: flat."
    )
    _add_corpus_options(parser)

    def run_count(arguments: Arguments, progress: Progress) -> CommandResult:
        options = TokenizerOptions(**parse_settings(arguments, TokenizerOptions))
        words = [options.normalize_word(word) for word in split_words(arguments.words)]
        if not words:
            raise InputError("--words must name at least one word, as in --words ice,steam,water.")
        compute_window_weights(arguments.window, arguments.weighting)  # Validates before reading the corpus.
        corpus = _load_corpus(arguments, progress)
        if unknown := [
            quote_text(word) for word in dict.fromkeys(words) if word not in corpus.vocabulary.index
        ]:
            progress.report_warning(
                Message("Not in the corpus, and so counted as 0: {words}.", words=", ".join(unknown))
            )
        counts = build_count_table(corpus, words, arguments.window, arguments.weighting, progress)
        rows = (counts if arguments.weighting == "harmonic" else counts.astype(int)).tolist()
        labeled_rows = ([word, *row] for word, row in zip(words, rows, strict=True))
        return CommandResult({"words": words, "counts": rows}, format_table([["", *words], *labeled_rows]))

    return run_count


def configure_train(parser: Parser) -> Handler:
    parser.add_argument("--method", choices=METHODS, default="skipgram", help="Default: skipgram.")
    parser.add_output_option(OUTPUT_FORMAT_HELP)
    _add_corpus_options(parser)
    add_setting_options(parser, TrainingSettings, "training (defaults depend on the method and corpus size)")

    def run_train(arguments: Arguments, progress: Progress) -> CommandResult:
        settings = parse_settings(arguments, TrainingSettings)
        get_output_format(arguments.output)  # Validates before training.
        embedding = train_vectors(
            _load_corpus(arguments, progress),
            arguments.method,
            keep_counts=Path(arguments.output).suffix.lower() == ".wsv",  # No other format stores counts.
            progress=progress,
            **settings,
        )
        return save_embedding(embedding, arguments.output, progress)

    return run_train
