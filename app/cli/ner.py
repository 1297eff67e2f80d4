"""The ner commands: train, evaluate, tag, compare, audit and report."""

from pathlib import Path
from typing import Any

from wordscope.app.cli.console import CommandResult, format_input_error, format_table
from wordscope.app.cli.datasets import add_dataset_options, load_dataset
from wordscope.app.cli.options import (
    add_setting_options,
    add_vector_options,
    load_vectors,
    parse_positive_int,
    parse_settings,
)
from wordscope.app.cli.parser import Arguments, Handler, Parser, add_commands
from wordscope.app.export.ner_report import save_report
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.scores import Score
from wordscope.core.tagging.diagnosis.audit import LabelIssue, audit_labels
from wordscope.core.tagging.diagnosis.comparison import compare_predictors
from wordscope.core.tagging.diagnosis.report import compute_held_out_score
from wordscope.core.tagging.inspection.explanation import explain
from wordscope.core.tagging.inspection.occlusion import compute_all_occlusions
from wordscope.core.tagging.model.evaluation import analyze_errors, warn_of_training_overlap
from wordscope.core.tagging.model.loading import load_predictor
from wordscope.core.tagging.model.predictor import ModelOutput, RunnablePredictor
from wordscope.core.tagging.model.tagger import Prediction, Tagger
from wordscope.core.tagging.model.training import TaggerSettings, train_tagger
from wordscope.resources import DEMO_TAGGER

_COMMANDS = {
    "train": ("Train a window classifier on labelled sentences.", "ner:configure_train"),
    "evaluate": ("Score a tagger by exact span match.", "ner:configure_evaluate"),
    "tag": ("Tag text, and show the contribution of each window position.", "ner:configure_tag"),
    "compare": ("Compare two models on the same data, with a paired bootstrap.", "ner:configure_compare"),
    "audit": ("Rank the probable errors in the gold tags.", "ner:configure_audit"),
    "report": ("Write a self-contained HTML report of a model's errors.", "ner:configure_report"),
}
_MODEL_HELP = "A .wst file, or the directory or hub name of a Hugging Face token classifier."


def configure_ner(parser: Parser) -> None:
    add_commands(parser, _COMMANDS, parser.prog)


def _add_tagger_option(group: Any) -> None:
    group.add_argument(
        "--tagger",
        metavar="MODEL",
        default=DEMO_TAGGER,
        help=f"{_MODEL_HELP} demo:zh is the Chinese demo. Default: demo:en.",
    )


def _add_predictor_options(parser: Parser) -> None:
    group = parser.add_mutually_exclusive_group()
    _add_tagger_option(group)
    group.add_argument("--predictions", action="store_true", help="Use the predictions in DATA.")


def _load_predictor(arguments: Arguments, progress: Progress) -> RunnablePredictor | None:
    return None if arguments.predictions else load_predictor(arguments.tagger, progress)


def configure_train(parser: Parser) -> Handler:
    parser.add_output_option("The tagger file, usually with the suffix .wst.", "MODEL")
    parser.add_argument("--target", metavar="TYPE", help="Train a one-vs-rest sigmoid for this entity type.")
    add_setting_options(parser, TaggerSettings, "training")
    add_vector_options(parser, encoding_flag="--vectors-encoding")
    add_dataset_options(parser)

    def run_train(arguments: Arguments, progress: Progress) -> CommandResult:
        settings = parse_settings(arguments, TaggerSettings)
        path = arguments.output
        data = load_dataset(arguments, progress)
        embedding = load_vectors(arguments, progress)
        tagger = train_tagger(data, embedding, target=arguments.target, progress=progress, **settings)
        tagger.save(path, progress)
        return CommandResult(
            {"types": tagger.types, "path": path}, f"Saved a tagger for {', '.join(tagger.types)} to {path}."
        )

    return run_train


def _serialize_score(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1}


