"""How the adaptive ensemble finds a row's neighbourhood. Every feature is already scaled to [0, 1]."""

import numpy as np
from scipy.spatial.distance import cdist

RELIEF_PROBES = 500
_MAX_ROUNDS = 200


def relief_weights(X: np.ndarray, positive: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """How much further, in each feature, a row is from its nearest miss than from its nearest hit.

    Negative weights become 0, and the rest sum to 1. If none is left, all features weigh alike.
    """
    probes = random.permutation(len(X))[:RELIEF_PROBES]
    distances = cdist(X[probes], X, "cityblock")
    distances[np.arange(len(probes)), probes] = np.inf
    alike = positive[probes, None] == positive
    to_hits, to_misses = np.where(alike, distances, np.inf), np.where(alike, np.inf, distances)
    gains = np.abs(X[probes] - X[to_misses.argmin(axis=1)]) - np.abs(X[probes] - X[to_hits.argmin(axis=1)])
    weights = gains[np.isfinite(to_hits.min(axis=1))].sum(axis=0).clip(min=0)
    return weights / weights.sum() if weights.any() else np.full(X.shape[1], 1 / X.shape[1])


def fuzzy_c_means(
    X: np.ndarray, weights: np.ndarray, n_clusters: int, random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and (rows, clusters) memberships under the distance Σ wₖ(xₖ − vₖ)², with a fuzzifier of 2."""
    roots = np.sqrt(weights)
    stretched = X * roots
    memberships = random.dirichlet(np.full(n_clusters, 0.5), len(X))
    for _ in range(_MAX_ROUNDS):
        pull = memberships**2
        centres = pull.T @ X / pull.sum(axis=0)[:, None]
        nearness = 1 / cdist(stretched, centres * roots, "sqeuclidean").clip(min=1e-12)
        previous, memberships = memberships, nearness / nearness.sum(axis=1, keepdims=True)
        if np.abs(memberships - previous).max() < 1e-5:
            break
    return centres, memberships


def closeness(X: np.ndarray, centres: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """1 − Σ wₖ|xₖ − vₖ| for every row and centre."""
    return 1 - cdist(X * weights, centres * weights, "cityblock")
