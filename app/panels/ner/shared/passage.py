"""Tagged sentences as flowing text, with colored entities, gold tags and the sliding window."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen, QTransform

from wordscope.app.i18n import tr
from wordscope.app.panels.ner.shared.tags import get_tag_color
from wordscope.app.plots.chart import ChartWidget, HitRegion
from wordscope.app.plots.figure import (
    ALIGN_CENTER,
    ALIGN_LEFT,
    TableData,
    draw_text,
    fill_rounded_rect,
    measure_max_width,
)
from wordscope.app.style.theme import theme
from wordscope.core.tagging.data.sentences import Tags
from wordscope.core.tagging.model.predictor import TaggedText, drop_nan

_WORD_FONT_SIZE = 1.3
_TAG_FONT_SIZE = 0.82
_CAPTION_FONT_SIZE = 0.92
_MAX_TOKENS_PER_SIDE = 500
_BLANK = "____"
_KEY_OFFSETS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
type TokenExtents = dict[int, tuple[float, float]]  # The left and right x of each token, by token index.


@dataclass(frozen=True)
class TextBlock:
    """A tagged text that starts at `token_offset` of the whole. Other indices are relative to that.

    With a `caption`, only the sentence of `token_index` is shown. A block with a `selection` marks that,
    and any other marks `token_index` and its window.
    """

    prediction: TaggedText
    gold: Tags | None
    token_offset: int
    token_index: int
    window_offsets: Sequence[int] = ()
    caption: str = ""
    is_clickable: bool = True
    selection: slice | None = None

    @property
    def span(self) -> slice:
        sentences = self.prediction.sentences
        index = self.token_index
        span = slice(0, len(sentences.token_ids))
        if self.caption:
            span = sentences.get_span(sentences.get_sentence_index(index))
        return slice(
            max(span.start, index - _MAX_TOKENS_PER_SIDE), min(span.stop, index + _MAX_TOKENS_PER_SIDE)
        )

    def format_confidence(self, span: slice, decimals: int) -> str:
        """Return the mean confidence in `span` as a percentage, or "" if the predictor gives none."""
        confidence = self.prediction.confidence
        mean = None if confidence is None else drop_nan(float(confidence[span].mean()))
        return "" if mean is None else f"{mean:.{decimals}%}"


@dataclass(frozen=True)
class _Line:
    block: TextBlock
    extents: TokenExtents
    rect: QRectF  # Before scaling.


def _wrap_tokens(block: TextBlock, min_x: float, max_x: float) -> list[TokenExtents]:
    prediction = block.prediction
    lines: list[TokenExtents] = []
    x = min_x
    for index, token in enumerate(prediction.sentences.get_tokens(block.span), block.span.start):
        tag_width = theme.scale_pixels(40 if prediction.tags.codes[index] else 0)
        token_width = measure_max_width([token or _BLANK], _WORD_FONT_SIZE) + theme.scale_pixels(10)
        width = min(max(token_width, tag_width), max_x - min_x)
        if not lines or prediction.sentences.is_sentence_start[index] or x + width > max_x:
            lines.append({})
            x = min_x
        lines[-1][index] = x, x + width
        x += width + theme.scale_pixels(4)
    return lines


def _lay_out_lines(blocks: Sequence[TextBlock], width: float) -> list[_Line]:
    """Wrap `blocks` to `width`, and interleave their lines so that corresponding tokens stay adjacent."""
    margin = measure_max_width((block.caption for block in blocks), _CAPTION_FONT_SIZE, True)
    margin = min(margin + theme.scale_pixels(14), width / 5) if margin else 0
    min_x = margin + theme.scale_pixels(8)
    max_x = width - theme.scale_pixels(10)
    lines = []
    y = 0
    for row in zip_longest(*(_wrap_tokens(block, min_x, max_x) for block in blocks)):
        for block, extents in zip(blocks, row, strict=True):
            if extents:
                height = theme.scale_pixels(66 if block.gold else 54)
                lines.append(_Line(block, extents, QRectF(margin, y, width - margin, height)))
                y += height
    return lines


def _compute_scale(viewport_size: QSizeF, max_scale: float) -> float:
    """Return the scale of the text, which grows with the viewport while two lines fit."""
    scale = min(
        viewport_size.width() / theme.scale_pixels(800), viewport_size.height() / theme.scale_pixels(134)
    )
    return min(max(scale, 0.8), max_scale)


def _iter_entities(tags: Tags, extents: TokenExtents) -> Iterator[tuple[float, float, slice, str]]:
    """Yield the left x, right x, token span and type of each entity that intersects `extents`."""
    first_index = min(extents)
    last_index = max(extents)
    entities = tags.entities
    for start, stop, type_index in entities[
        (entities[:, 0] <= last_index) & (entities[:, 1] > first_index)
    ].tolist():
        left = extents[max(start, first_index)][0]
        right = extents[min(stop - 1, last_index)][1]
        yield left, right, slice(start, stop), tags.types[type_index]


def _paint_window(painter: QPainter, block: TextBlock, extents: TokenExtents, top: float) -> None:
    indices = [block.token_index + offset for offset in block.window_offsets]
    if block.selection:
        indices = list(range(block.selection.start, block.selection.stop))
    if window := [extents[index] for index in indices if index in extents]:
        padding = theme.scale_pixels(3)
        rect = QRectF(window[0][0], top, window[-1][1] - window[0][0], theme.scale_pixels(28))
        painter.setPen(QPen(theme.get_color("accent", 0.75), (2.4 if block.selection else 1.3) * theme.scale))
        painter.setBrush(theme.get_color("accent", 0.06))
        painter.drawRoundedRect(rect.adjusted(-padding, -padding, padding, padding), 3 * padding, 3 * padding)


def _paint_entities(painter: QPainter, block: TextBlock, extents: TokenExtents, top: float) -> None:
    prediction = block.prediction
    height = theme.scale_pixels(14)
    for left, right, span, entity_type in _iter_entities(prediction.tags, extents):
        color = get_tag_color(entity_type, prediction.tags.types)
        fill_rounded_rect(
            painter, QRectF(left, top, right - left, theme.scale_pixels(28)), theme.get_color(color, 0.22), 6
        )
        text = f"{entity_type} {block.format_confidence(span, 0)}".strip()
        rect = QRectF(left - 4, top + theme.scale_pixels(32), right - left + 8, height)
        is_too_wide = measure_max_width([text], _TAG_FONT_SIZE, True) > rect.width()
        draw_text(
            painter, rect, entity_type if is_too_wide else text, color, ALIGN_CENTER, _TAG_FONT_SIZE, True
        )
    if not block.gold:
        return
    for left, right, _, entity_type in _iter_entities(block.gold, extents):
        color = get_tag_color(entity_type, [*prediction.tags.types, *block.gold.types])
        rect = QRectF(left, top + theme.scale_pixels(46), right - left, height - 1)
        painter.setPen(QPen(theme.get_color(color), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(rect, 4, 4)
        text = tr("gold {type}", type=entity_type)
        is_too_wide = measure_max_width([text], _TAG_FONT_SIZE) + 4 > rect.width()
        draw_text(painter, rect, entity_type if is_too_wide else text, color, ALIGN_CENTER, _TAG_FONT_SIZE)


class TaggedPassage(ChartWidget):
    """`item_clicked` reports a token's index in the whole text. `find_link` gives the word to select."""

    step_requested = Signal(int, int)  # An offset in tokens and an offset in sentences.
    span_selected = Signal(object, bool)  # A slice of the whole text, and whether it is a click, not a drag.

    def __init__(self, find_link: Callable[[str], str], max_scale: float = 1.7) -> None:
        self._max_scale = max_scale
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.blocks: Sequence[TextBlock] = ()
        self._find_link = find_link
        self._drag_start: int | None = None
        self._is_dragging = False
        self._lines_by_size: dict[tuple[float, float], list[_Line]] = {}

    def show_blocks(self, blocks: Sequence[TextBlock]) -> None:
        self.blocks = blocks
        self._lines_by_size.clear()
        self.invalidate_content()
        if self._drag_start is None:
            self._scroll_to_token()

    def get_table(self) -> TableData:
        rows: list[tuple[object, ...]] = []
        for block in self.blocks:
            span = block.span
            prediction = block.prediction
            tokens = prediction.sentences.get_tokens(span)
            gold_tags = block.gold.get_names(span) if block.gold else [""] * len(tokens)
            confidence = (
                [""] * len(tokens) if prediction.confidence is None else prediction.confidence[span].tolist()
            )
            rows += zip(
                tokens,
                prediction.tags.get_names(span),
                confidence,
                gold_tags,
                strict=True,
            )
        return [tr("token"), tr("tag"), tr("confidence"), tr("gold")], rows

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if offsets := _KEY_OFFSETS.get(Qt.Key(event.key())):
            self.step_requested.emit(*offsets)
        else:
            event.ignore()

    def _find_token(self, event: QMouseEvent) -> int | None:
        region = self.find_region(self.map_to_content(event.position()))
        return region.key if region and isinstance(region.key, int) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._drag_start = self._find_token(event) if event.button() == Qt.MouseButton.LeftButton else None
        self._is_dragging = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        start = self._drag_start
        if start is not None and (index := self._find_token(event)) is not None:
            self._is_dragging = self._is_dragging or index != start
            if self._is_dragging:
                self.span_selected.emit(slice(min(start, index), max(start, index) + 1), False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag_start is not None and not self._is_dragging:
            self.span_selected.emit(slice(self._drag_start, self._drag_start + 1), True)
        self._drag_start = None
        super().mouseReleaseEvent(event)

    def _get_lines(self, viewport_size: QSizeF) -> list[_Line]:
        width = viewport_size.width() / _compute_scale(viewport_size, self._max_scale)
        key = width, theme.scale
        if key not in self._lines_by_size:
            self._lines_by_size = {key: _lay_out_lines(self.blocks, width)}
        return self._lines_by_size[key]

    def compute_content_height(self, viewport_size: QSizeF) -> float:
        lines = self._get_lines(viewport_size)
        return lines[-1].rect.bottom() * _compute_scale(viewport_size, self._max_scale) if lines else 0

    def on_viewport_resized(self) -> None:
        self._scroll_to_token()

    def _scroll_to_token(self) -> None:
        size = self.visible_rect.size()
        transform = QTransform.fromScale(
            _compute_scale(size, self._max_scale), _compute_scale(size, self._max_scale)
        )
        for line in reversed(self._get_lines(size)):  # If not all fit, the first block's line stays visible.
            if line.block.token_index in line.extents:
                self.scroll_to_rect(transform.mapRect(line.rect))

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        visible_rect = self.visible_rect
        scale = _compute_scale(visible_rect.size(), self._max_scale)
        transform = QTransform.fromScale(scale, scale)
        painter.save()
        painter.setTransform(transform, True)
        for line in self._get_lines(visible_rect.size()):
            if transform.mapRect(line.rect).intersects(visible_rect):
                regions = self._paint_line(painter, line)
                self.hit_regions += [
                    replace(region, rect=transform.mapRect(region.rect)) for region in regions
                ]
        painter.restore()

    def _paint_line(self, painter: QPainter, line: _Line) -> list[HitRegion]:
        block = line.block
        prediction = block.prediction
        top = line.rect.top() + theme.scale_pixels(5)
        height = theme.scale_pixels(28)
        caption_rect = QRectF(4, top, line.rect.left() - 4, height)
        draw_text(painter, caption_rect, line.block.caption, "muted", ALIGN_LEFT, _CAPTION_FONT_SIZE, True)
        _paint_window(painter, block, line.extents, top)
        _paint_entities(painter, block, line.extents, top)
        span = slice(min(line.extents), max(line.extents) + 1)
        tokens = prediction.sentences.get_tokens(span)
        regions = []
        for index, token, tag in zip(line.extents, tokens, prediction.tags.get_names(span), strict=True):
            left, right = line.extents[index]
            rect = QRectF(left, top, right - left, height)
            is_inspected = index == block.token_index and not block.selection
            if is_inspected:
                fill_rounded_rect(
                    painter, rect, theme.get_color(get_tag_color(tag, prediction.tags.types)), 6
                )
            draw_text(
                painter,
                rect,
                token or _BLANK,
                "on_accent" if is_inspected else "text",
                ALIGN_CENTER,
                _WORD_FONT_SIZE,
            )
            key = block.token_offset + index if line.block.is_clickable else None
            tooltip = f"{token}\n{tag}  {block.format_confidence(slice(index, index + 1), 1)}".strip()
            regions.append(HitRegion(rect, tooltip, self._find_link(token), key))
        return regions
