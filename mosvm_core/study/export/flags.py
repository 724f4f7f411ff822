"""Whose score should not be trusted, judged from the training rows' aggregates alone."""

import numpy as np

from mosvm_core.features.connectivity import below_diagonal, map_eigenvalues
from mosvm_core.study.export.classifier import Classifier
from mosvm_core.wording import quoted

FAR = "far outside the training data"
MOSTLY_GAPS = 0.25  # of the weight


def flag(classifier: Classifier, X: np.ndarray, gaps: np.ndarray) -> dict[int, str]:
    """By encoded row, the most telling reason. Columns that were constant in training have no say."""
    varies = classifier.spread > 0
    z = X - classifier.mean
    z *= np.divide(1, classifier.spread, out=np.zeros(len(varies)), where=varies)
    np.abs(z, out=z)
    return (
        _filled_in(classifier, gaps)
        | _one_value(classifier, X, z)
        | _most_values(z, int(varies.sum()))
        | _unlike_a_brain(classifier, X)
    )


def _filled_in(classifier: Classifier, gaps: np.ndarray) -> dict[int, str]:
    weight = np.abs(classifier.weights) * classifier.spread
    rows = np.flatnonzero(gaps.any(axis=1))
    shares = gaps[rows] @ weight / (weight.sum() or 1)
    return {
        row: f"{share:.0%} of the weight is on missing values, which were filled in"
        for row, share in zip(rows.tolist(), shares, strict=True)
        if share >= MOSTLY_GAPS
    }


def _one_value(classifier: Classifier, X: np.ndarray, z: np.ndarray) -> dict[int, str]:
    """Twice as far out as any training row, and 8 standard deviations at the least."""
    limit, names = 2 * np.maximum(classifier.reach, 4), classifier.encoder.names
    rows = np.flatnonzero((z > limit).any(axis=1))
    return {
        row: f"{FAR}: {quoted(names[column])} is {X[row, column]:.4g}, "
        f"{z[row, column]:.3g} standard deviations from the mean"
        for row, column in zip(rows.tolist(), (z[rows] / limit).argmax(axis=1).tolist(), strict=True)
    }


def _most_values(z: np.ndarray, n_columns: int) -> dict[int, str]:
    """Half of a normal person's values lie within 0.67. Among few columns that is erratic, and gets room."""
    limit = 1.35 + 10 / np.sqrt(max(n_columns, 1))
    rows = np.flatnonzero(np.count_nonzero(z > limit, axis=1) > n_columns / 2)
    return dict.fromkeys(
        rows.tolist(), f"{FAR}: most values are over {limit:.2g} standard deviations from the mean"
    )


def _unlike_a_brain(classifier: Classifier, X: np.ndarray) -> dict[int, str]:
    """Noise, or regions in another order, has ordinary values without the pattern that all brains share."""
    connections, n = classifier.encoder.connections, len(classifier.encoder.pairs)
    if not connections or n < 100:
        return {}
    own, mean, spread = X[:, :n], classifier.mean[:n], classifier.spread[:n]
    if connections.kind == "tangent":  # which has the shared pattern taken out
        pattern = below_diagonal(map_eigenvalues(np.log, connections.reference))
        own, mean = own + pattern, mean + pattern
    shared = mean - mean.mean()
    usual = np.sqrt(shared @ shared / (shared @ shared + spread @ spread))
    if not usual > 0.3:
        return {}
    size = np.maximum(own.std(axis=1), 1e-3 * shared.std()) * np.sqrt(n) * np.linalg.norm(shared)
    alike = own @ shared / size
    return {
        row: f"{FAR}: the connections correlate at {alike[row]:.2f} with the mean, and {usual:.2f} is usual"
        for row in np.flatnonzero(alike < min(usual / 3, usual - 4 / np.sqrt(n))).tolist()
    }
