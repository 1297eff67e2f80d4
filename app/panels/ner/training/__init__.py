"""The panel that trains a tagger."""
