"""Whole `wordscope train` processes on two threads. A peer's time excludes its imports and saving."""

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer

from tests.benchmarks.measure import measure_command, time_call
from tests.benchmarks.peers import PeerProcess, call_peer, get_dataset_path
from wordscope import core

CORPUS_NAME = "17 million words"


def evaluate_quality(embedding):
    """Return the analogy accuracy and the WordSim-353 correlation as text."""
    questions = core.read_questions(get_dataset_path("questions-words.txt"))
    analogies = core.evaluate_analogies(embedding, questions, 30_000)
    similarity = core.evaluate_similarity(embedding, core.read_pairs(get_dataset_path("wordsim353.tsv")))
    return f"{analogies.accuracy:.3f} / {similarity.spearman:.3f}"


def measure_training(inputs, corpus_path, method, **settings):
    """Return the `CommandMeasurement` and the trained embedding."""
    output_path = inputs.work_directory / "trained.wsv"
    options = ["--method", method, "-o", output_path, "--threads", 2, "--split", "spaces"]
    for name, value in settings.items():
        options += f"--{name.replace('_', '-')}", value
    measure_command("train", inputs.tokenize_corpus(2, 3000), *options)  # Fill numba's cache.
    return measure_command("train", corpus_path, *options), core.load(output_path)


def train_peer(inputs, method_name, *arguments):
    """Return the training time in seconds and the embedding from `PeerWorker.<method_name>`."""
    with PeerProcess() as peer:
        return peer.call_method(method_name, *arguments), peer.receive_embedding(inputs.work_directory)


def benchmark_word2vec(inputs, corpus_path, corpus_name, method, dimensions=100):
    settings = {"window": 5, "sample": 1e-4, "min_count": 5, "epochs": 5}
    method_options = {"sg": 1} if method == "skipgram" else {"alpha": 0.05}
    peer_options = {"vector_size": dimensions, "workers": 2} | settings | method_options
    peer_seconds, peer_embedding = train_peer(inputs, "time_word2vec", corpus_path, peer_options)
    measurement, embedding = measure_training(inputs, corpus_path, method, dim=dimensions, **settings)
    notes = f"{evaluate_quality(embedding)}; gensim {evaluate_quality(peer_embedding)}"
    return measurement.to_row(f"{method}, {corpus_name}", ("gensim", peer_seconds), notes)


def benchmark_lsa(inputs, corpus_path):
    measurement, embedding = measure_training(inputs, corpus_path, "lsa")

    def fit_peer():
        vectorizer = CountVectorizer(analyzer=str.split, vocabulary=embedding.words, dtype=np.float32)
        with corpus_path.open(encoding="utf-8") as lines:
            counts = vectorizer.fit_transform(lines)
        return counts, TruncatedSVD(100, random_state=0).fit(counts)

    peer_seconds, (counts, peer_svd) = time_call(fit_peer)
    exact_values = TruncatedSVD(100, algorithm="arpack").fit(counts).singular_values_
    error = np.abs(embedding.info["singular_values"] / exact_values - 1).max()
    peer_error = np.abs(peer_svd.singular_values_ / exact_values - 1).max()
    notes = f"singular values within {error:.2%} of ARPACK's; scikit-learn's {peer_error:.2%}"
    return measurement.to_row(f"lsa, {CORPUS_NAME}", ("scikit-learn", peer_seconds), notes)


def benchmark_phrases(inputs, corpus_path):
    output_path = inputs.work_directory / "phrases.wsv"
    options = ["--method", "cbow", "--epochs", 1, "--phrases", "--threads", 2, "-o", output_path]
    measure_command("train", inputs.tokenize_corpus(2, 3000), *options)  # Fill numba's cache.
    measurement = measure_command("train", corpus_path, *options)
    phrase_count = sum("_" in word for word in core.load(output_path).words)
    return measurement.to_row(f"cbow, 1 epoch, phrases, {CORPUS_NAME}", None, f"{phrase_count:,} phrases")


def run_benchmarks(inputs):
    corpus_path = inputs.tokenize_corpus(1)
    skipgram_row = benchmark_word2vec(inputs, corpus_path, CORPUS_NAME, "skipgram")
    yield skipgram_row
    yield benchmark_word2vec(inputs, corpus_path, CORPUS_NAME, "cbow")
    yield benchmark_lsa(inputs, corpus_path)
    yield benchmark_phrases(inputs, corpus_path)
    skipgram_peer = "gensim's skip-gram", skipgram_row.peer[1]
    for method in ("ppmi", "coals", "glove"):
        measurement, embedding = measure_training(inputs, corpus_path, method)
        yield measurement.to_row(f"{method}, {CORPUS_NAME}", skipgram_peer, evaluate_quality(embedding))
    if call_peer("has_module", "glove"):
        peer_seconds, peer_embedding = train_peer(inputs, "time_glove", corpus_path, embedding.words)
        notes = f"the peer {evaluate_quality(peer_embedding)}"
        yield measurement.to_row(f"glove, {CORPUS_NAME}", ("bicleaner-ai-glove", peer_seconds), notes)
