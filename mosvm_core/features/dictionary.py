"""Sparse spatial maps by online dictionary learning, started from FastICA and ridge regression.

The data Z has a row a voxel, and a block of columns a subject: that subject's principal components. The
model is Z ≈ maps.T @ dictionary. Z is only ever read one block at a time, so it need not fit in memory.
"""

import warnings
from collections.abc import Callable, Iterator

import numpy as np

from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, portion

Blocks = Callable[[Progress], Iterator[np.ndarray]]
"""Each call is one pass over the subjects' (voxels, components) blocks."""

ITERATIONS = 100
BATCH_SIZE = 20
SPARSITY = 0.05  # a voxel joins a map if it correlates with the map's time course by about this much
_POWER_PASSES = 3
_PEAK_VOXELS = 5
_RIDGE = 1e-6


def learn_maps(
    blocks: Blocks, n_voxels: int, n_volumes: int, n_maps: int, batch_size: int, seed: int, progress: Progress
) -> np.ndarray:
    """(maps, voxels). `n_volumes` is the subjects' total, which gives the penalty one meaning at any size."""
    from sklearn.decomposition import MiniBatchDictionaryLearning

    rng = np.random.default_rng(seed)
    canonical = _canonical_components(blocks, n_voxels, n_maps, rng, portion(progress, 0, 0.45))
    progress(0.45, "Separating networks by FastICA")
    sources = _independent_components(canonical, seed)

    # scikit-learn throws away any atom that its first batch does not use, so each map's peaks go first.
    peaks = np.argsort(-np.abs(sources), axis=1)[:, :_PEAK_VOXELS].ravel()
    # The online steps see only the voxels drawn for their batches, so only those are gathered.
    drawn = np.concatenate([peaks, np.resize(rng.permutation(n_voxels), ITERATIONS * batch_size)])
    ridge = np.linalg.solve(sources @ sources.T + _RIDGE * np.eye(n_maps), sources).astype(np.float32)
    parts = [(ridge @ block, block[drawn]) for block in blocks(portion(progress, 0.5, 0.65))]
    start, samples = (np.hstack(side) for side in zip(*parts, strict=True))
    del parts
    samples /= np.sqrt(n_volumes)
    learner = MiniBatchDictionaryLearning(
        n_maps,
        alpha=SPARSITY,
        fit_algorithm="lars",
        batch_size=batch_size,
        dict_init=_unit_rows(start).astype(float),
        random_state=seed,
    )
    for step, batch in enumerate([samples[: len(peaks)], *np.split(samples[len(peaks) :], ITERATIONS)]):
        progress(0.65 + 0.2 * step / ITERATIONS, "Refining the dictionary")
        learner.partial_fit(batch.astype(float))
    dictionary = _unit_rows(learner.components_).astype(np.float32)

    correlations, first = np.zeros((n_voxels, n_maps), np.float32), 0
    for block in blocks(portion(progress, 0.85, 0.97)):
        correlations += block @ dictionary[:, first : first + block.shape[1]].T
        first += block.shape[1]
    correlations /= np.sqrt(n_volumes)
    return lasso_codes(dictionary @ dictionary.T, correlations.T, SPARSITY, portion(progress, 0.97, 1))


def lasso_codes(gram: np.ndarray, correlations: np.ndarray, penalty: float, progress: Progress) -> np.ndarray:
    """Every voxel's lasso at once, by coordinate descent: scikit-learn solves them one by one."""
    correlations = np.ascontiguousarray(correlations)
    codes = np.zeros_like(correlations)
    for sweep in range(500):
        progress(sweep / (sweep + 10), "Drawing the maps")
        previous = codes.copy()
        for atom, row in enumerate(gram):
            free = correlations[atom] - row @ codes + row[atom] * codes[atom]
            codes[atom] = (free - free.clip(-penalty, penalty)) / row[atom]
        if np.abs(codes - previous).max() < 1e-5:
            break
    return codes


def _canonical_components(
    blocks: Blocks, n_voxels: int, n_maps: int, rng: np.random.Generator, progress: Progress
) -> np.ndarray:
    """The patterns that subjects share: the top singular vectors of their stacked, whitened components."""
    basis = rng.standard_normal((n_voxels, min(n_maps + 10, n_voxels)), np.float32)
    for done in range(_POWER_PASSES):
        basis = np.linalg.qr(basis)[0]
        product = np.zeros_like(basis)
        for block in blocks(portion(progress, done / _POWER_PASSES, (done + 1) / _POWER_PASSES)):
            variances = np.einsum("vc,vc->c", block, block).clip(1e-12)
            product += block @ (block.T @ basis / variances[:, None])
        basis = product
    patterns, strengths, _ = np.linalg.svd(basis, full_matrices=False)
    # FastICA removes each pattern's mean over voxels, which can cost one dimension.
    if (rank := min(int((strengths > 1e-5 * strengths[0]).sum()), n_voxels - 1)) < n_maps:
        raise InputError(
            f"These images hold only {rank} independent patterns, so an atlas of {n_maps} cannot be "
            "learned. Lower ‹atlas_components›."
        )
    return patterns[:, :n_maps].astype(float)


def _independent_components(patterns: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        # Components beyond the true networks are noise and never settle; this is only a starting point.
        warnings.simplefilter("ignore", ConvergenceWarning)
        ica = FastICA(fun="cube", max_iter=50, whiten_solver="eigh", random_state=seed).fit(patterns)
    return _unit_rows(ica.components_ @ patterns.T)


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
