"""Builders of the generated files, each run as `python -m scripts.NAME`. They are not in the wheel."""
