from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from wordscope.core.tagging.data.sentences import Tags, list_tag_names
from wordscope.core.tagging.model.decoding import decode_tags
from wordscope.core.tagging.model.span_decoding import CONTINUATION_BONUS, TEMPERATURE, decode_spans
from wordscope.core.utils.arrays import compute_offsets

TAG_NAMES = list_tag_names(["LOC", "PER"])


def is_valid_sequence(codes):
    tags = ["O", *(TAG_NAMES[code] for code in codes)]
    return all(tag[0] != "I" or previous[2:] == tag[2:] for previous, tag in pairwise(tags))


def count_adjacent(codes):
    return sum(previous > 0 and code % 2 == 1 for previous, code in pairwise(codes))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("penalty", [0, 0.8])
def test_decoding_matches_exhaustive_search(seed, penalty):
    rng = np.random.default_rng(seed)
    offsets = compute_offsets(rng.integers(1, 5, size=12))
    scores = np.log(rng.dirichlet(np.ones(5), offsets[-1]))
    decoded = decode_tags(scores, offsets, penalty)
    for start, stop in pairwise(offsets):
        candidates = filter(is_valid_sequence, product(range(5), repeat=stop - start))
        expected = max(
            candidates,
            key=lambda codes: scores[range(start, stop), codes].sum() - penalty * count_adjacent(codes),
        )
        assert tuple(decoded[start:stop]) == expected


def list_entities(codes):
    return list(map(tuple, Tags(("LOC", "PER"), np.array(codes, np.int16)).entities.tolist()))


def compute_span_marginals(scores, penalty):
    """Return the probability of each (start, stop, type) by enumerating the valid sequences."""
    marginals = Counter()
    total = 0
    for codes in filter(is_valid_sequence, product(range(5), repeat=len(scores))):
        continuation_count = sum(previous == code and code in (2, 4) for previous, code in pairwise(codes))
        transition_score = CONTINUATION_BONUS * continuation_count - penalty * count_adjacent(codes)
        weight = np.exp(scores[range(len(scores)), codes].sum() / TEMPERATURE + transition_score)
        total += weight
        marginals.update(dict.fromkeys(list_entities(codes), weight))
    return {span: weight / total for span, weight in marginals.items()}


@pytest.mark.parametrize("threshold", [0.2, 0.36, 0.5])
@pytest.mark.parametrize("penalty", [0, 2.5])
def test_span_decoding_matches_exhaustive_marginals(threshold, penalty):
    rng = np.random.default_rng(0)
    offsets = compute_offsets(rng.integers(1, 5, size=30))
    scores = np.log(rng.dirichlet(np.full(5, 0.3), offsets[-1])).astype(np.float32)
    decoded = decode_spans(scores, offsets, penalty, threshold)
    assert decoded.any()
    for start, stop in pairwise(offsets):
        marginals = compute_span_marginals(scores[start:stop], penalty)
        expected = []
        for span in sorted(span for span, probability in marginals.items() if probability > threshold):
            if not expected or expected[-1][1] <= span[0]:
                expected.append(span)
            elif marginals[span] > marginals[expected[-1]]:
                expected[-1] = span
        assert is_valid_sequence(decoded[start:stop])
        assert list_entities(decoded[start:stop]) == expected


def test_span_decoding_does_not_underflow_in_long_sentence():
    codes = np.tile([0, 1, 2, 2, 3], 20_000)
    scores = np.where(np.eye(5, dtype=bool)[codes], 0, -np.inf).astype(np.float32)
    assert (decode_spans(scores, np.array([0, len(codes)]), 2.5, 0.36) == codes).all()
