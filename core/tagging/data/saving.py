"""Saving of edited gold tags into the file from which they were read."""

import bz2
import gzip
import lzma
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.io.atomic import open_atomic
from wordscope.core.io.dataset_directories import is_dataset_directory
from wordscope.core.io.limits import create_memory_source
from wordscope.core.io.streams import PathLike, list_archive_members, open_source
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.patching import (
    EncodedText,
    JsonPath,
    UnpatchableError,
    patch_binary_table,
    patch_cells,
    patch_json,
)
from wordscope.core.tagging.data.reader import ParsedFile, TagLocations, parse_source
from wordscope.core.tagging.data.schemes import compute_tag_changes
from wordscope.core.tagging.data.sentences import DatasetOptions, DatasetSource, LabeledDataset
from wordscope.core.tagging.data.span_patching import patch_spans

_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
}


class FileChangedError(InputError):
    """Saving would replace changes that another program made since the file was read."""


def has_file_changed(dataset: LabeledDataset) -> bool:
    """Return whether the file of `dataset` is missing, or differs from when it was read or saved."""
    if not (source := dataset.source):
        return False
    try:
        with open_source(source.path, source.options.member) as file:
            return file.stream.read(len(source.data) + 1) != source.data
    except InputError:
        return True


def sanitize_cell(cell: str) -> str:
    """Replace tabs and line breaks, which a token from JSON may contain, by spaces."""
    return cell if cell.isprintable() else " ".join(cell.split()) or "_"


def _parse_data(name: str, source: DatasetSource, progress: Progress) -> ParsedFile:
    memory_source = create_memory_source(source.path, name, source.data)
    return parse_source(memory_source, source.options, progress.create_silent_child())


def _patch_tags(
    dataset: LabeledDataset, source: DatasetSource, parsed: ParsedFile, locations: TagLocations
) -> bytes:
    table = parsed.table
    rows = locations.rows
    field = locations.field
    if locations.has_tagged_pieces or (table.format == "text" and rows.list_positions is not None):
        raise UnpatchableError(table.name)
    cells = rows.cells[field.column]
    changes = compute_tag_changes(
        locations.notation, field.get_tags(cells), dataset.gold, rows.is_sentence_start
    )
    new_cells = {index: field.format_cell(cells[index].strip(), tag) for index, tag in changes.items()}
    if not new_cells:
        return source.data
    if table.format == "text":
        lines = {int(rows.line_numbers[i]): (cells[i].strip(), cell) for i, cell in new_cells.items()}
        file = EncodedText(table.name, source.data, source.options.encoding)
        return patch_cells(file, table.separator, field.column.index, len(table.columns), lines)
    values: dict[int, list[tuple[JsonPath, str]]] = defaultdict(list)
    for index, cell in new_cells.items():
        position = [] if rows.list_positions is None else [int(rows.list_positions[index])]
        values[int(rows.record_indices[index])].append(([field.column.name, *position], cell))
    if table.is_binary:
        return patch_binary_table(table.name, source.data, values)
    return patch_json(EncodedText(table.name, source.data, source.options.encoding), values)


def _patch_source(dataset: LabeledDataset, source: DatasetSource, progress: Progress) -> DatasetSource:
    """Return `source` with the gold tags of `dataset`, after checking that they read back."""
    if not dataset.has_unsaved_edits:
        return source
    parsed = _parse_data(dataset.name, source, progress)
    locations = parsed.locations
    if isinstance(locations, list):
        if parsed.table.format != "json" or source.options.label_names:
            raise UnpatchableError(dataset.name)
        file = EncodedText(dataset.name, source.data, source.options.encoding)
        return replace(source, data=patch_spans(file, locations, dataset), gold=dataset.gold)
    patched = replace(source, data=_patch_tags(dataset, source, parsed, locations), gold=dataset.gold)
    try:
        gold = _parse_data(dataset.name, patched, progress).dataset.gold
    except InputError as error:
        raise UnpatchableError(dataset.name) from error
    if len(gold.codes) != len(dataset.gold.codes) or len(gold.find_differences(dataset.gold)):
        raise UnpatchableError(dataset.name)
    return patched


def _convert_to_conll(dataset: LabeledDataset, path: Path) -> LabeledDataset:
    """Return `dataset` with a new source of tab-separated tokens and IOB2 tags."""
    sentences = dataset.sentences
    columns = [list(map(sanitize_cell, sentences.get_tokens(slice(None)))), dataset.gold.get_names()]
    header = ""
    if dataset.predicted:
        columns.append(dataset.predicted.get_names())
        header = "token\tgold\tpredicted\n"
    terminators = np.where(np.roll(sentences.is_sentence_start, -1), "\n\n", "\n").tolist()
    lines = ("\t".join(row) + end for *row, end in zip(*columns, terminators, strict=True))
    source = DatasetSource(path, (header + "".join(lines)).encode(), DatasetOptions(), dataset.gold)
    line_numbers = np.arange(len(terminators)) + np.cumsum(sentences.is_sentence_start) + bool(header)
    return replace(dataset, source=source, line_numbers=line_numbers)


def _apply_edits(dataset: LabeledDataset, path: Path, progress: Progress) -> LabeledDataset:
    source = dataset.source
    if source is None:
        return _convert_to_conll(dataset, path)
    is_conll_copy = path != source.path and path.suffix.lower() == ".conll"
    try:
        if is_conll_copy:
            parsed = _parse_data(dataset.name, source, progress)
            is_columnar = (
                isinstance(parsed.locations, TagLocations) and parsed.locations.rows.list_positions is None
            )
            if parsed.table.format != "text" or not is_columnar:
                return _convert_to_conll(dataset, path)
        return replace(dataset, source=replace(_patch_source(dataset, source, progress), path=path))
    except UnpatchableError:
        if is_conll_copy:
            return _convert_to_conll(dataset, path)
        raise


def save_labelled(
    dataset: LabeledDataset,
    path: PathLike | None = None,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> LabeledDataset:
    """Write the edited gold tags of `dataset`, and leave every other byte of its file as it was read.

    Args:
        dataset: Labeled sentences from `read_labelled`, edited with `set_entity` and the like.
        path: The file to write; by default the one that was read. It gets that file's format, except that
            a new .conll file gets CoNLL columns.
        overwrite: Replace the file that was read even if it has changed since.
        progress: Can cancel the work.

    Returns:
        `dataset` with `path` as its source, and so without unsaved edits.

    Raises:
        FileChangedError: The file has changed since it was read.
        InputError: The format cannot express an edit, or the file cannot be written.
    """
    progress = progress or Progress()
    progress.report_step(Message("Saving"), 0)
    source = dataset.source
    if path is None and source is None:
        raise InputError("{name} was not read from a file, so it needs a path.", name=dataset.name)
    path = Path(path or (source.path if source else "")).resolve()
    if is_dataset_directory(path) or (path.is_file() and list_archive_members(path)):
        raise InputError("{name} is an archive. Save the edits under another name.", name=path.name)
    saved = _apply_edits(dataset, path, progress)
    assert saved.source
    is_source = source and path.is_file() and source.path.is_file() and path.samefile(source.path)
    if is_source and not overwrite and has_file_changed(dataset):
        raise FileChangedError("{name} has changed on disk since it was opened.", name=path.name)
    progress.report_step(Message("Saving"), 0.9)
    with open_atomic(path) as file:
        file.write(_COMPRESSORS.get(path.suffix.lower(), bytes)(saved.source.data))
    return saved
