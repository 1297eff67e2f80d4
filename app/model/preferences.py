"""Settings that persist between runs: theme, language, window layout and recent files."""

from pathlib import Path
from typing import Literal

from PySide6.QtCore import QByteArray, QSettings

from wordscope.core.utils.paths import get_config_directory

type TextKey = Literal["theme", "language", "word_card", "recent", "text_size"]
type LayoutKey = Literal["geometry", "panes"]
_MAX_RECENT_FILES = 8


class Preferences:
    """A missing or corrupt value reads as empty."""

    def __init__(self) -> None:
        self._settings = QSettings(str(get_config_directory() / "settings.ini"), QSettings.Format.IniFormat)

    def get_text(self, key: TextKey) -> str:
        return value if isinstance(value := self._settings.value(key), str) else ""

    def get_layout(self, key: LayoutKey) -> QByteArray:
        return value if isinstance(value := self._settings.value(key), QByteArray) else QByteArray()

    def set_value(self, key: TextKey | LayoutKey, value: str | QByteArray) -> None:
        self._settings.setValue(key, value)
        self._settings.sync()

    @property
    def recent_files(self) -> list[Path]:
        return [Path(name) for name in self.get_text("recent").split("\n") if name]

    def add_recent_file(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.resolve(), *self.recent_files]))
        self.set_value("recent", "\n".join(map(str, paths[:_MAX_RECENT_FILES])))
