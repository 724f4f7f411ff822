"""Where to cut scores so that missed cases and false alarms count alike."""

import numpy as np


def balanced_threshold(y: np.ndarray, scores: np.ndarray) -> float:
    """The cut for held-out scores: subtract it from a classifier's scores. 0 if a class is absent."""
    if y.all() or not y.any():
        return 0.0
    return float(scores[y].mean() + scores[~y].mean()) / 2
