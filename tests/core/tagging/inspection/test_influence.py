from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.core.tagging.taggers import MODELS, TRAINING_DATA, get_tagger
from wordscope.core import Cancelled, InputError, Progress, explain
from wordscope.core.tagging.inspection.influence import compute_influence


@pytest.mark.parametrize("combine", ["concatenate", "average"])
def test_linear_contributions_equal_margin_change_on_replacement(combine):
    tagger = get_tagger("linear", combine)
    influence = compute_influence(tagger, TRAINING_DATA.sentences)
    contributions = dict(zip(influence.words[1], influence.contributions[1], strict=True))
    met, visited = (explain(tagger, tagger.tag(f"we {verb} Jordan"), 2).logits for verb in ("met", "visited"))
    change = met - visited
    expected = [change[index] - np.delete(change, index).mean() for index in range(len(change))]
    assert_allclose(contributions["met"] - contributions["visited"], expected, atol=1e-4)


@pytest.mark.parametrize(("model", "sentences"), list(product(MODELS, [TRAINING_DATA.sentences, None])))
def test_top_words_reflect_training_data(model, sentences):
    tagger = get_tagger(model)
    influence = compute_influence(tagger, sentences)
    location = tagger.find_class_index("B-LOC")
    assert influence.find_top_words(1, location)[0][0] in ("in", "visited")
    assert influence.find_top_words(2, tagger.find_class_index("I-PER"))[0][0] == "Smith"
    assert max(value for _, value in influence.find_top_words(2, location, negative=True)) < 0
    assert influence.position_fractions.sum() == pytest.approx(1)


def test_position_with_zero_weights_has_no_importance():
    network = get_tagger().network
    tagger = replace(get_tagger(), network=replace(network, parameters=network.parameters.copy()))
    tagger.position_weights[4] = 0
    fractions = compute_influence(tagger, TRAINING_DATA.sentences).position_fractions
    assert (fractions > 0).tolist() == [True, True, True, True, False]


def test_influence_accepts_one_token_and_rejects_empty_text():
    tagger = get_tagger("neural")
    assert compute_influence(tagger, tagger.split_text("Paris")).find_top_words(0, 1) == []
    with pytest.raises(InputError, match="no text"):
        compute_influence(tagger, tagger.split_text(""))


def test_influence_is_cancellable():
    tagger = get_tagger()
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        compute_influence(tagger, TRAINING_DATA.sentences, progress)
