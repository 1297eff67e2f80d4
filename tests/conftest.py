import wordscope.app  # noqa: F401  Sets OPENBLAS_THREAD_TIMEOUT before a test module imports numpy.


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of test IDs: archives contain timestamps, and xdist workers must get the same IDs."""
    return argname if isinstance(val, bytes) else None
