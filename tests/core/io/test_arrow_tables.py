"""Arrow files and streams, and the directories of Hugging Face's `save_to_disk`, through each reader."""

import gzip
import json

import numpy as np
import pyarrow as pa
import pytest

from tests.core.tagging.data.layouts import (
    ENTITIES,
    create_arrow_table,
    encode_arrow,
    list_entities,
    write_file,
)
from wordscope import core
from wordscope.core.analysis.evaluation.datasets import Pair, read_pairs
from wordscope.core.errors import ChoiceError
from wordscope.core.formats import list_input_files
from wordscope.core.tagging.data.saving import has_file_changed, save_labelled

WORDS = [f"word{index}" for index in range(700)]
VECTORS = np.random.default_rng(0).standard_normal((len(WORDS), 3), np.float32)
TABLE = pa.table({"word": WORDS, "vector": list(VECTORS), "count": range(len(WORDS))})
POLARS_SCHEMA = pa.schema(
    {"word": pa.string_view(), "vector": pa.large_list(pa.float32()), "count": pa.int64()}
)
FILES = {
    "compressed.feather": encode_arrow(TABLE, pa.ipc.new_file, 70, "lz4"),
    "polars.arrow": encode_arrow(TABLE.cast(POLARS_SCHEMA), pa.ipc.new_file, 1000),
    "categories.arrow": encode_arrow(
        TABLE.set_column(0, "word", TABLE["word"].dictionary_encode()), batch_size=70
    ),
    "stream.arrow.gz": gzip.compress(encode_arrow(TABLE, batch_size=300)),
}


def write_dataset(directory, *shards):
    directory.mkdir(parents=True)
    names = [f"data-{index:05}-of-{len(shards):05}.arrow" for index in range(len(shards))]
    for name, shard in zip(names, shards, strict=True):
        write_file(directory, encode_arrow(shard, batch_size=100), name)
    write_file(directory, json.dumps({"_data_files": [{"filename": name} for name in names]}), "state.json")
    write_file(directory, "{}", "dataset_info.json")
    return directory


def write_splits(directory, **tables):
    for name, table in tables.items():
        write_dataset(directory / name, table[:1], table[1:])
    write_file(directory, json.dumps({"splits": list(tables)}), "dataset_dict.json")
    return directory


@pytest.mark.parametrize("name", [*FILES, "directory"])
def test_vectors_and_metadata_are_read_whole(tmp_path, name):
    if name in FILES:
        path = write_file(tmp_path, FILES[name], name)
    else:
        path = write_dataset(tmp_path / name, TABLE[:150], TABLE[150:600], TABLE[600:])
        write_file(path, encode_arrow(TABLE), "cache-0.arrow")
        assert path / "data-00002-of-00003.arrow" in list_input_files(path)
    embedding = core.load(path)
    assert embedding.words == WORDS
    assert (embedding.vectors == VECTORS).all()
    assert list(embedding.columns["count"]) == list(range(len(WORDS)))
    assert core.load(path, limit=250).words == WORDS[:250]


@pytest.mark.parametrize("create_writer", [pa.ipc.new_file, pa.ipc.new_stream])
def test_truncated_or_empty_file_is_refused(tmp_path, create_writer):
    with pytest.raises(core.InputError, match="damaged or truncated"):
        core.load(write_file(tmp_path, encode_arrow(TABLE, create_writer, 100)[:-500]))
    with pytest.raises(core.InputError, match="is empty"):
        core.load(write_file(tmp_path, encode_arrow(TABLE[:0], create_writer)))


def test_missing_or_mismatched_shard_is_refused(tmp_path):
    path = write_dataset(tmp_path / "data", TABLE[:300], TABLE[300:].drop_columns("count"))
    with pytest.raises(core.InputError, match="different columns"):
        core.load(path)
    (path / "data-00001-of-00002.arrow").unlink()
    with pytest.raises(core.InputError, match=r"no file .*data-00001"):
        core.load(path)


def test_split_is_selected_as_member_and_edits_save_to_new_file(tmp_path):
    path = write_splits(tmp_path / "ner", train=create_arrow_table(ENTITIES), test=create_arrow_table([]))
    with pytest.raises(ChoiceError) as error:
        core.read_labelled(path)
    assert (error.value.option, list(error.value.choices)) == ("member", ["test", "train"])
    data = core.read_labelled(path, member="train")
    assert list_entities(data.gold) == ENTITIES
    assert not has_file_changed(data)
    with pytest.raises(core.InputError, match="under another name"):
        save_labelled(data.remove_entity(0))
    save_labelled(data.remove_entity(11), tmp_path / "edited.arrow")
    assert list_entities(core.read_labelled(tmp_path / "edited.arrow").gold) == ENTITIES[:-1]


def test_corpus_has_only_the_text_of_datasets(tmp_path):
    tables = {"train": pa.table({"text": ["old cat", "big"]}), "test": pa.table({"text": ["dog", "fish"]})}
    path = write_splits(tmp_path / "reviews", **tables)
    for parent in (path, tmp_path):
        assert sorted(core.read_corpus(parent).vocabulary.words) == ["big", "cat", "dog", "fish", "old"]
    assert sorted(core.read_corpus(path, member="test").vocabulary.words) == ["dog", "fish"]


def test_pairs_are_read_from_dataset(tmp_path):
    table = pa.table({"word1": ["dog", "cat"], "word2": ["cat", "car"], "score": [9.5, 1.0]})
    path = write_dataset(tmp_path / "pairs", table[:1], table[1:])
    assert read_pairs(path) == [Pair(("dog", "cat"), 9.5), Pair(("cat", "car"), 1)]
