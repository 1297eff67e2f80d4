"""The cached dictionary of discourse atoms of an embedding (Arora et al. 2018)."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from xxhash import xxh3_128

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.io.container import FileType, read_container, write_container
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Array, Bools, Floats, Ints, find_top_indices, normalize_rows
from wordscope.core.utils.paths import get_cache_directory

ATOMS_PER_WORD = 5
MIN_WORDS = 20
_ALGORITHM_VERSION = 1  # Part of the cache key: increment it whenever learning changes.
_MAX_TRAINING_WORDS = 40_000
_MAX_ATOMS = 2000
_WORDS_PER_ATOM = 10
_ATOMS_PER_NOISE_ATOM = 80
_ITERATION_COUNT = 16
_MIN_WORDS_FOR_DISK_CACHE = 2000  # Smaller dictionaries are fast to relearn.
_SENSES_FILE = FileType("senses")

_memory_cache: WeakKeyDictionary[Embedding, SenseDictionary] = WeakKeyDictionary()
_memory_cache_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class SenseDictionary:
    """A word's unit vector minus `center` is approximately a sparse positive combination of `atoms`."""

    center: Floats
    atoms: Floats  # Unit rows, shape (atoms, dimensions).
    usage_counts: Ints  # The number of training words that use each atom.

    @property
    def noise_mask(self) -> Bools:
        """The most used atoms, which represent no topic, if their usage exceeds twice the median.

        Arora et al. drop the most used atoms unconditionally, but after centering most are real topics.
        """
        mask = np.zeros(len(self.atoms), bool)
        mask[find_top_indices(self.usage_counts, len(self.atoms) // _ATOMS_PER_NOISE_ATOM)] = True
        return mask & (self.usage_counts > 2 * np.median(self.usage_counts))


def select_training_rows(embedding: Embedding) -> Ints:
    """Return the frequent non-zero rows from which atoms are learned and described."""
    return np.flatnonzero(embedding.norms)[:_MAX_TRAINING_WORDS]


def _learn_dictionary(embedding: Embedding, progress: Progress) -> SenseDictionary:
    from wordscope.core.analysis.senses.sparse_coding import learn_atoms

    vectors = embedding.get_unit_vectors(select_training_rows(embedding)).astype(np.float32)
    center = vectors.mean(axis=0)
    vectors = normalize_rows(vectors - center)
    atom_count = min(_MAX_ATOMS, len(vectors) // _WORDS_PER_ATOM)
    atoms, usage_counts = learn_atoms(vectors, atom_count, ATOMS_PER_WORD, _ITERATION_COUNT, progress)
    return SenseDictionary(center, atoms, usage_counts)


def _compute_cache_key(embedding: Embedding) -> bytes:
    """Return the XXH3-128 digest of the training vectors and hyperparameters."""
    vectors = embedding.vectors[select_training_rows(embedding)]
    parameters = _ALGORITHM_VERSION, vectors.shape, _MAX_ATOMS, ATOMS_PER_WORD, _ITERATION_COUNT
    digest = xxh3_128(repr(parameters).encode())
    digest.update(vectors.data)
    return digest.digest()


def _pack_dictionary(dictionary: SenseDictionary, key: bytes) -> dict[str, Array]:
    """Return the arrays under their stored names in `.wsd` and `.wsv` files."""
    return {
        "centre": dictionary.center,
        "atoms": dictionary.atoms,
        "usage": dictionary.usage_counts,
        "key": np.frombuffer(key, np.uint8),
    }


def _unpack_dictionary(arrays: Mapping[str, Array], key: bytes) -> SenseDictionary:
    if "key" not in arrays or arrays["key"].tobytes() != key:
        raise InputError("The sense dictionary was learned from different vectors.")
    return SenseDictionary(arrays["centre"].copy(), arrays["atoms"].copy(), arrays["usage"].copy())


def _load_or_learn_dictionary(embedding: Embedding, progress: Progress) -> SenseDictionary:
    key = _compute_cache_key(embedding)
    path = get_cache_directory() / "senses" / f"{key.hex()}.wsd"
    with suppress(InputError):
        return _unpack_dictionary(embedding.dictionary, key)
    with suppress(InputError, OSError):  # The file is missing or corrupt.
        return read_container(path, _SENSES_FILE, lambda file: _unpack_dictionary(file.get_arrays(), key))
    dictionary = _learn_dictionary(embedding, progress)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_container(path, _SENSES_FILE, {}, _pack_dictionary(dictionary, key))
    except (InputError, OSError) as error:
        reason = error.message if isinstance(error, InputError) else str(error)
        progress.report_warning(
            Message("The senses could not be cached and will be learned again: {reason}", reason=reason)
        )
    return dictionary


def attach_dictionary(embedding: Embedding) -> Embedding:
    """Return `embedding` with its dictionary for saving, because learned atoms differ between processors."""
    arrays = _pack_dictionary(get_dictionary(embedding), _compute_cache_key(embedding))
    return replace(embedding, dictionary=arrays)


def get_dictionary(embedding: Embedding, progress: Progress | None = None) -> SenseDictionary:
    """Return the dictionary from memory, the file of `embedding` or the disk cache, or else learn it."""
    with _memory_cache_lock:
        if embedding in _memory_cache:
            return _memory_cache[embedding]
    word_count = len(select_training_rows(embedding))
    if embedding.dimensions < 2:
        raise InputError("Senses need vectors of at least 2 dimensions, and this model has one dimension.")
    if word_count < MIN_WORDS:
        raise InputError(
            "Senses need at least {minimum} words with non-zero vectors, and this model has {count}.",
            minimum=MIN_WORDS,
            count=word_count,
        )
    if word_count >= _MIN_WORDS_FOR_DISK_CACHE:
        dictionary = _load_or_learn_dictionary(embedding, progress or Progress())
    else:
        dictionary = _learn_dictionary(embedding, progress or Progress())
    with _memory_cache_lock:
        return _memory_cache.setdefault(embedding, dictionary)
