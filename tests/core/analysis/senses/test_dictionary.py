from dataclasses import replace

import pytest

from tests.core.synthetic import make_random_embedding
from wordscope.core import Cancelled, Progress, senses
from wordscope.core.analysis.senses.dictionary import get_dictionary


def load_atoms(embedding):
    """Return the atoms of `embedding`, and whether they were learned instead of read from a cache."""
    stages = []
    atoms = get_dictionary(embedding, Progress(lambda stage, _: stages.append(stage))).atoms
    return atoms, "Learning senses" in stages


def is_cache_miss(embedding):
    """Return whether a copy of `embedding`, which bypasses the memory cache, misses the disk cache."""
    return load_atoms(replace(embedding))[1]


def test_disk_cache_is_reused_unless_corrupt_or_stale(home_directory):
    embedding = make_random_embedding(2000, 6)
    learned_atoms, was_learned = load_atoms(embedding)
    assert was_learned
    (cache_path,) = home_directory.rglob("*.wsd")
    cached_atoms, was_learned = load_atoms(replace(embedding))
    assert not was_learned
    assert (cached_atoms == learned_atoms).all()

    content = cache_path.read_bytes()
    for corrupt_content in (b"", content[:100], content[:-9], content[:-9] + b"123456789"):
        cache_path.write_bytes(corrupt_content)
        assert is_cache_miss(embedding)
        assert cache_path.read_bytes() == content

    modified_vectors = embedding.vectors.copy()
    modified_vectors[1234, 0] += 1
    assert is_cache_miss(replace(embedding, vectors=modified_vectors))


def test_unwritable_cache_only_warns(home_directory):
    home_directory.write_text("a file instead of a directory")
    warnings = []
    assert senses(make_random_embedding(2000, 6), "w1", progress=Progress(on_note=warnings.append)).senses
    assert "could not be cached" in warnings[0]


def test_cancelled_learning_caches_nothing(home_directory):
    embedding = make_random_embedding(2000, 6)
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        senses(embedding, "w1", progress=progress)
    assert not home_directory.exists()
    atoms, was_learned = load_atoms(embedding)
    assert was_learned
    assert get_dictionary(embedding).atoms is atoms
