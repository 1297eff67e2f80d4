"""Analyses of word vectors and counts: projection, analogy, senses, evaluation and comparison."""
