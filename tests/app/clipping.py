"""Finds clipped and small text in a widget from what it paints, independently of how it was laid out."""

from xml.etree import ElementTree

from PySide6.QtCore import QBuffer, QPoint, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractItemView, QAbstractScrollArea, QApplication, QLabel, QWidget

from wordscope.app.widgets.cards import MAX_ROW_COUNTS, Card
from wordscope.app.widgets.sizing import count_figure_rows


def list_painted_texts(widget):
    """Return the (text, font size) of each string that `widget` paints."""
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setSize(widget.size())
    with QPainter(generator) as painter:
        widget.render(painter, QPoint())
    elements = ElementTree.fromstring(buffer.data().data()).findall(".//{*}text")
    return [(element.text, float(element.get("font-size"))) for element in elements if element.text]


def is_label_clipped(label):
    flags = Qt.TextFlag.TextWordWrap if label.wordWrap() else 0
    rect = label.fontMetrics().boundingRect(QRect(0, 0, label.width(), 10**6), flags, label.text())
    return rect.width() > label.width() + 1 or rect.height() > label.height() + 1


def is_long_list(figure):
    return count_figure_rows(figure)[1] > MAX_ROW_COUNTS["present"]


def list_clipping(window, min_font_pixels=0):
    """Describe each text of `window` that is elided, cut, scrolled out of sight or too small."""
    QApplication.processEvents()
    problems = []
    for text, font_pixels in list_painted_texts(window):
        if "…" in text and len(text) > 1:
            problems.append(f"elided: {text}")
        if font_pixels < min_font_pixels:
            problems.append(f"{font_pixels:g} px")
    for widget in window.findChildren(QWidget):
        if not widget.isVisible() or widget.window() is not window:
            continue
        if widget.mapTo(window, QPoint()).x() < -window.width():
            continue  # A `FlowBar` moves the controls that it omits out of the window.
        if isinstance(widget, QLabel) and widget.text() and is_label_clipped(widget):
            problems.append(f"cut: {widget.text()}")
        if isinstance(widget, Card) and not window.rect().contains(
            widget.mapTo(window, widget.rect().bottomRight())
        ):
            problems.append(f"outside the window: {widget.key}")
        if isinstance(widget, QAbstractScrollArea):
            is_scrolled = widget.verticalScrollBar().maximum() > 0 and not is_long_list(widget)
            is_too_wide = isinstance(widget, QAbstractItemView) and widget.horizontalScrollBar().maximum() > 0
            if is_scrolled or is_too_wide:
                problems.append(f"scrolls: {getattr(widget.parent(), 'key', widget.parent().objectName())}")
        if isinstance(getattr(widget, "is_overflowing", None), bool) and widget.is_overflowing:
            problems.append("no card fits")
    return list(dict.fromkeys(problems))
