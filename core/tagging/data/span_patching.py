"""Writing of edited entities into the JSON arrays of character spans from which they were read."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from wordscope.core.tagging.data.patching import (
    EncodedText,
    Replacement,
    UnpatchableError,
    find_json_value,
    list_json_records,
    list_json_values,
)
from wordscope.core.tagging.data.sentences import LabeledDataset
from wordscope.core.tagging.data.spans import END_KEYS, LABEL_KEYS, START_KEYS, Span, SpanRecord
from wordscope.core.utils.arrays import compute_offsets

type CharacterSpan = tuple[int, int, str]


def _convert_entities(
    dataset: LabeledDataset, records: Sequence[SpanRecord]
) -> dict[int, list[CharacterSpan]]:
    """Return the gold entities as character offsets, by position in `records`.

    Tokens are split at span boundaries, so two readings of a text can differ. Both cover the same characters,
    which are therefore counted instead of tokens.
    """
    ranges = np.array(
        [(index, *pair) for index, record in enumerate(records) for pair in record.token_ranges]
    )
    file_offsets = compute_offsets(ranges[:, 2] - ranges[:, 1])
    word_lengths = np.array(list(map(len, dataset.sentences.words)))
    dataset_offsets = compute_offsets(word_lengths[dataset.sentences.token_ids])

    def locate_character(count: int) -> tuple[int, int]:
        token = np.searchsorted(file_offsets, count, "right") - 1
        return int(ranges[token, 0]), int(ranges[token, 1] + count - file_offsets[token])

    entities = defaultdict(list)
    for start, stop, type_index in dataset.gold.entities.tolist():
        record_index, first = locate_character(dataset_offsets[start])
        _, last = locate_character(dataset_offsets[stop] - 1)
        entities[record_index].append((first, last + 1, dataset.gold.types[type_index]))
    return entities


def _trim_span(span: Span, text: str, spellings: Mapping[str, str]) -> CharacterSpan:
    """Return `span` as it was read: without outer spaces, and with the dataset's spelling of its type."""
    covered = text[span.start : span.end]
    return (
        span.end - len(covered.lstrip()),
        span.start + len(covered.rstrip()),
        spellings.get(span.label.casefold(), span.label),
    )


def _update_item(item: Any, entity: CharacterSpan, record: SpanRecord, tokens: Any, is_new: bool) -> Any:
    """Return a copy of the span `item` that describes `entity`."""
    start, end, label = entity
    if isinstance(item, list):
        return [start, end, label, *([] if is_new else item[3:])]
    item = dict(item)
    if is_new and "id" in item:
        key = f"{record.index} {start} {end}".encode()
        item["id"] = xxh32_intdigest(key) >> 1 if isinstance(item["id"], int) else xxh3_64_hexdigest(key)[:10]
    if is_new:
        item.pop("score", None)
    if isinstance(item.get("value"), dict):
        return item | {"value": _update_item(item["value"], entity, record, tokens, is_new)}
    label_key = next(key for key in LABEL_KEYS if key in item)
    values: dict[str, Any] = dict.fromkeys(START_KEYS, start) | dict.fromkeys(END_KEYS, end)
    values |= {
        label_key: [label] if isinstance(item[label_key], list) else label,
        "text": record.text[start:end],
    }
    if isinstance(tokens, list) and "token_start" in item:
        covered = [i for i, token in enumerate(tokens) if token["start"] < end and start < token["end"]]
        values |= {"token_start": covered[0], "token_end": covered[-1]}
    return {key: values.get(key, value) for key, value in item.items()}


class _SpanPatcher:
    def __init__(self, file: EncodedText, records: Sequence[SpanRecord]) -> None:
        self._file = file
        self._positions = list_json_records(file.text)
        example = next((record for record in records if record.spans), None)
        position = example and self._find_value(example, (*example.path, example.spans[0].item_index))
        if not position:
            raise UnpatchableError(file.name)
        example_text = file.text[position.start : position.stop]
        self._template = json.loads(example_text)
        is_spaced = ", " in example_text or "\n" in example_text
        self._separators = (", ", ": ") if is_spaced else (",", ":")
        self._is_ascii = file.text.isascii()

    def _find_value(self, record: SpanRecord, path: Sequence[str | int]) -> range | None:
        return find_json_value(self._file.text, self._positions[record.index], path)

    def _dump_json(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=self._is_ascii, separators=self._separators)

    def patch_record(
        self, record: SpanRecord, removed: list[Span], added: list[CharacterSpan]
    ) -> Replacement:
        """Return the replacement of the record's array, in which the other items keep their text."""
        if record.has_utf16_offsets:
            raise UnpatchableError(self._file.name)
        text = self._file.text
        record_position = self._positions[record.index]
        tokens = json.loads(text[record_position.start : record_position.stop]).get("tokens")
        array = self._find_value(record, record.path)
        positions = list_json_values(text, array.start + 1) if array and text[array.start] == "[" else []
        items: dict[int, str] = {index: text[p.start : p.stop] for index, p in enumerate(positions)}
        new_items = []
        removed = list(removed)
        for entity in added:
            # A retyped or moved span keeps its other properties, such as the id that relations refer to.
            if span := next((s for s in removed if s.start < entity[1] and entity[0] < s.end), None):
                removed.remove(span)
                item = _update_item(json.loads(items[span.item_index]), entity, record, tokens, False)
                items[span.item_index] = self._dump_json(item)
            else:
                new_items.append(self._dump_json(_update_item(self._template, entity, record, tokens, True)))
        for span in removed:
            del items[span.item_index]
        comma, colon = self._separators
        if len(positions) > 1:
            comma = text[positions[0].stop : positions[1].start]
        content = comma.join([*items.values(), *new_items])
        if positions:
            return positions[0].start, positions[-1].stop, content
        if array:
            return array.start, array.stop, f"[{content}]"
        end = record_position.stop - 1
        separator = comma if list_json_values(text, record_position.start + 1) else ""
        return end, end, f"{separator}{self._dump_json(record.path[0])}{colon}[{content}]"


def patch_spans(file: EncodedText, records: Sequence[SpanRecord], dataset: LabeledDataset) -> bytes:
    """Return the bytes of `file`, whose texts are `records`, with the gold entities of `dataset`."""
    patcher = _SpanPatcher(file, records)
    entities = _convert_entities(dataset, records)
    spellings = {name.casefold(): name for name in dataset.gold.types}
    replacements = []
    for index, record in enumerate(records):
        existing = {_trim_span(span, record.text, spellings): span for span in record.spans}
        expected = set(entities[index])
        if expected != existing.keys():
            removed = [span for entity, span in existing.items() if entity not in expected]
            replacements.append(patcher.patch_record(record, removed, sorted(expected - existing.keys())))
    return file.apply_replacements(replacements)
