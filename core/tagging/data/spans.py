"""Entities as character offsets into a text, in the exports of doccano, Prodigy and Label Studio."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from wordscope.core.errors import InputError, LabelNamesError, quote_text
from wordscope.core.io.tables.table import ColumnType, Table
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.columns import check_token_count, check_type_count
from wordscope.core.tagging.data.patching import JsonPath
from wordscope.core.tagging.data.roles import NO_COLUMN, PREDICTION_HEADING
from wordscope.core.tagging.data.sentences import DatasetOptions, LabeledDataset, Sentences, Tags
from wordscope.core.tagging.data.tokenizer import TaggerTokenizer
from wordscope.core.utils.arrays import Ints

START_KEYS = ("start", "start_offset", "begin", "start_char")
END_KEYS = ("end", "end_offset", "end_char")
LABEL_KEYS = ("label", "labels", "entity_group", "entity", "tag", "type")
_TEXT_KEYS = ("text", "data", "content", "sentence")
_SPAN_TYPES = (ColumnType.OBJECT, ColumnType.TEXT_LIST, ColumnType.NUMBER_LIST)
_TOKENIZER = TaggerTokenizer(split_han=False)


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    label: str
    item_index: int  # In the record's JSON array.
    score: float = np.nan


@dataclass(frozen=True)
class SpanRecord:
    index: int
    text: str
    path: JsonPath  # Of the array of gold spans.
    spans: list[Span]  # Without overlaps.
    token_ranges: list[tuple[int, int]]
    has_utf16_offsets: bool


def _get_first(item: Mapping[str, Any], keys: Sequence[str]) -> Any:
    return next((item[key] for key in keys if item.get(key) is not None), None)


def _unwrap_items(value: Any) -> tuple[JsonPath, list[Any]] | None:
    """Return the span items in `value` and their path. None means that all annotations were cancelled."""
    if not isinstance(value, list):
        return (), []
    if not any(isinstance(item, dict) and "result" in item for item in value):
        return (), value
    indices = [
        index for index, item in enumerate(value) if isinstance(item, dict) and not item.get("was_cancelled")
    ]
    if not indices:
        return None
    index = max(indices, key=lambda index: bool(value[index].get("ground_truth")))
    return (index, "result"), value[index].get("result") or []


def _get_fields(item: Any) -> tuple[Any, Any, Any, Mapping[str, Any]]:
    """Return the start, end, label and other properties of a span item."""
    if isinstance(item, list | tuple) and len(item) >= 3:
        return item[0], item[1], item[2], {}
    if not isinstance(item, dict):
        return None, None, None, {}
    fields = item | item["value"] if isinstance(item.get("value"), dict) else item
    label = _get_first(fields, LABEL_KEYS)
    label = label[0] if isinstance(label, list) and label else label
    return _get_first(fields, START_KEYS), _get_first(fields, END_KEYS), label, fields


def _has_spans(value: Any) -> bool:
    _, items = _unwrap_items(value) or ((), [])
    return any(isinstance(start, int) and label is not None for start, _, label, _ in map(_get_fields, items))


def find_span_keys(table: Table, options: DatasetOptions) -> tuple[str, str | None] | None:
    """Return the names of the columns of gold and predicted spans, or None if `table` has no spans."""
    if not table.has_header and table.format == "text":
        return None
    columns = [column for column in table.columns if column.type in _SPAN_TYPES]
    names = [column.name for column in columns if any(map(_has_spans, table.sample.get_values(column)))]
    predicted = [name for name in names if name == options.prediction_column] or [
        name
        for name in names
        if PREDICTION_HEADING.fullmatch(name) and options.prediction_column != NO_COLUMN
    ]
    gold = [name for name in names if name == options.tag_column] or [
        name
        for name in names
        if name not in (*predicted, "drafts") and not PREDICTION_HEADING.fullmatch(name)
    ]
    if not gold:
        return (predicted[0], None) if predicted else None
    return gold[0], predicted[0] if predicted else None


def _get_text(record: Mapping[str, Any], options: DatasetOptions) -> str:
    keys = [options.token_column] if isinstance(options.token_column, str) else _TEXT_KEYS
    value = _get_first(record, keys)
    if isinstance(value, dict):  # Label Studio's `data`, whose keys the project chooses.
        texts = [text for text in value.values() if isinstance(text, str)]
        value = _get_first(value, _TEXT_KEYS) or max(texts, key=len, default=None)
    if not isinstance(value, str):
        raise InputError("there is no text in the field {field}", field=quote_text(keys[0]))
    return value


def _convert_utf16_offset(text: str, offset: int) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * offset].decode("utf-16-le", "replace"))


def _parse_spans(items: list[Any], text: str, label_names: Sequence[str] | None) -> tuple[list[Span], bool]:
    """Return the spans of `items`, and whether their offsets count UTF-16 code units, as browsers do."""
    spans = []
    has_utf16_offsets = False
    for item_index, item in enumerate(items):
        start, end, label, fields = _get_fields(item)
        is_other_annotation = start is None and ("from_id" in fields or "from_name" in fields)
        if is_other_annotation or fields.get("answer", "accept") != "accept":
            continue
        if isinstance(label, int):
            if not label_names or not 0 <= label < len(label_names):
                raise LabelNamesError("The labels are numbers. Give their names in order, such as O,PER,LOC.")
            label = label_names[label]
        if not (isinstance(start, int) and isinstance(end, int) and isinstance(label, str) and label.strip()):
            raise InputError("{item} is not a start, an end and a label", item=quote_text(str(item)))
        if not text.isascii() and fields.get("text", text[start:end]) != text[start:end]:
            converted = _convert_utf16_offset(text, start), _convert_utf16_offset(text, end)
            if text[slice(*converted)] == fields["text"]:
                start, end = converted
                has_utf16_offsets = True
        if not 0 <= start < end <= len(text) or text[start:end].isspace():
            raise InputError(
                "the span from {start} to {end} covers no word of a text of {length:,} characters",
                start=start,
                end=end,
                length=len(text),
            )
        score = _get_first(fields, ("score", "confidence"))
        spans.append(Span(start, end, label.strip(), item_index))
        if isinstance(score, int | float) and 0 <= score <= 1:
            spans[-1] = replace(spans[-1], score=score)
    return spans, has_utf16_offsets


def _remove_overlaps(spans: list[Span], length: int) -> list[Span]:
    """Keep the longest of overlapping spans."""
    is_covered = bytearray(length)
    kept = []
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if is_covered.find(1, span.start, span.end) < 0:
            is_covered[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return kept


def _tokenize(text: str, tokens: Any, spans: list[Span]) -> tuple[list[tuple[int, int]], set[int]]:
    """Return the token ranges, which are split at span boundaries, and the sentence start offsets."""
    ranges = []
    sentence_starts = set()
    if isinstance(tokens, list) and tokens and all(isinstance(t, dict) and "start" in t for t in tokens):
        ranges = [(int(token["start"]), int(token["end"])) for token in tokens]
    else:
        position = 0
        for sentence in _TOKENIZER.split_sentences(text):
            sentence_starts.add(text.index(sentence[0], position))
            for token in sentence:
                start = text.index(token, position)
                position = start + len(token)
                ranges.append((start, position))
    boundaries = {offset for span in spans for offset in (span.start, span.end)}
    pieces: list[tuple[int, int]] = []
    for start, end in ranges:
        pieces += pairwise([start, *filter(boundaries.__contains__, range(start + 1, end)), end])
    return [(start, end) for start, end in pieces if text[start:end].strip()], sentence_starts


def _cuts_word(text: str, span: Span) -> bool:
    """Return whether an end of `span` is between two ASCII letters."""
    pairs = (text[max(offset - 1, 0) : offset + 1] for offset in (span.start, span.end))
    return any(len(pair) == 2 and pair.isascii() and pair.isalpha() for pair in pairs)


def _raise_if_misaligned(name: str, records: Sequence[SpanRecord]) -> None:
    """Raise `InputError` if most spans cut a word, as token offsets and inclusive ends do."""
    spans = [(record.text, span) for record in records for span in record.spans]
    examples = [text[span.start : span.end] for text, span in spans if _cuts_word(text, span)]
    if len(examples) > max(2, len(spans) / 2):
        raise InputError(
            "Most spans of {name} cut a word, such as {text}. Offsets must count characters from 0, and "
            "exclude the end.",
            name=name,
            text=quote_text(examples[0]),
        )


def _iter_records(table: Table) -> Iterator[tuple[Message, int, dict[str, Any]]]:
    for batch in table.iter_batches():
        columns = {column.name: batch.get_values(column) for column in table.columns}
        for row, line_number in enumerate(batch.line_numbers.tolist()):
            yield batch.get_location(row), line_number, {name: cells[row] for name, cells in columns.items()}


def _create_tags(name: str, entities: list[tuple[int, int, Span]], token_count: int) -> Tags:
    spellings = {span.label.casefold(): span.label for _, _, span in reversed(entities)}
    types = sorted(spellings.values())
    check_type_count(name, types)
    type_indices = {label.casefold(): index for index, label in enumerate(types)}
    codes: Ints = np.zeros(token_count, np.int16)
    for start, stop, span in entities:
        codes[start:stop] = 2 * type_indices[span.label.casefold()] + 2
        codes[start : min(start + 1, stop)] -= 1
    return Tags(tuple(types), codes)


def read_spans(
    table: Table, keys: tuple[str, str | None], options: DatasetOptions, progress: Progress
) -> tuple[LabeledDataset, list[SpanRecord]]:
    """Tokenize the texts of `table`, and convert the gold and predicted spans in `keys` to tags."""
    records = []
    tokens: list[str] = []
    line_numbers: list[int] = []
    is_start: list[bool] = []
    layers: dict[str, list[tuple[int, int, Span]]] = {key: [] for key in keys if key}
    skipped: Counter[str] = Counter()
    for index, (location, line_number, record) in enumerate(_iter_records(table)):
        progress.raise_if_cancelled()
        gold_items = _unwrap_items(record[keys[0]])
        is_unannotated = record[keys[0]] == [] and isinstance(record.get("data"), dict)
        if gold_items is None or is_unannotated or record.get("answer") in ("reject", "ignore"):
            skipped["records"] += 1
            continue
        spans = {}
        has_utf16_offsets = False
        try:
            text = _get_text(record, options)
            for key in layers:
                _, items = _unwrap_items(record[key]) or ((), [])
                all_spans, is_utf16 = _parse_spans(items, text, options.label_names)
                has_utf16_offsets |= is_utf16
                spans[key] = _remove_overlaps(all_spans, len(text))
                skipped["spans"] += len(all_spans) - len(spans[key])
        except InputError as error:
            if isinstance(error, LabelNamesError):
                raise
            raise InputError("{location}: {problem}.", location=location, problem=error.message) from error
        all_spans = [span for layer in spans.values() for span in layer]
        ranges, sentence_starts = _tokenize(text, record.get("tokens"), all_spans)
        starts = [start for start, _ in ranges]
        is_start += [start in sentence_starts or start == starts[0] for start in starts]
        start_array = np.array(starts)
        for key, layer in spans.items():
            for span in layer:
                first, stop = (len(tokens) + np.searchsorted(start_array, [span.start, span.end])).tolist()
                layers[key].append((first, stop, span))
                is_start[first + 1 : stop] = [False] * (stop - first - 1)
        tokens += [text[start:end] for start, end in ranges]
        line_numbers += [line_number] * len(ranges)
        check_token_count(table.name, len(tokens))
        path = (keys[0], *gold_items[0])
        records.append(SpanRecord(index, text, path, spans[keys[0]], ranges, has_utf16_offsets))
    if not tokens:
        raise InputError("There are no tagged tokens in {name}.", name=table.name)
    _raise_if_misaligned(table.name, records)
    if count := skipped["records"]:
        progress.report_warning(
            Message("Skipped texts that were rejected or not annotated: {count:,}.", count=count)
        )
    if count := skipped["spans"]:
        progress.report_warning(Message("Skipped spans that overlap a longer one: {count:,}.", count=count))
    sentences = Sentences.from_tokens(tokens, np.flatnonzero([*is_start, True]))
    gold = _create_tags(table.name, layers[keys[0]], len(tokens))
    dataset = LabeledDataset(sentences, gold, None, table.name, np.array(line_numbers))
    if keys[1]:
        confidence = np.full(len(tokens), np.nan, np.float32)
        for start, stop, span in layers[keys[1]]:
            confidence[start:stop] = span.score
        dataset = replace(
            dataset,
            predicted=_create_tags(table.name, layers[keys[1]], len(tokens)),
            confidence=None if np.isnan(confidence).all() else confidence,
        )
    return dataset, records
