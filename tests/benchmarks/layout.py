"""The UMAP-style layout beside umap-learn, with the quality of both."""

from statistics import median

import numpy as np

from tests.benchmarks.measure import Row, time_call
from tests.benchmarks.peers import PeerProcess
from wordscope import core
from wordscope.core.analysis.projection.recall import compute_neighbor_recall
from wordscope.core.analysis.projection.umap import compute_umap
from wordscope.resources import DEMO_VECTORS

TRIPLET_COUNT = 20_000


def compute_triplet_accuracy(embedding, points):
    """Return the share of random (a, b, c) in which the map agrees on whether b or c is nearer to a."""
    triplets = np.random.default_rng(0).integers(len(embedding), size=(3, TRIPLET_COUNT))
    is_b_nearer = []
    for a, b, c in (embedding.get_unit_vectors(triplets), points[triplets]):
        is_b_nearer.append(np.linalg.norm(a - b, axis=1) < np.linalg.norm(a - c, axis=1))
    return np.mean(is_b_nearer[0] == is_b_nearer[1])


def format_quality(embedding, points):
    recall = compute_neighbor_recall(embedding, None, points, sample_size=2000).recall
    return f"{recall:.3f} / {compute_triplet_accuracy(embedding, points):.3f}"


def generate_manifold(word_count, dimensions):
    """Return noisy vectors on a curved 16-d manifold, whose neighbor graph is connected."""
    rng = np.random.default_rng(dimensions)
    latent = (
        rng.standard_normal((word_count, 16))
        + rng.standard_normal((200, 16))[rng.integers(200, size=word_count)]
    )
    vectors = np.tanh(latent @ rng.standard_normal((16, dimensions)) / 4)
    return core.Embedding.of(map(str, range(word_count)), vectors + 0.3 * rng.standard_normal(vectors.shape))


def measure_layout(name, embedding, peer, work_directory):
    points_path = work_directory / "peer-layout.npy"
    peer.send_embedding(embedding, work_directory)
    peer_seconds = peer.call_method("time_umap", points_path)
    runs = [time_call(compute_umap, embedding, None) for _ in range(3)]
    seconds = median(seconds for seconds, _ in runs)
    points = runs[0][1]
    peer_quality = format_quality(embedding, np.load(points_path))
    notes = f"{format_quality(embedding, points)}; umap-learn {peer_quality}"
    job = f"lay out {name}, {len(embedding):,} x {embedding.dimensions}"
    return Row(job, "Python", seconds, ("umap-learn", peer_seconds), notes=notes)


def run_benchmarks(inputs):
    glove = core.load(inputs.convert_glove(".wsv"))
    compute_umap(glove, np.arange(20_000))  # Compile the kernels.
    cases = [("GloVe", glove.limit_vocabulary(50_000)), ("the demo", core.load(DEMO_VECTORS))]
    for dimensions in (300, 768):
        cases.append(("a random manifold", generate_manifold(50_000, dimensions)))
    with PeerProcess() as peer:
        for name, embedding in [("GloVe", glove), *cases]:
            yield measure_layout(name, embedding, peer, inputs.work_directory)
