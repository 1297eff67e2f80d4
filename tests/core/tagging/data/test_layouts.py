import json

import numpy as np
import pytest

from tests.core.tagging.data import layouts
from tests.core.tagging.data.layouts import ENTITIES, SENTENCES, format_jsonl, list_entities, write_file
from wordscope.core import InputError, Progress, read_labelled
from wordscope.core.errors import LabelNamesError
from wordscope.core.io.tables.roles import RolesError
from wordscope.core.tagging.data.entity_types import match_types

LAYOUTS = layouts.WRITABLE_LAYOUTS | layouts.READ_ONLY_LAYOUTS


def read_content(directory, content, **options):
    warnings = []
    return read_labelled(
        write_file(directory, content), progress=Progress(on_note=warnings.append), **options
    ), warnings


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_yields_same_entities(tmp_path, layout):
    data, _ = read_content(tmp_path, LAYOUTS[layout](ENTITIES))
    assert data.sentences.get_tokens(slice(None)) == [*SENTENCES[0], *SENTENCES[1]]
    assert data.sentences.offsets.tolist() == [0, 7, 14]
    assert list_entities(data.gold) == ENTITIES
    assert data.predicted is None


def test_line_numbers_count_comments_and_empty_lines(tmp_path):
    data, _ = read_content(tmp_path, layouts.format_conllu(ENTITIES))
    assert data.line_numbers.tolist() == [*range(2, 9), 10, *range(12, 18)]


def test_conllu_without_entities_is_refused(tmp_path):
    with pytest.raises(InputError, match="no entity tags"):
        read_content(tmp_path, layouts.format_conllu([]))


@pytest.mark.parametrize("separator", "\t ")
def test_space_is_a_token(tmp_path, separator):
    data, _ = read_content(tmp_path, "Ada|B-PER\n |O\nleft|O\nLima|B-LOC\n".replace("|", separator))
    assert data.sentences.get_tokens(slice(None)) == ["Ada", " ", "left", "Lima"]


@pytest.mark.parametrize("template", ["{}", "LABEL_{}"])
def test_numeric_tags_need_label_names(tmp_path, template):
    records = layouts.list_records(ENTITIES, lambda tag: template.format(layouts.LABEL_NAMES.index(tag)))
    with pytest.raises(LabelNamesError):
        read_content(tmp_path, format_jsonl(records))
    data, _ = read_content(tmp_path, format_jsonl(records), label_names=layouts.LABEL_NAMES)
    assert list_entities(data.gold) == ENTITIES


def test_word_pieces_are_joined(tmp_path):
    record = {
        "tokens": ["[CLS]", "A", "##da", "left", "Lima", "[SEP]"],
        "tags": ["[CLS]", "B-PER", "X", "O", "B-LOC", "[SEP]"],
        "predictions": ["[CLS]", "B-PER", "X", "X", "O", "[SEP]"],
    }
    data, warnings = read_content(tmp_path, json.dumps(record))
    assert data.sentences.get_tokens(slice(None)) == ["Ada", "left", "Lima"]
    assert data.gold.get_names() == ["B-PER", "O", "B-LOC"]
    assert data.predicted.get_names() == ["B-PER", "O", "O"]
    assert "word pieces" in warnings[0]


def test_nested_entities_are_predictions_only_on_request(tmp_path):
    text = "Bank B-ORG O\nof I-ORG O\nLima I-ORG B-LOC\nhired O O\nAda B-PER O\n"
    with pytest.raises(RolesError, match="prediction column: 3"):
        read_content(tmp_path, text, needs_predictions=True)
    data, _ = read_content(tmp_path, text, prediction_column=3)
    assert list_entities(data.predicted) == [(2, 3, "LOC")]


@pytest.mark.parametrize(
    "content",
    [
        "Ada B-PER B-PER 0.75\nleft O O 0.5\n",
        "token;pred_score;gold;pred\nAda;0,75;B-PER;B-PER\nleft;0,5;O;O\n",
        "token,gold,predicted,confidence\nAda,B-PER,B-PER,75%\nleft,O,O,50%\n",
        '{"tokens": ["Ada", "left"], "tags": ["B-PER", "O"], "preds": ["B-PER", "O"], "scores": [0.75, 0.5]}',
    ],
)
def test_confidence_column_is_read(tmp_path, content):
    assert read_content(tmp_path, content)[0].confidence.tolist() == [0.75, 0.5]


def test_spans_split_tokens_and_keep_longest_overlap(tmp_path):
    record = {
        "text": "😀 An Oslo-based Bank of Lima. It grew.",
        "spans": [
            {"start": 6, "end": 10, "text": "Oslo", "label": "LOC"},  # In UTF-16 code units.
            {"start": 16, "end": 28, "label": "ORG"},
            {"start": 24, "end": 28, "label": "LOC"},
        ],
        "predictions": [{"start": 24, "end": 28, "entity_group": "LOC", "score": 0.5}],
    }
    data, warnings = read_content(tmp_path, json.dumps(record))
    assert data.sentences.get_tokens(data.sentences.get_span(0))[2:5] == ["Oslo", "-based", "Bank"]
    assert list_entities(data.gold) == [(2, 3, "LOC"), (4, 7, "ORG")]
    assert np.flatnonzero(data.confidence == 0.5).tolist() == [6]
    assert warnings == ["Skipped spans that overlap a longer one: 1."]


def test_span_beyond_text_names_line(tmp_path):
    records = [{"text": "Ada left", "label": [[0, 3, "PER"]]}, {"text": "Bo", "label": [[0, 9, "PER"]]}]
    with pytest.raises(InputError, match="line 2: the span from 0 to 9"):
        read_content(tmp_path, format_jsonl(records))


def test_types_match_across_case_and_abbreviation(tmp_path):
    tags = read_content(tmp_path, "Ada B-per\nin O\nLima B-Location\nMay B-date\n")[0].gold
    warnings = []
    matched = match_types(tags, ["LOC", "ORG", "PER"], Progress(on_note=warnings.append))
    assert matched.get_names() == ["B-PER", "O", "B-LOC", "B-date"]
    assert [warning.split(": ")[1] for warning in warnings] == ["ORG.", "date."]
    with pytest.raises(InputError, match="match none"):
        match_types(tags, ["GENE"])
