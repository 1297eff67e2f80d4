from types import SimpleNamespace

import psutil
import pytest

from wordscope.core.utils import memory


@pytest.mark.parametrize("is_macos", [False, True])
def test_active_pages_count_as_free_only_on_macos(monkeypatch, is_macos):
    statistics = SimpleNamespace(total=64e9, available=2e9, wired=8e9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: statistics)
    monkeypatch.setattr(memory, "_IS_MACOS", is_macos)
    assert memory.has_free_memory(1e9)
    assert memory.has_free_memory(20e9) == is_macos
    assert not memory.has_free_memory(57e9)
