"""The plane that contains a query's offset vector and its base term."""

from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.projection.linear import Axes, create_parallelogram_axes
from wordscope.core.embedding.queries import Answer, Query
from wordscope.core.embedding.ranking import Match
from wordscope.core.utils.arrays import Floats, compute_row_norms

# Clockwise from the upper right, since the inputs are to the left of the query.
_CANDIDATE_ANGLES = np.radians(np.arange(24, -320, -16))
_MIN_INPUT_ANGLE = np.radians(18)


@dataclass(frozen=True, eq=False)
class OffsetPlane:
    """A query as `b - a + c`: `c` is its last term; `a` and `b` sum the other negative and positive terms."""

    a: Floats
    b: Floats
    c: Floats
    axes: Axes

    @property
    def offset(self) -> Floats:
        return self.b - self.a

    def project_vectors(self, *vectors: Floats) -> Floats:
        """Return the coordinates of `vectors`, shape (vectors, 2)."""
        return self.axes.project_vectors(np.array(vectors))


def compute_offset_plane(query: Query) -> OffsetPlane:
    """Return the plane in which the parallelogram of `query` has no distortion."""
    weights = query.weights[:-1]
    vectors = query.input_vectors[:-1]
    a = -weights.clip(max=0) @ vectors
    b = weights.clip(0) @ vectors
    c = query.weights[-1] * query.input_vectors[-1]
    return OffsetPlane(a, b, c, create_parallelogram_axes(a, b, c))


def place_ranked_words(plane: OffsetPlane, answer: Answer, count: int) -> dict[str, Floats]:
    """Return 2-D positions for the first `count` matches that are not inputs, in the coordinates of `plane`.

    A projection would understate the distances, so each word is at its distance from the query in the full
    space, in a direction that is free of other words. Where the method does not rank by that distance, the
    distances are interpolated from the scores, so that their order is always that of the ranking.
    """
    query = answer.query
    input_words = [term.word for term in query.terms]
    matches = [match for match in answer.matches if match.word not in input_words][:count]
    center, *corners = plane.project_vectors(query.vector, plane.a, plane.b, plane.c)
    get_row = query.embedding.vocabulary.get_row
    radii = compute_row_norms(query.get_vectors([get_row(match.word) for match in matches]) - query.vector)
    if matches and (query.method == "mul" or (query.raw and query.method == "add")):
        input_radii = compute_row_norms(query.input_vectors - query.vector)
        radii = _interpolate_radii(answer, dict(zip(input_words, input_radii.tolist(), strict=True)), matches)
    offsets = [corner - center for corner in corners]
    occupied_angles = [np.arctan2(y, x) for x, y in offsets if np.hypot(x, y) > 1e-6]
    angles = [
        angle
        for angle in _CANDIDATE_ANGLES
        if all(np.cos(angle - other) < np.cos(_MIN_INPUT_ANGLE) for other in occupied_angles)
    ]
    return {
        match.word: center + radius * np.array([np.cos(angle), np.sin(angle)])
        for match, radius, angle in zip(matches, radii, angles, strict=False)
    }


def _interpolate_radii(answer: Answer, input_radii: dict[str, float], matches: list[Match]) -> Floats:
    """Return a decreasing function of the score of each of `matches` that passes through the inputs."""
    inputs = [match for match in answer.merged() if match.word in input_radii]
    scores = sorted(match.score for match in inputs)
    radii = sorted((input_radii[match.word] for match in inputs), reverse=True)
    match_scores = [match.score for match in matches]
    all_scores = scores + match_scores
    margin = 0.05 * (max(all_scores) - min(all_scores)) + 1e-9
    scale = max(input_radii.values()) or 1
    scores = [min(all_scores) - margin, *scores, max(all_scores) + margin]
    radii = [1.4 * scale, *radii, 0.5 * min(radii, default=scale)]
    return np.asarray(np.interp(match_scores, scores, radii))
