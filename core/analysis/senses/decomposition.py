"""Decomposition of a word vector into weighted atoms, each described by its nearest words."""

from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.senses.dictionary import (
    ATOMS_PER_WORD,
    SenseDictionary,
    get_dictionary,
    select_training_rows,
)
from wordscope.core.counts.reweighting import select_content_words
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.examples import filter_by_script
from wordscope.core.errors import InputError, quote_text
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import (
    Bools,
    Floats,
    compute_reciprocals,
    compute_row_norms,
    find_top_indices,
    normalize_rows,
)

_CANDIDATE_ATOM_COUNT = 24
_MIN_SENSE_WEIGHT = 0.1
_CERTAIN_SENSE_WEIGHT = 0.3  # An atom of this weight is never noise.
_MAX_DISTINCT_COSINE = 0.3
_RESIDUAL_FACTOR = 1.5  # The residual is specific to the word, so it sharpens the description of each sense.
_POLYSEMES = (
    "java bank rock apple mouse bass spring mercury star cell court tie plant bar "
    "苹果 蘋果 小米 花 分子 火箭 窗口 病毒 联想 凤凰 门 杜鹃 光"
)


@dataclass(frozen=True, eq=False)
class Sense:
    weight: float
    words: list[str]
    direction: Floats
    cumulative_explained_fraction: float  # By this sense and those with larger weights.
    is_noise: bool = False  # Its weight is small, or it is no nearer to the word than chance.


@dataclass(frozen=True, eq=False)
class Senses:
    word: str
    vector: Floats  # The word's unit vector, centered and renormalized.
    senses: list[Sense]  # By descending weight.

    @property
    def explained_fraction(self) -> float:
        """The fraction of the squared norm of `vector` that `weighted_sum` reconstructs."""
        return self.senses[-1].cumulative_explained_fraction if self.senses else 0.0

    @property
    def weighted_sum(self) -> Floats:
        return sum((sense.weight * sense.direction for sense in self.senses), np.zeros_like(self.vector))


def _fit_atoms(
    embedding: Embedding, dictionary: SenseDictionary, word: str
) -> tuple[Floats, Floats, Floats, Bools]:
    """Return the centered unit vector of `word`, and its atoms' directions, weights and noise flags."""
    from wordscope.core.analysis.senses.sparse_coding import encode_vectors

    vector = normalize_rows(normalize_rows(embedding[word]) - dictionary.center).astype(np.float32)
    atoms = dictionary.atoms[~dictionary.noise_mask]
    # Approximately the largest cosine that a random direction has with any of the atoms.
    chance_cosine = np.sqrt(1 - len(atoms) ** (-2 / embedding.dimensions))
    # Unrestricted pursuit would fit the final residual with atoms that are unrelated to the word.
    atoms = atoms[find_top_indices(atoms @ vector, _CANDIDATE_ATOM_COUNT)]
    (atom_indices,), (weights,) = encode_vectors(vector[None], atoms, ATOMS_PER_WORD)
    order = find_top_indices(weights, int(np.count_nonzero(weights)))
    directions = atoms[atom_indices[order]]
    weights = weights[order]
    is_significant = (directions @ vector >= chance_cosine) & (weights >= _MIN_SENSE_WEIGHT)
    return vector, directions, weights, ~is_significant & (weights < _CERTAIN_SENSE_WEIGHT)


def _has_distinct_senses(embedding: Embedding, dictionary: SenseDictionary, word: str) -> bool:
    _, directions, _, is_noise = _fit_atoms(embedding, dictionary, word)
    directions = directions[~is_noise]
    return len(directions) > 1 and bool((directions[1:] @ directions[0] < _MAX_DISTINCT_COSINE).any())


def suggest_ambiguous_words(embedding: Embedding, count: int = 12) -> list[str]:
    """Return up to `count` well-known polysemous words, then frequent content words, of `embedding`.

    If any of them have two dissimilar senses in `embedding`, only those are returned.
    """
    dictionary = get_dictionary(embedding)
    rows, _ = embedding.vocabulary.resolve_words(filter_by_script(embedding.words, _POLYSEMES.split()))
    words = embedding.vocabulary.get_words(rows) + select_content_words(embedding.words, 4 * count)
    words = list(dict.fromkeys(words))
    return ([word for word in words if _has_distinct_senses(embedding, dictionary, word)] or words)[:count]


def senses(embedding: Embedding, word: str, top: int = 8, progress: Progress | None = None) -> Senses:
    """Decompose a word vector into a sparse, positively weighted sum of sense directions.

    Args:
        embedding: The word vectors. The first call learns or loads their sense dictionary.
        word: The word to decompose.
        top: The number of nearest words that describe each sense.
        progress: Receives the progress of dictionary learning and can cancel.

    Returns:
        At most five `senses`, each with a `weight`, `words`, a `direction` of shape (dimensions,) and
        `is_noise`.

    Raises:
        InputError: The vector of `word` is zero, or `embedding` has one dimension or fewer than 20 words.
        UnknownWordError: `word` is not in the vocabulary.
    """
    word = embedding.vocabulary.get_label(word)
    if not embedding[word].any():
        raise InputError("The vector of {word} is zero, so it has no senses.", word=quote_text(word))
    dictionary = get_dictionary(embedding, progress)
    vector, directions, weights, is_noise = _fit_atoms(embedding, dictionary, word)
    residuals = vector - np.cumsum(weights[:, None] * directions, axis=0)
    fractions = (1 - compute_row_norms(residuals) ** 2).clip(0, 1)

    rows = select_training_rows(embedding)
    rows = rows[~np.isin(rows, embedding.vocabulary.get_rows(word))]
    centered = embedding.get_unit_vectors(rows) - dictionary.center
    queries = directions + _RESIDUAL_FACTOR * residuals[-1:]
    cosines = queries @ centered.T * compute_reciprocals(compute_row_norms(centered))
    nearest_words = [
        embedding.vocabulary.get_words(rows[find_top_indices(scores, top)]) for scores in cosines
    ]
    word_senses = map(
        Sense, weights.tolist(), nearest_words, directions, fractions.tolist(), is_noise.tolist(), strict=True
    )
    return Senses(word, vector, list(word_senses))
