"""The RBF kernel, and the limits past which a kernel method says that it will not fit."""

from collections.abc import Iterator

import numpy as np

from mosvm_core.errors import NotApplicable
from mosvm_core.models.binary import require_positive

MAX_KERNEL_BYTES = 1024**3
_BLOCK_CELLS = 2**19


def rbf(X: np.ndarray, centres: np.ndarray, gamma: float) -> np.ndarray:
    """exp(−γ‖x − c‖²) for every row and centre."""
    origin = centres.mean(axis=0)  # squares of values far from zero would cancel
    X, centres = X - origin, centres - origin
    kernel = X @ (2 * gamma * centres.T)
    kernel -= gamma * np.einsum("ij,ij->i", X, X)[:, None]
    kernel -= gamma * np.einsum("ij,ij->i", centres, centres)
    return np.exp(kernel, out=kernel)


def rbf_expansion(X: np.ndarray, centres: np.ndarray, gamma: float, coef: np.ndarray) -> np.ndarray:
    """`rbf(X, centres, gamma) @ coef`, in blocks so that any number of rows fits in memory."""
    return np.concatenate([rbf(block, centres, gamma) @ coef for block in row_blocks(X, len(centres))])


def row_blocks(X: np.ndarray, width: int) -> Iterator[np.ndarray]:
    height = max(64, _BLOCK_CELLS // max(width, 1))
    return (X[start : start + height] for start in range(0, len(X), height))


def kernel_gamma(gamma: float | str, X: np.ndarray) -> float:
    """A number as given. "scale" is 1 over the columns' summed variance, so it suits data of any size."""
    if gamma == "scale":
        return 1 / (float(X.var(axis=0).sum()) or 1.0)
    require_positive('gamma, unless it is "scale",', gamma)
    return float(gamma)


def require_kernel_fits(n_rows: int, n_columns: int, advice: str) -> None:
    if (size := 8 * n_rows * n_columns) > MAX_KERNEL_BYTES:
        raise NotApplicable(
            f"A kernel matrix of {n_rows:,} × {n_columns:,} takes {size / 1024**3:.1f} GB, and the limit is "
            f"{MAX_KERNEL_BYTES / 1024**3:g} GB. {advice}"
        )
