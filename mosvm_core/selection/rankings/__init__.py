"""Scoring functions drawn from a front, each with its scores for people that it did not learn from."""
