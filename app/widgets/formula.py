"""Typeset mathematics, drawn as outlines so that it is sharp at any scale and in any export."""

import math
import re
import threading
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFrame

from wordscope.app.style.theme import theme
from wordscope.app.widgets.sizing import measure_text_height
from wordscope.core.progress import Progress

MATH_FONT_PIXELS = 18
_PART_SPACING = 26
_LEGEND_SIZE = 0.92
_LINE_BREAK_PATTERN = re.compile(r"\\q?quad\b")
_PLACEHOLDER_COLOR = "#010203"  # Replaced by the theme's text color when painting.
_TYPESET_LOCK = threading.Lock()  # ziamath's font is not thread-safe.


@dataclass(frozen=True)
class Formula:
    """User-supplied words belong in `legend`, which is plain text, and never in `latex`."""

    latex: str
    legend: str = ""


def format_operand(value: float, decimals: int = 3) -> str:
    """Format `value` as a LaTeX term or factor, parenthesized if it is negative."""
    text = f"{value:.{decimals}f}"
    return f"({text})" if float(text) < 0 else text.removeprefix("-")


def typeset_latex(latex: str) -> str:
    """Return the SVG source of `latex`, with its baseline at y = 0. Runs on a worker thread."""
    with _TYPESET_LOCK:
        import ziamath

        ziamath.config.svg2 = False  # QSvgRenderer does not draw <symbol>.
        svg: str = ziamath.Latex(latex, size=MATH_FONT_PIXELS, color=_PLACEHOLDER_COLOR).svg()
        return svg


def typeset_formula(formula: Formula, progress: Progress) -> tuple[Formula, list[str]]:
    """Return `formula` with the SVG source of each part between which a line may break."""
    parts = [""]
    for part in _LINE_BREAK_PATTERN.split(formula.latex):
        is_balanced = parts[-1].count("{") == parts[-1].count("}")
        parts.append(part if is_balanced else rf"{parts.pop()} \quad {part}")
    return formula, [typeset_latex(part) for part in parts if part.strip()]


def create_math_renderer(svg: str) -> QSvgRenderer:
    """Return a renderer that draws the result of `typeset_latex` in the theme's text color."""
    # QSvgRenderer's default pen has no brush, which a PDF draws as an outline around each glyph.
    svg = svg.replace("<svg ", '<svg stroke="transparent" ', 1)
    return QSvgRenderer(svg.replace(_PLACEHOLDER_COLOR, theme.get_color("text").name()).encode())


def _measure_line_width(boxes: list[QRectF]) -> float:
    return max(sum(box.width() + _PART_SPACING for box in boxes) - _PART_SPACING, 1)


class FormulaView(QFrame):
    """Scales with the theme, wraps between the parts of the formula, and is as tall as its lines."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.formula = Formula("")
        self._svgs: list[str] = []
        self._boxes: list[QRectF] = []  # Of each SVG, in its own units.
        self._rects: list[QRectF] = []
        self._legend_rect = QRectF()
        self._arrange_parts()
        theme.changed.connect(self._arrange_parts)

    def show_formula(self, typeset_result: tuple[Formula, list[str]]) -> None:
        """Show the result of `typeset_formula`."""
        self.formula, self._svgs = typeset_result
        self._boxes = [create_math_renderer(svg).viewBoxF() for svg in self._svgs]
        self.setAccessibleName(self.formula.legend)
        self._arrange_parts()

    def _break_lines(self, max_width: float) -> list[list[QRectF]]:
        lines: list[list[QRectF]] = []
        for box in self._boxes:
            if not lines or _measure_line_width([*lines[-1], box]) > max_width:
                lines.append([])
            lines[-1].append(box)
        return lines

    def _arrange_parts(self) -> None:
        margin = theme.scale_pixels(6)
        width = max(self.width() - 4 * margin, 1)
        # Lines break only if the formula would otherwise be smaller than the interface's text.
        lines = self._break_lines(width * MATH_FONT_PIXELS / theme.get_font().pixelSize())
        max_scale = theme.scale * (1 if len(lines) == 1 else 0.8)
        scale = min([max_scale, *(width / _measure_line_width(line) for line in lines)])
        self._rects = []
        top: float = margin
        for line in lines:
            left = (self.width() - _measure_line_width(line) * scale) / 2
            baseline = top - min(box.top() for box in line) * scale
            for box in line:
                self._rects.append(QRectF(QPointF(left, baseline + box.top() * scale), box.size() * scale))
                left += (box.width() + _PART_SPACING) * scale
            top = baseline + max(box.bottom() for box in line) * scale + margin / 2
        legend_height = measure_text_height(self.formula.legend, width, _LEGEND_SIZE)
        self._legend_rect = QRectF(2 * margin, top, width, legend_height)
        # Rounding up keeps the height constant while the numbers in a formula change.
        step = theme.scale_pixels(8)
        self.setFixedHeight(max(math.ceil((top + legend_height + margin / 2) / step), 5) * step)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_parts()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for svg, rect in zip(self._svgs, self._rects, strict=True):
                create_math_renderer(svg).render(painter, rect)
            painter.setFont(theme.get_font(_LEGEND_SIZE))
            painter.setPen(theme.get_color("muted"))
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self._legend_rect, flags, self.formula.legend)
