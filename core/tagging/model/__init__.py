"""The window classifier: features, network, decoding, training and evaluation."""
