import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from wordscope import core

VECTORS = np.eye(6)[np.arange(120) % 3] + 0.05 * np.random.default_rng(0).normal(size=(120, 6))


@pytest.fixture
def embedding(cli):
    embedding = core.Embedding.of([f"w{row}" for row in range(120)], VECTORS)
    core.save(replace(embedding, columns={"x": np.arange(120), "kind": ["a", "b"] * 60}), "items.wsv")
    return embedding


def read_columns(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {name: values for name, *values in zip(*csv.reader(file), strict=True)}


@pytest.mark.parametrize("options", ["", "--layout svd"])
def test_map_writes_each_word_with_its_cluster_and_metadata(cli, embedding, options):
    assert cli.run_command(f"map -o out.csv --vectors items.wsv --clusters 3 {options}")[0] == 0
    columns = read_columns("out.csv")
    assert list(columns) == ["word", "x", "y", "cluster", "x (metadata)", "kind"]
    assert columns["word"] == embedding.words
    assert columns["x (metadata)"] == list(map(str, range(120)))
    assert len(set(columns["cluster"])) == 3
    assert columns["cluster"] == columns["cluster"][:3] * 40
    points = np.array([columns["x"], columns["y"]], float).T
    assert np.allclose(points, core.project(embedding).points, atol=1e-5) == bool(options)


def test_map_does_not_replace_its_input(cli, embedding):
    status, _, stderr = cli.run_command("map -o items.wsv --vectors items.wsv")
    assert status == 1
    assert "is an input" in stderr


def test_map_does_not_write_csv_over_another_format(cli, embedding):
    status, _, stderr = cli.run_command("map -o items.wsv")
    assert status == 1
    assert "must end in .csv" in stderr
    assert core.load("items.wsv").words == embedding.words
