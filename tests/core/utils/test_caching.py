import copy
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from wordscope.core.utils.caching import shared_property


class SlowValue:
    def __init__(self, failure_count=0):
        self.call_count = 0
        self.failure_count = failure_count

    @shared_property
    def value(self):
        self.call_count += 1
        time.sleep(0.02)
        if self.call_count <= self.failure_count:
            raise ValueError
        return [self.call_count]


def test_concurrent_threads_share_one_computation():
    instance = SlowValue()
    with ThreadPoolExecutor(6) as executor:
        values = list(executor.map(lambda _: instance.value, range(6), timeout=30))
    assert instance.call_count == 1
    assert all(value is values[0] for value in values)
    assert copy.deepcopy(instance).value == [1]


def test_failed_computation_is_retried():
    instance = SlowValue(failure_count=1)
    with pytest.raises(ValueError, match=r"^$"):
        _ = instance.value
    assert instance.value == [2]
