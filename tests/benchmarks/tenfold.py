"""Jobs at ten times their usual input size, to show how time and memory scale."""

from tests.benchmarks.measure import measure_command
from tests.benchmarks.training import measure_training


def run_benchmarks(inputs):
    for word_count, dimensions, suffix in ((4_000_000, 50, ".txt"), (3_000_000, 300, ".bin")):
        measurement = measure_command("info", inputs.generate_vectors(word_count, dimensions, suffix))
        matrix_megabytes = word_count * dimensions * 4e-6
        notes = f"{measurement.peak_megabytes / matrix_megabytes:.2f} times the matrix"
        yield measurement.to_row(f"open {word_count:,} x {dimensions}, {suffix}", notes=notes)
    measurement = measure_command("ner", "evaluate", inputs.repeat_file(inputs.get_ner_path("test"), 10))
    yield measurement.to_row("score the demo tagger, 10 x the test file")
    corpus_path = inputs.repeat_file(inputs.tokenize_corpus(1), 10)
    for method in ("cbow", "ppmi"):
        measurement, embedding = measure_training(inputs, corpus_path, method)
        yield measurement.to_row(f"{method}, 10 x the corpus", notes=f"{len(embedding):,} words")
