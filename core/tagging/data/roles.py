"""Assignment of the token, gold tag, prediction and confidence roles to the columns of a table."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from wordscope.core.errors import InputError, LabelNamesError
from wordscope.core.io.tables import is_number, parse_number
from wordscope.core.io.tables.roles import Role, RolesError, TablePreview, create_preview, resolve_column
from wordscope.core.io.tables.table import Column, Table
from wordscope.core.messages import Message
from wordscope.core.tagging.data.entity_types import normalize_type_name
from wordscope.core.tagging.data.patching import UnpatchableError
from wordscope.core.tagging.data.schemes import (
    BARE_NOTATION,
    PREFIX_NOTATION,
    SUBWORD_TAGS,
    TagNotation,
    detect_notation,
    has_syntactic_types,
    parse_label_number,
)
from wordscope.core.tagging.data.sentences import DatasetOptions

NO_COLUMN = "none"
TOKEN_ROLE = Role("token_column", Message("Token"))
GOLD_ROLE = Role("tag_column", Message("Gold tag"))
PREDICTION_ROLE = Role(
    "prediction_column", Message("Predicted tag"), is_required=False, absent_value=NO_COLUMN
)

_TAGS = r"[ ._-]?((ner[ ._-]?)?(tags?|labels?)|ner)"
TOKEN_HEADING = re.compile(r"words?|tokens?|text|form", re.I)
GOLD_HEADING = re.compile(
    rf"(bio|iob2?)?{_TAGS}|(y_)?(gold|true|truth|actual|reference)({_TAGS})?|entity|bio|iob2?", re.I
)
CONFIDENCE_HEADING = re.compile(r"(pred[a-z]*[ ._-]|ner_)?(conf(idence)?|scores?|prob[a-z]*|p)s?", re.I)
PREDICTION_HEADING = re.compile(
    rf"(?!(?:{CONFIDENCE_HEADING.pattern})$)((y_|ner_)?pred.*|.*[ ._-]pred(icted|ictions?)?|guess.*|system)",
    re.I,
)
SENTENCE_HEADING = re.compile(r"(sent(ence)?|doc(ument)?)[ ._-]*(#|id|idx|index|no|num|number)?", re.I)
_SPAN_HEADING = re.compile(r"entities|ents|spans|annotations", re.I)
HEADING_PATTERN = re.compile(
    "|".join(
        p.pattern for p in (TOKEN_HEADING, GOLD_HEADING, PREDICTION_HEADING, SENTENCE_HEADING, _SPAN_HEADING)
    ),
    re.I,
)
_CONLLU_COLUMN_COUNT = 10
_COMMON_TYPES = frozenset(("per", "loc", "org", "gpe"))


@dataclass(frozen=True)
class TagField:
    """A column of tags, or one attribute of a column such as CoNLL-U's `SpaceAfter=No|name=B-LOC`."""

    column: Column
    attribute: str | None = None
    label_names: Sequence[str] | None = None  # The tag of each number.

    def get_tags(self, cells: Sequence[str]) -> list[str]:
        """Return the tag text of each of `cells`."""
        tags = {cell: self._get_tag(cell.strip()) for cell in set(cells)}
        return list(map(tags.__getitem__, cells))

    def _get_tag(self, cell: str) -> str:
        if self.attribute:
            return _parse_attributes(cell).get(self.attribute, "_")
        number = parse_label_number(cell)
        if self.label_names and number is not None and 0 <= number < len(self.label_names):
            return self.label_names[number]
        return cell

    def format_cell(self, cell: str, tag: str) -> str:
        """Return `cell` with its tag replaced by `tag`."""
        if self.attribute:
            attributes = [] if cell == "_" else cell.split("|")
            keys = [attribute.partition("=")[0] for attribute in attributes]
            index = keys.index(self.attribute) if self.attribute in keys else len(keys)
            attributes[index : index + 1] = [] if tag == "_" else [f"{self.attribute}={tag}"]
            return "|".join(attributes) or "_"
        if not self.label_names or parse_label_number(cell) is None:
            return tag
        if tag not in self.label_names:
            raise UnpatchableError(Message("a file whose label names lack {tag}", tag=tag))
        return re.sub(r"\d+", str(self.label_names.index(tag)), cell, count=1)


