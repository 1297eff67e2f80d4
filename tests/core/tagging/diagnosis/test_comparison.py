import numpy as np
import pytest
from scipy.stats import bootstrap

from tests.core.tagging.taggers import TRAINING_DATA, get_tagger, parse_dataset
from wordscope.core import Progress, compare_predictors
from wordscope.core.tagging.model.predictor import FilePredictor


def test_entities_are_fixed_broken_or_still_wrong():
    baseline = parse_dataset("a/B-X/O b/B-X c/B-X/B-X d/I-X/B-X e/B-X")
    data = parse_dataset("a/B-X b/B-X/O c/B-X/O d/I-X/O e/B-X")
    result = compare_predictors(data, FilePredictor(baseline))
    for pairs, expected in [(result.fixed, "a"), (result.broken, "b"), (result.still_wrong, "c d")]:
        ((baseline_row, row),) = pairs
        assert result.baseline.get_case(baseline_row).text == result.candidate.get_case(row).text == expected
    assert compare_predictors(data, None).p_value == 1


def test_bootstrap_matches_scipy():
    rng = np.random.default_rng(0)
    is_found = rng.random((2, 150)) < [[0.6], [0.68]]
    baseline, data = (
        parse_dataset("|".join("a/B-X" if value else "a/B-X/O" for value in row)) for row in is_found
    )

    def compute_difference(first, second, axis):
        first_f1, second_f1 = (2 * row.mean(axis) / (1 + row.mean(axis)) for row in (first, second))
        return second_f1 - first_f1

    expected = bootstrap(is_found, compute_difference, paired=True, method="percentile", rng=rng)
    differences = expected.bootstrap_distribution
    result = compare_predictors(data, FilePredictor(baseline))
    assert result.interval == pytest.approx(tuple(expected.confidence_interval), abs=0.006)
    assert result.p_value == pytest.approx(
        2 * min(np.mean(differences <= 0), np.mean(differences >= 0)), abs=0.03
    )


def test_one_vs_rest_tagger_restricts_both_scores():
    warnings = []
    baseline = get_tagger("linear", "concatenate", "LOC")
    result = compare_predictors(TRAINING_DATA, baseline, get_tagger(), Progress(on_note=warnings.append))
    assert result.score.gold_count == result.baseline_score.gold_count < len(TRAINING_DATA.gold.entities)
    assert [("only on LOC" in warning, "training" in warning) for warning in warnings] == [
        (True, False),
        (False, True),
    ]