def configure_evaluate(parser: Parser) -> Handler:
    add_dataset_options(parser)
    _add_predictor_options(parser)

    def run_evaluate(arguments: Arguments, progress: Progress) -> CommandResult:
        data = load_dataset(arguments, progress)
        analysis = analyze_errors(data, _load_predictor(arguments, progress), progress)
        warn_of_training_overlap(analysis, progress)
        scores_by_type = analysis.comparison.scores_by_type
        scores = [*scores_by_type.items(), ("overall", analysis.score)]
        result = _serialize_score(analysis.score) | {
            "types": {name: _serialize_score(score) for name, score in scores_by_type.items()},
            "training_sentences": analysis.training_sentence_count,
        }
        if held_out_score := compute_held_out_score(analysis):
            scores.append(("held-out only", held_out_score))
            result["held_out_f1"] = held_out_score.f1
        rows = ([name, *_serialize_score(score).values(), score.gold_count] for name, score in scores)
        return CommandResult(result, format_table([["", "precision", "recall", "F1", "entities"], *rows]))

    return run_evaluate


def _describe_token(output: ModelOutput, token_index: int) -> dict[str, Any]:
    sentences = output.sentences
    return {
        "text": sentences.words[sentences.token_ids[token_index]],
        "tag": output.tags.names[output.tags.codes[token_index]],
        "probability": float(output.confidence[token_index]),
        "sentence": sentences.get_sentence_index(token_index),
    }


def _explain_token(tagger: Tagger, prediction: Prediction, token_index: int) -> dict[str, Any]:
    explanation = explain(tagger, prediction, token_index)
    # In a sigmoid tagger the logit of class 0 is the constant 0, so class 1 is always the one explained.
    target_class = 1 if tagger.is_sigmoid else explanation.chosen
    return _describe_token(prediction, token_index) | {
        "explains": explanation.classes[target_class],
        "logit": float(explanation.logits[target_class]),
        "baseline": float(explanation.baseline[target_class]),
        "contributions": explanation.contributions[:, target_class].tolist(),
        "overruled": explanation.is_overruled,
    }


def _explain_by_occlusion(
    predictor: RunnablePredictor, output: ModelOutput, progress: Progress
) -> list[dict[str, Any]]:
    occlusions = compute_all_occlusions(predictor, output.sentences, progress)
    return [
        _describe_token(output, token_index)
        | {
            "explains": occlusion.classes[occlusion.chosen],
            "logit": occlusion.compute_log_odds(occlusion.chosen),
            "baseline": None,
            "contributions": occlusion.compute_contributions(occlusion.chosen).tolist(),
            "overruled": False,
        }
        for token_index, occlusion in enumerate(occlusions)
    ]


def _format_tokens(tokens: list[dict[str, Any]], term_labels: dict[str, str]) -> str:
    """Return a table of `tokens`, with a column for each key of `term_labels` and for each position."""
    radius = len(tokens[0]["contributions"]) // 2
    position_labels = (f"at {offset:+}" if offset else "itself" for offset in range(-radius, radius + 1))
    rows = [["token", "tag", "p", *term_labels.values(), *position_labels, ""]]
    for token in tokens:
        terms = (f"{term:+.2f}" for term in (*map(token.get, term_labels), *token["contributions"]))
        remark = "a more probable tag does not fit the sequence" if token["overruled"] else ""
        rows.append([token["text"], token["tag"], f"{token['probability']:.3f}", *terms, remark])
    return format_table(rows, left_aligned=(0, 1))


def configure_tag(parser: Parser) -> Handler:
    parser.add_argument("text", nargs="+", metavar="TEXT")
    _add_tagger_option(parser)
    parser.add_json_option()

    def run_tag(arguments: Arguments, progress: Progress) -> CommandResult:
        predictor = load_predictor(arguments.tagger, progress)
        text = " ".join(arguments.text)
        if isinstance(predictor, Tagger) and (error := predictor.lexicon.vocabulary.check_text_script(text)):
            progress.report_warning(Message("{warning}", warning=format_input_error(error)))
        output = predictor.tag(text, progress)
        if not len(output.sentences):
            raise InputError("There is no text to tag.")
        if isinstance(predictor, Tagger) and isinstance(output, Prediction):
            tokens = []
            for index in range(len(output.confidence)):
                progress.report_step(Message("Explaining tokens"), index / len(output.confidence))
                tokens.append(_explain_token(predictor, output, index))
            logit_label = f"{predictor.types[0]} logit" if predictor.is_sigmoid else "logit"
            table = _format_tokens(tokens, {"logit": logit_label, "baseline": "baseline"})
            return CommandResult({"tokens": tokens, "method": "exact"}, table)
        tokens = _explain_by_occlusion(predictor, output, progress)
        table = _format_tokens(tokens, {"logit": "log odds"})
        caption = "Contributions by occlusion: the decrease in the log odds when that position is masked."
        return CommandResult({"tokens": tokens, "method": "occlusion"}, f"{table}\n\n{caption}")

    return run_tag


