"""A step of a tour (a view, its text in each language and the claims of that text), and shared helpers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from msgspec import structs

from wordscope.app.model.bundled import create_bundled_assets, get_counterpart_name
from wordscope.app.model.examples import create_start_view, localize_assets
from wordscope.app.model.record import Record
from wordscope.app.model.view import DEMO_NAME, AssetKind, PanelKey, PanelStates, Scene, View
from wordscope.app.panels.analogy.pairs import RELATION_TITLES, Relation
from wordscope.core.embedding.ranking import Match

_HINT_PREFIXES = {"en": "Try: ", "zh_CN": "试一试："}
_PANEL_KEYS_BY_STATE_TYPE = {type(field.default): field.name for field in structs.fields(PanelStates)}
type StepText = tuple[str, str, str]  # The title, the explanation in Markdown, and an exercise or "".


@dataclass(frozen=True)
class TourStep:
    view: View | None  # None is a text-only scene.
    en: StepText
    zh_CN: StepText
    claims: Mapping[str, object]  # Each statement that the text makes about the data, and its truth value.

    def create_scene(self, language: str) -> Scene:
        title, explanation, exercise = getattr(self, language)
        hint = _HINT_PREFIXES[language] + exercise if exercise else ""
        view = (self.view or create_start_view(language)).reset_hidden_panels()
        return Scene(title, explanation, view, hint=hint, is_text_only=self.view is None)

    @property
    def false_claims(self) -> list[str]:
        return [f"{self.en[0]}: {claim}" for claim, is_true in self.claims.items() if not is_true]


def create_text_step(en: tuple[str, str], zh_CN: tuple[str, str]) -> TourStep:
    """Return a text-only step from the title and the Markdown body in each language."""
    return TourStep(None, (*en, ""), (*zh_CN, ""), {})


@dataclass(frozen=True)
class Demo:
    """The bundled assets of one language."""

    language: str

    @property
    def is_chinese(self) -> bool:
        return self.language == "zh_CN"

    def select_example[Value](self, english: Value, chinese: Value) -> Value:
        return chinese if self.is_chinese else english

    def get_asset_name(self, english_name: str) -> str:
        return get_counterpart_name(english_name, self.is_chinese)

    def load_asset(self, kind: AssetKind, english_name: str = DEMO_NAME) -> Any:
        key = kind, self.get_asset_name(english_name)
        return next(asset.value for asset in create_bundled_assets() if asset.key == key)

    def find_relation(self, title: str) -> Relation:
        """Return the example relation that the pairs panel lists under the English `title`."""
        return next(
            relation
            for relation, message in RELATION_TITLES.items()
            if str(message) == title and relation.query_word.isascii() != self.is_chinese
        )

    def create_view(
        self, state: Record, *, maximized: str = "", hidden: Sequence[str] = (), **view_fields: Any
    ) -> View:
        """Return the view of `state`'s panel. `maximized` and `hidden` name cards of that panel."""
        key = cast(PanelKey, _PANEL_KEYS_BY_STATE_TYPE[type(state)])
        view = structs.replace(
            create_start_view(self.language),
            panes=(key,),
            maximized_card=f"{key}/{maximized}" if maximized else "",
            hidden_cards=tuple(f"{key}/{name}" for name in hidden),
            **view_fields,
        )
        return localize_assets(view, self.is_chinese).replace_panel_state(key, state)


def list_words(matches: Iterable[Match]) -> list[str]:
    return [match.word for match in matches]
