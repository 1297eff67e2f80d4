"""Translation of interface text, with gettext catalogs."""

import gettext
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from wordscope.core.messages import Message
from wordscope.resources import RESOURCE_DIRECTORY

DOMAIN = "wordscope"
LOCALE_DIRECTORY = RESOURCE_DIRECTORY / "translations"
LANGUAGES = {"en": "English", "zh_CN": "简体中文"}

_language = "en"
_catalog = gettext.NullTranslations()
_qt_translator = QTranslator()


def set_language(code: str) -> None:
    """Use the language `code`, or the system's language if `code` is not in `LANGUAGES`."""
    global _language, _catalog
    if code not in LANGUAGES:
        code = "zh_CN" if QLocale.system().language() == QLocale.Language.Chinese else "en"
    _language = code
    _catalog = gettext.translation(DOMAIN, LOCALE_DIRECTORY, [code], fallback=True)
    QCoreApplication.removeTranslator(_qt_translator)
    qt_directory = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if code != "en" and _qt_translator.load(f"qtbase_{code}", qt_directory):
        QCoreApplication.installTranslator(_qt_translator)


def get_language() -> str:
    return _language


def get_gettext() -> Callable[[str], str]:
    """Return the lookup function of the current catalog, which a worker can keep and call."""
    return _catalog.gettext


def tr(template: str, /, **parameters: object) -> str:
    """Translate a `Message`, or a literal `template` with its `parameters`, into the current language."""
    message = template if isinstance(template, Message) else Message(template, **parameters)
    return message.localize(_catalog.gettext) if message else ""
