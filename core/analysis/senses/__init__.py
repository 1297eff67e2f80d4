"""Decomposition of word vectors into senses by sparse coding."""
