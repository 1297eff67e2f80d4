import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel, QWidget

from wordscope.app.widgets.cards import Card, CardGrid, split_horizontally, split_vertically


@pytest.fixture
def grid(show_widget):
    left, top, bottom = (Card(QWidget(), title) for title in ("left", "top", "bottom"))
    bottom.figure.setProperty("min_height", 60)
    grid = CardGrid()
    grid.arrange_cards(
        split_horizontally((left, 3), (split_vertically((top, 9), (bottom, 1)), 1)),
        split_vertically((left, 1), (top, 1), (bottom, 1)),
    )
    return show_widget(grid, 808, 408)


def get_visible_texts(card):
    return [label.text() for label in card.findChildren(QLabel) if label.isVisible()]


def test_grid_applies_weights_and_minimum_height(grid):
    rects = [card.geometry().getRect() for card in grid.get_visible_cards()]
    assert rects == [(0, 0, 600, 408), (608, 0, 200, 301), (608, 309, 200, 99)]


def test_grid_switches_between_narrow_and_wide_layouts(grid):
    grid.resize(400, 616)
    assert [card.pos() for card in grid.get_visible_cards()] == [QPoint(0, y) for y in (0, 208, 416)]
    grid.resize(808, 408)
    assert [card.x() for card in grid.get_visible_cards()] == [0, 608, 608]


def test_hidden_cards_release_their_space(grid):
    left, top, bottom = grid.get_visible_cards()
    grid.set_card_visible(top, False)
    assert bottom.height() == grid.height()
    grid.set_card_visible(bottom, False)
    assert grid.get_visible_cards() == [left]
    assert left.geometry() == grid.rect()
    grid.set_card_visible(top, True)
    assert top.geometry().getRect() == (608, 0, 200, 408)


def test_long_text_does_not_resize_cards(grid, qapp):
    cards = grid.get_visible_cards()
    expected = [card.geometry() for card in cards]
    cards[1].set_title("title " * 50, "subtitle " * 50)
    cards[1].show_placeholder("placeholder " * 100)
    qapp.processEvents()
    assert [card.geometry() for card in cards] == expected


def test_placeholder_replaces_figure_until_title_is_set(show_widget):
    card = show_widget(Card(QWidget(), "<b>title"))
    card.show_placeholder("<unk>")
    assert get_visible_texts(card) == ["<b>title", "<unk>"]
    assert not card.figure.isVisible()
    card.set_title("<b>title")
    assert get_visible_texts(card) == ["<b>title"]
    assert card.figure.isVisible()


def test_heading_wraps_and_elides_in_narrow_card(show_widget):
    subtitle = "a subtitle that explains how to read the figure"
    card = show_widget(Card(QWidget(), "title", subtitle), 600, 150)
    inline_top = card.figure.y()
    assert get_visible_texts(card) == ["title", subtitle]
    card.resize(150, 150)
    assert card.figure.y() > inline_top
    assert get_visible_texts(card)[1].endswith("…")
