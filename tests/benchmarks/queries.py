"""Analogy queries and their evaluation."""

from statistics import median

import numpy as np

from tests.benchmarks.measure import Row, measure_command, measure_seconds, time_call
from tests.benchmarks.peers import PeerProcess, get_dataset_path
from wordscope import core


def benchmark_analogy(peer, model_name, embedding, method="add"):
    """Compare one analogy query with `peer`, to which `embedding` must already have been sent."""
    durations = []
    peer_durations = []
    indexing_seconds = measure_seconds(embedding.prepare)
    query_count = 15 if method == "add" else 5
    for a, b, c in np.random.default_rng(1).choice(embedding.words[:20_000], (query_count, 3)).tolist():
        seconds, answer = time_call(lambda a=a, b=b, c=c: core.analogy(embedding, a, b, c, method=method))
        peer_seconds, expected = peer.call_method("time_analogy", a, b, c, method)
        assert [match.word for match in answer.matches] == [word for word, _ in expected]
        assert np.allclose(
            [match.score for match in answer.matches], [score for _, score in expected], atol=1e-4
        )
        durations.append(seconds)
        peer_durations.append(peer_seconds)
    notes = "same words and scores"
    if indexing_seconds > 0.05:
        notes += f"; indexed once in {indexing_seconds:.1f} s"
    job = f"one analogy ({method}), {model_name}"
    return Row(job, "Python", median(durations), ("gensim", median(peer_durations)), notes=notes)


def run_benchmarks(inputs):
    glove_path = inputs.convert_glove(".wsv")
    glove = core.load(glove_path)
    with PeerProcess() as peer:
        peer.send_embedding(glove, inputs.work_directory)
        yield benchmark_analogy(peer, "GloVe", glove)
        yield benchmark_analogy(peer, "GloVe", glove, "mul")
        large_embedding = core.load(inputs.generate_vectors(2_000_000, 300))
        peer.send_embedding(large_embedding, inputs.work_directory)
        yield benchmark_analogy(peer, "2,000,000 x 300", large_embedding)
        del large_embedding
    measurement = measure_command("neighbors", "king", "--vectors", glove_path, repeat_count=5)
    yield measurement.to_row("neighbors, GloVe .wsv")
    questions_path = get_dataset_path("questions-words.txt")
    with PeerProcess() as peer:
        peer.send_embedding(glove, inputs.work_directory)
        peer_seconds, peer_accuracy = peer.call_method("time_evaluation", questions_path, 30_000)
    seconds, scores = time_call(
        lambda: core.evaluate_analogies(glove, core.read_questions(questions_path), 30_000)
    )
    notes = f"accuracy {scores.accuracy:.4f}; gensim {peer_accuracy:.4f}"
    yield Row(
        "Google analogies, GloVe's top 30,000", "Python", seconds, ("gensim", peer_seconds), notes=notes
    )
