"""The classifier that a user, or a rule, takes from a front."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mosvm_core.front import Front


@dataclass(frozen=True)
class Choice:
    """One point of a front, or a blend of points with its own threshold."""

    points: tuple[int, ...]
    rule: Literal["picked", "validation", "blend", "needs"] = "picked"
    shares: tuple[float, ...] = (1.0,)
    threshold: float = 0.0
    reason: str = ""

    @property
    def is_blend(self) -> bool:
        return len(self.points) > 1 or self.threshold != 0

    @property
    def title(self) -> str:
        if not self.is_blend:
            return f"Point {self.points[0]}"
        if len(self.points) == 1:
            return f"Point {self.points[0]}, new threshold"
        return f"Blend of {len(self.points)} points"

    def linear(self, front: Front) -> tuple[np.ndarray, float]:
        """The weights and intercept, with the threshold folded in."""
        points, shares = list(self.points), np.array(self.shares)
        return shares @ front.coef[points], float(shares @ front.intercept[points]) - self.threshold

    def scores(self, front: Front, X: np.ndarray) -> np.ndarray:
        coef, intercept = self.linear(front)
        return X @ coef + intercept
