"""Two-dimensional projections and clustering of word vectors."""
