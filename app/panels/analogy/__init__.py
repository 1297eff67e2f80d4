"""The panels on analogies and vector offsets."""
