"""The controls that need the workspace: word completion and the choice of an open asset."""

from collections.abc import Callable
from functools import partial

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.intents import CommandIntent, OpenAsset, OpenTransformer, PasteText, StepScene
from wordscope.app.model.view import AssetKind
from wordscope.app.model.workspace import Workspace
from wordscope.app.widgets.choosers import ChoiceBox
from wordscope.app.widgets.controls import Controls
from wordscope.app.widgets.flow import FlowBar
from wordscope.app.widgets.word_edit import WordEdit
from wordscope.core.embedding.expressions import extract_words
from wordscope.core.vocabulary import Vocabulary


def _find_active_vocabulary(workspace: Workspace) -> Vocabulary | None:
    asset = workspace.find_active_asset("vectors")
    return asset.value.vocabulary if asset else None


def create_word_edit(
    workspace: Workspace, char_width: int, *, multiple_words: bool = False, is_search: bool = False
) -> WordEdit:
    """Create a field that completes words from the active vectors."""
    get_vocabulary = partial(_find_active_vocabulary, workspace)
    edit = WordEdit(
        workspace.jobs, get_vocabulary, char_width, multiple_words=multiple_words, is_search=is_search
    )
    edit.page_requested.connect(lambda offset: workspace.request_command(StepScene(offset)))
    return edit


class PanelControls(Controls):
    def __init__(self, workspace: Workspace, container: FlowBar) -> None:
        super().__init__(container)
        self._workspace = workspace
        self._word_fields: list[tuple[Binding[str], bool, Callable[[], object] | None]] = []

    def list_typed_words(self, vocabulary: Vocabulary) -> list[str]:
        """Return the words in the word fields that are in use, including those in popovers."""
        words = []
        for binding, has_multiple_words, visible_when in self._word_fields:
            if visible_when is None or visible_when():
                text = binding.get()
                words += extract_words(text, vocabulary) if has_multiple_words else [text]
        return words

    def add_word_edit(
        self,
        binding: Binding[str],
        title: str,
        tooltip: str = "",
        *,
        placeholder: str = "",
        char_width: int = 11,
        multiple_words: bool = False,
        is_primary: bool = False,
        visible_when: Callable[[], object] | None = None,
    ) -> WordEdit:
        edit = create_word_edit(self._workspace, char_width, multiple_words=multiple_words)
        self._word_fields.append((binding, multiple_words, visible_when))
        self._add_text_edit(
            edit,
            binding,
            title,
            tooltip,
            placeholder=placeholder,
            is_primary=is_primary,
            visible_when=visible_when,
        )
        return edit

    def add_asset_choice(
        self,
        binding: Binding[str],
        title: str,
        kind: AssetKind,
        tooltip: str = "",
        *,
        empty_title: str = "",
        get_extra_options: Callable[[], dict[str, str]] = dict,
        opens_in_place: bool = False,
        visible_when: Callable[[], object] | None = None,
    ) -> ChoiceBox:
        """Add a choice of the open assets of `kind`, and of opening one. `empty_title` offers "" too.

        With `opens_in_place`, an asset that is opened here is written to `binding`, and is not activated.
        """
        workspace = self._workspace
        on_opened = binding.set if opens_in_place else None

        def get_options() -> dict[str | CommandIntent, str]:
            options: dict[str | CommandIntent, str] = {"": empty_title} if empty_title else {}
            options |= get_extra_options().items()
            options |= {asset.name: asset.title for asset in workspace.library.list_assets(kind)}
            options[OpenAsset(kind, on_opened)] = tr("Open a file…")
            if kind == "tagger":
                options[OpenTransformer(on_opened)] = tr("Hugging Face model…")
            if kind == "corpus":
                options[PasteText()] = tr("Paste text…")
            return options

        def select_option(option: str | CommandIntent) -> None:
            if isinstance(option, str):
                binding.set(option)
            else:
                self.update_widgets()
                workspace.request_command(option)

        option_binding = Binding[str | CommandIntent](binding.name, binding.get, select_option)
        choice = self.add_choice(option_binding, title, get_options, tooltip, visible_when=visible_when)
        choice.setPlaceholderText(tr("None open"))
        return choice
