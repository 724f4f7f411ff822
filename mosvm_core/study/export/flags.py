"""Whose score should not be trusted, judged from the training rows' aggregates alone."""

import numpy as np

from mosvm_core.features.connectivity import below_diagonal, map_eigenvalues
from mosvm_core.study.export.classifier import Classifier
from mosvm_core.wording import quoted

FAR = "far outside the training data"
MOSTLY_GAPS = 0.25  # of the weight: past it, much of the score is the training average's, not the person's
_BEYOND_REACH = 2  # times the furthest training value, since new people pass that one often
_LEAST_REACH = 4  # standard deviations: a small training set has not met its column's tails
_TWICE_THE_MEDIAN = 1.35  # half of a normal person's values lie within 0.675 standard deviations
_ROOM_FOR_FEW = 10  # over √columns: the median of a few values is erratic
_FEWEST_CONNECTIONS = 100  # for a correlation among them to be good to 0.1
_LEAST_LIKENESS = 0.3  # under this, even the training brains share too little to miss it
_UNLIKE_SHARE, _UNLIKE_ERRORS = 1 / 3, 4  # of the usual likeness, and standard errors below it: both hold
_FLAT = 1e-3  # of the pattern's spread: below it, a person's connections differ by rounding only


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
    limit, names = _BEYOND_REACH * np.maximum(classifier.reach, _LEAST_REACH), classifier.encoder.names
    rows = np.flatnonzero((z > limit).any(axis=1))
    return {
        row: f"{FAR}: {quoted(names[column])} is {X[row, column]:.4g}, "
        f"{z[row, column]:.3g} standard deviations from the mean"
        for row, column in zip(rows.tolist(), (z[rows] / limit).argmax(axis=1).tolist(), strict=True)
    }


def _most_values(z: np.ndarray, n_columns: int) -> dict[int, str]:
    limit = _TWICE_THE_MEDIAN + _ROOM_FOR_FEW / np.sqrt(max(n_columns, 1))
    rows = np.flatnonzero(np.count_nonzero(z > limit, axis=1) > n_columns / 2)
    return dict.fromkeys(
        rows.tolist(), f"{FAR}: most values are over {limit:.2g} standard deviations from the mean"
    )


def _unlike_a_brain(classifier: Classifier, X: np.ndarray) -> dict[int, str]:
    """Noise, or regions in another order, has ordinary values without the pattern that all brains share."""
    connections, n = classifier.encoder.connections, len(classifier.encoder.pairs)
    if not connections or n < _FEWEST_CONNECTIONS:
        return {}
    own, mean, spread = X[:, :n], classifier.mean[:n], classifier.spread[:n]
    if connections.kind == "tangent":  # which has the shared pattern taken out
        pattern = below_diagonal(map_eigenvalues(np.log, connections.reference))
        own, mean = own + pattern, mean + pattern
    shared = mean - mean.mean()
    usual = np.sqrt(shared @ shared / (shared @ shared + spread @ spread))
    if not usual > _LEAST_LIKENESS:
        return {}
    size = np.maximum(own.std(axis=1), _FLAT * shared.std()) * np.sqrt(n) * np.linalg.norm(shared)
    alike, least = own @ shared / size, min(usual * _UNLIKE_SHARE, usual - _UNLIKE_ERRORS / np.sqrt(n))
    return {
        row: f"{FAR}: the connections correlate at {alike[row]:.2f} with the mean, and {usual:.2f} is usual"
        for row in np.flatnonzero(alike < least).tolist()
    }
