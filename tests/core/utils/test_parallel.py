from contextlib import ExitStack

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from wordscope.core import Cancelled, Progress
from wordscope.core.messages import Message
from wordscope.core.utils.arrays import compute_offsets
from wordscope.core.utils.parallel import map_lazily, map_parallel, serial_blas, split_by_offsets


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 30), min_size=1), st.integers(1, 50))
def test_split_by_offsets_covers_each_row_once(row_sizes, chunk_size):
    blocks = split_by_offsets(compute_offsets(np.array(row_sizes)), chunk_size)
    assert [row for block in blocks for row in range(block.start, block.stop)] == list(range(len(row_sizes)))


def test_map_parallel_preserves_order():
    assert map_parallel(lambda n: n * n, range(50), thread_count=3) == [n * n for n in range(50)]


def test_map_parallel_stops_when_cancelled():
    started = []
    progress = Progress(on_step=lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        map_parallel(started.append, range(1000), progress, Message("Working"), thread_count=2)
    assert len(started) < 10


def test_map_lazily_bounds_its_read_ahead():
    items = iter(range(1000))
    assert next(map_lazily(str, items, thread_count=2)) == "0"
    assert next(items) <= 5


def test_serial_blas_restores_thread_count_after_overlapping_jobs():
    def get_blas_thread_counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        first_job = ExitStack()
        first_job.enter_context(serial_blas)
        with serial_blas:
            first_job.close()
            assert get_blas_thread_counts() == {1}
        assert get_blas_thread_counts() == {2}
