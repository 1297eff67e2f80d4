from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from tests.core.tagging.taggers import MODELS, get_tagger
from wordscope.core import Tagger, explain
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.model.features import Lexicon
from wordscope.core.tagging.model.network import Network
from wordscope.core.tagging.model.tagger import combine_windows
from wordscope.core.tagging.model.training import TaggerSettings
from wordscope.core.vocabulary import Vocabulary

COMBINATIONS = TaggerSettings.get_options()["combine"].choices
TOKENS = st.sampled_from(["Jordan", "in", "Mr.", "Oslo-Lima", "1984", "中", "", "."]) | st.text(max_size=4)


def test_explanation_matches_worked_example():
    vectors = np.array([(0.2, 0.1, 0.5), (0.8, 0.9, 0.3), (0.1, 0.3, 0.2)])
    network = Network((9, 1), np.array([0.1, 0.2, -0.1, 0.5, 0.4, 0.3, 0.0, 0.1, 0.2, 0.1]))
    lexicon = Lexicon(Vocabulary(["in", "Paris", "are"]), vectors)
    tagger = Tagger(lexicon, network, ("LOC",), radius=1, feature_set="vectors")
    prediction = tagger.tag("in Paris are")
    explanation = explain(tagger, prediction, 1)
    assert_allclose(explanation.contributions[:, 1], [-0.01, 0.85, 0.07], atol=1e-6)
    assert_allclose([explanation.baseline[1], explanation.logits[1]], [0.1, 1.01], atol=1e-6)
    assert_allclose([explanation.probabilities[1], prediction.confidence[1]], 0.733, atol=5e-4)
    assert explanation.compute_loss(1) == pytest.approx(-np.log(0.733), abs=1e-3)


@pytest.mark.parametrize(("model", "combine", "target"), list(product(MODELS, COMBINATIONS, [None, "LOC"])))
@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(TOKENS, min_size=1, max_size=6), min_size=1, max_size=3))
def test_baseline_and_contributions_sum_to_logits(model, combine, target, sentences):
    tagger = get_tagger(model, combine, target)
    prediction = tagger.tag(Sentences.from_token_lists(sentences))
    inputs = combine_windows(prediction.windows.table[prediction.windows.rows], combine)
    windows = [[None, None, *row, None, None][i : i + 5] for row in sentences for i in range(len(row))]
    for index, expected in enumerate(tagger.network.compute_logits(inputs)):
        explanation = explain(tagger, prediction, index)
        assert explanation.window == windows[index]
        assert_allclose(explanation.baseline + explanation.contributions.sum(axis=0), expected, atol=1e-4)
        assert_allclose(explanation.probabilities, np.exp(prediction.log_probabilities[index]), atol=1e-4)
        margin = explanation.decompose_logit(1, contrast_class=0)
        assert margin.baseline + margin.terms.sum() == pytest.approx(expected[1] - expected[0], abs=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_logit_margin_equals_log_odds(model):
    tagger = get_tagger(model)
    prediction = tagger.tag("Mr. Jordan visited")
    person = tagger.find_class_index("B-PER")
    location = tagger.find_class_index("B-LOC")
    margin = explain(tagger, prediction, 1).decompose_logit(person, contrast_class=location)
    log_probabilities = prediction.log_probabilities[1]
    assert margin.total == pytest.approx(log_probabilities[person] - log_probabilities[location], abs=1e-4)
    assert_allclose(np.diff(margin.cumulative_totals), margin.contributions)
    assert margin.find_top_features(1)[0] == np.abs(margin.terms[1]).argmax()
