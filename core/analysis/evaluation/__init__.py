"""Intrinsic evaluation on analogy questions and similarity ratings."""
