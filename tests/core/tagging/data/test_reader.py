import json

import pytest

from wordscope.core import InputError, Progress, read_labelled
from wordscope.core.errors import EncodingError

TOKENS = [["Zoë", "Smith", "left", "Oslo", "."], ["#Lima", "is", "#", "1"]]
GOLD = [["B-PER", "I-PER", "O", "B-LOC", "O"], ["B-LOC", "O", "O", "O"]]
PREDICTED = [["B-PER", "O", "O", "B-PER", "O"], ["B-LOC", "O", "O", "O"]]


def format_conll(template="{token} {gold}", separator="\n", prefix=""):
    def format_sentence(index):
        rows = enumerate(zip(TOKENS[index], GOLD[index], PREDICTED[index], strict=True), 1)
        return prefix + "".join(
            template.format(sentence=index + 1, number=number, token=token, gold=gold, predicted=predicted)
            + "\n"
            for number, (token, gold, predicted) in rows
        )

    return separator.join(map(format_sentence, range(len(TOKENS))))


def format_jsonl(**fields):
    rows = zip(*fields.values(), strict=True)
    return "\n".join(json.dumps(dict(zip(fields, row, strict=True))) for row in rows)


def read_dataset(directory, text, file_encoding="utf-8", **options):
    (directory / "data").write_bytes(text.encode(file_encoding))
    return read_labelled(directory / "data", **options)


def group_by_sentence(data, get_values):
    return [get_values(data.sentences.get_span(index)) for index in range(len(data.sentences))]


def assert_gold_data(data):
    assert group_by_sentence(data, data.sentences.get_tokens) == TOKENS
    assert group_by_sentence(data, data.gold.get_names) == GOLD


DIALECTS = {
    "spaces": format_conll(),
    "tabs": format_conll("{token}\t{gold}", separator="\t\n"),
    "aligned": format_conll("{token:12}{gold} "),
    "windows": "\ufeff" + format_conll().replace("\n", "\r\n").rstrip(),
    "CoNLL-2003": format_conll("{token} NN B-NP {gold}", prefix="-DOCSTART- -X- -X- O\n\n"),
    "numbered, with comments": format_conll(
        "{number}\t{token}\t{gold}\t-\tanna", prefix="# sent_id = 1\n# text = a b\n"
    ),
    "comments": format_conll(prefix="# a comment\n# note\n"),
    "tag first": format_conll("{gold}\t{token}"),
    "IOB1": format_conll().replace("B-", "I-"),
    "BIOES": format_conll().replace("I-PER", "E-PER").replace("B-LOC", "S-LOC"),
    "BILOU": format_conll().replace("I-PER", "L-PER").replace("B-LOC", "U-LOC"),
    "unprefixed": format_conll().replace("B-", "").replace("I-", ""),
    "spreadsheet": "sep=;\nMy data;;\nSentence #;Word;Tag\n" + format_conll("{sentence};{token};{gold}", ""),
    "spreadsheet with empty rows": "sentence,token,tag\n" + format_conll("{sentence},{token},{gold}\n,,"),
    "repeated header": format_conll(prefix="token tag\n"),
    "empty outside": "word,label\n"
    + format_conll("{token},{gold}").replace(",O", ",").replace("B-", "").replace("I-", ""),
    "JSON Lines": format_jsonl(tokens=TOKENS, tags=TOKENS, ner_tags=GOLD),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_yield_same_dataset(tmp_path, dialect):
    data = read_dataset(tmp_path, DIALECTS[dialect])
    assert_gold_data(data)
    assert data.predicted is None


@pytest.mark.parametrize(
    ("text", "tag_column"),
    [
        (format_conll("{token} {gold} {predicted}"), None),
        (format_conll("{token} {gold} {predicted}"), 2),
        (format_conll("{token} NN B-NP {gold} {predicted}"), None),
        ("token,y_pred,y_true\n" + format_conll("{token},{predicted},{gold}"), None),
        ("token\tprediction\tanswer\n" + format_conll("{token}\t{predicted}\t{gold}"), None),
        (format_jsonl(tokens=TOKENS, labels=GOLD, pred_tags=PREDICTED), None),
    ],
)
def test_prediction_column_is_detected(tmp_path, text, tag_column):
    data = read_dataset(tmp_path, text, tag_column=tag_column)
    assert_gold_data(data)
    assert group_by_sentence(data, data.predicted.get_names) == PREDICTED


def test_nested_entity_column_is_ignored_with_warning(tmp_path):
    warnings = []
    text = format_conll("{token} {gold} O", prefix="\n") * 10
    assert read_dataset(tmp_path, text, progress=Progress(on_note=warnings.append)).predicted is None
    assert "column 3" in warnings[0]
    assert read_dataset(tmp_path, "token gold predicted\n" + text).predicted is not None


def test_tag_column_overrides_detection(tmp_path):
    assert_gold_data(read_dataset(tmp_path, format_conll("{token} {predicted} {gold}"), tag_column=3))
    with pytest.raises(InputError, match="has no column"):
        read_dataset(tmp_path, format_conll(), tag_column=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (format_conll().replace("left O", "left"), "line 3: the row of “left”"),
        (format_conll().replace("left O", "left BLOC"), "line 3: “BLOC” is not a tag"),
        (format_conll().replace("#Lima B-LOC", "#Lima B-LOC extra"), "line 7: the row of “#Lima”"),
        (format_conll().replace("# O", "#now BLOC"), "line 9: “BLOC” is not a tag"),
        ("a DT\ncat NN\nsat VBD\n" * 20, "No column"),
        (format_jsonl(tokens=TOKENS, tags=[GOLD[0], ["O"]]), "line 2: 4 tokens"),
        (format_jsonl(tokens=[["a"]], ner_tags=[[0]]), "Give their names"),
        (format_conll("{token} {number}"), "numbers"),
        (format_conll("{token}"), "one column"),
        ("the cat sat down\na dog ran away\nwe all went home\n", "No column"),
        ("gold,predicted\nO,O\nB-LOC,O\n", "holds the tokens"),
        ("token,tag\n", "no tagged tokens"),
        ("\n", "empty"),
    ],
)
def test_malformed_file_raises_specific_error(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_dataset(tmp_path, text)


def test_non_utf8_file_requires_encoding(tmp_path):
    with pytest.raises(EncodingError):
        read_dataset(tmp_path, format_conll(), "cp1252")
    assert_gold_data(read_dataset(tmp_path, format_conll(), "cp1252", encoding="cp1252"))
