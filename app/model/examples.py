"""The English and the Chinese examples of a view, which follow the language of the active model."""

from msgspec import structs

from wordscope.app.i18n import get_language
from wordscope.app.model.bundled import get_counterpart_name
from wordscope.app.model.library import Asset
from wordscope.app.model.record import replace_fields
from wordscope.app.model.view import ASSET_KINDS, SAMPLE_SENTENCES_NAME, PanelKey, PanelStates, View
from wordscope.core.embedding.examples import is_mostly_chinese

type _Defaults = dict[tuple[PanelKey, str], str]
# The Chinese counterparts of defaults, by panel and field. Other panels choose by the model's vocabulary.
_CHINESE_VECTOR_DEFAULTS: _Defaults = {
    (
        "projection",
        "words_text",
    ): "猫 狗 马 牛 法国 德国 意大利 西班牙 吉他 钢琴 小提琴 鼓 红色 绿色 蓝色",
    ("projection", "x_expression"): "她 - 他",
    ("projection", "y_expression"): "富裕 - 贫穷",
    ("tagger_training", "dataset_name"): get_counterpart_name(SAMPLE_SENTENCES_NAME, is_chinese=True),
}
_CHINESE_TEXT_DEFAULTS: _Defaults = {
    ("counting", "text"): "猫 喝 牛奶。狗 喝 水。猫 追 狗。狗 追 球。",
    ("skipgram", "text"): "小猫 喝 牛奶。小狗 喝 牛奶。",
    ("inspector", "text"): "总统华盛顿看望了母亲。联合国的代表昨天抵达华盛顿。",
}
_CHINESE_QUERY = "北京 : 中国 :: 巴黎"
_CHINESE_WORD = "法国"


def is_chinese_model(asset: Asset) -> bool | None:
    """Return whether the words of `asset` are Chinese, or None unless it is vectors or a window tagger."""
    if asset.kind == "vectors":
        return is_mostly_chinese(asset.value.words)
    if asset.kind == "tagger" and (lexicon := getattr(asset.value, "lexicon", None)):
        return is_mostly_chinese(lexicon.vocabulary.words)
    return None


def _replace_defaults(view: View, chinese_defaults: _Defaults, is_chinese: bool) -> View:
    for (key, name), chinese_value in chinese_defaults.items():
        state = getattr(view.panels, key)
        english_value = getattr(getattr(PanelStates(), key), name)
        if getattr(state, name) == (english_value if is_chinese else chinese_value):
            value = chinese_value if is_chinese else english_value
            view = view.replace_panel_state(key, structs.replace(state, **{name: value}))
    return view


def localize_assets(view: View, is_chinese: bool) -> View:
    """Return `view` with its bundled assets and unedited sentences in Chinese, or in English."""
    for kind in ASSET_KINDS:
        view = view.replace_asset(kind, get_counterpart_name(view.get_asset_name(kind), is_chinese))
    view = replace_fields(view, ignored_corpus=get_counterpart_name(view.ignored_corpus, is_chinese))
    return _replace_defaults(view, _CHINESE_TEXT_DEFAULTS, is_chinese)


def localize_words(view: View, is_chinese: bool) -> View:
    """Return `view` with the unedited examples that depend on the vectors in Chinese, or in English."""
    chinese_view = View(query=_CHINESE_QUERY, selected_word=_CHINESE_WORD)
    source, target = (View(), chinese_view) if is_chinese else (chinese_view, View())
    if view.query == source.query:
        view = replace_fields(view, query=target.query)
    if view.selected_word == source.selected_word:
        view = replace_fields(view, selected_word=target.selected_word)
    return _replace_defaults(view, _CHINESE_VECTOR_DEFAULTS, is_chinese)


def create_start_view(language: str | None = None) -> View:
    """Return the view of a new workspace in `language`, by default that of the interface."""
    is_chinese = (language or get_language()) == "zh_CN"
    return localize_words(localize_assets(View(), is_chinese), is_chinese)
