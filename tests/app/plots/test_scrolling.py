"""Scrolling, clicks and export of the figures whose content can exceed the viewport."""

from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QBuffer, QPoint, QPointF, Qt
from PySide6.QtGui import QPainter, QPicture, QRegion, QWheelEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from wordscope.app.plots.bars import Bar, BarChart
from wordscope.app.plots.concordance import ConcordanceLine, ConcordanceView
from wordscope.app.plots.running_text import RunningText
from wordscope.app.plots.scores import Score, ScoreRow, ScoreTable

LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier


def create_labels(row_count):
    return [f"<w{index}>" for index in range(row_count)]


def create_bar_chart(row_count=100):
    chart = BarChart()
    chart.show_bars([Bar(label, 0.5, link=label) for label in create_labels(row_count)])
    return chart


def create_concordance(row_count=100):
    view = ConcordanceView()
    view.show_lines([ConcordanceLine(["left", label, "right"], [1]) for label in create_labels(row_count)])
    return view


def create_score_table(row_count=100):
    table = ScoreTable()
    rows = [
        ScoreRow(label, [Score(0.5, "50%"), Score(None, "–")], label) for label in create_labels(row_count)
    ]
    table.show_scores(["first", "second"], rows, ("<w1>", 0))
    return table


def create_running_text(row_count=100):
    text = RunningText()
    text.show_tokens(create_labels(row_count), range(row_count), None, {})
    return text


parametrize_figures = pytest.mark.parametrize(
    "create_figure", [create_bar_chart, create_concordance, create_score_table, create_running_text]
)


def send_wheel(figure, x_delta, y_delta):
    position = QPointF(50, 50)
    event = QWheelEvent(
        position,
        figure.viewport().mapToGlobal(position),
        QPoint(),
        QPoint(x_delta, y_delta),
        Qt.MouseButton.NoButton,
        NO_MODIFIER,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(figure.viewport(), event)


def click_viewport(view, position):
    QTest.mouseClick(view.viewport(), LEFT_BUTTON, NO_MODIFIER, QPointF(position).toPoint())


def record_signal(signal):
    values = []
    signal.connect(values.append)
    return values


def export_svg(figure):
    picture = QPicture()
    with QPainter(picture) as painter:
        figure.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    with QPainter(generator) as painter:
        painter.drawPicture(0, 0, picture)
    return ElementTree.fromstring(buffer.data().data())


def get_exported_texts(figure):
    return [element.text for element in export_svg(figure).iterfind(".//{*}text")]


@parametrize_figures
def test_scrollbar_drag_reaches_last_row(show_widget, create_figure):
    figure = show_widget(create_figure())
    scrollbar = figure.verticalScrollBar()
    assert scrollbar.isVisible()
    assert "<w99>" not in get_exported_texts(figure)
    end = QPoint(4, scrollbar.height() - 1)
    QTest.mousePress(scrollbar, LEFT_BUTTON, NO_MODIFIER, QPoint(4, 10))
    assert scrollbar.isSliderDown()
    QTest.mouseMove(scrollbar, end)
    QTest.mouseRelease(scrollbar, LEFT_BUTTON, NO_MODIFIER, end)
    texts = get_exported_texts(figure)
    assert "<w99>" in texts
    assert "<w0>" not in texts


@parametrize_figures
def test_small_wheel_deltas_sum_to_one_notch(show_widget, create_figure):
    mouse_figure = show_widget(create_figure())
    send_wheel(mouse_figure, 0, -120)
    touchpad_figure = show_widget(create_figure())
    for _ in range(12):
        send_wheel(touchpad_figure, 0, -10)
    offset = mouse_figure.verticalScrollBar().value()
    assert 0 < offset < mouse_figure.height() / 2
    assert touchpad_figure.verticalScrollBar().value() == offset


@parametrize_figures
def test_horizontal_and_zero_deltas_do_not_scroll(show_widget, create_figure):
    figure = show_widget(create_figure())
    send_wheel(figure, -120, 0)
    send_wheel(figure, 0, 0)
    assert figure.verticalScrollBar().value() == 0


@parametrize_figures
def test_scrollbar_is_hidden_when_content_fits(show_widget, create_figure):
    figure = show_widget(create_figure(row_count=20))
    assert figure.verticalScrollBar().isVisible()
    figure.resize(400, 1200)
    QApplication.processEvents()
    assert not figure.verticalScrollBar().isVisible()
    assert set(create_labels(20)) <= set(get_exported_texts(figure))


@parametrize_figures
def test_export_has_no_bitmaps(show_widget, create_figure):
    svg = export_svg(show_widget(create_figure()))
    assert svg.find(".//{*}text") is not None
    assert svg.find(".//{*}image") is None


def test_bar_click_accounts_for_scroll_offset(show_widget):
    chart = show_widget(create_bar_chart())
    labels = record_signal(chart.label_clicked)
    send_wheel(chart, 0, -120 * 2)
    click_viewport(chart, QPoint(50, 5))
    assert labels == [f"<w{2 * QApplication.wheelScrollLines()}>"]


def test_bar_keyboard_navigation_scrolls(show_widget):
    chart = show_widget(create_bar_chart())
    labels = record_signal(chart.label_clicked)
    for _ in range(40):
        QTest.keyClick(chart, Qt.Key.Key_Down)
    QTest.keyClick(chart, Qt.Key.Key_Return)
    assert labels == ["<w39>"]
    assert chart.visible_rect.contains(chart.hovered_region.rect)


def test_bar_scroll_offset_resets_only_for_new_labels(show_widget):
    chart = show_widget(create_bar_chart())
    send_wheel(chart, 0, -120)
    chart.show_bars(chart.bars)
    assert chart.verticalScrollBar().value() > 0
    chart.show_bars(chart.bars[::-1])
    assert chart.verticalScrollBar().value() == 0


def test_running_text_follows_center_token(show_widget):
    text = show_widget(create_running_text())
    text.show_tokens(create_labels(100), range(100), 60, {59: 1, 61: 0.5})
    assert {"<w59>", "<w60>", "<w61>", "+1", "+0.50"} <= set(get_exported_texts(text))


def test_concordance_emits_token_for_mouse_and_keyboard(show_widget):
    view = show_widget(create_concordance())
    labels = record_signal(view.label_clicked)
    view.scrollToBottom()
    click_viewport(view, view.get_token_rects(98)[1].center())
    view.setCurrentIndex(view.model().index(4))
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Right, Qt.Key.Key_Return):
        QTest.keyClick(view, key)
    assert labels == ["<w98>", "<w5>", "right"]


def test_score_table_emits_row_key_and_model_index(show_widget):
    table = show_widget(create_score_table())
    items = record_signal(table.item_clicked)
    for column in (0, 2):
        click_viewport(table, table.visualRect(table.model().index(3, column)).center())
    QTest.keyClick(table, Qt.Key.Key_Down)
    QTest.keyClick(table, Qt.Key.Key_Return)
    click_viewport(table.horizontalHeader(), QPoint(table.columnViewportPosition(1) + 20, 5))
    assert items == [("<w3>", None), ("<w3>", 1), ("<w4>", 1), (None, 0)]
