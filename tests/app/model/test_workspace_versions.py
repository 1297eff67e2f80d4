from pathlib import Path

import pytest

from wordscope import core
from wordscope.app.model.library import ReaderOptions
from wordscope.app.model.view import WordSet
from wordscope.app.model.workspace_file import WORKSPACE_FILE, read_workspace
from wordscope.core.io.container import FileType, write_container


def test_version_1_workspace_keeps_its_scenes_and_assets():
    contents = read_workspace(Path(__file__).parents[2] / "files" / "workspace-1.wsw")
    assert [(scene.name, scene.caption) for scene in contents.scenes] == [("One", "第一"), ("Two", "")]
    assert contents.scenes[1].view.panels.projection.zoom == (0, 1, 0, 2)
    assert list(contents.word_sets) == [WordSet("pets", ("cat", "dog"), 3)]
    assert [(source.name, source.options) for source in contents.sources] == [("big", ReaderOptions(limit=5))]
    values = {asset.kind: asset.value for asset in contents.packed_assets}
    assert values["vectors"]["dog"].tolist() == [0, 1]
    assert values["corpus"].token_count == 5
    assert values["labelled"].gold.get_names() == ["B-PER", "O"]
    assert values["tagger"].tag("cat dog").tags.get_names() == ["B-PER", "O"]


def test_newer_workspace_version_is_reported(tmp_path):
    newer_type = FileType("workspace", [*WORKSPACE_FILE.migrations, lambda contents: contents])
    write_container(tmp_path / "new.wsw", newer_type, {}, {})
    with pytest.raises(core.InputError, match="newer wordscope"):
        read_workspace(tmp_path / "new.wsw")
