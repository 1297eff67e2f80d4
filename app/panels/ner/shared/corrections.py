"""Corrections of the gold entities in a selection. Each returns the new dataset and selection."""

from wordscope.core.errors import InputError
from wordscope.core.tagging.data.sentences import LabeledDataset, Tags

type Correction = tuple[LabeledDataset, slice]


def _list_entities(tags: Tags, span: slice) -> list[list[int]]:
    """Return the start, stop and type index of each entity that overlaps `span`."""
    entities = tags.entities
    rows: list[list[int]] = entities[(entities[:, 0] < span.stop) & (entities[:, 1] > span.start)].tolist()
    return rows


def set_type(dataset: LabeledDataset, span: slice, entity_type: str) -> Correction:
    return dataset.set_entity(span.start, span.stop, entity_type), span


def remove_entities(dataset: LabeledDataset, span: slice) -> Correction:
    for start, _, _ in _list_entities(dataset.gold, span):
        dataset = dataset.remove_entity(start)
    return dataset, span


def accept_prediction(dataset: LabeledDataset, span: slice, tags: Tags) -> Correction:
    """Replace the gold entities that overlap `span` by those of `tags` that do."""
    dataset, _ = remove_entities(dataset, span)
    entities = _list_entities(tags, span)
    for start, stop, type_index in entities:
        dataset = dataset.set_entity(start, stop, tags.types[type_index])
    return dataset, slice(*entities[0][:2]) if len(entities) == 1 else span


def move_boundaries(dataset: LabeledDataset, span: slice, offsets: tuple[int, int]) -> Correction:
    """Add `offsets` to the start and stop of the first gold entity that overlaps `span`."""
    if not (entities := _list_entities(dataset.gold, span)):
        raise InputError("Select a gold entity to move its boundaries.")
    start, stop, _ = entities[0]
    moved = slice(start + offsets[0], stop + offsets[1])
    if len(_list_entities(dataset.gold, moved)) > 1:
        raise InputError("Another entity is there. Remove it, or drag over both and pick a type.")
    return dataset.move_entity(start, moved.start, moved.stop), moved
