"""Data augmentation for the demo tagger: phrases in which only the context determines the entity type.

On natural text a tagger can rely on the name alone, since most occurrences of "Washington" are locations.
"""

import numpy as np

from wordscope.core.tagging.data.sentences import LabeledDataset, Sentences, Tags
from wordscope.core.utils.arrays import Floats, Ints, compute_offsets

_MAX_CONTEXT_LENGTH = 4  # On each side of the name; an entity counts as one.
_PSEUDOCOUNT = 3  # Added to each context word's total, so that a rare word is never predictive.
_MIN_TYPE_PROBABILITY = 0.7
_FULL_NAME_FRACTION = 0.25  # Of PER entities, which get two tokens, like "Paris Hilton".
_EXCLUDED_TYPE = "MISC"  # Mostly adjectives and titles, which a name cannot replace.


def _count_word_types(word_ids: Ints, type_indices: Ints, dataset: LabeledDataset) -> Floats:
    """Return the counts of (word, entity type) pairs, shape (words, types)."""
    counts = np.zeros((len(dataset.sentences.words), len(dataset.gold.types)), np.float32)
    np.add.at(counts, (word_ids, type_indices), 1)
    return counts


def _compute_entity_weights(dataset: LabeledDataset) -> Floats:
    """Return sampling weights: positive if an adjacent word predicts the type, and larger if it is rare."""
    starts, stops, types = dataset.gold.entities.T
    token_ids = dataset.sentences.token_ids
    is_boundary = np.append(dataset.sentences.is_sentence_start, True)
    weights = np.zeros(len(types), np.float32)
    for positions, is_valid in (
        (starts - 1, ~is_boundary[starts]),
        (stops % len(token_ids), ~is_boundary[stops]),
    ):
        context_ids = token_ids[positions]
        counts = _count_word_types(context_ids[is_valid], types[is_valid], dataset)[context_ids]
        totals = counts.sum(axis=1) + _PSEUDOCOUNT
        is_predictive = is_valid & (counts[np.arange(len(types)), types] / totals >= _MIN_TYPE_PROBABILITY)
        weights = np.maximum(weights, np.where(is_predictive, totals**-0.25, 0))
    return np.where(types == dataset.gold.types.index(_EXCLUDED_TYPE), 0, weights)


def _compute_name_weights(dataset: LabeledDataset) -> Floats:
    """Return weights, shape (words, types), for words that occur in a type but alone mostly have another."""
    starts, stops, types = dataset.gold.entities.T
    token_ids = dataset.sentences.token_ids
    is_in_entity = dataset.gold.codes > 0
    is_single_token = stops - starts == 1
    token_types = (dataset.gold.codes[is_in_entity] - 1) // 2
    token_counts = _count_word_types(token_ids[is_in_entity], token_types, dataset)
    entity_counts = _count_word_types(token_ids[starts[is_single_token]], types[is_single_token], dataset)
    entity_counts[:, dataset.gold.types.index(_EXCLUDED_TYPE)] = 0
    other_type_counts = entity_counts.sum(axis=1, keepdims=True) - entity_counts
    return np.where(other_type_counts > entity_counts, (token_counts * other_type_counts) ** 0.35, 0)


def generate_name_substitutions(dataset: LabeledDataset, phrase_count: int) -> LabeledDataset:
    """Return `phrase_count` phrases with a predictive context, each with an ambiguous name as its entity."""
    rng = np.random.default_rng(0)
    sentences = dataset.sentences
    codes = dataset.gold.codes
    entity_weights = _compute_entity_weights(dataset).astype(float)
    name_weights = _compute_name_weights(dataset).astype(float)
    entities = rng.choice(dataset.gold.entities, phrase_count, p=entity_weights / entity_weights.sum())
    names = np.array(
        [rng.choice(len(weights), (phrase_count, 2), p=weights / weights.sum()) for weights in name_weights.T]
    )
    is_person = entities[:, 2] == dataset.gold.types.index("PER")
    name_lengths = np.where(is_person & (rng.random(phrase_count) < _FULL_NAME_FRACTION), 2, 1)
    # A phrase starts and stops only at positions that split no entity.
    boundaries = np.flatnonzero(np.append((codes == 0) | (codes % 2 == 1), True))
    phrase_ids, phrase_codes = [], []
    for index, (start, stop, type_index) in enumerate(entities.tolist()):
        span = sentences.get_span(sentences.get_sentence_index(start))
        context_offsets = rng.integers(1, _MAX_CONTEXT_LENGTH + 1, 2) * [-1, 1]
        boundary_indices = (np.searchsorted(boundaries, [start, stop]) + context_offsets).astype(int)
        left, right = boundaries.take(boundary_indices, mode="clip").clip(span.start, span.stop)
        name = names[type_index, index, : name_lengths[index]]
        name_codes = 2 * type_index + 1 + np.arange(len(name))
        phrase_ids.append(np.r_[sentences.token_ids[left:start], name, sentences.token_ids[stop:right]])
        phrase_codes.append(np.r_[codes[left:start], name_codes, codes[stop:right]])
    offsets = compute_offsets(np.array(list(map(len, phrase_ids))))
    phrases = Sentences(sentences.words, np.concatenate(phrase_ids), offsets)
    return LabeledDataset(phrases, Tags(dataset.gold.types, np.concatenate(phrase_codes)))
