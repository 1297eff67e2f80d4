import numpy as np
import pytest

from wordscope.core import InputError, corpus_of
from wordscope.core.analysis.counts.trace import CountTrace
from wordscope.core.counts.counting import WEIGHTINGS, count


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_trace_steps_sum_to_count_matrix(corpus, weighting):
    trace = CountTrace(corpus, 2, weighting)
    table = np.zeros((len(corpus.vocabulary), len(corpus.vocabulary)))
    steps = [trace.compute_step(index) for index in range(len(trace))]
    for step in steps:
        for cell, weight in zip(step.cells, step.weights, strict=True):
            table[cell] += weight
        assert np.allclose(step.table, table)
    assert np.allclose(table, count(corpus, window=2, weighting=weighting).matrix.toarray())
    assert [steps[index].context_indices for index in (0, 5, 7, 12)] == [[1, 2], [3, 4], [6, 8, 9], []]


def test_trace_rejects_text_over_token_limit():
    with pytest.raises(InputError, match="1,000 words"):
        CountTrace(corpus_of("word " * 1001))
