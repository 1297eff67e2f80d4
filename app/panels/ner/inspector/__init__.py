"""The explanation of one prediction of a tagger."""
