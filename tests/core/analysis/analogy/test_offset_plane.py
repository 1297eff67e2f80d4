import numpy as np
import pytest

from tests.references import load_embedding
from wordscope.core import analogy
from wordscope.core.analysis.analogy.offset_plane import compute_offset_plane, place_ranked_words


@pytest.mark.parametrize(
    ("method", "raw"), [("add", False), ("euclidean", True), ("add", True), ("mul", False)]
)
def test_distances_from_query_follow_ranking(method, raw):
    embedding = load_embedding("random")
    for words in np.random.default_rng(0).choice(embedding.words, (20, 3), replace=False).tolist():
        answer = analogy(embedding, *words, method=method, raw=raw)
        plane = compute_offset_plane(answer.query)
        positions = place_ranked_words(plane, answer, 5)
        assert len(positions) == 5
        query, *input_positions = plane.project_vectors(answer.query.vector, plane.a, plane.b, plane.c)
        if method == "euclidean" or (method, raw) == ("add", False):
            positions |= dict(zip(words, input_positions, strict=True))
        distances = [np.hypot(*(positions[m.word] - query)) for m in answer.merged() if m.word in positions]
        assert distances == sorted(distances)
