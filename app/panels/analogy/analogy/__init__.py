"""The panel that solves an analogy, or any weighted sum of words."""
