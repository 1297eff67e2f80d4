import numpy as np
import pytest
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

from wordscope.core.tagging.data.scores import OUTCOMES, compare_entities
from wordscope.core.tagging.data.sentences import Sentences, Tags


def parse_tags(tag_lists):
    is_sentence_start = Sentences.from_token_lists(tag_lists).is_sentence_start
    return Tags.from_strings([tag for tags in tag_lists for tag in tags], is_sentence_start)


@pytest.mark.parametrize("prefixes", ["I", "BI", "BIES"])
@pytest.mark.parametrize("seed", range(3))
def test_scores_match_seqeval(prefixes, seed):
    rng = np.random.default_rng(seed)
    tags = [
        "O",
        "O",
        *(f"{prefix}-{name}" for prefix in prefixes for name in ("LOC", "PER", "creative-work")),
    ]
    gold = [rng.choice(tags, rng.integers(1, 9)).tolist() for _ in range(60)]
    predicted = [[tag if rng.random() < 0.7 else str(rng.choice(tags)) for tag in row] for row in gold]
    comparison = compare_entities(parse_tags(gold), parse_tags(predicted))
    report = classification_report(gold, predicted, output_dict=True)
    for name, score in [*comparison.scores_by_type.items(), ("micro avg", comparison.overall_score)]:
        expected = list(report[name].values())
        assert [score.precision, score.recall, score.f1, score.gold_count] == pytest.approx(expected)
    assert len(parse_tags(predicted).entities) == len(get_entities(predicted))


@pytest.mark.parametrize(
    ("gold", "predicted", "outcomes"),
    [
        ("B-LOC I-LOC", "B-LOC I-LOC", ["correct"]),
        ("B-LOC O", "O O", ["missed"]),
        ("O O", "O B-LOC", ["spurious"]),
        ("B-LOC O", "B-PER O", ["wrong type"]),
        ("B-LOC I-LOC", "B-LOC B-LOC", ["wrong boundary"] * 2),
        ("O O", "O O", []),
    ],
)
def test_comparison_classifies_outcomes(gold, predicted, outcomes):
    comparison = compare_entities(parse_tags([gold.split()]), parse_tags([predicted.split()]))
    assert [OUTCOMES[index] for index in comparison.outcomes] == outcomes
    assert comparison.confusion_matrix.sum() == len(outcomes)
    assert comparison.overall_score.f1 == (1 if outcomes == ["correct"] else 0)
