"""The mathematics of connectivity. A region whose series is constant has NaN for its row and column."""

from collections.abc import Callable, Sequence

import numpy as np

from mosvm_core.progress import Progress, silent

# Two volumes, or regions that copy each other, make Ledoit and Wolf's estimate singular.
MIN_SHRINKAGE = 1e-6
MAX_STEPS = 50
TOLERANCE = 1e-4  # on the root mean square of the mean tangent matrix, before one last step


def pearson(series: np.ndarray) -> np.ndarray:
    """The plain correlation matrix of a (time, regions) array."""
    live, standard = _standardise(series)
    return _spread(standard.T @ standard / len(standard), live)


def shrunk_correlation(series: np.ndarray) -> np.ndarray:
    """Correlations pulled toward zero by Ledoit and Wolf's share, which makes the matrix invertible."""
    # scikit-learn's `ledoit_wolf` agrees, and takes three to five times as long.
    live, standard = _standardise(series)
    n_times, n_regions = standard.shape
    matrix = standard.T @ standard / n_times
    total = np.vdot(matrix, matrix)
    noise = (((standard**2).sum(axis=1) ** 2).mean() - total) / n_times
    signal = total - n_regions
    shrinkage = max(noise / signal, MIN_SHRINKAGE) if signal > max(noise, 0) else 1.0
    matrix *= 1 - shrinkage
    np.fill_diagonal(matrix, 1.0)
    return _spread(matrix, live)


def partial(series: np.ndarray) -> np.ndarray:
    """The correlation of each pair of regions once all the others are accounted for, off the diagonal."""
    live, correlation = _live_part(shrunk_correlation(series))
    precision = np.linalg.inv(correlation)
    spread = np.sqrt(precision.diagonal())
    return _spread(-precision / np.outer(spread, spread), live)


def logarithm(series: np.ndarray) -> np.ndarray:
    """The matrix logarithm of the shrunk correlations: the tangent space at no connectivity at all."""
    live, correlation = _live_part(shrunk_correlation(series))
    return _spread(map_eigenvalues(np.log, correlation), live)


def tangent(correlation: np.ndarray, reference: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    """How a matrix departs from the reference, whose inverse square root is `whitening`."""
    live, correlation = _live_part(correlation)
    if not live.all():
        whitening = inverse_root(reference[np.ix_(live, live)])
    return _spread(map_eigenvalues(np.log, whitening @ correlation @ whitening), live)


def geometric_mean(correlations: Sequence[np.ndarray], progress: Progress = silent) -> np.ndarray:
    """The matrix around which the tangent vectors average to zero, by Barzilai and Borwein's descent."""
    start = sum(map(_completed, correlations), np.zeros(1)) / len(correlations)
    whitening, step = inverse_root(start), 1.0
    previous = None
    for iteration in range(MAX_STEPS):
        gradient = np.zeros_like(start)
        for done, correlation in enumerate(correlations):
            progress(1 - 0.7 ** (iteration + done / len(correlations)), "Finding the mean connectivity")
            gradient += map_eigenvalues(np.log, whitening @ _completed(correlation) @ whitening.T)
        gradient /= len(correlations)
        if previous is not None:
            # The curvature is at least 1 everywhere, so no good step is longer.
            step /= max(np.vdot(previous, previous - gradient) / np.vdot(previous, previous), step)
        # Moving the whitening, and not the mean, keeps successive gradients in one frame.
        whitening = map_eigenvalues(np.exp, -step / 2 * gradient) @ whitening
        if np.linalg.norm(gradient) < TOLERANCE * len(start):
            break
        previous = gradient
    return np.linalg.inv(whitening.T @ whitening)


def inverse_root(matrix: np.ndarray) -> np.ndarray:
    return map_eigenvalues(lambda values: values**-0.5, matrix)


def map_eigenvalues(function: Callable[[np.ndarray], np.ndarray], symmetric: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(symmetric)
    return (vectors * function(values)) @ vectors.T


def below_diagonal(matrix: np.ndarray) -> np.ndarray:
    """The connections in the order of `np.tril_indices(regions, -1)`."""
    return matrix[np.tri(len(matrix), k=-1, dtype=bool)]


def _standardise(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which regions vary, and their series with mean 0 and variance 1."""
    series = np.asarray(series, dtype=float)
    mean = series.mean(axis=0)
    centred = series - mean
    deviation = np.sqrt(np.einsum("tr,tr->r", centred, centred) / len(series))
    live = deviation > 1e-12 * np.abs(mean)  # the mean of a constant is only rounded to it
    if not live.all():
        centred, deviation = centred[:, live], deviation[live]
    centred /= deviation
    return live, centred


def _live_part(correlation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    live = ~np.isnan(correlation.diagonal())
    return live, correlation if live.all() else correlation[np.ix_(live, live)]


def _spread(matrix: np.ndarray, live: np.ndarray) -> np.ndarray:
    if live.all():
        return matrix
    full = np.full((len(live), len(live)), np.nan)
    full[np.ix_(live, live)] = matrix
    return full


def _completed(correlation: np.ndarray) -> np.ndarray:
    """With each constant region taken as unrelated to the rest."""
    if not np.isnan(correlation.diagonal()).any():
        return correlation
    return np.where(np.isnan(correlation), np.eye(len(correlation)), correlation)
