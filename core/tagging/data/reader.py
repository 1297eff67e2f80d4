"""Reading of labeled sentences from CoNLL-like columns, JSON, Parquet and Arrow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordscope.core.errors import InputError, quote_text
from wordscope.core.io.limits import SizeLimit, create_memory_source, read_limited
from wordscope.core.io.streams import PathLike, Source, open_source
from wordscope.core.io.tables import is_number, parse_number
from wordscope.core.io.tables.reader import read_table
from wordscope.core.io.tables.roles import RolesError, TablePreview
from wordscope.core.io.tables.table import Column, Table
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.columns import (
    TABLE_HINTS,
    TokenCells,
    check_type_count,
    find_list_columns,
    read_sentence_rows,
    read_token_rows,
    remove_tokens,
    sample_cells,
)
from wordscope.core.tagging.data.roles import PREDICTION_ROLE, ColumnRoles, RoleDetector, TagField
from wordscope.core.tagging.data.schemes import (
    BARE_NOTATION,
    MISSING_TAGS,
    PREFIX_NOTATION,
    SUBWORD_TAGS,
    TagNotation,
    detect_notation,
)
from wordscope.core.tagging.data.sentences import (
    OUTSIDE_TAG,
    DatasetOptions,
    DatasetSource,
    LabeledDataset,
    Sentences,
    Tags,
)
from wordscope.core.tagging.data.spans import SpanRecord, find_span_keys, read_spans
from wordscope.core.tagging.data.subwords import find_subwords, join_subwords
from wordscope.core.utils.arrays import Floats

SIZE_LIMIT = SizeLimit(line_count=5_000_000, megabytes=250)


@dataclass(frozen=True)
class TagLocations:
    """Where each gold tag of a dataset is in its table, and how it is spelled."""

    field: TagField
    notation: TagNotation
    rows: TokenCells
    has_tagged_pieces: bool


@dataclass(frozen=True)
class ParsedFile:
    dataset: LabeledDataset
    table: Table
    locations: TagLocations | list[SpanRecord]


def _create_token_error(table: Table, rows: TokenCells, index: int, problem: Message) -> InputError:
    line = int(rows.line_numbers[index])
    if table.is_binary:
        return InputError("{name}, row {row:,}: {problem}.", name=table.name, row=line, problem=problem)
    return InputError("{name}, line {line:,}: {problem}.", name=table.name, line=line, problem=problem)


def _detect_field_notation(field: TagField, rows: TokenCells) -> TagNotation:
    counts = Counter(field.get_tags(rows.cells[field.column]))
    counts = Counter({tag: count for tag, count in counts.items() if tag not in SUBWORD_TAGS})
    return detect_notation(counts, is_declared=True) or PREFIX_NOTATION


def _remove_comments(rows: TokenCells, roles: ColumnRoles, progress: Progress) -> TokenCells:
    """Remove the comments that have as many words as the table has columns."""
    if not rows.may_be_comment:
        return rows
    tags = roles.gold.get_tags(rows.cells[roles.gold.column])
    counts = Counter(tags) - Counter(tags[index] for index in rows.may_be_comment)
    notation = detect_notation(counts, is_declared=True) or PREFIX_NOTATION
    comments: list[int] = []
    for index in sorted(rows.may_be_comment):
        tag = tags[index]
        token = rows.cells[roles.token][index]
        if notation is BARE_NOTATION:
            is_tagged = tag in counts or token != "#"
        else:
            is_tagged = tag != "" and notation.normalize_tag(tag) is not None
        is_above_sentence = index == 0 or rows.is_sentence_start[index] or comments[-1:] == [index - 1]
        if not is_tagged and (is_above_sentence or token.startswith("# ")):
            comments.append(index)
            if token.split()[0] != "#":
                line = int(rows.line_numbers[index])
                progress.report_warning(Message("Skipped line {line:,} as a comment.", line=line))
    return remove_tokens(rows, comments)


def _parse_field(
    table: Table, rows: TokenCells, field: TagField, is_lenient: bool
) -> tuple[TagNotation, Tags]:
    """Parse the tags of `field`; `is_lenient` reads a predicted subword marker as O."""
    notation = _detect_field_notation(field, rows)
    texts = field.get_tags(rows.cells[field.column])
    distinct = set(texts)
    invalid = {text for text in distinct if notation.normalize_tag(text) is None}
    if is_lenient:
        invalid -= SUBWORD_TAGS
    if OUTSIDE_TAG in distinct:
        invalid |= distinct & MISSING_TAGS
    if invalid:
        index = next(index for index, text in enumerate(texts) if text in invalid)
        problem = Message("{text} is not a tag", text=quote_text(texts[index]))
        raise _create_token_error(
            table, rows, index, problem if texts[index] else Message("the tag is missing")
        )
    check_type_count(table.name, notation.list_types(distinct))
    return notation, notation.parse_tags(texts, rows.is_sentence_start)


def _parse_confidence(cells: Sequence[str], label: str, progress: Progress) -> Floats | None:
    """Return `cells`, which are probabilities or percentages, as probabilities."""
    numbers = {
        cell: parse_number(text) if is_number(text := cell.removesuffix("%")) else np.nan
        for cell in set(cells)
    }
    values = np.array(list(map(numbers.__getitem__, cells)), np.float32)
    known = values[~np.isnan(values)]
    if not len(known) or known.min() < 0 or known.max() > 100 or 1 < known.max() < 50:
        warning = Message("Ignored column {column}, whose values are not probabilities.", column=label)
        progress.report_warning(warning)
        return None
    if count := sum(1 for index in np.flatnonzero(np.isnan(values)).tolist() if cells[index].strip()):
        progress.report_warning(Message("Confidences that are not numbers: {count:,}.", count=count))
    return values / np.float32(100) if known.max() > 1 else values


def _detect_roles(table: Table, samples: dict[Column, list[str]], options: DatasetOptions) -> ColumnRoles:
    if not len(table.sample):
        raise InputError("There are no tagged tokens in {name}.", name=table.name)
    if len(table.columns) < 2:
        raise InputError(
            "{name} has one column; labelled data needs a token and a tag on each line.", name=table.name
        )
    return RoleDetector(table, samples, options).assign_roles()


def _report_unassigned(table: Table, roles: ColumnRoles, needs_predictions: bool, progress: Progress) -> None:
    labels = [column.label for column in roles.unassigned]
    if needs_predictions:
        question = Message(
            "Which column of {name} holds the predictions? Its further tags may be nested entities.",
            name=table.name,
        )
        raise RolesError(question, PREDICTION_ROLE.option, labels, roles.create_preview(table))
    warning = Message(
        "Ignored the tags in column {columns}, which may be nested entities or predictions.",
        columns=", ".join(labels),
    )
    progress.report_warning(warning)


def _read_tags(
    table: Table, options: DatasetOptions, needs_predictions: bool, progress: Progress
) -> ParsedFile:
    list_columns = find_list_columns(table)
    samples = sample_cells(table, list_columns)
    roles = _detect_roles(table, samples, options)
    if roles.unassigned:
        _report_unassigned(table, roles, needs_predictions, progress)
    if list_columns:
        rows = read_sentence_rows(table, roles)
    else:
        rows = _remove_comments(read_token_rows(table, roles, samples, progress), roles, progress)
    tokens = rows.cells[roles.token]
    gold_texts = roles.gold.get_tags(rows.cells[roles.gold.column])
    special, pieces = find_subwords(tokens, gold_texts, _detect_field_notation(roles.gold, rows))
    if special or pieces:
        rows = join_subwords(rows, roles, special, pieces)
        tokens = rows.cells[roles.token]
        progress.report_warning(Message("Joined word pieces into words, and left out special tokens."))
    if not tokens:
        raise InputError("There are no tagged tokens in {name}.", name=table.name)
    if "" in tokens:
        raise _create_token_error(table, rows, tokens.index(""), Message("the token is missing"))
    rows.is_sentence_start[0] = True
    sentences = Sentences.from_tokens(tokens, np.flatnonzero(np.append(rows.is_sentence_start, True)))
    if any(word != word.strip(" ") for word in sentences.words):
        sentences = Sentences.from_tokens([token.strip(" ") or token for token in tokens], sentences.offsets)
    notation, gold = _parse_field(table, rows, roles.gold, is_lenient=False)
    dataset = LabeledDataset(sentences, gold, None, table.name, rows.line_numbers)
    if roles.predicted:
        dataset = replace(dataset, predicted=_parse_field(table, rows, roles.predicted, is_lenient=True)[1])
    if column := roles.confidence:
        dataset = replace(dataset, confidence=_parse_confidence(rows.cells[column], column.label, progress))
    has_tagged_pieces = any(gold_texts[index] not in SUBWORD_TAGS for index in pieces)
    return ParsedFile(dataset, table, TagLocations(roles.gold, notation, rows, has_tagged_pieces))


def parse_source(
    source: Source, options: DatasetOptions, progress: Progress, needs_predictions: bool = False
) -> ParsedFile:
    """Return the dataset in `source`, and the location of its gold tags."""
    table = read_table(source, TABLE_HINTS, options.encoding, progress)
    SIZE_LIMIT.check_line_count(table.name, table.row_count or 0)
    if keys := find_span_keys(table, options):
        dataset, records = read_spans(table, keys, options, progress)
        return ParsedFile(dataset, table, records)
    return _read_tags(table, options, needs_predictions, progress)


def preview_labelled(
    path: PathLike, *, encoding: str = "utf-8", member: str | None = None
) -> TablePreview | None:
    """Return the first rows of `path` with the detected roles, or None if it has character spans."""
    with open_source(path, member) as source:
        table = read_table(source, TABLE_HINTS, encoding, Progress())
        if find_span_keys(table, DatasetOptions()):
            return None
        samples = sample_cells(table, find_list_columns(table))
        return _detect_roles(table, samples, DatasetOptions()).create_preview(table)


def read_labelled(
    path: PathLike,
    *,
    tag_column: int | str | None = None,
    token_column: int | str | None = None,
    prediction_column: int | str | None = None,
    label_names: Sequence[str] | None = None,
    needs_predictions: bool = False,
    member: str | None = None,
    encoding: str = "utf-8",
    progress: Progress | None = None,
) -> LabeledDataset:
    """Read sentences with entity tags from CoNLL-like columns, CoNLL-U, JSON, JSON Lines, Parquet or Arrow.

    Args:
        path: The file, which may be compressed, or a Hugging Face dataset directory.
        tag_column: The name or 1-based number of the column of gold tags. By default it is detected.
        token_column: Likewise, the column of tokens.
        prediction_column: Likewise, the column of predicted tags; "none" if there is none.
        label_names: The tag of each number, if the tags are numbers and the file does not name them.
        needs_predictions: Raise `ChoiceError`, instead of a warning, for tags that may be predictions.
        member: The file to read in a zip archive, or the split of a dataset directory.
        encoding: The text encoding of the file.
        progress: Receives the progress, and a warning for each skipped line or ignored column.

    Returns:
        The sentences, their gold tags converted to IOB2, and any predictions that the file contains.

    Raises:
        InputError: The file cannot be read, is ambiguous or too large, has no tags, or has a malformed line.
    """
    progress = progress or Progress()
    names = tuple(name.strip() for name in label_names) if label_names else None
    options = DatasetOptions(encoding, member, token_column, tag_column, prediction_column, names)
    with open_source(path, member) as source:
        data = read_limited(source, SIZE_LIMIT, progress)
        memory_source = create_memory_source(source.path, source.name, data)
        dataset = parse_source(memory_source, options, progress, needs_predictions).dataset
    return replace(dataset, source=DatasetSource(source.path.resolve(), data, options, dataset.gold))
