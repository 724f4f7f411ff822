"""The result of NBI."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Front:
    """k linear classifiers, each the hit of one ray: max t subject to f <= reference + t * direction.

    Everything is in the objectives' own units.
    """

    objectives: np.ndarray  # (k, 3): ‖w‖₁, Σξ+, Σξ−
    coef: np.ndarray  # (k, n_features)
    intercept: np.ndarray  # (k,); a score above 0 means the positive class
    reference: np.ndarray  # (k, 3): where each ray starts
    direction: np.ndarray  # (3,)
    max_norm: float  # the front covers ‖w‖₁ <= max_norm
    scale: np.ndarray  # (3,): the range by which each objective is normalised
    gap: float  # no classifier beats the best point by more, for any weights λ >= 0 with λ·scale = 1
    c_positive: np.ndarray  # (k,): the point minimises ‖w‖₁ + C+·Σξ+ + C−·Σξ−; NaN if it is dominated
    c_negative: np.ndarray
    dominated: np.ndarray  # (k,): only the published NBI returns such points
    planes: np.ndarray  # (p, 4): the proof of `gap`; every classifier has planes[:, :3]·f >= planes[:, 3]
    note: str = ""  # why the front collapsed, if it did

    def __len__(self) -> int:
        return len(self.intercept)

    @property
    def n_used(self) -> np.ndarray:
        """How many features each point gives a weight."""
        return np.count_nonzero(self.coef, axis=1)

    def scores(self, X: ArrayLike) -> np.ndarray:
        """Each row's score under each point, shaped (rows, k)."""
        return np.asarray(X, dtype=float) @ self.coef.T + self.intercept
