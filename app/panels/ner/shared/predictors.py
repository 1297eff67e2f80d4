"""The choice of a predictor: an open tagger, a Hugging Face model, or the predictions in the active file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.library import Asset
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.base.panel import Actions, Panel
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.tagging.data.sentences import LabeledDataset, Sentences
from wordscope.core.tagging.model.tagger import Tagger

FILE_PREDICTIONS = "\0file"  # In place of a tagger's name. No file name contains NUL.


class WindowTaggerError(InputError):
    """A panel needs the weights of a window tagger, and the active predictor is of another kind."""


@dataclass(frozen=True)
class DatasetKey:
    """A task's input that is equal for all corrected versions of `dataset`."""

    sentences: Sentences
    dataset: LabeledDataset = field(compare=False)

    @classmethod
    def from_asset(cls, asset: Asset) -> DatasetKey:
        return cls(asset.value.sentences, asset.value)


def has_file_predictions(workspace: Workspace) -> bool:
    dataset = workspace.find_active_asset("labelled")
    return dataset is not None and dataset.value.predicted is not None


def get_predictor_asset(workspace: Workspace, name: str) -> Asset | None:
    """Return the tagger `name`, or None for `FILE_PREDICTIONS`. Raise `MissingAssetError` if it is closed."""
    return None if name == FILE_PREDICTIONS else workspace.get_asset("tagger", name)


def get_predictor_title(asset: Asset | None) -> str:
    return asset.title if asset else tr("The file's predictions")


def choose_second_predictor(workspace: Workspace, name: str, chosen_name: str, offers_file: bool) -> str:
    """Return the predictor to compare `name` with: `chosen_name` if it is available, or else a default.

    The default is the file's predictions, the tagger that was opened last, or the demo; "" if there is none.
    """
    is_available = (
        offers_file
        if chosen_name == FILE_PREDICTIONS
        else workspace.library.find_asset("tagger", chosen_name)
    )
    if is_available and chosen_name != name:
        return chosen_name
    if name == FILE_PREDICTIONS:
        return workspace.view.tagger
    if offers_file:
        return FILE_PREDICTIONS
    return next((asset.name for asset in _list_default_taggers(workspace) if asset.name != name), "")


def _list_default_taggers(workspace: Workspace) -> list[Asset]:
    """Return the user's taggers, latest first, then the demo of the current language."""
    return workspace.list_compatible_assets("tagger")[::-1]


def bind_predictor(
    workspace: Workspace, uses_file: Binding[bool], offers_file: Callable[[], bool]
) -> Binding[str]:
    """Return a binding to the active tagger's name, or to `FILE_PREDICTIONS` while `uses_file` applies."""

    def get_name() -> str:
        return FILE_PREDICTIONS if uses_file.get() and offers_file() else workspace.view.tagger

    def set_name(name: str) -> None:
        with workspace.batch_changes(coalesce=True):
            if offers_file():
                uses_file.set(name == FILE_PREDICTIONS)
            if name != FILE_PREDICTIONS:
                workspace.activate_asset("tagger", name)

    return Binding("tagger", get_name, set_name)


def add_predictor_choice(
    panel: Panel[Any],
    binding: Binding[str],
    title: str,
    offers_file: Callable[[], bool],
    visible_when: Callable[[], object] | None = None,
) -> None:
    panel.controls.add_asset_choice(
        binding,
        title,
        "tagger",
        tr("A window tagger, a Hugging Face model, or the predictions in the file."),
        get_extra_options=lambda: {FILE_PREDICTIONS: get_predictor_title(None)} if offers_file() else {},
        opens_in_place=True,
        visible_when=visible_when,
    )


def get_window_tagger(workspace: Workspace) -> Asset:
    """Return the active tagger, or raise `WindowTaggerError`."""
    asset = workspace.get_asset("tagger")
    if not isinstance(asset.value, Tagger):
        message = Message(
            "This panel shows a window tagger's weights and inputs, which “{name}” does not have. "
            "The Inspector explains its predictions by occlusion.",
            name=asset.name,
        )
        raise WindowTaggerError(message)
    return asset


class WindowTaggerPanel[State](Panel[State]):
    """Offers the open window taggers when the active predictor is not one."""

    def get_recovery_actions(self, error: Exception) -> Actions:
        if not isinstance(error, WindowTaggerError):
            return super().get_recovery_actions(error)
        workspace = self.workspace
        assets = [asset for asset in _list_default_taggers(workspace) if asset.is_packable]
        return {
            tr("Use “{name}”", name=asset.title): partial(workspace.activate_asset, "tagger", asset.name)
            for asset in assets[:1]
        }
