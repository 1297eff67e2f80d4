import json
import math
import struct
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pytest
from xxhash import xxh3_64_intdigest

from tests.core.synthetic import make_random_embedding
from wordscope.core import InputError, load, load_tagger, save
from wordscope.core.io import container, reading
from wordscope.core.io.container import (
    FileType,
    encode_json_array,
    read_container,
    read_file_kind,
    write_container,
)
from wordscope.core.io.schema import StoredStruct, encode_struct
from wordscope.core.messages import Message
from wordscope.core.utils import memory

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "files"
TEST_FILE = FileType("test")
ENTRY = {"dtype": "<f4", "shape": [0], "offset": 0, "bytes": 0, "zlib": False, "xxh3": "2d06800538d394c2"}


class Metadata(StoredStruct, frozen=True):
    window_size: int = msgspec.field(name="window")
    info: dict[str, Any] = {}  # noqa: RUF012


def read_metadata(path, file_type=TEST_FILE):
    return read_container(path, file_type, lambda contents: contents.decode_meta(Metadata))


def write_header(path, **overrides):
    values = {"kind": "test", "version": 1, "meta": {"window": 2}, "arrays": {"empty": ENTRY}} | overrides
    header = json.dumps(values).encode()
    path.write_bytes(container.MAGIC + struct.pack("<QQ", len(header), xxh3_64_intdigest(header)) + header)
    return path


def test_version_1_vectors_load_intact():
    model = load(FIXTURE_DIRECTORY / "version-1.wsv")
    assert model.words == ["the", "café", "</s>"]
    assert model.vectors.tolist() == [[1, 2], [3, 4], [0, -0.5]]
    assert model.context.tolist() == [[2, 4], [6, 8], [0, -1]]
    assert model.frequencies.tolist() == [3, 2, 1]
    assert model.counts.matrix.toarray().tolist() == [[0, 3, 1], [3, 0, 0], [1, 0, 0]]
    assert (model.columns, model.info) == ({"kind": ["a", "b", "c"]}, {"method": "made up"})
    np.testing.assert_allclose(model.norms, [5**0.5, 5, 0.5], rtol=1e-6)


def test_version_1_tagger_loads_intact():
    prediction = load_tagger(FIXTURE_DIRECTORY / "version-1.wst").tag("Mr. Jordan visited Jordan today.")
    assert prediction.tags.get_names() == ["O", "B-PER", "O", "B-LOC", "O", "O"]


@pytest.mark.parametrize(("name", "read_file"), [("version-1.wsv", load), ("version-1.wst", load_tagger)])
def test_truncation_or_bit_flip_outside_padding_is_detected(tmp_path, name, read_file):
    data = (FIXTURE_DIRECTORY / name).read_bytes()
    path = tmp_path / name
    for index in np.random.default_rng(0).choice(np.flatnonzero(list(data)), 100):
        for damaged in (data[:index], data[:index] + bytes([data[index] ^ 4]) + data[index + 1 :]):
            path.unlink(missing_ok=True)
            path.write_bytes(damaged)
            with pytest.raises(InputError, match=name):
                read_file(path)


@pytest.mark.parametrize("new_keys", [{}, {"signature": "x"}])
def test_newer_version_asks_for_update(tmp_path, new_keys):
    with pytest.raises(InputError, match=r"newer wordscope.*Update"):
        load(write_header(tmp_path / "a.wsv", kind="vectors", version=3, **new_keys))


def test_wrong_file_kind_is_named_in_error():
    assert read_file_kind(FIXTURE_DIRECTORY / "version-1.wst") == "tagger"
    assert read_file_kind(__file__) is None
    with pytest.raises(InputError, match="tagger file, not a vectors file"):
        load(FIXTURE_DIRECTORY / "version-1.wst")


@pytest.mark.parametrize(
    ("overrides", "key"),
    [
        ({"extra": 1}, "extra"),
        ({"version": 0}, "version"),
        ({"version": "1"}, "version"),
        ({"arrays": {"empty": ENTRY | {"offset": -1}}}, "offset"),
        ({"arrays": {"empty": ENTRY | {"order": "F"}}}, "order"),
        ({"meta": {"window": "2"}}, "window"),
        ({"meta": {"window": 2, "window_size": 2}}, "window_size"),
        ({"meta": {}}, "window"),
    ],
)
def test_schema_violation_names_file_and_key(tmp_path, overrides, key):
    assert read_metadata(write_header(tmp_path / "valid")) == Metadata(2)
    with pytest.raises(InputError, match=rf"invalid is not a valid test file .*{key}"):
        read_metadata(write_header(tmp_path / "invalid", **overrides))


