"""The assets that ship with wordscope. Each is read when it is first used."""

from functools import cache, partial
from pathlib import Path

from wordscope import resources
from wordscope.app.model.assets import read_source
from wordscope.app.model.library import Asset, AssetSource
from wordscope.app.model.view import AssetKind
from wordscope.core.messages import Message

COALS_NAME = "Wikipedia COALS"
CHINESE_DEMO_NAME = "Chinese Wikipedia demo"
CHINESE_COALS_NAME = "Chinese Wikipedia COALS"
# Workspace files store the English names. The assets at the same index of the two lists correspond.
_ENGLISH_FILES: list[tuple[AssetKind, Message, Path]] = [
    ("vectors", Message("Wikipedia demo"), resources.DEMO_VECTORS),
    ("vectors", Message("Wikipedia COALS"), resources.DEMO_COALS),
    ("tagger", Message("Wikipedia demo"), resources.DEMO_TAGGER),
    ("corpus", Message("Sample text"), resources.DEMO_TEXT),
    ("labelled", Message("Sample sentences"), resources.DEMO_SENTENCES),
]
_CHINESE_FILES: list[tuple[AssetKind, Message, Path]] = [
    ("vectors", Message("Chinese Wikipedia demo"), resources.CHINESE_VECTORS),
    ("vectors", Message("Chinese Wikipedia COALS"), resources.CHINESE_COALS),
    ("tagger", Message("Chinese Wikipedia demo"), resources.CHINESE_TAGGER),
    ("corpus", Message("Chinese sample text"), resources.CHINESE_TEXT),
    ("labelled", Message("Chinese sample sentences"), resources.CHINESE_SENTENCES),
]
_NAME_PAIRS = [
    (str(english[1]), str(chinese[1]))
    for english, chinese in zip(_ENGLISH_FILES, _CHINESE_FILES, strict=True)
]


def get_counterpart_name(name: str, is_chinese: bool) -> str:
    """Return the Chinese or the English counterpart of a bundled asset's `name`, and any other unchanged."""
    for english_name, chinese_name in _NAME_PAIRS:
        if name in (english_name, chinese_name):
            return chinese_name if is_chinese else english_name
    return name


@cache
def _read_bundled_file(kind: AssetKind, path: Path) -> object:
    return read_source(AssetSource(kind, path.name, (path,)))


def create_bundled_assets() -> list[Asset]:
    return [
        Asset(kind, str(name), partial(_read_bundled_file, kind, path), is_bundled=True)
        for kind, name, path in _ENGLISH_FILES + _CHINESE_FILES
    ]
