"""The two painted figures: the sentence with its window, and the table of scores and probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from wordscope.app.plots.chart import ChartWidget, HitRegion
from wordscope.app.plots.figure import (
    ALIGN_CENTER,
    ALIGN_RIGHT,
    TableData,
    draw_text,
    fill_rounded_rect,
    measure_max_width,
)
from wordscope.app.style.theme import ColorKey, theme

_TOKEN_FONT_SIZE = 1.25
_TABLE_FONT_SIZES = (1.9, 1.5, 1.3, 1.15, 1.0)  # The largest at which the table fits is used.
_MIN_ROW_HEIGHT = 19
_MIN_BAR_WIDTH = 40


@dataclass(frozen=True)
class Token:
    text: str
    is_sentence_start: bool
    is_in_window: bool
    color: ColorKey | None  # Set for the inputs and the target.
    caption: str


class WindowChart(ChartWidget):
    """One line of tokens, with arcs from the center to its context. `item_clicked` emits a token index."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens: Sequence[Token] = ()
        self._center_index = 0

    def show_tokens(self, tokens: Sequence[Token], center_index: int) -> None:
        self.tokens = tokens
        self._center_index = center_index
        self.invalidate_content()

    def _compute_token_rects(self, rect: QRectF) -> list[QRectF]:
        """Center the text in `rect`. If it is wider, scroll it to the middle of the window."""
        height = theme.scale_pixels(25)
        top = rect.center().y() - height / 2
        min_width = measure_max_width(token.caption for token in self.tokens)
        rects: list[QRectF] = []
        for token in self.tokens:
            gap = theme.scale_pixels(22 if token.is_sentence_start else 5)
            width = measure_max_width([token.text], _TOKEN_FONT_SIZE, True) + theme.scale_pixels(14)
            rects.append(QRectF(rects[-1].right() + gap if rects else 0, top, max(width, min_width), height))
        overflow = rects[-1].right() - rect.width()
        window = [chip for chip, token in zip(rects, self.tokens, strict=True) if token.is_in_window]
        centering_offset = (window[0].left() + window[-1].right() - rect.width()) / 2
        offset = min(max(centering_offset, 0), overflow) if overflow > 0 else overflow / 2
        return [chip.translated(-offset, 0) for chip in rects]

    def _paint_arc(self, painter: QPainter, start: QRectF, end: QRectF, is_active: bool) -> None:
        start_point = QPointF(start.center().x(), start.top())
        end_point = QPointF(end.center().x(), end.top())
        height = min(start.top() - 2, 0.16 * abs(end_point.x() - start_point.x()))
        path = QPainterPath(start_point)
        rise = QPointF(0, 4 / 3 * height)
        path.cubicTo(start_point - rise, end_point - rise, end_point)
        color = theme.get_color("text" if is_active else "faint")
        painter.setPen(QPen(color, theme.scale * (2 if is_active else 1.2)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(path)

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        if not self.tokens:
            return
        rects = self._compute_token_rects(rect)
        for index, (token, chip) in enumerate(zip(self.tokens, rects, strict=True)):
            if chip.left() < -1 or chip.right() > rect.right() + 1:
                continue
            if token.is_in_window and index != self._center_index:
                self._paint_arc(painter, rects[self._center_index], chip, token.color is not None)
            text_color = "text" if token.is_in_window else "muted"
            if token.color is not None:
                fill_rounded_rect(painter, chip, theme.get_color(token.color), 6)
                text_color = "on_accent"
            elif token.is_in_window:
                fill_rounded_rect(painter, chip, theme.get_color("hover"), 6)
            draw_text(
                painter, chip, token.text, text_color, ALIGN_CENTER, _TOKEN_FONT_SIZE, token.is_in_window
            )
            caption_rect = QRectF(chip.left(), chip.bottom(), chip.width(), theme.scale_pixels(16))
            caption_color = "muted" if token.color is None else token.color
            draw_text(painter, caption_rect, token.caption, caption_color, ALIGN_CENTER)
            self.hit_regions.append(HitRegion(chip, key=index))


@dataclass(frozen=True)
class ScoreRow:
    word: str
    color: ColorKey
    cells: tuple[str, str, str]  # The score, the probability and the phase's value; "" until computed.
    probability: float | None
    is_marked: bool


class ScoreChart(ChartWidget):
    """A row for each output word, with a bar for its probability."""

    def __init__(self) -> None:
        super().__init__()
        self.header: Sequence[str] = ()
        self.rows: Sequence[ScoreRow] = ()
        self._target_index = 0

    def show_rows(self, header: Sequence[str], rows: Sequence[ScoreRow], target_index: int) -> None:
        """Show `rows` under the four titles of `header`, and scroll to the row `target_index`."""
        self.header = header
        self.rows = rows
        self._target_index = target_index
        self.invalidate_content()
        self.on_viewport_resized()

    def on_viewport_resized(self) -> None:
        height = theme.scale_pixels(_MIN_ROW_HEIGHT)
        self.scroll_to_rect(QRectF(0, (self._target_index + 1) * height, 1, height), self.height())

    def get_table(self) -> TableData:
        return self.header, [(row.word, *row.cells) for row in self.rows]

    def compute_content_height(self, viewport_size: QSizeF) -> float:
        return (len(self.rows) + 1) * theme.scale_pixels(_MIN_ROW_HEIGHT)

    def _measure_columns(self, font_size: float) -> tuple[float, float]:
        """Return the widths of the word column and of a number column."""
        padding = theme.scale_pixels(8)
        words = [self.header[0], *(row.word for row in self.rows)]
        numbers = ["−0.00", *self.header[1:], *(cell for row in self.rows for cell in row.cells)]
        return (
            measure_max_width(words, font_size, True) + padding,
            measure_max_width(numbers, font_size, True) + padding,
        )

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        if not self.rows:
            return
        row_height = min(rect.height() / (len(self.rows) + 1), theme.scale_pixels(54))
        padding = theme.scale_pixels(5)
        for size in _TABLE_FONT_SIZES:
            word_width, number_width = self._measure_columns(size)
            free_width = rect.width() - 2 * padding - 3 * number_width
            has_width = free_width - word_width >= theme.scale_pixels(_MIN_BAR_WIDTH) * size**2
            if has_width and row_height >= theme.scale_pixels(_MIN_ROW_HEIGHT) * size:
                break
        word_width = min(word_width, free_width)
        bar_left = padding + word_width + 2 * number_width + padding
        bar_width = max(free_width - word_width - padding, 0)
        lefts = (
            padding + word_width,
            padding + word_width + number_width,
            rect.width() - padding - number_width,
        )

        def draw_cells(top: float, texts: Sequence[str], color: ColorKey, is_bold: bool) -> None:
            draw_text(
                painter,
                QRectF(padding, top, word_width, row_height),
                texts[0],
                color,
                size=size,
                is_bold=is_bold,
            )
            for left, text in zip(lefts, texts[1:], strict=True):
                draw_text(
                    painter,
                    QRectF(left, top, number_width, row_height),
                    text,
                    color,
                    ALIGN_RIGHT,
                    size,
                    is_bold,
                )

        draw_cells(0, self.header, "muted", False)
        for index, row in enumerate(self.rows, 1):
            top = index * row_height
            if row.is_marked:
                fill_rounded_rect(
                    painter,
                    QRectF(0, top + 1, rect.width(), row_height - 2),
                    theme.get_color(row.color, 0.13),
                )
            draw_cells(top, (row.word, *row.cells), "text", row.is_marked)
            if row.probability is not None:
                bar = QRectF(bar_left, top + 0.25 * row_height, bar_width, 0.5 * row_height)
                fill_rounded_rect(painter, bar, theme.get_color("faint", 0.25), 2)
                bar.setWidth(bar_width * row.probability)
                fill_rounded_rect(painter, bar, theme.get_color(row.color), 2)
