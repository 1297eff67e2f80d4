"""The panels of co-occurrence counts."""