@dataclass(frozen=True)
class _Candidate:
    field: TagField
    tags: list[str]
    notation: TagNotation
    types: set[str]  # Normalized.


@dataclass
class ColumnRoles:
    token: Column
    gold: TagField
    predicted: TagField | None = None
    confidence: Column | None = None
    unassigned: list[Column] = field(default_factory=list)  # Tag columns that may be predictions.

    def create_preview(self, table: Table) -> TablePreview:
        predicted = [self.predicted.column] if self.predicted else []
        return _create_preview(table, self.token, [self.gold.column], predicted)


def _create_preview(table: Table, token: Column, gold: list[Column], predicted: list[Column]) -> TablePreview:
    assignments = {TOKEN_ROLE: [token], GOLD_ROLE: gold, PREDICTION_ROLE: predicted}
    return create_preview(table, assignments, other_label=Message("Ignored"))


def _parse_attributes(cell: str) -> dict[str, str]:
    pairs = (attribute.partition("=") for attribute in cell.split("|"))
    return {key: value for key, separator, value in pairs if separator}


def _find_label_names(feature: Any) -> list[str] | None:
    """Return the names of the `ClassLabel` in a Hugging Face feature description."""
    if isinstance(feature, list) and feature:
        return _find_label_names(feature[0])
    if not isinstance(feature, dict):
        return None
    names = feature.get("names")
    return list(map(str, names)) if isinstance(names, list) else _find_label_names(feature.get("feature"))


def _get_stored_label_names(table: Table, column: Column) -> list[str] | None:
    match table.metadata:
        case {"huggingface": {"info": {"features": dict(features)}}}:
            return _find_label_names(features.get(column.name))
    return None


def is_counter(cells: Sequence[str]) -> bool:
    """Return whether `cells` number the tokens or the sentences."""
    if not all(cell.replace("-", "").replace(".", "").isdecimal() for cell in cells):
        return False
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 19]
    return sum(0 <= current - previous <= 1 for previous, current in pairwise(numbers)) >= len(numbers) // 3


def _are_label_numbers(cells: Sequence[str]) -> bool:
    return all(parse_label_number(cell) is not None for cell in set(cells))


def _create_candidate(field: TagField, cells: Sequence[str], is_declared: bool = False) -> _Candidate | None:
    """Return the tags of `field`, or of one of its attributes, if they look like a tag scheme."""
    keys = sorted({key for cell in set(cells) if "=" in cell for key in _parse_attributes(cell) if key})
    for variant in [field, *(TagField(field.column, key) for key in keys[:50])]:
        tags = variant.get_tags(cells)
        counts = Counter(tag for tag in tags if tag not in SUBWORD_TAGS)
        notation = detect_notation(counts, is_declared and not keys)
        if notation and not _are_label_numbers(tags):
            return _Candidate(
                variant, tags, notation, set(map(normalize_type_name, notation.list_types(counts)))
            )
    return None


def _is_prediction(candidate: _Candidate, gold: _Candidate) -> bool:
    """Return whether `candidate` often agrees with `gold`, and is not a layer of entities nested in it."""
    if len(candidate.tags) != len(gold.tags):
        return False
    is_start = np.zeros(len(gold.tags), bool)
    is_start[0] = True
    gold_tags, other_tags = (
        tags.rename_types({name: normalize_type_name(name) for name in tags.types}).convert_to_types(
            sorted(gold.types | candidate.types)
        )
        for tags in (column.notation.parse_tags(column.tags, is_start) for column in (gold, candidate))
    )
    is_entity = gold_tags.codes > 0
    has_same_type = (gold_tags.codes + 1) // 2 == (other_tags.codes + 1) // 2
    gold_spans = set(map(tuple, gold_tags.entities[:, :2]))
    has_same_span = not gold_spans.isdisjoint(map(tuple, other_tags.entities[:, :2]))
    is_nested = not has_same_span and not other_tags.codes[~is_entity].any()
    return bool(5 * has_same_type[is_entity].sum() >= is_entity.sum()) and not is_nested


