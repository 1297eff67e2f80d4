"""The state of the comparison panel."""

from typing import Annotated

from msgspec import field

from wordscope.app.model.asset_fields import AssetField
from wordscope.app.model.record import Record, Zoom


class ComparisonState(Record, frozen=True):
    # "" is the model that was opened last.
    second_model: Annotated[str, AssetField("vectors", "latest")] = field(default="", name="other")
    words_text: str = field(default="", name="mapped")  # "" projects the selected word and its neighbors.
    zoom: Zoom = ()
