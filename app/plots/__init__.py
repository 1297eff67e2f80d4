"""Figures that draw labelled items and report the clicked label."""
