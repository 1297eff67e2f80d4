import gzip
import random
import zipfile

import pytest

from tests.core.tagging.data import layouts
from tests.core.tagging.data.layouts import ENTITIES, EXACT_LAYOUTS, list_entities, write_file
from wordscope.core import InputError, read_labelled
from wordscope.core.io.container import FileType, read_container, write_container
from wordscope.core.serialization import pack_asset, unpack_asset
from wordscope.core.tagging.data.patching import UnpatchableError
from wordscope.core.tagging.data.saving import FileChangedError, save_labelled

CONLL = EXACT_LAYOUTS["IOB1"](ENTITIES)


def apply_random_edit(data, entities, generator):
    """Return `data` and the reference list `entities` after the same edit. The first entity is kept."""
    start = generator.choice([3, 4, 5, 7, 8, 9, 10, 11, 12])
    stop = min(start + generator.randint(1, 3), start // 7 * 7 + 7)
    name = generator.choice(["PER", "LOC", "ORG"])
    action = generator.choice(["set", "retype", "move", "remove"]) if len(entities) > 1 else "set"
    if action == "set":
        data = data.set_entity(start, stop, name)
    else:
        old = generator.choice(entities[1:])
        entities = [entity for entity in entities if entity != old]
        if action == "remove":
            return data.remove_entity(old[0]), entities
        if action == "retype":
            start, stop = old[:2]
            data = data.retype_entity(old[1] - 1, name)
        else:
            name = old[2]
            data = data.move_entity(old[0], start, stop)
    return data, sorted([*(e for e in entities if e[1] <= start or e[0] >= stop), (start, stop, name)])


@pytest.mark.parametrize("layout", layouts.WRITABLE_LAYOUTS)
def test_saved_edits_change_only_their_tags(tmp_path, layout):
    format_file = layouts.WRITABLE_LAYOUTS[layout]
    generator = random.Random(layout)
    data = read_labelled(path := write_file(tmp_path, format_file(ENTITIES)))
    entities = ENTITIES
    for _ in range(6):
        for _ in range(2):
            data, entities = apply_random_edit(data, entities, generator)
        data = save_labelled(data)
        assert not data.has_unsaved_edits
        assert list_entities(read_labelled(path).gold) == entities
        if layout in EXACT_LAYOUTS:
            assert path.read_bytes().decode() == format_file(entities)


@pytest.mark.parametrize(
    "layout", ["doccano", "doccano with relations", "Prodigy", "Label Studio, minimal", "spaCy"]
)
def test_moved_span_updates_every_offset_and_nothing_else(tmp_path, layout):
    format_file = layouts.SPAN_LAYOUTS[layout]
    data = read_labelled(path := write_file(tmp_path, format_file(ENTITIES)))
    save_labelled(data.move_entity(0, 0, 2).remove_entity(9))
    assert path.read_text("utf-8") == format_file([(0, 2, "PER"), *ENTITIES[1:3], ENTITIES[4]])


@pytest.mark.parametrize(
    ("encoding", "codec", "mark"), [("cp1252", "cp1252", ""), ("utf-16", "utf-16-be", "\ufeff")]
)
def test_encoding_and_compression_are_kept(tmp_path, encoding, codec, mark):
    path = write_file(tmp_path, gzip.compress((mark + CONLL).encode(codec)), "a.conll.gz")
    save_labelled(read_labelled(path, encoding=encoding).retype_entity(9, "ORG"))
    assert gzip.decompress(path.read_bytes()) == (mark + CONLL.replace("Ada I-PER", "Ada I-ORG")).encode(
        codec
    )


@pytest.mark.parametrize("layout", layouts.READ_ONLY_LAYOUTS)
def test_unpatchable_file_is_kept_and_edits_save_as_conll(tmp_path, layout):
    content = layouts.READ_ONLY_LAYOUTS[layout](ENTITIES)
    data = read_labelled(path := write_file(tmp_path, content)).remove_entity(0)
    with pytest.raises(UnpatchableError):
        save_labelled(data)
    assert path.read_text("utf-8") == content
    saved = save_labelled(data, tmp_path / "copy.conll")
    loaded = read_labelled(tmp_path / "copy.conll")
    assert list_entities(loaded.gold) == ENTITIES[1:]
    assert loaded.line_numbers.tolist() == saved.line_numbers.tolist()


def test_adjacent_entities_are_not_merged_by_bare_labels(tmp_path):
    data = read_labelled(write_file(tmp_path, "Ada PER\nBo PER\nleft O\n"))
    with pytest.raises(UnpatchableError):
        save_labelled(data.move_entity(0, 0, 1).set_entity(1, 2, "PER"))


def test_archive_is_not_replaced(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.conll", "x O\n")
        archive.writestr("b.conll", CONLL)
    data = read_labelled(tmp_path / "a.zip", member="b.conll").remove_entity(9)
    with pytest.raises(InputError, match="archive"):
        save_labelled(data)
    save_labelled(data, tmp_path / "b.conll")
    assert (tmp_path / "b.conll").read_text("utf-8") == CONLL.replace("Ada I-PER", "Ada O")


def test_packed_edits_can_be_saved_and_detect_changed_file(tmp_path):
    data = read_labelled(path := write_file(tmp_path, CONLL)).remove_entity(9)
    file_type = FileType("workspace", ())
    write_container(tmp_path / "packed", file_type, *pack_asset("labelled", data))
    data = read_container(tmp_path / "packed", file_type, lambda contents: unpack_asset("labelled", contents))
    assert data.line_numbers[data.edited_tokens].tolist() == [11]
    write_file(tmp_path, changed := CONLL.replace("left", "quit"))
    with pytest.raises(FileChangedError):
        save_labelled(data)
    assert path.read_text("utf-8") == changed
    save_labelled(data, overwrite=True)
    assert path.read_text("utf-8") == CONLL.replace("Ada I-PER", "Ada O")


def test_invalid_edit_is_refused(tmp_path):
    data = read_labelled(write_file(tmp_path, CONLL))
    with pytest.raises(InputError, match="one sentence"):
        data.set_entity(6, 8, "PER")
    with pytest.raises(InputError, match="not in a gold entity"):
        data.remove_entity(3)


def test_entity_is_added_to_empty_spacy_annotations(tmp_path):
    content = '[["Ada left", {"entities": [[0, 3, "PER"]]}], ["Bo came", {}]]'
    save_labelled(read_labelled(path := write_file(tmp_path, content)).set_entity(2, 3, "PER"))
    assert path.read_text("utf-8") == content.replace("{}", '{"entities": [[0, 2, "PER"]]}')
