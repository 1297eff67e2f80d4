"""Sparse count matrices built from token ids, and their reweighting."""
