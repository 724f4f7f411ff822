"""Splits, metrics, and the rules that turn a Front into a Choice."""
