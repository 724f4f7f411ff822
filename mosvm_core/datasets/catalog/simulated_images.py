"""The simulated cohort as small NIfTI files, with an atlas and a participants table."""

from pathlib import Path

import nibabel
import numpy as np

from mosvm_core.datasets.catalog.simulated import (
    IMAGE_COHORT,
    IMAGE_MARK,
    N_SUBJECTS,
    N_VOLUMES,
    participants_table,
    simulate_cohort,
)
from mosvm_core.datasets.dataset import Dataset
from mosvm_core.datasets.files.disk import new_folder, write_region_names
from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, silent
from mosvm_core.storage import cache_folder

VOXEL_MM = 12.0
_SHAPE = (13, 15, 11)
_CORNER = (-72.0, -102.0, -48.0)
_REGION_RADIUS_MM = 21.0


def write_simulated_images(
    folder: Path,
    n_subjects: int = N_SUBJECTS,
    n_volumes: int = N_VOLUMES,
    seed: int = 0,
    progress: Progress = silent,
) -> Path:
    """Write one 4-D image a subject into a new or empty folder, and return it."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder. Name a new one.")
    cohort = simulate_cohort(n_subjects, n_volumes, seed)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _write_cohort(cohort, folder, seed, progress)
    except BaseException as error:
        for path in list(folder.glob("*")):  # part of a cohort would bar the next try, or pass for the whole
            path.unlink()
        if isinstance(error, OSError):
            raise InputError(
                f"Cannot write to {folder}: {error.strerror}. Name a folder that has room and is yours."
            ) from error
        raise
    return folder


def cached_images(progress: Progress = silent) -> Path:
    """The catalog's simulated images, written once for each version of the simulation."""
    folder = cache_folder("simulated") / digest(IMAGE_COHORT, VOXEL_MM, _SHAPE, simulate_cohort(2, 10).digest)
    if not folder.is_dir():
        with new_folder(folder, "the simulated images") as draft:
            _write_cohort(simulate_cohort(*IMAGE_COHORT), draft, 0, progress)
    return folder


def _write_cohort(cohort: Dataset, folder: Path, seed: int, progress: Progress) -> None:
    assert cohort.regions is not None and cohort.regions.centres is not None
    affine = nibabel.affines.from_matvec(VOXEL_MM * np.eye(3), _CORNER)
    labels = _parcels(cohort.regions.centres, affine)
    rng = np.random.default_rng([seed, 1])
    nibabel.Nifti1Image(labels, affine).to_filename(folder / "atlas.nii.gz")
    write_region_names(folder / "atlas.tsv", cohort.regions.names)
    for place, (name, series) in enumerate(zip(cohort.ids, cohort.samples, strict=True)):
        progress(place / len(cohort), "Writing simulated images")
        signals = series.T[labels[labels > 0] - 1]
        volumes = np.zeros((*_SHAPE, len(series)), np.int16)
        volumes[labels > 0] = np.rint(1000 + 10 * signals + 6 * rng.standard_normal(signals.shape))
        image = nibabel.Nifti1Image(volumes, affine)
        image.header.set_xyzt_units("mm", "sec")
        image.header.set_zooms((VOXEL_MM, VOXEL_MM, VOXEL_MM, 2.0))
        image.header["descrip"] = IMAGE_MARK
        image.to_filename(folder / f"sub-{name}_bold.nii.gz")
    participants_table(cohort).to_csv(folder / "participants.tsv", sep="\t", index=False)


def _parcels(centres: np.ndarray, affine: np.ndarray) -> np.ndarray:
    """Each voxel near a region's centre takes the nearest one's number."""
    places = nibabel.affines.apply_affine(affine, np.moveaxis(np.indices(_SHAPE), 0, -1))
    distances = np.linalg.norm(places[..., None, :] - centres, axis=-1)
    return np.where(distances.min(axis=-1) < _REGION_RADIUS_MM, distances.argmin(axis=-1) + 1, 0).astype("u1")