def _is_probability_column(cells: Sequence[str]) -> bool:
    numbers = [parse_number(cell) for cell in cells if is_number(cell)]
    is_numeric = 2 * len(numbers) > len(cells)
    return is_numeric and all(0 <= n <= 1 for n in numbers) and not all(map(str.isdecimal, cells))


class RoleDetector:
    """Assigns roles from the `options`, the column names, and the first cells of each column in `samples`."""

    def __init__(self, table: Table, samples: Mapping[Column, list[str]], options: DatasetOptions) -> None:
        self._table = table
        self._samples = samples
        self._options = options
        self._columns = [column for column in samples if not column.is_row_index]
        self._token = self._resolve_option(TOKEN_ROLE) or self._find_token_column()
        self._columns = [column for column in self._columns if column != self._token]

    def _resolve_option(self, role: Role) -> Column | None:
        value = getattr(self._options, role.option)
        if value in (None, NO_COLUMN):
            return None
        column = resolve_column(self._table, f"#{value}" if isinstance(value, int) else value, role.option)
        if column not in self._samples or (role != TOKEN_ROLE and column == self._token):
            raise InputError(
                "Column {column} of {name} cannot have the role “{role}”.",
                column=column.label,
                name=self._table.name,
                role=role.label,
            )
        return column

    def _find_named(self, pattern: re.Pattern[str]) -> list[Column]:
        return [column for column in self._columns if pattern.fullmatch(column.name.strip())]

    def _find_token_column(self) -> Column:
        if named := self._find_named(TOKEN_HEADING):
            return min(named, key=lambda column: column.name.lower() == "text")
        columns = self._columns or list(self._samples)
        patterns = (GOLD_HEADING, PREDICTION_HEADING, CONFIDENCE_HEADING)
        unnamed = [column for column in columns if not any(p.fullmatch(column.name) for p in patterns)]
        unnamed.sort(key=lambda column: SENTENCE_HEADING.fullmatch(column.name) is not None)
        texts = [column for column in unnamed if not is_counter(self._samples[column])]
        for column in texts:
            cells = self._samples[column]
            if sum(PREFIX_NOTATION.normalize_tag(cell) is not None for cell in cells) <= 0.97 * len(cells):
                return column
        if not texts and self._table.has_header:
            raise InputError("No column of {name} holds the tokens.", name=self._table.name)
        return texts[0] if texts and texts[0] != columns[-1] else columns[max(len(columns) - 2, 0)]

    def _create_field(self, column: Column, default_names: Sequence[str] | None = None) -> TagField:
        names = self._options.label_names or _get_stored_label_names(self._table, column) or default_names
        return TagField(column, None, names if _are_label_numbers(self._samples[column]) else None)

    def _create_declared(self, column: Column, default_names: Sequence[str] | None = None) -> _Candidate:
        field = self._create_field(column, default_names)
        cells = self._samples[column]
        if _are_label_numbers(cells) and not field.label_names:
            raise LabelNamesError(
                "The tags in {name} are numbers. Give their names in order, such as O,B-PER,I-PER.",
                name=self._table.name,
            )
        if candidate := _create_candidate(field, cells, is_declared=True):
            return candidate
        if field.label_names:
            return _Candidate(field, field.get_tags(cells), PREFIX_NOTATION, set())
        raise InputError(
            "Column {column} of {name} does not hold tags such as O and B-LOC.",
            column=column.label,
            name=self._table.name,
        )

    def _is_conllu(self) -> bool:
        return len(self._samples) == _CONLLU_COLUMN_COUNT and is_counter(next(iter(self._samples.values())))

    def _list_candidates(self, excluded: Column | None) -> list[_Candidate]:
        candidates = []
        for column in self._columns:
            field = TagField(column, None, _get_stored_label_names(self._table, column))
            if column != excluded and (candidate := _create_candidate(field, self._samples[column])):
                candidates.append(candidate)
        if self._is_conllu():  # A lemma such as "o" is not an outside tag.
            candidates = [
                c
                for c in candidates
                if c.field.attribute or (c.types and c.notation is not BARE_NOTATION) or "O" in c.tags
            ]
        semantic = [c for c in candidates if not has_syntactic_types(c.types)]
        semantic = [c for c in semantic if c.types != {"entity"}] or semantic
        return semantic or [c for c in candidates if c.notation is not BARE_NOTATION]

    def _create_gold_question(self, question: Message, columns: Sequence[Column]) -> RolesError:
        preview = _create_preview(self._table, self._token, list(columns[-1:]), [])
        return RolesError(question, GOLD_ROLE.option, [column.label for column in columns], preview)

    def _find_gold(self, candidates: list[_Candidate]) -> _Candidate:
        name = self._table.name
        named = sorted(self._find_named(GOLD_HEADING), key=lambda column: "ner" not in column.name.lower())
        for column in named:
            if candidate := next((c for c in candidates if c.field.column == column), None):
                return candidate
            cells = self._samples[column]
            if not candidates and (_are_label_numbers(cells) or 4 * cells.count("") > len(cells)):
                return self._create_declared(column)
        if common := [candidate for candidate in candidates if candidate.types & _COMMON_TYPES]:
            return next(c for c in candidates if c.types & common[0].types)
        if any(c.types and not c.types & candidates[0].types for c in candidates[1:]):
            question = Message("Several columns of {name} hold tags, of different types.", name=name)
            raise self._create_gold_question(question, [c.field.column for c in candidates])
        if candidates:
            return candidates[0]
        if self._is_conllu():
            raise InputError("{name} is a CoNLL-U file that has no entity tags.", name=name)
        numeric = [c for c in self._columns if c.index > self._token.index]
        if numeric := [column for column in numeric if _are_label_numbers(self._samples[column])]:
            return self._create_declared(numeric[-1])
        question = Message("No column of {name} looks like entity tags such as O and B-LOC.", name=name)
        if not self._columns:
            raise InputError(question)
        raise self._create_gold_question(question, self._columns)

    def assign_roles(self) -> ColumnRoles:
        gold_column = self._resolve_option(GOLD_ROLE)
        predicted_column = self._resolve_option(PREDICTION_ROLE)
        allows_predictions = self._options.prediction_column != NO_COLUMN
        if allows_predictions and not predicted_column and len(self._columns) > 1:
            named = [column for column in self._find_named(PREDICTION_HEADING) if column != gold_column]
            named = [column for column in named if not _is_probability_column(self._samples[column])]
            predicted_column = named[0] if named else None
        candidates = self._list_candidates(predicted_column)
        gold = self._create_declared(gold_column) if gold_column else self._find_gold(candidates)
        roles = ColumnRoles(self._token, gold.field)
        others = [c for c in candidates if c.field.column.index > gold.field.column.index]
        if predicted_column:
            roles.predicted = self._create_declared(predicted_column, gold.field.label_names).field
        elif allows_predictions:
            agreeing = [candidate for candidate in others if _is_prediction(candidate, gold)]
            if len(agreeing) == 1:
                roles.predicted = agreeing[0].field
            else:
                roles.unassigned = [candidate.field.column for candidate in others]
        if roles.predicted:
            following = [c for c in self._columns if c.index > roles.predicted.column.index and not c.name]
            unnamed = [column for column in following if _is_probability_column(self._samples[column])]
            columns = self._find_named(CONFIDENCE_HEADING) or (unnamed if len(unnamed) == 1 else [])
            roles.confidence = columns[0] if columns else None
        return roles
