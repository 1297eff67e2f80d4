"""The window and the command line."""

import os

from wordscope.app.viewer.launch import show

__all__ = ["show"]

# After each product, OpenBLAS's threads would spin for tens of milliseconds on cores that painting needs.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
