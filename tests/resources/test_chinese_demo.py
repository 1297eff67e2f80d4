import json
import re

import pytest

from wordscope import core, resources
from wordscope.app.cli import main


def run_json_command(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_vectors_have_counts_and_solve_the_capital_analogy():
    embedding = core.load(resources.CHINESE_VECTORS)
    assert core.analogy(embedding, "北京", "中国", "巴黎").matches[0].word == "法国"
    assert len(embedding.counts.vocabulary) >= 6000


@pytest.mark.parametrize(
    "annotated_text",
    [
        "总统[PER 华盛顿]看望了母亲。[ORG 联合国]的代表昨天抵达[LOC 华盛顿]。",
        "她在[ORG 北京大学]教书。",
    ],
)
def test_tagger_segments_and_tags_typed_text(annotated_text):
    tagger = core.load_tagger(resources.CHINESE_TAGGER)
    prediction = tagger.tag(re.sub(r"\[\w+ |\]", "", annotated_text))
    entities = [
        (tagger.types[type_index], "".join(prediction.sentences.get_tokens(slice(start, stop))))
        for start, stop, type_index in prediction.tags.entities
    ]
    assert entities == re.findall(r"\[(\w+) (.*?)\]", annotated_text)


def test_evaluate_uses_the_chinese_datasets(capsys):
    output = run_json_command(capsys, "evaluate", "--vectors", "demo:zh")
    assert output["analogy"]["skipped"] == output["similarity"]["skipped"] == 0
    assert output["analogy"]["accuracy"] > 0.6
    assert output["similarity"]["spearman"] > 0.75


def test_demo_names_apply_to_taggers_and_positional_vectors(capsys):
    assert run_json_command(capsys, "info", "demo:zh")["words"] == 40_000
    arguments = "ner", "evaluate", str(resources.CHINESE_SENTENCES), "--tagger", "demo:zh"
    assert run_json_command(capsys, *arguments)["f1"] > 0.8


def test_chinese_word_in_the_english_demo_names_the_option(capsys):
    assert main(["neighbors", "北京"]) == 1
    assert "--vectors demo:zh" in capsys.readouterr().err
