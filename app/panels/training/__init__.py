"""The panel that trains word vectors."""
