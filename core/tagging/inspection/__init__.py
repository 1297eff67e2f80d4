"""Explanations of a trained tagger and of its predictions."""
