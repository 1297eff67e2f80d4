"""gensim's outputs and their inputs, as stored by scripts/build_gensim_references.py."""

import hashlib
import json
from pathlib import Path

import numpy as np

from wordscope.core.embedding.embedding import Embedding

REFERENCE_DIRECTORY = Path(__file__).parent
GENSIM_RESULTS = json.loads((REFERENCE_DIRECTORY / "results.json").read_text("utf-8"))


def load_embedding(name):
    """Return the stored embedding `name`, such as "random" (300 words x 12 dimensions)."""
    with np.load(REFERENCE_DIRECTORY / "embeddings.npz") as arrays:
        return Embedding.of(arrays[f"{name}.words"].tolist(), arrays[f"{name}.vectors"])


def load_gensim_parse_result(path):
    """Return the embedding that gensim parsed from a file with the same name and bytes as `path`."""
    path = Path(path).resolve()
    assert hashlib.sha256(path.read_bytes()).hexdigest() == GENSIM_RESULTS["parsed_file_sha256"][path.name], (
        f"{path} differs from the file that gensim parsed. If the change is intended, copy it to "
        f"{REFERENCE_DIRECTORY / 'written_by_wordscope'} and run scripts/build_gensim_references.py."
    )
    return load_embedding(path.name)
