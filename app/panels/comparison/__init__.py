"""The panel that compares two models."""
