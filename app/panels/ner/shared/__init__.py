"""What the panels of named entity recognition share."""
