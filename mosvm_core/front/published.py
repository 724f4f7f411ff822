"""NBI as the T-SVM paper prints it: even rays from the anchors' triangle, no cap, and no repair."""

import numpy as np

from mosvm_core.errors import InputError
from mosvm_core.front.frame import Frame
from mosvm_core.front.highs import most_rows
from mosvm_core.front.training import Training


def check_published(training: Training, max_norm: float | None) -> None:
    if max_norm is not None:
        raise InputError("The published NBI has no cap on ‖w‖₁. Leave out max_norm, or use the default NBI.")
    if training.n_rows > most_rows(training):
        raise InputError(
            f"The published NBI takes up to {most_rows(training):,} training rows with this many features; "
            f"got {training.n_rows:,}. Use the default NBI."
        )


def even_rays(anchors: np.ndarray, n_points: int) -> tuple[Frame, np.ndarray]:
    """The frame, and the finest lattice on the anchors' triangle that has at most `n_points` points."""
    scale = anchors.max(axis=0)
    normal = np.cross(anchors[1] - anchors[0], anchors[2] - anchors[0])
    side = max(int((np.sqrt(8 * n_points + 1) - 3) / 2), 1)
    lattice = np.array([(i, j, side - i - j) for i in range(side + 1) for j in range(side + 1 - i)]) / side
    return Frame(scale, -normal / (normal / scale).mean(), np.inf), lattice[:n_points] @ anchors
