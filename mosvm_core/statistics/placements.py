"""DeLong's placements: the AUC is their mean in either class, and their spread gives its standard error."""

import numpy as np


def placements(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row, the share of the other class that it is rightly ranked against. A tie counts as half.

    `scores` and the result are (classifiers, rows). A row without a score has no placement.
    """
    found = np.full(scores.shape, np.nan)
    for own, placed in zip(scores, found, strict=True):
        turned, known = np.where(y, own, -own), ~np.isnan(own)
        for side in (y, ~y):
            if len(others := np.sort(-turned[known & ~side])):
                below = sum(np.searchsorted(others, turned[known & side], end) for end in ("left", "right"))
                placed[known & side] = below / (2 * len(others))
    return found
