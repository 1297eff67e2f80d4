"""Markdown with LaTeX mathematics. It has no links, images or HTML: their syntax shows as typed."""

import html
import math
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, QRectF, QSize, QSizeF, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPyTextObject, QTextDocument, QTextFormat
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from wordscope.app.jobs.runner import JobPool, JobRunner
from wordscope.app.style.theme import theme
from wordscope.app.widgets.formula import MATH_FONT_PIXELS, create_math_renderer, typeset_latex
from wordscope.core.progress import Progress

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MAX_LATEX_LENGTH = 1000
_MAX_MATH_LINE_COUNT = 12
_MATH_SIZE = 1.1  # Relative to the text, as the mathematics font has a smaller x-height.
_MATH_TYPES = "math_inline", "math_inline_double"


@cache
def _create_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("zero", {"breaks": True})
    parser.enable(["emphasis", "backticks", "escape", "newline", "list", "heading"])
    # As in Pandoc, "$5 or $6" is not mathematics.
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    return parser.disable("math_block")


def _typeset_sources(sources: list[str], progress: Progress) -> dict[str, str]:
    """Return the SVG of each LaTeX source, or "" for one that is invalid."""
    svgs = dict.fromkeys(sources, "")
    for source in sources:
        progress.raise_if_cancelled()
        try:
            svgs[source] = typeset_latex(source) if len(source) <= _MAX_LATEX_LENGTH else ""
        except Exception:  # The parser's errors have no common base class.
            continue
    return svgs


def _list_math_tokens(tokens: list[Token]) -> list[Token]:
    return [child for token in tokens for child in token.children or () if child.type in _MATH_TYPES]


@dataclass(frozen=True)
class _InlineFormula:
    renderer: QSvgRenderer
    size: QSizeF  # The space that it occupies in its line.
    rect: QRectF  # Of its outlines, within that space.


class _MathHandler(QPyTextObject):
    """Draws a document's images as formula outlines, which stay vector graphics in exports."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.formulas: dict[str, _InlineFormula] = {}  # By image URL.

    def intrinsicSize(self, document: QTextDocument, position: int, text_format: QTextFormat) -> QSizeF:
        return self.formulas[text_format.toImageFormat().name()].size

    def drawObject(
        self,
        painter: QPainter,
        rect: QRectF | QRect,
        document: QTextDocument,
        position: int,
        text_format: QTextFormat,
    ) -> None:
        formula = self.formulas[text_format.toImageFormat().name()]
        formula.renderer.render(painter, formula.rect.translated(rect.topLeft()))


class MarkdownView(QWidget):
    """Is as tall as its text. Mathematics shows as its source until a job has typeset it."""

    layout_changed = Signal()

    def __init__(self, jobs: JobPool, font_size: float = 1) -> None:
        super().__init__()
        self.source = ""
        self.font_size = font_size
        self._runner = JobRunner(jobs)
        self._svgs: dict[str, str] = {}
        self._document = QTextDocument(self, documentMargin=0)
        self._math_handler = _MathHandler(self)
        self._document.documentLayout().registerHandler(
            QTextFormat.ObjectTypes.ImageObject.value, self._math_handler
        )
        self._layout_key: object = None
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        theme.changed.connect(self._invalidate_layout)

    @property
    def plain_text(self) -> str:
        """The text as shown, with U+FFFC for each typeset formula."""
        self._build_document(self.width())
        return self._document.toPlainText()

    def show_markdown(self, source: str) -> None:
        if source == self.source:
            return
        self.source = source
        self.setAccessibleName(source)
        self._invalidate_layout()
        if "$" not in source:
            return
        sources = [token.content for token in _list_math_tokens(_create_parser().parse(source))]
        if missing := [latex for latex in sources if latex not in self._svgs]:
            self._runner.start(None, lambda progress: _typeset_sources(missing, progress), self._add_svgs)

    def _add_svgs(self, svgs: dict[str, str]) -> None:
        self._svgs |= svgs
        self._invalidate_layout()

    def _invalidate_layout(self) -> None:
        self._layout_key = None
        self.updateGeometry()
        self.update()
        self.layout_changed.emit()

    def _add_math_image(self, url: str, svg: str, max_width: int) -> str:
        """Register `svg` as the image `url`, and return its HTML element."""
        metrics = theme.get_font_metrics(self.font_size)
        renderer = create_math_renderer(svg)
        box = renderer.viewBoxF()  # The baseline is at y = 0.
        scale = min(
            _MATH_SIZE * theme.get_font(self.font_size).pixelSize() / MATH_FONT_PIXELS,
            (max_width - 1) / max(box.width(), 1),
            _MAX_MATH_LINE_COUNT * metrics.height() / max(box.height(), -box.top(), box.bottom(), 1),
        )
        axis = 0.4 * metrics.xHeight()  # Qt centers an image at about this height above the baseline.
        half_height = math.ceil(max(-box.top() * scale - axis, box.bottom() * scale + axis, 1)) + 1
        size = QSizeF(max(math.ceil(box.width() * scale), 1), 2 * half_height)
        rect = QRectF(0, half_height + axis + box.top() * scale, box.width() * scale, box.height() * scale)
        self._math_handler.formulas[url] = _InlineFormula(renderer, size, rect)
        return f'<img src="{url}" style="vertical-align:middle">'

    def _build_document(self, width: int) -> None:
        if self._layout_key == (width, self.font_size):
            return
        self._layout_key = width, self.font_size
        document = self._document
        document.clear()
        self._math_handler.formulas.clear()
        if not self.source:
            return
        parser = _create_parser()
        tokens = parser.parse(self.source)
        for index, token in enumerate(_list_math_tokens(tokens)):
            if svg := self._svgs.get(token.content):
                markup = self._add_math_image(f"math:{index}", svg, max(width, 2))
            else:
                markup = html.escape(f"{token.markup}{token.content}{token.markup}")
            is_display = token.type == "math_inline_double"
            token.content = f'<div align="center">{markup}</div>' if is_display else markup
            token.type = "html_inline"
        font = theme.get_font(self.font_size)
        document.setDefaultFont(font)
        document.setIndentWidth(1.6 * font.pixelSize())
        spacing = font.pixelSize() // 3
        document.setDefaultStyleSheet(
            f"* {{ color: {theme.palette.text}; }} p, ul, ol, h1, h2, h3 {{ margin: {spacing}px 0 0 0; }}"
            f"li {{ margin-top: {spacing // 2}px; }} code {{ font-family: monospace; }}"
        )
        document.setHtml(parser.renderer.render(tokens, parser.options, {}).strip())
        document.setTextWidth(width)

    def heightForWidth(self, width: int) -> int:
        self._build_document(width)
        return math.ceil(self._document.size().height()) if self.source else 0

    def sizeHint(self) -> QSize:
        return QSize(100, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._build_document(self.width())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._document.drawContents(painter)
