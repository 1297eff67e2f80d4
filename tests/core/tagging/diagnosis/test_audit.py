import numpy as np
import pytest

from tests.core.tagging.taggers import EMBEDDING, TRAINING_DATA, parse_dataset
from wordscope.core import Cancelled, InputError, Progress, audit_labels
from wordscope.core.tagging.diagnosis.audit import rank_label_issues


def test_planted_errors_rank_first_and_suggestions_restore_them():
    entities = TRAINING_DATA.gold.entities.tolist()
    retyped, removed = entities[3], entities[40]
    truncated = next(entity for entity in entities[60:] if entity[1] - entity[0] == 2)
    data = TRAINING_DATA.retype_entity(retyped[0], TRAINING_DATA.gold.types[1 - retyped[2]])
    data = data.remove_entity(removed[0]).move_entity(truncated[0], truncated[0], truncated[0] + 1)
    issues = audit_labels(data, EMBEDDING)[:3]
    assert {issue.span.start for issue in issues} == {retyped[0], removed[0], truncated[0]}
    for issue in issues:
        data = issue.apply_suggestion(data)
    assert data.gold.get_names() == TRAINING_DATA.gold.get_names()


def test_audit_rejects_tiny_data_and_is_cancellable():
    with pytest.raises(InputError, match="at least 4 sentences with entities, got 1"):
        audit_labels(parse_dataset("Anna/B-PER | we left"), EMBEDDING)
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        audit_labels(TRAINING_DATA, EMBEDDING, progress)


def test_ranking_uses_log_odds_and_other_annotations():
    data = parse_dataset("Bath/B-PER | Bath/B-PER | Anna/B-PER | York/B-PER | York/B-LOC | Kent/B-PER")
    logits = np.full((6, 5), -30, np.float32)
    logits[:, data.gold.names.index("B-LOC")] = 0
    logits[:, data.gold.names.index("B-PER")] = [-8, -8, -8, -8, -8, -16]
    issues = rank_label_issues(data, logits)
    assert [issue.text for issue in issues] == ["Kent", "York", "Anna", "Bath", "Bath"]
    assert 0.5 < issues[-1].score < issues[0].score < 1
