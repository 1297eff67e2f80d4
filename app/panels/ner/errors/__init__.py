"""The workbench: scores and errors of a predictor, comparisons, the label audit, and corrections."""
