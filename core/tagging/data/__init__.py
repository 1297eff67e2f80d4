"""Labeled sentences: their representation, file readers, tokenizer and entity-level scores."""
