"""Diagnosis of any predictor and of labeled data: error groups, slices, comparison and the label audit."""
