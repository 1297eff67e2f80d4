"""Analyses of analogy queries and offset vectors."""
