"""Rebuild the bundled Chinese tagger, and print its F1 on the test file of Universal NER.

    python -m scripts.build_chinese_tagger DATA_DIRECTORY VECTORS.wsv OUTPUT.wst

DATA_DIRECTORY contains ner/uner-zh-{train,dev,test}.iob2. `scripts.build_demo chinese` writes VECTORS.wsv.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from wordscope.core import evaluate_tagger, load, read_labelled, train_tagger
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.tagging.data.sentences import concatenate_datasets
from wordscope.core.utils.arrays import normalize_rows

CREDIT = (
    "Chinese Wikipedia, by its contributors, CC BY-SA 3.0; Universal NER, Mayhew et al. 2024, CC BY-SA 4.0"
)
MAX_DIMENSIONS = 56  # Keeps the file under 7 MB.


def reduce_dimensions(embedding: Embedding) -> Embedding:
    """Project the unit vectors on their first `MAX_DIMENSIONS` principal components."""
    vectors = normalize_rows(embedding.vectors)
    vectors = vectors - vectors.mean(axis=0)
    _, components = np.linalg.eigh(vectors.T @ vectors)
    return Embedding.of(embedding.words, vectors @ components[:, -MAX_DIMENSIONS:])


def build_tagger(data_directory: Path, vectors_path: Path, output_path: Path) -> None:
    """Train on the train and dev files, and write the tagger to `output_path`."""
    train, dev, test = (
        read_labelled(data_directory / "ner" / f"uner-zh-{part}.iob2") for part in ("train", "dev", "test")
    )
    embedding = reduce_dimensions(load(vectors_path))
    tagger = train_tagger(concatenate_datasets([train, dev]), embedding, model="neural", radius=2, epochs=25)
    replace(tagger, info={**tagger.info, "data": "Universal NER", "credit": CREDIT}).save(output_path)
    print(f"F1 {evaluate_tagger(tagger, test).f1:.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data_directory", "vectors_path", "output_path"):
        parser.add_argument(name, type=Path)
    build_tagger(**vars(parser.parse_args()))
