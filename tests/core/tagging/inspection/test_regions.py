import numpy as np
import pytest

from tests.core.tagging.taggers import TRAINING_DATA, get_tagger
from wordscope.core import Cancelled, InputError, Progress
from wordscope.core.tagging.inspection.regions import PROJECTIONS, compute_decision_regions


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize("text", [TRAINING_DATA, "we met Anna Smith in Paris.", "in Paris"])
def test_grid_matches_classifier_predictions(projection, text):
    regions = compute_decision_regions(get_tagger(), text, projection)
    minimum, maximum = np.reshape(regions.bounds, (2, 2))
    for classifier in (regions.linear, regions.neural):
        x, y = ((regions.points - minimum) / (maximum - minimum) * len(classifier.grid)).astype(int).T
        assert np.mean(classifier.grid[y, x] == regions.labels) == pytest.approx(
            classifier.accuracy, abs=0.06
        )
    assert regions.neural.accuracy >= regions.linear.accuracy
    assert regions.neural.accuracy > 0.8
    # A linear classifier's regions are convex, so a grid row enters each at most once.
    assert all(np.count_nonzero(np.diff(row)) < len(regions.classes) for row in regions.linear.grid)


def test_regions_use_gold_tags():
    regions = compute_decision_regions(get_tagger(), TRAINING_DATA)
    gold = np.array([tag.split("-")[-1] for tag in TRAINING_DATA.gold.get_names()])
    assert (np.array(regions.classes)[regions.labels] == gold[regions.token_indices]).all()


@pytest.mark.parametrize("text", ["we left.", ""])
def test_regions_require_two_classes(text):
    with pytest.raises(InputError, match="two classes"):
        compute_decision_regions(get_tagger(), text)


def test_regions_are_cancellable():
    tagger = get_tagger()
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        compute_decision_regions(tagger, TRAINING_DATA.sentences, progress=progress)
