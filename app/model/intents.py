"""Typed requests from a panel: to show something in another panel, or to run a command of the window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.ner import ErrorsState
from wordscope.app.model.view import AssetKind, PanelKey, View

if TYPE_CHECKING:
    from wordscope.core.tagging.model.evaluation import ErrorAnalysis


@dataclass(frozen=True)
class ShowPanel:
    key: PanelKey

    def apply_to(self, view: View) -> View:
        """Return `view` with the panel in the last pane, unless it is already visible."""
        return view if self.key in view.panes else replace_fields(view, panes=(*view.panes[:-1], self.key))


@dataclass(frozen=True)
class ShowAnalogy:
    """Open an analogy question with the settings that evaluation scores it with."""

    query: str
    expected_word: str

    def apply_to(self, view: View) -> View:
        state = replace_fields(
            view.panels.analogy,
            expected_word=self.expected_word,
            method="add",
            raw=False,
            keep_inputs=False,
            offset_percent=100,
        )
        view = replace_fields(view, query=self.query).replace_panel_state("analogy", state)
        return ShowPanel("analogy").apply_to(view)


@dataclass(frozen=True)
class InspectToken:
    """Explain the prediction for a token of the active labelled data, against `contrast_class` if given."""

    token_index: int
    contrast_class: str = ""
    use_file_predictions: bool = False

    def apply_to(self, view: View) -> View:
        state = replace_fields(
            view.panels.inspector,
            source="labelled",
            token_index=self.token_index,
            mode="why",
            target_class="",
            contrast_class=self.contrast_class,
            window_offset=None,
            use_file_predictions=self.use_file_predictions,
        )
        return ShowPanel("inspector").apply_to(view.replace_panel_state("inspector", state))


@dataclass(frozen=True)
class ShowErrors:
    """List all errors of the active tagger on the labelled data `dataset_name`."""

    dataset_name: str

    def apply_to(self, view: View) -> View:
        state = ErrorsState(use_file_predictions=False)
        view = replace_fields(view, labelled=self.dataset_name).replace_panel_state("errors", state)
        return ShowPanel("errors").apply_to(view)


@dataclass(frozen=True)
class CorrectSpan:
    """Open the editor of the active labelled data. `selection` is as in `ErrorsState`."""

    selection: tuple[int, ...]
    use_file_predictions: bool

    def apply_to(self, view: View) -> View:
        state = replace_fields(
            view.panels.errors,
            mode="errors",
            selection=self.selection,
            use_file_predictions=self.use_file_predictions,
        )
        return ShowPanel("errors").apply_to(view.replace_panel_state("errors", state))


@dataclass(frozen=True)
class ShowComparison:
    """Compare the active tagger with the tagger `baseline_name`, on the active labelled data."""

    baseline_name: str

    def apply_to(self, view: View) -> View:
        state = ErrorsState(use_file_predictions=False, mode="compare", baseline=self.baseline_name)
        return ShowPanel("errors").apply_to(view.replace_panel_state("errors", state))


@dataclass(frozen=True)
class ShowTraining:
    """Make `dataset_name` the training data, and clear the curves of any other."""

    dataset_name: str

    def apply_to(self, view: View) -> View:
        state = replace_fields(
            view.panels.tagger_training, dataset_name=self.dataset_name, run=None, sweeps=()
        )
        return ShowPanel("tagger_training").apply_to(view.replace_panel_state("tagger_training", state))


@dataclass(frozen=True)
class OpenAsset:
    """Ask for a file. With `on_opened`, which receives the asset's name, the asset is not activated."""

    kind: AssetKind
    on_opened: Callable[[str], object] | None = None


@dataclass(frozen=True)
class OpenTransformer:
    """Like `OpenAsset`, for the name or directory of a Hugging Face token classifier."""

    on_opened: Callable[[str], object] | None = None


@dataclass(frozen=True, eq=False)
class SaveReport:
    analysis: ErrorAnalysis
    model_name: str


@dataclass(frozen=True)
class SaveAsset:
    kind: AssetKind


@dataclass(frozen=True)
class PasteText:
    pass


@dataclass(frozen=True)
class StepScene:
    offset: int


type PanelIntent = (
    ShowPanel | ShowAnalogy | InspectToken | ShowErrors | CorrectSpan | ShowComparison | ShowTraining
)
type CommandIntent = OpenAsset | OpenTransformer | SaveAsset | SaveReport | PasteText | StepScene
