"""The state of the evaluation panel."""

from typing import Annotated

from msgspec import field

from wordscope.app.model.asset_fields import AssetField
from wordscope.app.model.record import Record, Zoom


class DatasetOptions(Record, frozen=True, omit_defaults=True):
    """The keyword arguments of `read_questions` or `read_pairs` that the user has chosen."""

    member: str | None = None
    question_columns: str | None = None
    category_column: str | None = None
    pair_columns: str | None = None
    score_column: str | None = None


class EvaluationState(Record, frozen=True):
    analogies_path: str = field(default="", name="analogies")  # "" is the bundled dataset.
    similarity_path: str = field(default="", name="similarity")
    analogies_options: DatasetOptions = DatasetOptions()
    similarity_options: DatasetOptions = DatasetOptions()
    encoding: str = "utf-8"
    vocabulary_limit: int = field(default=300_000, name="limit")
    excluded_models: Annotated[tuple[str, ...], AssetField("vectors", "others")] = field(
        default=(), name="left_out"
    )
    # The score row whose items are listed: also "skipped", "pairs", "skipped pairs", or ":" and a category.
    row_key: str = field(default="all", name="listed")
    include_correct: bool = field(default=False, name="with_right")
    zoom: Zoom = ()
