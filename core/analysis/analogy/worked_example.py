"""An analogy between four two-dimensional vectors, with every intermediate value."""

from collections.abc import Sequence
from dataclasses import dataclass

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.queries import Answer, analogy
from wordscope.core.utils.arrays import Floats, compute_row_norms, normalize_rows

EXAMPLE_WORDS = ("man", "woman", "king", "queen")
EXAMPLE_POINTS = ((1.0, 0.0), (0.0, 1.0), (0.9, 0.2), (0.05, 0.99))


@dataclass(frozen=True, eq=False)
class PlaneAnalogy:
    """Per-word arrays are in the order of the example's words."""

    answer: Answer
    input_vectors: Floats  # Normalized unless the query is raw.
    query_vector: Floats
    query_norm: float
    query_direction: Floats
    norms: Floats
    dot_products: Floats  # With `query_direction`.
    cosines: Floats


def solve_plane_analogy(
    points: Sequence[Sequence[float]] = EXAMPLE_POINTS,
    raw: bool = True,
    keep_inputs: bool = False,
    words: Sequence[str] = EXAMPLE_WORDS,
) -> PlaneAnalogy:
    """Solve man : woman :: king : ? with `points`, shape (4, 2), as the vectors of `words`."""
    embedding = Embedding.of(words, points)
    answer = analogy(embedding, words[0], words[1], words[2], raw=raw, keep_inputs=keep_inputs)
    query_vector = answer.query.vector
    direction = normalize_rows(query_vector)
    return PlaneAnalogy(
        answer,
        answer.query.get_vectors(list(range(len(words)))),
        query_vector,
        float(compute_row_norms(query_vector)),
        direction,
        embedding.norms,
        embedding.vectors @ direction,
        normalize_rows(embedding.vectors) @ direction,
    )
