"""Windows that share the bundled assets and one result cache, for tests that visit every panel or scene."""

from collections.abc import Iterator
from contextlib import contextmanager

from tests.app.driver import WindowDriver
from wordscope.app.model.bundled import create_bundled_assets
from wordscope.app.model.library import Library

_ASSETS = create_bundled_assets()  # Cache keys contain the identity of an asset.
_RESULT_CACHE = {}


@contextmanager
def open_cached_window() -> Iterator[WindowDriver]:
    library = Library(_ASSETS)
    library.result_cache = _RESULT_CACHE
    driver = WindowDriver(library=library)
    try:
        yield driver
    finally:
        driver.close()
    assert not driver.unexpected_errors
