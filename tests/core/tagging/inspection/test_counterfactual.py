import pytest

from tests.core.tagging.taggers import MODELS, get_tagger
from wordscope.core import explain
from wordscope.core.tagging.inspection.counterfactual import compute_counterfactual, suggest_replacements

TEXT = "we left.\nwe met Anna Smith in Jordan."


@pytest.mark.parametrize("model", MODELS)
def test_multi_token_replacement_shifts_later_indices(model):
    tagger = get_tagger(model)
    counterfactual = compute_counterfactual(tagger, tagger.split_text(TEXT), 5, "Mr. Boris")
    assert counterfactual.after.sentences.get_tokens(slice(2, 5)) == ["Mr.", "Boris", "Smith"]
    assert [counterfactual.map_index(index) for index in (1, 2, 3)] == [1, 2, 4]


@pytest.mark.parametrize("model", MODELS)
def test_context_replacement_changes_tag(model):
    tagger = get_tagger(model)
    counterfactual = compute_counterfactual(tagger, tagger.split_text("Mr. Jordan"), 0, "in")
    assert counterfactual.before.tags.get_names() == ["O", "B-PER"]
    assert counterfactual.after.tags.get_names() == ["O", "B-LOC"]


@pytest.mark.parametrize("model", MODELS)
def test_masked_token_contributes_zero(model):
    tagger = get_tagger(model)
    explanation = explain(tagger, compute_counterfactual(tagger, tagger.split_text(TEXT), 7).after, 5)
    assert explanation.window == ["Smith", "", "Jordan", ".", None]
    assert not explanation.contributions[1].any()


def test_suggestions_preserve_capitalization():
    tagger = get_tagger()
    words = suggest_replacements(tagger, "Paris", 5)
    assert len(words) == 5
    assert all(word[0].isupper() and word != "Paris" for word in words)
    assert suggest_replacements(tagger, "zzz") == suggest_replacements(tagger, "") == []
