"""Region series of any length, cut into the equal crops that a network reads."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mosvm_core.errors import InputError

N_CROPS = 10
CROP_LENGTH = 30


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


def cut_crops(series: Any, n_crops: int, length: int, standardize: bool) -> np.ndarray:
    """(subjects, crops, time, regions), spread evenly from the start of each series to its end."""
    if not len(series):
        raise InputError("There are no series. Pass at least one subject.")
    crops = np.empty((len(series), n_crops, length, np.shape(series[0])[-1]), np.float32)
    for subject, given in enumerate(series):
        values = _checked(given, subject, *crops.shape[2:])
        if standardize:
            values = _standardized(values)
        starts = np.linspace(0, len(values) - length, n_crops).round().astype(int)
        crops[subject] = values[starts[:, None] + np.arange(length)]
    return crops


def _checked(given: Any, subject: int, length: int, n_regions: int) -> np.ndarray:
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Series {subject} is not a matrix of numbers ({error}).") from error
    if values.ndim != 2 or values.shape[1] != n_regions or not n_regions:
        raise InputError(
            f"Each series must be time × regions, with the same regions; series {subject} has shape "
            f"{values.shape}, and series 0 has {n_regions} regions."
        )
    if len(values) < length:
        raise InputError(
            f"Series {subject} has {len(values)} time points, and a crop needs {length}. "
            "Leave it out, or lower crop_length."
        )
    if not np.isfinite(values).all():
        raise InputError(f"Series {subject} holds NaN or infinity. Fill its gaps, or leave it out.")
    return values


def _standardized(values: np.ndarray) -> np.ndarray:
    """Scanner units mean nothing, so each region gets mean 0 and variance 1 within its own subject."""
    values = values - values[0]  # makes a constant region exactly 0, which subtracting its mean may not
    values -= values.mean(axis=0)
    spread = values.std(axis=0)
    return values / np.where(spread > 0, spread, 1)
