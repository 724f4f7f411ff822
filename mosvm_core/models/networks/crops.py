"""Region series of any length, cut into the equal crops that a network reads."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mosvm_core.features.connections import checked_series
from mosvm_core.models.obstacles import CROP_LENGTH

N_CROPS = 10


@dataclass(frozen=True, eq=False)
class Examples:
    """What a network learns from, one entry a crop. A table's row is a crop of one time point."""

    crops: np.ndarray  # (crops, time, regions), float32
    y: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, crops: np.ndarray, y: np.ndarray, weights: np.ndarray) -> "Examples":
        """From (subjects, crops, time, regions), with each subject's label and weight."""
        each = crops.shape[1]
        return cls(crops.reshape(-1, *crops.shape[2:]), y.repeat(each), weights.repeat(each))

    def __len__(self) -> int:
        return len(self.y)


def holds_series(X: Any) -> bool:
    """Whether X is a 3-D array or a sequence of matrices, as opposed to a table."""
    if isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1:
        return any(np.ndim(first) == 2 for first in X[:1])
    return getattr(X, "ndim", None) == 3


def cut_crops(
    X: Any,
    n_crops: int = N_CROPS,
    length: int = CROP_LENGTH,
    standardize: bool = True,
    n_regions: int | None = None,
) -> np.ndarray:
    """(subjects, crops, time, regions), spread evenly from the start of each series to its end."""
    series = checked_series(X, n_regions, length)
    crops = np.empty((len(series), n_crops, length, series[0].shape[1]), np.float32)
    for subject, values in enumerate(map(_standardized, series) if standardize else series):
        starts = np.linspace(0, len(values) - length, n_crops).round().astype(int)
        crops[subject] = values[starts[:, None] + np.arange(length)]
    return crops


def _standardized(values: np.ndarray) -> np.ndarray:
    """Scanner units mean nothing, so each region gets mean 0 and variance 1 within its own subject."""
    values = values - values[0]  # makes a constant region exactly 0, which subtracting its mean may not
    values -= values.mean(axis=0)
    spread = values.std(axis=0)
    return values / np.where(spread > 0, spread, 1)
