"""Assets stored in format 1 must load with the values that their writer read back."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from wordscope.core import explain, load, load_tagger, save
from wordscope.core.corpus.corpus import LINE_END
from wordscope.core.formats.wsv import VECTORS_FILE
from wordscope.core.io.container import FileType, read_container
from wordscope.core.serialization import pack_asset, unpack_asset
from wordscope.core.tagging.model.schema import TAGGER_FILE

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "files" / "format-1"
EXPECTED_FILES = json.loads((FIXTURE_DIRECTORY / "expected.json").read_text("utf-8"))
EXPECTED_ASSETS = json.loads((FIXTURE_DIRECTORY / "expected-assets.json").read_text("utf-8"))
VECTOR_FILES = [name for name in EXPECTED_FILES if name.endswith(".wsv")]
TAGGER_FILES = [name for name in EXPECTED_FILES if name.endswith(".wst")]


def describe_array(array):
    if array is None:
        return None
    values = array.ravel().tolist()
    return {"dtype": array.dtype.str, "shape": list(array.shape), "first": values[:4], "last": values[-2:]}


def describe_embedding(embedding):
    counts = embedding.counts
    matrix = counts.matrix.toarray()
    return {
        "words": embedding.words,
        "vectors": describe_array(embedding.vectors),
        "lengths": describe_array(embedding.norms),
        "context": describe_array(embedding.context),
        "frequencies": describe_array(embedding.frequencies),
        "columns": embedding.columns,
        "info": embedding.info,
        "dictionary": {name: describe_array(array) for name, array in embedding.dictionary.items()},
        "counts": {
            "words": counts.vocabulary.words,
            "window": counts.window,
            "weighting": counts.weighting,
            "matrix": describe_array(matrix),
            "sum": pytest.approx(matrix.sum()),
        },
    }


def describe_prediction(tagger, text):
    prediction = tagger.tag(text)
    token_count = len(prediction.class_indices)
    logits = np.array([explain(tagger, prediction, index).logits for index in range(token_count)])
    return {
        "text": text,
        "tokens": prediction.sentences.get_tokens(slice(None)),
        "tags": prediction.tags.get_names(),
        "probabilities": pytest.approx(np.exp(prediction.log_probabilities), abs=1e-5),
        "logits": pytest.approx(logits, abs=1e-5),
    }


def describe_tokenizer(tokenizer):
    fields = asdict(tokenizer) | {"abbreviations": list(tokenizer.abbreviations)}
    assert (fields.pop("split_abbreviations"), fields.pop("split_characters")) == ((), False)
    assert fields.pop("split_rules") == ()
    return fields


def describe_tagger(tagger, texts):
    return {
        "types": list(tagger.types),
        "radius": tagger.radius,
        "combine": tagger.combine,
        "features": tagger.feature_set,
        "sizes": list(tagger.network.sizes),
        "style": describe_tokenizer(tagger.tokenizer),
        "info": tagger.info,
        "classes": tagger.classes,
        "words": tagger.lexicon.vocabulary.words,
        "vectors": describe_array(tagger.lexicon.vectors),
        "parameters": describe_array(tagger.network.parameters),
        "taught": describe_array(tagger.training_sentence_hashes),
        "predictions": [describe_prediction(tagger, text) for text in texts],
    }


def describe_corpus(corpus):
    return {
        "name": corpus.name,
        "words": corpus.vocabulary.words,
        "frequencies": corpus.frequencies.tolist(),
        "file_ends": corpus.file_ends.tolist(),
        "tokens": ["\n" if word_id == LINE_END else corpus.vocabulary[word_id] for word_id in corpus.ids],
    }


def describe_dataset(dataset):
    return {
        "name": dataset.name,
        "tokens": dataset.sentences.get_tokens(slice(None)),
        "starts": dataset.sentences.offsets.tolist(),
        "types": list(dataset.gold.types),
        "gold": dataset.gold.get_names(),
        "predicted": None if dataset.predicted is None else dataset.predicted.get_names(),
    }


def read_raw_contents(path, kind):
    file_type = {"tagger": TAGGER_FILE, "vectors": VECTORS_FILE}.get(kind, FileType(kind))
    return read_container(path, file_type, lambda contents: contents)


def normalize_stored_values(meta, arrays):
    return json.loads(json.dumps(meta)), {
        name: (array.dtype, array.tolist()) for name, array in arrays.items()
    }


def test_every_fixture_has_expected_values():
    names = [path.name for path in FIXTURE_DIRECTORY.glob("*.ws[vt]")]
    assert sorted(names) == sorted(VECTOR_FILES + TAGGER_FILES)
    assert (len(VECTOR_FILES), len(TAGGER_FILES)) == (8, 5)


@pytest.mark.parametrize("name", VECTOR_FILES)
def test_vector_file_loads_intact(name):
    actual = describe_embedding(load(FIXTURE_DIRECTORY / name))
    if name == "compact.wsv":  # Its norms are recomputed, so their rounding depends on the platform.
        actual["lengths"] |= {key: pytest.approx(actual["lengths"][key]) for key in ("first", "last")}
    assert actual == EXPECTED_ASSETS[name]


@pytest.mark.parametrize("name", TAGGER_FILES)
def test_tagger_file_loads_intact_and_reproduces_predictions(name):
    expected = EXPECTED_ASSETS[name]
    texts = [prediction["text"] for prediction in expected["predictions"]]
    assert describe_tagger(load_tagger(FIXTURE_DIRECTORY / name), texts) == expected


@pytest.mark.parametrize("name", [name for name in VECTOR_FILES + TAGGER_FILES if name != "compact.wsv"])
def test_resaved_file_has_same_keys_and_values(tmp_path, name):
    if name in VECTOR_FILES:
        save(load(FIXTURE_DIRECTORY / name), tmp_path / name)
    else:
        load_tagger(FIXTURE_DIRECTORY / name).save(tmp_path / name)
    kind = EXPECTED_FILES[name]["stored"]["kind"]
    original, resaved = (
        read_raw_contents(directory / name, kind) for directory in (FIXTURE_DIRECTORY, tmp_path)
    )
    expected = normalize_stored_values(original.meta, original.get_arrays())
    assert normalize_stored_values(resaved.meta, resaved.get_arrays()) == expected


@pytest.mark.parametrize(
    ("name", "describe_asset", "expected_key"),
    [
        ("Lecture text", describe_corpus, "workspace.wsw:Lecture text"),
        ("Two files", describe_corpus, "packed.wsw:Two files"),
        ("Predictions", describe_dataset, "workspace.wsw:Predictions"),
        ("Gold only", describe_dataset, "packed.wsw:Gold only"),
    ],
)
def test_packed_text_asset_unpacks_intact_and_repacks_identically(name, describe_asset, expected_key):
    workspace = read_raw_contents(FIXTURE_DIRECTORY / "packed.wsw", "workspace")
    ((index, entry),) = (item for item in enumerate(workspace.meta["packed"]) if item[1]["name"] == name)
    contents = workspace.select_prefix(f"{index}/", entry["meta"])
    asset = unpack_asset(entry["kind"], contents)
    assert describe_asset(asset) == EXPECTED_ASSETS[expected_key]
    expected = normalize_stored_values(contents.meta, contents.get_arrays())
    assert normalize_stored_values(*pack_asset(entry["kind"], asset)) == expected
