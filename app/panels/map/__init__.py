"""The panel that projects words to two dimensions."""
