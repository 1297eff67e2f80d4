import json

import pytest

from wordscope.core import load, neighbors


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ("--window 1", [[0, 1, 0], [1, 0, 1], [0, 1, 0]]),
        ("--window 3", [[2, 2, 0], [2, 0, 1], [0, 1, 0]]),
        ("--window 2 --weighting ramped", [[0, 3, 0], [3, 0, 2], [0, 2, 0]]),
        ("--window 2 --weighting harmonic", [[0, 1.5, 0], [1.5, 0, 1], [0, 1, 0]]),
    ],
)
def test_count_applies_window_and_weighting(cli, options, counts):
    output = cli.get_json(f"count ice.txt --words Ice,cold,water {options}")
    assert output == {"words": ["ice", "cold", "water"], "counts": counts}


def test_count_warns_about_unknown_word(cli):
    status, stdout, stderr = cli.run_command("count ice.txt ice.txt --words ice,steam --json")
    assert (status, json.loads(stdout)["counts"]) == (0, [[4, 0], [0, 0]])
    assert "steam" in stderr


@pytest.mark.parametrize("method", ["skipgram", "cbow", "glove", "ppmi", "coals", "lsa"])
def test_train_learns_topics_reproducibly(cli, method):
    options = "--dim 4 --window 3 --epochs 10 --min-count 2 --threads 1 --seed 7"
    for name in ("first.wsv", "second.bin"):
        assert cli.run_command(f"train topics.txt --method {method} -o {name} {options}")[0] == 0
    embedding = load("first.wsv")
    assert embedding.vectors.shape == (40, 4)
    assert (embedding.vectors == load("second.bin").vectors).all()
    assert embedding.counts.words == embedding.words
    assert neighbors(embedding, "sea0")[0].word.startswith("sea")
