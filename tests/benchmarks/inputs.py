"""The input files of the benchmarks. Each is created on first use and cached in the work directory."""

import lzma
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from wordscope import core


@dataclass
class Inputs:
    data_directory: Path
    glove_path: Path
    work_directory: Path

    def _ensure_file(self, name, write_file):
        if not (path := self.work_directory / name).exists():
            self.work_directory.mkdir(parents=True, exist_ok=True)
            partial_path = path.with_stem("partial")
            write_file(partial_path)
            partial_path.rename(path)
        return path

    def convert_glove(self, suffix):
        return self._ensure_file(f"glove{suffix}", lambda path: core.save(core.load(self.glove_path), path))

    def generate_vectors(self, word_count, dimensions, suffix=".wsv"):
        """Return the path of random vectors. They are clustered, as real ones are, so near ties occur."""

        def write_vectors(path):
            rng = np.random.default_rng(word_count)
            vectors = rng.standard_normal((word_count, dimensions), np.float32)
            centroids = rng.standard_normal((1000, dimensions), np.float32)
            for start in range(0, word_count, 100_000):
                block = vectors[start : start + 100_000]
                block += centroids[rng.integers(1000, size=len(block))]
            core.save(core.Embedding.of([f"w{row}" for row in range(word_count)], vectors), path)

        return self._ensure_file(f"random-{word_count}-{dimensions}{suffix}", write_vectors)

    def tokenize_corpus(self, file_number, line_count=None):
        """Return the path of a lowercased, space-separated corpus, so that peers read the same tokens."""

        def write_corpus(path):
            source_path = self.data_directory / f"corpus/wiki-en-{file_number}.txt.xz"
            with lzma.open(source_path, "rt", encoding="utf-8") as source:
                lines = (" ".join(core.tokenize(line)) + "\n" for line in islice(source, line_count))
                path.write_text("".join(lines), "utf-8")

        return self._ensure_file(f"wiki-{file_number}-{line_count or 'all'}.txt", write_corpus)

    def repeat_file(self, source_path, repeat_count):
        return self._ensure_file(
            f"{repeat_count}x-{source_path.name}",
            lambda path: path.write_bytes((source_path.read_bytes() + b"\n") * repeat_count),
        )

    def get_ner_path(self, split):
        return self.data_directory / f"ner/wikineural-{split}.conllu"
