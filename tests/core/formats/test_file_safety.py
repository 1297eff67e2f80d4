"""An open model does not depend on its file, and saving replaces no unrelated file."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from tests.core.synthetic import make_random_embedding
from wordscope.core import InputError, load, load_tagger, save

MODEL = make_random_embedding(500)


def write_model(path):
    if path.suffix == ".npy":
        np.save(path, MODEL.vectors)
        path.with_name("words.txt").write_text("\n".join(MODEL.words))
    elif path.suffix == ".safetensors":
        save_file({"embeddings": np.ascontiguousarray(MODEL.vectors)}, path)
        path.with_name("vocab.json").write_text(json.dumps({w: row for row, w in enumerate(MODEL.words)}))
    else:
        save(MODEL, path)


@pytest.mark.parametrize("suffix", [".wsv", ".npy", ".npz", ".safetensors", ".parquet", ".bin"])
def test_open_model_survives_overwriting_and_deleting_its_file(tmp_path, suffix):
    write_model(path := tmp_path / f"model{suffix}")
    loaded = load(path)
    path.write_bytes(bytes(path.stat().st_size))
    path.unlink()
    np.testing.assert_array_equal(loaded.vectors, MODEL.vectors)


def test_open_model_and_tagger_can_replace_their_own_files(tmp_path):
    write_model(path := tmp_path / "model.wsv")
    loaded = load(path)
    save(loaded.limit_vocabulary(10), path)
    np.testing.assert_array_equal(loaded.vectors, MODEL.vectors)
    np.testing.assert_array_equal(load(path).vectors, MODEL.vectors[:10])

    path = Path(shutil.copy(Path(__file__).parents[2] / "files" / "version-1.wst", tmp_path))
    tagger = load_tagger(path)
    tagger.save(path)
    path.write_bytes(bytes(path.stat().st_size))
    assert tagger.tag("Mr. Jordan visited Jordan today.").tags.get_names()[1] == "B-PER"


def test_save_replaces_its_own_sidecar(tmp_path):
    save(MODEL, tmp_path / "emb.tsv")
    save(MODEL, tmp_path / "emb.vec")
    save(MODEL.limit_vocabulary(10), tmp_path / "emb.tsv")
    assert load(tmp_path / "emb.tsv").words == MODEL.words[:10]


@pytest.mark.parametrize("owner", ["none", "matrix", "both", "labeled_table"])
def test_save_keeps_a_foreign_sidecar(tmp_path, owner):
    if owner == "both":
        save(MODEL, tmp_path / "emb.tsv")
    if owner in ("matrix", "both"):
        np.save(tmp_path / "emb.npy", MODEL.vectors)
    if owner == "labeled_table":
        (tmp_path / "emb.tsv").write_text("ice\t0.1\t0.2\nsteam\t0.3\t0.4\n")
    (tmp_path / "emb_metadata.tsv").write_text("\n".join(MODEL.words))
    expected = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=r"would also replace emb_metadata\.tsv"):
        save(MODEL.limit_vocabulary(10), tmp_path / "emb.tsv")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == expected
