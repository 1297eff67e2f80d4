import numpy as np
import pytest

from tests.app.cli.helpers import EMBEDDING
from tests.references import GENSIM_RESULTS
from wordscope.core import Embedding, save, weat

RANKINGS = GENSIM_RESULTS["w1_w2_w3"]


def build_expected_results(matches):
    return [{"word": word, "score": pytest.approx(score, rel=1e-4)} for word, score in matches]


def test_neighbors_match_gensim(cli):
    expected = build_expected_results(RANKINGS["neighbors_of_a"][:3])
    assert cli.get_json("neighbors W1 --vectors model.vec --top 3") == {"results": expected}


def test_analogy_defaults_to_demo_vectors(cli):
    assert "queen" in [match["word"] for match in cli.get_json("analogy man woman king --top 3")["results"]]


def test_analogy_methods_match_references(cli):
    command = "analogy w1 w2 w3 --vectors model.wsv"
    a, b, c = EMBEDDING.vectors[1:4]
    output = cli.get_json(command)
    assert output["results"] == build_expected_results(RANKINGS["3cosadd"])
    unit_vectors = np.array(GENSIM_RESULTS["unit_vectors_w0_to_w6"])
    assert output["offset"] == pytest.approx(unit_vectors[2] - unit_vectors[1], abs=1e-6)
    assert cli.get_json(f"{command} --method mul")["results"] == build_expected_results(RANKINGS["3cosmul"])
    output = cli.get_json(f"{command} --raw --keep-inputs")
    assert output["results"] == build_expected_results(RANKINGS["raw_analogy"])
    assert output["query"] == pytest.approx(b - a + c, abs=1e-5)
    distances = np.linalg.norm(EMBEDDING.vectors - (b - a + c), axis=1)
    expected = build_expected_results([(EMBEDDING.words[distances.argmin()], distances.min())])
    assert cli.get_json(f"{command} --method euclidean --keep-inputs --top 1")["results"] == expected


def test_ask_matches_gensim(cli):
    output = cli.get_json("ask 'w3 - w1 + w2' --vectors model.wsv")
    assert output["results"] == build_expected_results(RANKINGS["3cosadd"])


def test_senses_are_sorted_by_weight(cli):
    senses = cli.get_json("senses w1 --vectors model.wsv")["senses"]
    weights = [sense["weight"] for sense in senses]
    assert weights == sorted(weights, reverse=True)
    assert weights[-1] > 0
    assert all(set() < set(sense["words"]) <= set(EMBEDDING.words) for sense in senses)


def test_output_escapes_control_characters(cli):
    words = ["a", "-lrb-", "中文", "\x1b[2J"]
    save(Embedding.of(words, EMBEDDING.vectors[:4]), "special.wsv")
    matches = cli.get_json("neighbors a --vectors special.wsv")["results"]
    assert {match["word"] for match in matches} == set(words[1:])
    status, stdout, _ = cli.run_command("neighbors --vectors special.wsv -- -lrb-")
    assert status == 0
    assert "中文" in stdout
    assert "\x1b" not in stdout


def test_similarity_reports_substituted_spelling(cli):
    first, second = EMBEDDING.get_unit_vectors([1, 2])
    command = "similarity W1 w2 --vectors model.vec"
    assert cli.get_json(command) == {"cosine": pytest.approx(first @ second, abs=1e-4)}
    assert cli.run_command(command)[2] == "Using “w1” for “W1”.\n"


def test_bias_matches_python_api(cli):
    expected = weat(EMBEDDING, ["w1", "w2", "w3"], ["w4", "w5"], ["w6", "w7"], ["w8"])
    value = cli.get_json("bias --targets w1,w2,w3 w4,w5 --attributes w6,w7 w8 --vectors model.wsv")
    assert value == {"effect_size": pytest.approx(expected.effect_size), "p_value": expected.p_value}
