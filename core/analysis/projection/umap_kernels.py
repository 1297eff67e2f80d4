"""The graph construction and the gradient step of the UMAP-style layout."""

import numpy as np

from wordscope.core.kernels.jit import inline, kernel
from wordscope.core.kernels.rows import draw_random_bits, scale_to_range
from wordscope.core.kernels.simd import LANES, broadcast_scalar, load_vector, reduce_sum
from wordscope.core.utils.arrays import Array, Floats, Ints

NEGATIVE_COUNT = 32  # A multiple of every `LANES`.
_MIN_SQUARED_DISTANCE = 0.01
_MAX_STEP = 2.0


@kernel
def symmetrize_graph(neighbors: Ints, rank_weights: Floats) -> tuple[Ints, Ints, Floats]:
    """Return the CSR offsets, targets and weights of `neighbors` plus its transpose."""
    node_count, neighbor_count = neighbors.shape
    offsets = np.zeros(node_count + 1, np.int64)
    for node in range(node_count):
        for rank in range(neighbor_count):
            offsets[neighbors[node, rank] + 1] += 1
    for node in range(node_count):
        offsets[node + 1] += offsets[node] + neighbor_count
    targets = np.empty(offsets[-1], np.int32)
    weights = np.empty(offsets[-1], np.float32)
    next_edges = offsets[:-1].copy()
    for node in range(node_count):
        for rank in range(neighbor_count):
            neighbor = neighbors[node, rank]
            for source, target in ((node, np.int64(neighbor)), (np.int64(neighbor), node)):
                targets[next_edges[source]] = target
                weights[next_edges[source]] = rank_weights[rank]
                next_edges[source] += 1
    return offsets, targets, weights


@inline
def _clip_step(step: float) -> float:
    return min(max(step, -_MAX_STEP), _MAX_STEP)


@kernel
def move_points(
    points: Floats,
    new_points: Floats,
    start: int,
    stop: int,
    graph: tuple[Ints, Ints, Floats],
    negatives: Floats,
    attraction: float,
    repulsion: float,
    scale: float,
    random_state: Array,
) -> None:
    """Write one gradient step of nodes `start:stop`, times `scale`, to `new_points`.

    Similarity on the map is 1 / (1 + d²). Each node is attracted along its edges, and repelled by a random
    run of columns of `negatives`, a shuffled sample of the points with shape (2, samples). Nothing that
    another chunk writes is read, so the result does not depend on the threads.
    """
    offsets, targets, weights = graph
    one = broadcast_scalar(1)
    min_distance = broadcast_scalar(_MIN_SQUARED_DISTANCE)
    sample_count = negatives.shape[1]
    for node in range(start, stop):
        x = points[node, 0]
        y = points[node, 1]
        attraction_x = attraction_y = stiffness = np.float32(0)
        for edge in range(np.uint64(offsets[node]), np.uint64(offsets[node + 1])):
            target = np.uint32(targets[edge])
            dx = points[target, 0] - x
            dy = points[target, 1] - y
            coefficient = weights[edge] / (np.float32(1) + dx * dx + dy * dy)
            attraction_x += coefficient * dx
            attraction_y += coefficient * dy
            stiffness += coefficient
        repulsion_x = repulsion_y = broadcast_scalar(0)
        first = scale_to_range(draw_random_bits(random_state), sample_count - NEGATIVE_COUNT + 1)
        for column in range(first, first + NEGATIVE_COUNT, LANES):
            dxs = broadcast_scalar(x) - load_vector(negatives, column)
            dys = broadcast_scalar(y) - load_vector(negatives, sample_count + column)
            squares = dxs * dxs + dys * dys
            coefficients = one / ((min_distance + squares) * (one + squares))
            repulsion_x += coefficients * dxs
            repulsion_y += coefficients * dys
        step_x = attraction * attraction_x + _clip_step(repulsion * reduce_sum(repulsion_x))
        step_y = attraction * attraction_y + _clip_step(repulsion * reduce_sum(repulsion_y))
        # The attraction is integrated implicitly, so that a node of high degree cannot overshoot.
        damping = 1 / (1 + attraction * stiffness)
        new_points[node, 0] = (x + damping * step_x) * scale
        new_points[node, 1] = (y + damping * step_y) * scale
