import ast
import gettext
import re
import threading
from pathlib import Path
from string import Formatter

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QTabBar,
    QWidget,
)

from scripts.update_translations import KEYWORDS, extract_templates, read_catalog
from tests.app.driver import TIMEOUT_SECONDS, delete_pending_objects
from tests.app.helpers import read_svg_texts, type_query
from wordscope import core
from wordscope.app.export.figures import record_widget, save_recordings
from wordscope.app.i18n import DOMAIN, LOCALE_DIRECTORY, set_language, tr
from wordscope.app.main import Application
from wordscope.app.model.view import Scene
from wordscope.app.panels.registry import PANELS
from wordscope.app.widgets.cards import Card
from wordscope.core.embedding.expressions import parse_expression
from wordscope.core.errors import InputError, UnknownWordError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.training.settings import TrainingSettings
from wordscope.resources import DEMO_VECTORS

ROOT = Path(__file__).parents[2]
TRANSLATIONS = {message.id: message.string for message in read_catalog("zh_CN") if message.id}
UPDATE_HINT = "Run `python -m scripts.update_translations`, and translate what it lists."
HAN_PATTERN = re.compile("[一-鿿]")
EXAMPLE_WORDS = (
    "man woman king queen Paris are france paris japan tokyo ice steam water solid gas music bank add river "
    "breakfast lunch dinner cereal President Washington visited his mother cats drink milk cold hot warm she"
)
TECHNICAL_NAMES = "Logit LOC MISC ORG PER PPMI SVD SNE UMAP CosAdd CosMul CBOW COALS GloVe LSA Skip gram"
# "Export" is pyqtgraph's action, which is never shown.
UNTRANSLATED_WORDS = {*EXAMPLE_WORDS.split(), *TECHNICAL_NAMES.split(), "Export"}


@pytest.fixture
def chinese(qapp):
    set_language("zh_CN")
    yield
    set_language("en")


@pytest.fixture
def lookups(chinese, monkeypatch):
    """The template and thread of each catalog lookup."""
    recorded_lookups = set()
    original_gettext = gettext.GNUTranslations.gettext

    def record_lookup(catalog, template):
        recorded_lookups.add((template, threading.current_thread()))
        return original_gettext(catalog, template)

    monkeypatch.setattr(gettext.GNUTranslations, "gettext", record_lookup)
    return recorded_lookups


@pytest.fixture(scope="module")
def templates():
    return extract_templates()


def parse_fields(template):
    """Return the name, format specification and conversion of each field of `template`."""
    return {field[1:] for field in Formatter().parse(template) if field[1] is not None}


def iter_template_calls():
    """Yield the location and node of each call that takes a template, outside the command line."""
    for path in [*ROOT.glob("app/**/*.py"), *ROOT.glob("core/**/*.py")]:
        if path.is_relative_to(ROOT / "app" / "cli"):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.args:
                # An error with keyword arguments may be an `InputError` subclass that Babel is not told of.
                is_error_template = node.func.id.endswith("Error") and node.keywords
                if node.func.id in KEYWORDS or is_error_template:
                    yield f"{path.relative_to(ROOT)}:{node.lineno}", node


def iter_displayed_texts(window):
    for widget in window.findChildren(QWidget):
        yield re.sub("<[^>]*>", "", widget.toolTip())
        yield widget.accessibleName()
        match widget:
            case Card():
                yield from (widget.title, widget.subtitle, widget.placeholder)
            case QTabBar():
                yield from map(widget.tabText, range(widget.count()))
            case QComboBox():
                yield from map(widget.itemText, range(widget.count()))
            case QHeaderView() if widget.orientation() == Qt.Orientation.Horizontal:
                for column in range(widget.count()):
                    yield str(widget.model().headerData(column, widget.orientation()) or "")
            case QLineEdit():
                yield widget.placeholderText()
            case QLabel() | QAbstractButton():
                yield widget.text()
    yield from (action.text() for action in window.findChildren(QAction))


def test_catalog_is_complete_and_has_no_obsolete_entry(templates):
    assert not sorted(template for template in templates if not TRANSLATIONS.get(template)), UPDATE_HINT
    assert not TRANSLATIONS.keys() - templates, UPDATE_HINT


def test_every_template_is_extracted_and_given_its_parameters(templates):
    literal_templates = set()
    for location, call in iter_template_calls():
        argument = call.args[0]
        assert not isinstance(argument, ast.JoinedStr | ast.BinOp), f"{location}: use a string literal."
        if isinstance(argument, ast.Constant):
            literal_templates.add(argument.value)
            assert argument.value in templates, f"{location}: assign the Message to a variable first."
            parameter_names = {keyword.arg for keyword in call.keywords}
            field_names = {name for name, _, _ in parse_fields(argument.value)}
            assert None in parameter_names or parameter_names == field_names, location
    assert literal_templates == templates


def test_translations_keep_the_fields_of_their_templates():
    assert not [
        template
        for template, translation in TRANSLATIONS.items()
        if translation and parse_fields(translation) != parse_fields(template)
    ]


