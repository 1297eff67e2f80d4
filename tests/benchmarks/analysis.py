"""Projection, sense decomposition, co-occurrence counting and Chinese segmentation."""

import lzma
from itertools import islice

import rjieba
from sklearn.decomposition import PCA

from tests.benchmarks.measure import Row, measure_command, measure_seconds
from wordscope import core


def benchmark_chinese(inputs):
    path = inputs.work_directory / "chinese.txt"
    with lzma.open(inputs.data_directory / "corpus/wiki-zh-simplified-1.txt.xz") as source:
        path.write_bytes(b"".join(islice(source, 200_000)))

    def segment_lines():
        with path.open(encoding="utf-8") as lines:
            return [rjieba.cut(line) for line in lines]

    peer_seconds = measure_seconds(segment_lines, repeat_count=3)
    seconds = measure_seconds(core.read_corpus, path, repeat_count=3)
    job = f"read and segment {path.stat().st_size / 1e6:.0f} MB of Chinese"
    return Row(job, "Python", seconds, ("rjieba", peer_seconds))


def run_benchmarks(inputs):
    yield benchmark_chinese(inputs)
    embedding = core.load(inputs.generate_vectors(400_000, 300))
    peer_seconds = measure_seconds(
        lambda: PCA(2).fit_transform(embedding.get_unit_vectors(slice(None))), repeat_count=3
    )
    seconds = measure_seconds(lambda: core.project(embedding), repeat_count=3)
    yield Row("SVD map of 400,000 x 300", "Python", seconds, ("scikit-learn", peer_seconds))
    word_lists = [embedding.words[start : start + 25] for start in range(0, 100, 25)]
    yield Row("WEAT on four lists of 25 words", "Python", measure_seconds(core.weat, embedding, *word_lists))
    for job in ("senses, learning GloVe's dictionary", "senses, dictionary cached"):
        yield measure_command("senses", "tie", "--vectors", inputs.convert_glove(".wsv")).to_row(job)
    corpus = core.read_corpus(inputs.tokenize_corpus(1))
    core.count(core.corpus_of("a b"))  # Compile the kernels.
    yield Row("count 8,000 words in 17 million", "Python", measure_seconds(core.count, corpus))
