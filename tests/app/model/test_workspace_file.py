"""Workspace files of release 1 open whole, and the schema rejects what it does not know."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import msgspec
import pytest

from wordscope.app.model.view import PanelKey, PanelStates, View
from wordscope.app.model.workspace_file import (
    WORKSPACE_FILE,
    WorkspaceContents,
    read_workspace,
    write_workspace,
)
from wordscope.app.panels.registry import PANELS
from wordscope.core.errors import InputError
from wordscope.core.io.container import encode_json_array, read_container, write_container
from wordscope.core.progress import Progress

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "files" / "format-1"
EXPECTED = json.loads((FIXTURE_DIRECTORY / "expected.json").read_text("utf-8"))
WORKSPACE_NAMES = [name for name in EXPECTED if name.endswith(".wsw")]


def assert_contains(actual, expected, path=""):
    """Assert that `actual` has each value of `expected`, which may store an object as a list of pairs."""
    if isinstance(actual, dict):
        for key, value in dict(expected).items():
            assert_contains(actual[key], value, f"{path}.{key}")
    elif isinstance(actual, list | tuple):
        assert len(actual) == len(expected), path
        for index, (actual_item, expected_item) in enumerate(zip(actual, expected, strict=True)):
            assert_contains(actual_item, expected_item, f"{path}[{index}]")
    else:
        assert actual == expected or (actual is None and expected == []), path


@pytest.mark.parametrize("name", WORKSPACE_NAMES)
def test_release_1_workspace_keeps_every_field(name):
    expected = EXPECTED[name]["loaded"]
    contents = read_workspace(FIXTURE_DIRECTORY / name)
    assert_contains(msgspec.to_builtins(contents.view), expected["view"])
    assert_contains(msgspec.to_builtins(contents.scenes), expected["scenes"])
    assert_contains(msgspec.to_builtins(contents.word_sets), expected["sets"])
    expected_notes = {key: value for key, value in (expected["notes"] or {}).items() if value}
    assert_contains(msgspec.to_builtins(contents.notes), expected_notes)
    assert [(asset.kind, asset.name) for asset in contents.packed_assets] == [
        (asset["kind"], asset["name"]) for asset in expected["packed"]
    ]
    for source, expected_source in zip(contents.sources, expected["references"], strict=True):
        assert (source.kind, source.name) == (expected_source["kind"], expected_source["name"])
        expected_options = dict(expected_source["options"])
        if "words" in expected_options:  # The word list has moved with the workspace.
            expected_options["words"] = str(FIXTURE_DIRECTORY.resolve() / "inputs" / "row-names.txt")
        assert source.options.to_keywords() == expected_options
        assert source.paths == tuple(FIXTURE_DIRECTORY.resolve() / path for path in expected_source["paths"])


def test_release_1_fixture_covers_every_panel():
    stored_panels = EXPECTED["workspace.wsw"]["loaded"]["view"]["panels"]
    panels = read_workspace(FIXTURE_DIRECTORY / "workspace.wsw").view.panels
    assert len(stored_panels) == 21
    assert [key for key in stored_panels if getattr(panels, key) == getattr(PanelStates(), key)] == []


def test_panel_keys_states_and_registry_agree():
    assert set(PANELS) == set(get_args(PanelKey.__value__)) == set(PanelStates.__struct_fields__)


def test_saving_and_reading_changes_nothing(tmp_path):
    contents = read_workspace(FIXTURE_DIRECTORY / "workspace.wsw")
    write_workspace(contents, tmp_path / "copy.wsw", Progress())
    copy = read_workspace(tmp_path / "copy.wsw")
    assert replace(copy, packed_assets=()) == replace(contents, packed_assets=())
    assert [asset.name for asset in copy.packed_assets] == [asset.name for asset in contents.packed_assets]


@pytest.mark.parametrize(
    ("key", "value", "expected_message"),
    [("walks", 50, "unknown field `walks`"), ("walked", "50", "Expected `int`"), ("method", "sub", "'sub'")],
)
def test_unknown_key_or_wrong_type_is_an_error(tmp_path, key, value, expected_message):
    path = tmp_path / "edited.wsw"
    write_workspace(WorkspaceContents(View()), path, Progress())
    document = read_container(path, WORKSPACE_FILE, lambda file: file.decode_json("contents", dict[str, Any]))
    document["view"]["panels"]["analogy"] = {key: value}
    write_container(path, WORKSPACE_FILE, {"packed": []}, {"contents": encode_json_array(document)})
    with pytest.raises(InputError, match=expected_message):
        read_workspace(path)
