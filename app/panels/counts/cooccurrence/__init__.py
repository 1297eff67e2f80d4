"""The co-occurrence matrix and its reweighting."""
