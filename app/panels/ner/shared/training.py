"""Training a tagger from a request, and the record of that run that the tagger keeps."""

import weakref
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from wordscope.app.i18n import tr
from wordscope.app.model.library import Asset
from wordscope.app.model.record import Record, replace_fields
from wordscope.app.model.states.ner import TaggerRequest, TaggerTrainingState
from wordscope.app.model.view import DEMO_NAME, SAMPLE_SENTENCES_NAME
from wordscope.app.model.workspace import Workspace
from wordscope.core.errors import InputError
from wordscope.core.io.schema import encode_struct
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import split_train_validation
from wordscope.core.tagging.model.tagger import Tagger
from wordscope.core.tagging.model.training import EpochMetrics, TaggerSettings, run_tagger_training


class RunRecord(Record, frozen=True):
    """The value of `Tagger.info["run"]`."""

    request: TaggerRequest
    epochs: list[EpochMetrics]
    is_stopped_early: bool


@dataclass(frozen=True, eq=False)
class TrainingInputs:
    """A request and the open assets that it names. Correcting a tag does not make the inputs unequal."""

    request: TaggerRequest
    vectors: Asset
    dataset: Asset
    validation: Asset | None

    @classmethod
    def from_request(cls, workspace: Workspace, request: TaggerRequest) -> TrainingInputs:
        """Raise `MissingAssetError` if an asset of `request` is not open."""
        get_asset = workspace.get_asset
        validation = get_asset("labelled", request.validation_name) if request.validation_name else None
        vectors = get_asset("vectors", request.vectors_name)
        return cls(request, vectors, get_asset("labelled", request.dataset_name), validation)

    @property
    def cache_key(self) -> Hashable:
        assets = self.vectors, self.dataset, self.validation
        return self.request, *(weakref.ref(asset.lineage) for asset in assets if asset)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TrainingInputs) and self.cache_key == other.cache_key

    def __hash__(self) -> int:
        return hash(self.cache_key)

    def create_arguments(self) -> dict[str, Any]:
        """Return the keyword arguments of `run_tagger_training` and `sweep_radius`."""
        request = self.request
        if self.validation:
            dataset = self.dataset.value
            validation = self.validation.value
        else:
            dataset, validation = split_train_validation(self.dataset.value, request.seed)
        return {
            "data": dataset,
            "embedding": self.vectors.get_embedding(request.role),
            "validation": validation,
            "target": request.target_type or None,
            **{name: getattr(request, name) for name in TaggerSettings.get_options()},
        }


@dataclass(frozen=True)
class TaggerRun:
    inputs: TrainingInputs
    tagger: Tagger
    record: RunRecord


def train_tagger(inputs: TrainingInputs, progress: Progress) -> TaggerRun:
    """Train a tagger, on a worker. Each preview is the list of the `EpochMetrics` so far."""
    epochs: list[EpochMetrics] = []

    def record_epoch(metrics: EpochMetrics) -> None:
        epochs.append(metrics)
        progress.report_preview(epochs.copy, force=True)
        if progress.is_finishing:
            epoch_progress.finish_early()

    epoch_progress = Progress(progress.report_step, record_epoch, progress.report_warning)
    result = run_tagger_training(**inputs.create_arguments(), progress=epoch_progress)
    record = RunRecord(inputs.request, result.epochs, epoch_progress.is_finishing)
    tagger = replace(result.tagger, info={**result.tagger.info, "run": encode_struct(record)})
    return TaggerRun(inputs, tagger, record)


def find_run_record(asset: Asset) -> RunRecord | None:
    """Return the record of a tagger that was trained in a window."""
    if asset.is_bundled or not isinstance(asset.value, Tagger):
        return None
    try:
        return msgspec.convert(asset.value.info.get("run"), RunRecord)
    except msgspec.ValidationError:
        return None


def describe_architecture(request: TaggerRequest) -> str:
    options = TaggerSettings.get_options()
    parts = tr(options["model"].choices[request.model]), tr(options["combine"].choices[request.combine])
    return ", ".join(filter(None, [*parts, request.target_type]))


def describe_run(request: TaggerRequest) -> str:
    architecture = describe_architecture(request)
    if request.combine == "concatenate" and not request.target_type:
        architecture = tr(TaggerSettings.get_options()["model"].choices[request.model])
    return tr("{architecture}, radius {radius}", architecture=architecture, radius=request.radius)


def get_training_name(state: TaggerTrainingState) -> str:
    return state.dataset_name or SAMPLE_SENTENCES_NAME


def add_trained_tagger(workspace: Workspace, run: TaggerRun) -> Asset:
    """Add and activate the tagger, named after its data, and show its curves beside that data."""
    inputs = run.inputs
    name = f"{inputs.dataset.title} · {describe_run(inputs.request)}"
    if inputs.vectors.name != DEMO_NAME:
        name += f" · {inputs.vectors.title}"
    asset = workspace.add_trained_model("tagger", name, run.tagger)
    state = workspace.view.panels.tagger_training
    if get_training_name(state) == inputs.request.dataset_name:
        state = replace_fields(state, run=None if run.record.is_stopped_early else inputs.request)
        workspace.set_view(workspace.view.replace_panel_state("tagger_training", state))
    return asset


def _infer_request(workspace: Workspace, asset: Asset) -> TaggerRequest:
    """Return a request with the settings and data of a tagger that has no record, and the active vectors."""
    tagger: Tagger = asset.value
    data_name = tagger.info.get("data")
    datasets = workspace.library.list_assets("labelled")
    dataset = next((dataset for dataset in datasets if dataset.value.name == data_name), None)
    if dataset is None:
        raise InputError(
            "To retrain “{name}”, open its training data first: {data}",
            name=asset.name,
            data=data_name or "?",
        )
    view = workspace.view
    try:
        request = msgspec.convert({"characters": False, **tagger.info.get("settings", {})}, TaggerRequest)
    except (msgspec.ValidationError, TypeError) as error:
        raise InputError("“{name}” has no valid record of its settings.", name=asset.name) from error
    return replace_fields(
        request,
        target_type=tagger.types[0] if tagger.is_sigmoid else "",
        validation_name="" if view.labelled == dataset.name else view.labelled,
        vectors_name=view.vectors,
        role=view.role,
        dataset_name=dataset.name,
    )


def create_retraining_inputs(workspace: Workspace, asset: Asset) -> TrainingInputs:
    """Return the inputs that train the tagger `asset` again on the current tags, or raise `InputError`."""
    record = find_run_record(asset)
    request = record.request if record else _infer_request(workspace, asset)
    if record and record.is_stopped_early:
        request = replace_fields(request, epochs=len(record.epochs))
    dataset = workspace.get_asset("labelled", request.dataset_name)
    if dataset.is_bundled:  # Its corrections are in a copy.
        datasets = workspace.library.list_assets("labelled")
        copies = [other for other in datasets if other.value.sentences is dataset.value.sentences]
        request = replace_fields(request, dataset_name=copies[-1].name)
    return TrainingInputs.from_request(workspace, request)
