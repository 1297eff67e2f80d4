"""The contents of the analogy panel's figures, up to a given step."""

from collections.abc import Sequence

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.model.states.analogy import AnalogyStep
from wordscope.app.panels.analogy.analogy.compute import AnalogyResult
from wordscope.app.plots.bars import Bar
from wordscope.app.plots.drawing import Bounds, Drawing, Line, Marker, Points
from wordscope.app.plots.figure import format_decimal, format_signed
from wordscope.app.plots.strips import Strip
from wordscope.app.widgets.formula import format_operand
from wordscope.core.embedding.expressions import Term, format_expression
from wordscope.core.utils.arrays import compute_row_norms

_INPUT_COLORS = (0, 1, 2)
_ANGLES = np.linspace(0, 2 * np.pi, 120)
_UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_MAX_FORMULA_FACTORS = 6


def _format_input_labels(terms: Sequence[Term]) -> tuple[str, str, str]:
    """Return the labels of a, b and c. Each of a and b may be a sum, or empty."""
    *offset_terms, c_term = terms
    a_terms = [Term(term.word, -term.weight) for term in offset_terms if term.weight < 0]
    b_terms = [term for term in offset_terms if term.weight > 0]
    return format_expression(a_terms), format_expression(b_terms), format_expression([c_term])


def create_strips(result: AnalogyResult, step: AnalogyStep) -> list[Strip]:
    plane = result.plane
    a, b, _ = labels = _format_input_labels(result.query.terms)
    vocabulary = result.query.embedding.vocabulary
    strips = [
        Strip(label, vector, label if label in vocabulary else "", color)
        for label, vector, color in zip(labels, (plane.a, plane.b, plane.c), _INPUT_COLORS, strict=True)
        if label
    ]
    if step >= AnalogyStep.OFFSET and (a or b):
        label = f"{b} − {a}" if len(result.query.terms) == 3 and a and b else tr("offset")
        strips.insert(-1, Strip(label, plane.offset, color="accent", is_bold=True))
    if step >= AnalogyStep.QUERY:
        strips.append(Strip(tr("query"), result.answer.query.vector, color="accent", is_bold=True))
    if step >= AnalogyStep.RANKING and result.answer.matches:
        best_word = result.answer.matches[0].word
        strips.append(Strip(best_word, result.match_vectors[0], best_word, is_bold=True))
    return strips


def create_parallelogram(result: AnalogyResult, step: AnalogyStep) -> tuple[Drawing, Bounds]:
    """Return the drawing at `step`, and bounds that are the same at every step."""
    plane = result.plane
    labels = _format_input_labels(result.query.terms)
    vocabulary = result.query.embedding.vocabulary
    a, b, c, query = plane.project_vectors(plane.a, plane.b, plane.c, result.answer.query.vector)
    corner = c + b - a
    match_positions = list(result.match_positions.values())
    markers = [
        Marker(position, label or "0", color, label if label in vocabulary else "")
        for position, label, color in zip((a, b, c), labels, _INPUT_COLORS, strict=True)
        if label or len(result.query.terms) > 1
    ]
    lines = []
    if step >= AnalogyStep.OFFSET:
        lines.append(Line([a, b], width=2.5, has_arrow=True))
    if step >= AnalogyStep.QUERY:
        lines += [Line(side, "faint", 1, is_dashed=True) for side in ([a, c], [b, corner])]
        lines.append(Line([c, query], width=2.5, has_arrow=True))
        markers.append(Marker(query, tr("query"), "accent", is_hollow=True))
    if step >= AnalogyStep.RANKING and match_positions:
        # An input inside this circle outranks the best word that is not an input.
        lines.insert(0, Line(query + np.hypot(*(match_positions[0] - query)) * _UNIT_CIRCLE, "line", 1.2))
        lines.append(Line([query, match_positions[0]], "muted", 1, is_dashed=True))
        for word, position in result.match_positions.items():
            is_best = word == result.answer.matches[0].word
            markers.append(Marker(position, word, "text" if is_best else "muted", word, is_bold=is_best))
    bounds = Drawing(Points(np.array([a, b, c, query, corner, *match_positions]))).compute_bounds()
    return Drawing(None, markers, lines), bounds


def create_contribution_bars(result: AnalogyResult) -> list[Bar]:
    query = result.answer.query
    bars = []
    for term, value in zip(query.terms, result.contributions.tolist(), strict=True):
        is_negative = value < 0
        if query.method == "mul":
            text = format_decimal(value)
            operator = "÷" if term.weight < 0 else "×"
            is_negative |= term.weight < 0
        else:
            text = format_signed(value, 3)
            operator = "−" if term.weight < 0 else "+"
        color = "negative" if is_negative else "positive"
        bars.append(Bar(term.word, value, text, color, prefix=operator, link=term.word))
    return bars


def format_formula(result: AnalogyResult, step: AnalogyStep) -> tuple[str, str]:
    """Return the LaTeX of the explained match's score, and its legend."""
    match = result.explained_match
    query = result.answer.query
    legend = f"q = {format_expression(query.terms)}"
    if step < AnalogyStep.RANKING or match is None:
        return r"q = x_b - x_a + x_c", legend
    score = format_operand(match.score)
    if query.method == "add":
        vector = query.get_vectors([query.embedding.vocabulary.get_row(match.word)])[0]
        norms = (format_operand(float(compute_row_norms(operand))) for operand in (query.vector, vector))
        denominator = r" \times ".join(norms)
        latex = (
            r"\cos(q, x) = \frac{q \cdot x}{\|q\| \, \|x\|} = "
            rf"\frac{{{format_operand(query.vector @ vector)}}}{{{denominator}}} = {score}"
        )
    elif query.method == "mul":
        numerator, denominator = (
            r" \times ".join(map(format_operand, result.contributions[mask][:_MAX_FORMULA_FACTORS])) or "1"
            for mask in (query.weights > 0, query.weights < 0)
        )
        latex = (
            r"\frac{s(x, b) \, s(x, c)}{s(x, a) + \epsilon} = "
            rf"\frac{{{numerator}}}{{{denominator} + \epsilon}} = {score}, \quad s = \frac{{\cos + 1}}{{2}}"
        )
    else:
        latex = rf"\|q - x\| = \sqrt{{\sum_i (q_i - x_i)^2}} = {score}"
    return latex, f"{legend},   x = {match.word}"
