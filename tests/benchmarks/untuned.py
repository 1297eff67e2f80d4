"""Training on corpora that no default setting was tuned on."""

from tests.benchmarks.training import benchmark_word2vec, evaluate_quality, measure_training


def run_benchmarks(inputs):
    corpus_path = inputs.tokenize_corpus(2)
    small_corpus_path = inputs.tokenize_corpus(2, 1300)
    for method in ("skipgram", "cbow"):
        yield benchmark_word2vec(inputs, small_corpus_path, "100,000 words", method)
        yield benchmark_word2vec(inputs, corpus_path, "wiki-en-2, 300 dimensions", method, dimensions=300)
    for method in ("glove", "ppmi"):
        measurement, embedding = measure_training(inputs, corpus_path, method, dim=300)
        yield measurement.to_row(f"{method}, wiki-en-2, 300 dimensions", notes=evaluate_quality(embedding))
