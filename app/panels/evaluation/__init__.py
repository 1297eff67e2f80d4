"""The panel that scores models on analogy and similarity datasets."""
