"""Analyses of co-occurrence counts."""