def test_metadata_round_trips_nan_surrogates_and_subclasses(tmp_path):
    info = {"loss": np.float64("nan"), "corpus\udce9": "caf\udce9.txt", "name": Message("text")}
    write_container(tmp_path / "a", TEST_FILE, encode_struct(Metadata(2, info)), {})
    loaded = read_metadata(tmp_path / "a").info
    assert math.isnan(loaded.pop("loss"))
    assert loaded == {"corpus\udce9": "caf\udce9.txt", "name": "text"}


@pytest.mark.parametrize(("version", "expected"), [(1, [1, 2]), (2, [2]), (3, [])])
def test_migrations_run_in_order_from_stored_version(tmp_path, version, expected):
    def create_migration(source_version):
        return lambda contents: contents.replace_parts(
            {"window": contents.meta["window"] + 1},
            {"log": encode_json_array([*contents.decode_json("log", list[int]), source_version])},
        )

    def read_parts(contents):
        return (
            contents.decode_meta(Metadata),
            contents.decode_json("log", list[int]),
            contents.get_array("data"),
        )

    migrations = [create_migration(1), create_migration(2)]
    arrays = {"log": encode_json_array([]), "data": np.arange(3)}
    write_container(tmp_path / "a", FileType("test", migrations[: version - 1]), {"window": version}, arrays)
    metadata, log, data = read_container(tmp_path / "a", FileType("test", migrations), read_parts)
    assert (metadata, log, data.tolist()) == (Metadata(3), expected, [0, 1, 2])


def test_row_limit_verifies_only_leading_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(container, "_BLOCK_BYTES", 1000)
    monkeypatch.setattr(container, "_JSON_ITEMS_PER_LINE", 7)
    save(model := make_random_embedding(), path := tmp_path / "a.wsv")
    assert load(path).words == model.words
    path.write_bytes(path.read_bytes().replace(model.vectors[100].tobytes(), bytes(4 * model.dimensions)))
    limited = load(path, limit=50)
    assert limited.words == model.words[:50]
    np.testing.assert_array_equal(limited.vectors, model.vectors[:50])
    with pytest.raises(InputError, match="damaged"):
        load(path, limit=101)


@pytest.mark.parametrize(
    ("value", "schema"),
    [
        ([], list[str]),
        ([[1], [], [2, [3]]], list[Any]),
        (["[", ",\n", "]", "\udce9"], list[str]),
        ({"a": [1]}, dict[str, list[int]]),
    ],
)
def test_json_array_round_trips(tmp_path, monkeypatch, value, schema):
    monkeypatch.setattr(container, "_JSON_ITEMS_PER_LINE", 1)
    write_container(path := tmp_path / "a", TEST_FILE, {}, {"value": encode_json_array(value)})
    assert read_container(path, TEST_FILE, lambda contents: contents.decode_json("value", schema)) == value


@pytest.mark.parametrize("value", [["a", 1], {"a": "b"}])
def test_json_array_of_wrong_type_is_rejected(tmp_path, value):
    write_container(path := tmp_path / "a", TEST_FILE, {}, {"words": encode_json_array(value)})
    with pytest.raises(InputError, match="not a valid test file"):
        read_container(path, TEST_FILE, lambda contents: contents.decode_json("words", list[str]))


@pytest.mark.parametrize("has_positional_read", {False, reading._HAS_POSITIONAL_READ})
def test_parallel_read_returns_aligned_read_only_arrays(tmp_path, monkeypatch, has_positional_read):
    monkeypatch.setattr(reading, "_HAS_POSITIONAL_READ", has_positional_read)
    monkeypatch.setattr(container, "_READ_BYTES", 999)
    save(model := make_random_embedding(), tmp_path / "a.wsv")
    vectors = load(tmp_path / "a.wsv").vectors
    np.testing.assert_array_equal(vectors, model.vectors)
    assert vectors.ctypes.data % 64 == 0
    assert not vectors.flags.writeable


def test_memory_check_counts_only_the_rows_to_read(tmp_path, monkeypatch):
    monkeypatch.setattr(container, "_BLOCK_BYTES", 1000)
    save(model := make_random_embedding(5000), path := tmp_path / "a.wsv")
    monkeypatch.setattr(memory, "_MIN_CHECKED_BYTES", 0)
    monkeypatch.setattr(memory, "_get_free_bytes", lambda: model.vectors.nbytes)
    assert len(load(path, limit=10)) == 10
    with pytest.raises(InputError, match=r"a\.wsv needs .* of memory"):
        load(path)


def test_declared_size_beyond_the_file_is_rejected_before_allocation(tmp_path):
    entry = ENTRY | {"shape": [10**15], "bytes": 4 * 10**15}
    with pytest.raises(InputError, match="truncated"):
        read_metadata(write_header(tmp_path / "a", arrays={"huge": entry}))
