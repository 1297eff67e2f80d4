"""The panels of named entity recognition with a window classifier."""
