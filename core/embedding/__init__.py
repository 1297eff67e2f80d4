"""The `Embedding` type and similarity queries on it."""
