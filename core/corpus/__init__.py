"""Conversion of text to token ids."""
