"""The titles, bars and formula of the co-occurrence panel."""

from wordscope.app.i18n import tr
from wordscope.app.panels.counts.cooccurrence.compute import SubmatrixResult
from wordscope.app.panels.counts.shared.base import format_marginals_note
from wordscope.app.plots.bars import Bar
from wordscope.app.widgets.formula import format_operand
from wordscope.core.analysis.counts.cell_breakdown import CellBreakdown
from wordscope.core.analysis.counts.contexts import RowNormBreakdown
from wordscope.core.counts.reweighting import ReweightingOptions, is_function_word


def _format_measure(options: ReweightingOptions) -> str:
    if options.ppmi:
        return "PPMI"
    if options.correlation:
        return tr("Correlations")
    return tr("Log counts") if options.log else tr("Counts")


def format_context(context: str) -> str:
    """Translate a document's label, such as "line 3". Return a word unchanged."""
    unit, _, number = context.partition(" ")
    labels = {
        "line": tr("line {number}", number=number),
        "block": tr("block {number}", number=number),
        "file": tr("file {number}", number=number),
    }
    return labels.get(unit, context) if number else context


def format_matrix_title(result: SubmatrixResult, by_document: bool) -> str:
    measure = _format_measure(result.options)
    if not result.center_word:
        row_count, column_count = result.submatrix.values.shape
        return f"{measure} · {row_count:,} × {column_count:,}"
    if by_document:
        words = tr("{word} and the words that share its documents", word=result.center_word)
    else:
        words = tr("{word} and its strongest contexts", word=result.center_word)
    return f"{measure} · {words}"


def format_matrix_subtitle(result: SubmatrixResult, by_document: bool) -> str:
    sentences = [format_marginals_note(result.partial_vocabulary_size)]
    if result.options.ppmi and not by_document:
        sentences.append(tr("Asymmetric: only the column word's count is raised to the power 0.75."))
    if result.color_limit:
        sentences.append(tr("The colour scale is clipped at the 99th percentile."))
    return " ".join(filter(None, sentences)) or tr("Rows are words; columns are their contexts.")


def format_matrix_hint(result: SubmatrixResult, has_corpus: bool) -> str:
    if result.color_limit:
        return tr("Scroll to zoom.")
    return tr("Click a cell for its passages.") if has_corpus else ""


def create_context_bars(breakdown: RowNormBreakdown, by_document: bool) -> list[Bar]:
    tooltip = tr("This context's fraction of the row's squared norm, which determines the cosines.")
    return [
        Bar(
            format_context(context.word),
            context.score,
            f"{context.score:.1%}",
            "positive" if is_function_word(context.word) else 2,
            link="" if by_document else context.word,
            tooltip=tooltip,
        )
        for context in breakdown.top_contexts
    ]


def _format_count(value: float) -> str:
    return format_operand(value, 0 if value == round(value) or value > 1000 else 2)


def format_cell_formula(breakdown: CellBreakdown) -> str:
    """Return the LaTeX of the cell's last transform, with its numbers."""
    cell = _format_count(breakdown.input_value)
    row_sum = _format_count(breakdown.row_sum)
    result = format_operand(breakdown.output_value)
    match breakdown.last_transform:
        case None:
            return rf"X_{{wc}} = {cell}, \quad \sum_c X_{{wc}} = {row_sum}"
        case "log":
            return rf"\log(1 + X_{{wc}}) = \log(1 + {cell}) = {result}"
        case "ppmi":
            definition = r"\max\left(0, \log\frac{P(c \mid w)}{P_{0.75}(c)}\right)"
            if not breakdown.input_value:
                return rf"{definition} = 0"
            probability = format_operand(breakdown.context_probability, 6)
            substituted = rf"\max\left(0, \log\frac{{{cell} / {row_sum}}}{{{probability}}}\right)"
            return rf"\mathrm{{PPMI}}(w, c) = {definition} = {substituted} = {result}"
        case _:
            definition = r"\sqrt{\max\left(0, \frac{T X_{wc} - R C}{\sqrt{R (T - R) \, C (T - C)}}\right)}"
            return (
                rf"{definition} = {result}, \quad X_{{wc}} = {cell}, \; R = {row_sum}, \; "
                rf"C = {_format_count(breakdown.column_sum)}, \; T = {_format_count(breakdown.total)}"
            )
