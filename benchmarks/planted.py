"""Simulated images with known networks, for the atlas's benchmark and tests."""

from pathlib import Path

import nibabel
import numpy as np
from scipy.optimize import linear_sum_assignment


def plant_networks(
    folder: Path, n_subjects: int, shape: tuple[int, int, int], n_volumes: int, n_networks: int
) -> tuple[list[Path], Path, np.ndarray]:
    """Write the images and their mask. Returns their paths, and the true (networks, voxels) maps."""
    rng = np.random.default_rng(0)
    places = np.stack(np.meshgrid(*(np.linspace(-1, 1, n + 2)[1:-1] for n in shape), indexing="ij"), -1)
    mask = np.linalg.norm(places, axis=-1) < 0.945
    voxels, affine = places[mask], np.diag([4.0, 4.0, 4.0, 1.0])
    # Each network is two blobs, which may overlap other networks'.
    centres = voxels[rng.choice(len(voxels), (n_networks, 2))]
    maps = np.exp(-((voxels - centres[:, :, None]) ** 2).sum(axis=-1) / (2 * 0.17**2)).sum(axis=1)
    mixing = np.linalg.cholesky(0.85 * np.eye(n_networks) + 0.15).T  # networks correlate, as real ones do
    paths = [folder / f"sub-{number:03}_bold.nii" for number in range(n_subjects)]
    for path in paths:
        courses = rng.standard_normal((n_volumes, n_networks)) @ mixing * rng.uniform(0.7, 1.3, n_networks)
        signals = (courses @ maps).astype(np.float32) + rng.standard_normal((n_volumes, len(voxels)), "f4")
        volumes = np.zeros((*shape, n_volumes), np.int16)
        volumes[mask] = (1000 + 20 * signals).T
        nibabel.Nifti1Image(volumes, affine).to_filename(path)
    nibabel.Nifti1Image(mask.astype(np.uint8), affine).to_filename(folder / "mask.nii")
    return paths, folder / "mask.nii", maps


def matched_correlations(truth: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Each true map's spatial correlation with its partner, under the best one-to-one matching."""
    correlations = np.abs(np.corrcoef(truth, found[found.any(axis=1)])[: len(truth), len(truth) :])
    return correlations[linear_sum_assignment(-correlations)]
