"""Widgets as PNG, SVG and PDF. Recording is fast, and a recording can be saved on a worker thread."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QRect, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter, QPicture, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from wordscope.app.style.theme import theme
from wordscope.app.widgets.cards import Card
from wordscope.core.errors import InputError
from wordscope.core.io.atomic import open_atomic
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

MARGIN = 10
MARGIN_SIZE = QSize(2 * MARGIN, 2 * MARGIN)
# XML 1.0 cannot represent these even as character references, and QSvgGenerator writes them raw.
_INVALID_XML_PATTERN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Recording:
    """The paint commands of a widget, with a margin around it."""

    picture: QPicture
    size: QSize
    background: QColor

    def replay_commands(self, painter: QPainter) -> None:
        painter.fillRect(QRect(QPoint(), self.size), self.background)
        painter.save()
        # Undo the scaling that QPicture applies between devices of different resolutions.
        dpi_ratio = self.picture.logicalDpiX() / painter.device().logicalDpiX()
        painter.scale(dpi_ratio, dpi_ratio)
        painter.drawPicture(0, 0, self.picture)
        painter.restore()

    def render_image(self, scale: float) -> QImage:
        image = QImage(self.size * scale, QImage.Format.Format_RGB32)
        image.fill(self.background)
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self.replay_commands(painter)
        return image


def record_widget(widget: QWidget) -> Recording:
    """Record `widget` without the interaction hints of its cards."""
    cards = [widget] if isinstance(widget, Card) else widget.findChildren(Card)
    cards = [card for card in cards if card.has_visible_hint]
    for card in cards:
        card.set_hint_visible(False)
    picture = QPicture()
    with QPainter(picture) as painter:
        widget.render(painter, QPoint(MARGIN, MARGIN), QRegion(), QWidget.RenderFlag.DrawChildren)
    for card in cards:
        card.set_hint_visible(True)
    background = theme.get_color("window" if theme.is_dark else "card")
    return Recording(picture, widget.size() + MARGIN_SIZE, background)


def validate_suffix(path: Path, suffixes: Sequence[str] = (".png", ".svg", ".pdf")) -> str:
    """Return the lowercase suffix of `path`, or raise `InputError` if it is not in `suffixes`."""
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise InputError(
            "The name {name} must end in {suffixes}.", name=path.name, suffixes=", ".join(suffixes)
        )
    return suffix


def _write_svg(page: Recording, buffer: QBuffer, title: str) -> None:
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The default, SVG Tiny, cannot clip.
    svg.setOutputDevice(buffer)
    svg.setResolution(page.picture.logicalDpiX())
    svg.setSize(page.size)
    svg.setViewBox(QRect(QPoint(), page.size))
    svg.setTitle(title)
    svg.setDescription("wordscope")
    with QPainter(svg) as painter:
        page.replay_commands(painter)
    text = bytes(buffer.data().data()).decode(errors="replace")
    buffer.close()
    buffer.setData(_INVALID_XML_PATTERN.sub("\ufffd", text).encode())


def _create_page_size(page: Recording) -> QPageSize:
    size_inches = QSizeF(page.size) / page.picture.logicalDpiX()
    return QPageSize(size_inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)


def _write_pdf(pages: Sequence[Recording], buffer: QBuffer, title: str, progress: Progress) -> None:
    dpi = pages[0].picture.logicalDpiX()
    pdf = QPdfWriter(buffer)
    pdf.setTitle(title)
    pdf.setCreator("wordscope")
    pdf.setResolution(dpi)
    pdf.setPageSize(_create_page_size(pages[0]))
    pdf.setPageMargins(QMarginsF())
    with QPainter(pdf) as painter:
        for index, page in enumerate(pages):
            progress.report_step(Message("Saving"), index / len(pages))
            if index:
                pdf.setPageSize(_create_page_size(page))
                pdf.newPage()
            page.replay_commands(painter)


def save_recordings(pages: Sequence[Recording], path: Path, progress: Progress, scale: float = 1) -> None:
    """Save `pages` in the format that `path` names. Only PDF has several pages, and only PNG uses `scale`."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    match validate_suffix(path):
        case ".png":
            pages[0].render_image(scale).save(buffer, "PNG")  # type: ignore[call-overload]
        case ".svg":
            _write_svg(pages[0], buffer, path.stem)
        case _:
            _write_pdf(pages, buffer, path.stem, progress)
    progress.raise_if_cancelled()
    with open_atomic(path) as file:
        file.write(buffer.data().data())