def test_compiled_catalog_matches_its_source():
    catalog = gettext.translation(DOMAIN, LOCALE_DIRECTORY, ["zh_CN"])
    expected = {template: translation or template for template, translation in TRANSLATIONS.items()}
    assert {template: catalog.gettext(template) for template in TRANSLATIONS} == expected, UPDATE_HINT


@pytest.mark.parametrize("word", ["line", "a PDF document", "{0}", "{word}", "%1 <b>", "国王"])
def test_user_word_is_not_translated(chinese, word):
    assert tr(UnknownWordError(word, ["mean"]).message) == f"词表中没有“{word}”。你要找的是不是 mean？"


def test_template_without_a_translation_stays_in_english(chinese):
    assert tr(Message("No catalog has {name}.", name="this")) == "No catalog has this."
    assert tr("") == ""  # gettext maps the empty string to the catalog's header.


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            b"3 2\nalphabetical 1 2\nbetatron 3 4\n",
            "bad.vec 中有 2 个完整的行，但文件头声明有 3 行。请重新获取文件，或只打开其中完整的行。",
        ),
        (b"3 2\nline 1 2\nfile 3 text\nblock 5 6\n", "bad.vec 第 3 行：“file”中的“text”不是数字。"),
        (b"%PDF-1.7\n\0\0\0", "bad.vec 不是文本，它似乎是：PDF 文档。"),
    ],
    ids=["truncated", "not_a_number", "binary"],
)
def test_file_error_is_translated_with_its_nested_messages(chinese, tmp_path, content, expected):
    path = tmp_path / "bad.vec"
    path.write_bytes(content)
    with pytest.raises(InputError) as error:
        core.load(path)
    assert tr(error.value.message) == expected
    assert not HAN_PATTERN.search(str(error.value))


def test_setting_error_is_translated_with_its_bounds(chinese):
    with pytest.raises(InputError) as error:
        TrainingSettings(window=0)
    assert re.fullmatch(r"window 必须是介于 1 和 [\d,]+ 之间的整数，不能是 0。", tr(error.value.message))


def test_worker_error_is_displayed_in_chinese(chinese, user):
    panel = user.open_panel("analogy")
    type_query(user, "king - man + qqqzzz")
    assert any("词表中没有“qqqzzz”。" in label.text() for label in panel.findChildren(QLabel))


def test_expression_accepts_full_width_operators():
    assert parse_expression("北京－中国＋日本") == parse_expression("北京 - 中国 + 日本")


def test_switching_language_keeps_the_state(user):
    application = Application([])
    try:
        workspace = application.window.workspace
        workspace.jobs.wait_until_idle(TIMEOUT_SECONDS)
        workspace.update_view(selected_word="piano", panes=("odd_one_out",))
        workspace.set_scenes([Scene("Map", "A caption", workspace.view)])
        expected_state = workspace.view, workspace.scenes
        for code, expected_title in (("zh_CN", "文件(&F)"), ("en", "&File")):
            old_window = application.window
            old_window.switch_language(code)
            user.wait_until(lambda old_window=old_window: application.window is not old_window)
            workspace = application.window.workspace
            workspace.jobs.wait_until_idle(TIMEOUT_SECONDS)
            assert application.window.menuBar().actions()[0].text() == expected_title
            assert (workspace.view, workspace.scenes) == expected_state
    finally:
        set_language("en")
        application.window.shut_down()
        application.window.deleteLater()
        delete_pending_objects()


def test_no_panel_shows_english_or_translates_on_a_worker(lookups, user):
    user.add_asset("vectors", "小", core.load(DEMO_VECTORS).limit_vocabulary(2000))
    untranslated_texts = set()
    for key in PANELS:
        user.open_panel(key)
        untranslated_texts |= {
            text
            for text in iter_displayed_texts(user.window)
            if not HAN_PATTERN.search(text) and set(re.findall("[A-Za-z]{3,}", text)) - UNTRANSLATED_WORDS
        }
    assert not untranslated_texts, "\n".join(sorted(untranslated_texts))
    assert not {template for template, _ in lookups} - TRANSLATIONS.keys()
    assert {thread for _, thread in lookups} == {threading.main_thread()}


def test_chinese_words_are_exported_as_text(chinese, user, tmp_path):
    words = ["男人", "女人", "国王", "王后", "苹果"]
    user.add_asset("vectors", "中文", core.Embedding.of(words, np.random.default_rng(0).normal(size=(5, 4))))
    user.workspace.update_view(selected_word="王后", query="男人 : 女人 :: 国王")
    page = record_widget(user.open_panel("analogy").content)
    for suffix in ("svg", "pdf"):
        save_recordings([page], tmp_path / f"out.{suffix}", Progress())
    assert "王后" in read_svg_texts(tmp_path / "out.svg")
    # A PDF font maps each glyph that is drawn as text back to its character.
    pdf = (tmp_path / "out.pdf").read_bytes()
    assert all(f"<{ord(char):04X}>".encode() in pdf for char in "王后")
