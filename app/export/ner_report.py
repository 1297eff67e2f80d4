"""A self-contained HTML report of a predictor's errors. It has no scripts, and this module needs no Qt."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from string.templatelib import Template

from wordscope.core.io.atomic import open_atomic
from wordscope.core.io.streams import PathLike
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.scores import Score
from wordscope.core.tagging.diagnosis.cases import OUTCOME_NAMES, get_context
from wordscope.core.tagging.diagnosis.report import ErrorReport, build_report
from wordscope.core.tagging.diagnosis.slices import Reliability
from wordscope.core.tagging.model.evaluation import EntityCase, ErrorAnalysis
from wordscope.resources import RESOURCE_DIRECTORY

_MAX_CONTEXT_TOKENS = 120
_MAX_FREQUENT_TEXTS = 15
_CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
# Control characters, lone surrogates and bidirectional overrides are shown as escape sequences.
_INVISIBLE_PATTERN = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SCORE_HEADER = Message("precision"), Message("recall"), "F1", Message("entities")


def _render_markup(value: object, gettext: Callable[[str], str]) -> str:
    """Return HTML for `value`. Only the literal parts of a t-string are markup; all else is escaped."""
    if isinstance(value, Template):
        return "".join(
            part if isinstance(part, str) else _render_markup(part.value, gettext) for part in value
        )
    if isinstance(value, list):
        return "".join(_render_markup(item, gettext) for item in value)
    if isinstance(value, Message):
        value = value.localize(gettext)
    elif isinstance(value, float):
        value = f"{value:.3f}"
    elif isinstance(value, int):
        value = f"{value:,}"
    return escape(_INVISIBLE_PATTERN.sub(lambda match: ascii(match[0])[1:-1], str(value)))


def _create_table(
    header: Sequence[object], rows: Iterable[Sequence[object]], text_columns: Sequence[int] = ()
) -> Template:
    row_markup = [t"<tr>{_create_cells('td', row, text_columns)}</tr>" for row in rows]
    return t"<table><tr>{_create_cells('th', header, text_columns)}</tr>{row_markup}</table>"


def _create_cells(element: str, cells: Sequence[object], text_columns: Sequence[int]) -> list[Template]:
    return [
        t'<{element} class="text">{cell}</{element}>'
        if index in text_columns
        else t"<{element}>{cell}</{element}>"
        for index, cell in enumerate(cells)
    ]


def _create_section(title: Message, content: object) -> Template:
    return t"<section><h2>{title}</h2>{content}</section>\n"


def _list_score_cells(score: Score) -> list[object]:
    f1 = t'<span class="number"><i class="bar" style="--value:{f"{score.f1:.1%}"}"></i>{score.f1}</span>'
    return [score.precision, score.recall, f1, score.gold_count]


def _create_summary(report: ErrorReport, model_name: str) -> list[Template]:
    analysis = report.analysis
    score = analysis.score
    model = analysis.predictor.description
    if model_name:
        model = Message("{name}, {description}", name=model_name, description=model)
    data = Message(
        "Data: {name}, with {sentence_count:,} sentences and {token_count:,} tokens",
        name=analysis.data.name or Message("unnamed"),
        sentence_count=len(analysis.sentences),
        token_count=len(analysis.sentences.token_ids),
    )
    parts = [t"<p>{Message('Model: {model}', model=model)}</p><p>{data}</p>"]
    if overlap := analysis.describe_training_overlap():
        parts.append(t'<p class="warning">{overlap}</p>')
    elif not analysis.predictor.has_training_record:
        note = Message("The model has no record of its training sentences, so some may be in this data.")
        parts.append(t'<p class="muted">{note}</p>')
    totals: list[tuple[str, object]] = [("F1", score.f1)]
    if report.held_out_score:
        totals.append((Message("held-out F1"), report.held_out_score.f1))
    totals += [
        (Message("precision"), score.precision),
        (Message("recall"), score.recall),
        (Message("entities"), score.gold_count),
        (Message("errors"), len(report.errors)),
    ]
    items = [t"<div><b>{value}</b>{label}</div>" for label, value in totals]
    return [*parts, t'<div class="totals">{items}</div>']


def _create_reliability_diagram(reliability: Reliability) -> Template:
    """Return a plot whose axes span 250 units, with the origin at (0, 250)."""
    shapes = []
    for item in reliability.bins:
        x = 250 * item.lower
        y = 250 * (1 - item.precision)
        shapes.append(t'<rect x="{x + 1}" y="{y}" width="23" height="{250 - y}"/>')
        shapes.append(t'<text x="{x + 12.5}" y="{y - 4}" style="font-size:9px">{item.count}</text>')
    for tick in (0, 0.5, 1):
        shapes.append(t'<text x="{250 * tick}" y="265">{str(tick)}</text>')
        shapes.append(t'<text x="-14" y="{254 - 250 * tick}">{str(tick)}</text>')
    caption = Message(
        "Expected calibration error {error:.3f}. Calibrated bars reach the diagonal; "
        "the numbers count predicted entities.",
        error=reliability.calibration_error,
    )
    return (
        t'<p class="muted">{caption}</p><svg viewBox="-50 -20 320 310" role="img" aria-label="{caption}">'
        t'{shapes}<path d="M0 0V250H250"/><path d="M0 250L250 0" stroke-dasharray="4"/>'
        t'<text x="125" y="282">{Message("confidence")}</text>'
        t'<text transform="translate(-34 125) rotate(-90)">{Message("precision")}</text></svg>'
    )


def _describe_confusion(case: EntityCase) -> str:
    if case.outcome == "wrong boundary":
        return OUTCOME_NAMES[case.outcome]
    return " → ".join(entity.type if entity else "O" for entity in (case.gold, case.predicted))


def _iter_score_sections(report: ErrorReport) -> Iterator[Template]:
    comparison = report.analysis.comparison
    type_rows = [[name, *_list_score_cells(score)] for name, score in comparison.scores_by_type.items()]
    yield _create_section(
        Message("Exact span match"), _create_table([Message("type"), *_SCORE_HEADER], type_rows)
    )
    if report.reliability:
        yield _create_section(Message("Reliability"), _create_reliability_diagram(report.reliability))
    labels = [*comparison.types, "O"]
    matrix_rows = [
        [label, *counts] for label, counts in zip(labels, comparison.confusion_matrix.tolist(), strict=True)
    ]
    yield _create_section(
        Message("Confusion matrix"), _create_table([Message("gold ↓ predicted →"), *labels], matrix_rows)
    )
    slice_rows = [[item.name, *_list_score_cells(item.score)] for item in report.slices]
    yield _create_section(
        Message("F1 by slice"), _create_table([Message("slice"), *_SCORE_HEADER], slice_rows)
    )
    text_rows = []
    for group in report.text_groups[:_MAX_FREQUENT_TEXTS]:
        confusions = Counter(_describe_confusion(report.errors[row]) for row in group.rows.tolist())
        link = t'<a href="#error-{str(group.rows[0])}"><bdi>{group.key[0]}</bdi></a>'
        text_rows.append([link, confusions.most_common(1)[0][0], len(group.rows)])
    if text_rows:
        header = Message("entity"), Message("most often"), Message("errors")
        yield _create_section(Message("Most frequent errors"), _create_table(header, text_rows, (0, 1)))


def _create_sentence(analysis: ErrorAnalysis, row: int, case: EntityCase) -> Template:
    """Return the sentence of `case`, with its gold span underlined and its predicted span highlighted."""
    comparison = analysis.comparison
    spans = {}
    if case.gold:
        spans["gold"] = range(*comparison.gold_spans[row, :2])
    if case.predicted:
        spans["predicted"] = range(*comparison.predicted_spans[row, :2])
    segments = []
    for start, stop in pairwise(sorted({end for span in spans.values() for end in (span.start, span.stop)})):
        classes = " ".join(name for name, span in spans.items() if start in span)
        tokens = analysis.sentences.get_tokens(slice(start, min(stop, start + _MAX_CONTEXT_TOKENS)))
        ellipsis = " …" if len(tokens) < stop - start else ""
        segments.append(t'<b class="{classes}">{" ".join(tokens)}{ellipsis}</b> ')
    left, right = get_context(analysis.sentences, case.span, _MAX_CONTEXT_TOKENS)
    return t"<bdi>{left} {segments}{right}</bdi>"


def _iter_error_markup(report: ErrorReport, progress: Progress) -> Iterator[Template]:
    legend = t'<b class="gold">{Message("gold")}</b> &nbsp; <b class="predicted">{Message("predicted")}</b>'
    yield t"<section><h2>{Message('Errors')}</h2><p>{legend if report.errors else Message('No errors.')}</p>"
    header = [Message("sentence"), Message("file line"), Message("gold"), Message("predicted")]
    header_cells = _create_cells("th", [*header, Message("confidence"), Message("text")], (2, 3, 5))
    written_count = 0
    for group in report.outcome_groups:
        yield (
            t"<details open><summary>{OUTCOME_NAMES[group.key[0]]} <span>{len(group.rows)}</span></summary>"
            t'<table class="cases"><tr>{header_cells}</tr>\n'
        )
        for row in group.rows.tolist():
            progress.report_step(Message("Saving"), written_count / len(report.errors))
            written_count += 1
            case = report.errors[row]
            cells = [
                str(case.sentence_index + 1),
                str(case.line_number or "–"),
                *(entity.type if entity else "O" for entity in (case.gold, case.predicted)),
                "–" if case.confidence is None else case.confidence,
                _create_sentence(report.analysis, row, case),
            ]
            yield t'<tr id="error-{str(row)}">{_create_cells("td", cells, (2, 3, 5))}</tr>\n'
        yield t"</table></details>"
    yield t"</section>"


def save_report(
    path: PathLike,
    analysis: ErrorAnalysis,
    model_name: str = "",
    progress: Progress | None = None,
    *,
    gettext: Callable[[str], str] = str,
    language: str = "en",
) -> None:
    """Write the report on `analysis` to `path`. `gettext` translates templates into `language`."""
    progress = progress or Progress()
    report = build_report(analysis, progress)
    title = Message("NER error report")
    style = Template((RESOURCE_DIRECTORY / "report.css").read_text("utf-8"))
    head = (
        t'<!doctype html>\n<html lang="{language.replace("_", "-")}"><head><meta charset="utf-8">'
        t'<meta http-equiv="Content-Security-Policy" content="{_CONTENT_SECURITY_POLICY}">'
        t'<meta name="viewport" content="width=device-width, initial-scale=1">'
        t"<title>{title} · {analysis.data.name}</title><style>{style}</style></head>\n"
        t"<body><h1>{title}</h1>{_create_summary(report, model_name)}\n"
        t'<div class="columns">{list(_iter_score_sections(report))}</div>'
    )
    with open_atomic(path) as file:
        file.write(_render_markup(head, gettext).encode())
        for markup in _iter_error_markup(report, progress):
            file.write(_render_markup(markup, gettext).encode())
        file.write(b"</body></html>\n")