def configure_compare(parser: Parser) -> Handler:
    add_dataset_options(parser)
    parser.add_argument("--baseline", required=True, metavar="MODEL", help=_MODEL_HELP)
    _add_predictor_options(parser)

    def run_compare(arguments: Arguments, progress: Progress) -> CommandResult:
        data = load_dataset(arguments, progress)
        baseline = load_predictor(arguments.baseline, progress)
        comparison = compare_predictors(data, baseline, _load_predictor(arguments, progress), progress)
        result = {
            "baseline_f1": comparison.baseline_score.f1,
            "f1": comparison.score.f1,
            "fixed": len(comparison.fixed),
            "broken": len(comparison.broken),
            "still_wrong": len(comparison.still_wrong),
            "p_value": comparison.p_value,
            "interval": comparison.interval,
            "training_sentences": comparison.score.training_sentence_count,
        }
        rows: list[list[object]] = [
            ["baseline F1", result["baseline_f1"]],
            ["F1", result["f1"]],
            ["difference", f"{comparison.score.f1 - comparison.baseline_score.f1:+.4f}"],
            ["95% interval", "{:+.4f} to {:+.4f}".format(*comparison.interval)],
            ["p-value", comparison.p_value],
            ["entities fixed", result["fixed"]],
            ["entities broken", result["broken"]],
            ["still wrong", result["still_wrong"]],
        ]
        return CommandResult(result, format_table(rows))

    return run_compare


def _serialize_issue(issue: LabelIssue) -> dict[str, Any]:
    names = "line", "text", "label", "suggested", "score", "suggested_text"
    return {name: getattr(issue, name) for name in names}


def _format_issue_row(issue: LabelIssue) -> list[object]:
    boundary = "" if issue.suggested_span == issue.span else f" as “{issue.suggested_text}”"
    return [issue.line, issue.score, issue.text, issue.label, issue.suggested + boundary]


def configure_audit(parser: Parser) -> Handler:
    add_vector_options(parser, encoding_flag="--vectors-encoding")
    add_dataset_options(parser)
    parser.add_argument(
        "--top", type=parse_positive_int, default=100, metavar="N", help="The number of issues. Default: 100."
    )

    def run_audit(arguments: Arguments, progress: Progress) -> CommandResult:
        data = load_dataset(arguments, progress)
        issues = audit_labels(data, load_vectors(arguments, progress), progress)[: arguments.top]
        header = ["line", "score", "text", "label", "suggested"]
        table = format_table([header, *map(_format_issue_row, issues)], (2, 3, 4))
        text = table if issues else "Every prediction agrees with the gold tags."
        return CommandResult({"issues": list(map(_serialize_issue, issues))}, text)

    return run_audit


def configure_report(parser: Parser) -> Handler:
    add_dataset_options(parser)
    parser.add_output_option("The HTML file.")
    _add_predictor_options(parser)

    def run_report(arguments: Arguments, progress: Progress) -> CommandResult:
        path = arguments.output
        data = load_dataset(arguments, progress)
        predictor = _load_predictor(arguments, progress)
        analysis = analyze_errors(data, predictor, progress)
        warn_of_training_overlap(analysis, progress)
        model_name = Path(arguments.tagger).name if isinstance(predictor, Tagger) else ""
        save_report(path, analysis, model_name, progress)
        error_count = len(analysis.select_rows())
        return CommandResult(
            {"path": path, "f1": analysis.score.f1, "errors": error_count},
            f"Saved a report of {error_count:,} errors to {path}.",
        )

    return run_report
