"""Comparison, nested validation and permutations."""
