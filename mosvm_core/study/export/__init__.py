"""The classifier that leaves, and scoring new people with it."""
