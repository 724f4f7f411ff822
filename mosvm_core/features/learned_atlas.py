"""An atlas learned from training subjects' scans, and the region series that it gives for anyone's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from mosvm_core.archive import Format
from mosvm_core.datasets.dataset import Regions
from mosvm_core.datasets.files.disk import remembered, trim_caches
from mosvm_core.datasets.series.aal import LEARNED_MARK
from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.features.dictionary import BATCH_SIZE, learn_maps
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.wording import quoted

if TYPE_CHECKING:
    from nibabel import Nifti1Image

    from mosvm_core.datasets.images.nifti import Grid
    from mosvm_core.datasets.images.scans import Scan

    Scans = Sequence[Scan] | np.ndarray

_LEAST_OVERLAP = 0.25


@dataclass(frozen=True, eq=False)
class AtlasMaps:
    maps: np.ndarray  # (components, voxels of the mask), strongest first
    mask: np.ndarray
    affine: np.ndarray

    @property
    def regions(self) -> Regions:
        """Each map's name, and the place of its peak."""
        peaks = np.argwhere(self.mask)[self.maps.argmax(axis=1)]
        names = tuple(f"Network {number}" for number in range(1, len(self.maps) + 1))
        return Regions("learned", names, peaks @ self.affine[:3, :3].T + self.affine[:3, 3])

    def image(self, outside: float = 0.0) -> "Nifti1Image":
        """A 4-D image with one volume a map, which can be given back as an atlas file."""
        from nibabel import Nifti1Image

        volumes = np.full((*self.mask.shape, len(self.maps)), outside, np.float32)
        volumes[self.mask] = self.maps.T
        image = Nifti1Image(volumes, self.affine)
        image.header.set_xyzt_units("mm")
        image.header["descrip"] = LEARNED_MARK
        return image

    def series(self, scans: "Scans", progress: Progress = silent) -> np.ndarray:
        """Each subject's (time, components) least-squares fit to the maps, in an object array."""
        from mosvm_core.datasets.images.nifti import Grid

        grid, series = Grid(self.mask.shape, self.affine), np.empty(len(scans), object)
        for place, scan in enumerate(scans):
            step = portion(progress, place / len(scans), (place + 1) / len(scans))
            step(0, "Reading each subject through the atlas")
            courses, rows = scan.outline(step).courses, _rows_under(scan, self.mask, grid)
            present = slice(None) if rows is None else rows >= 0
            unmixing = self._unmixing if rows is None or rows.min() >= 0 else _unmixing(self.maps * present)
            series[place] = (courses @ (unmixing @ _block(scan, rows, step)).T).astype(float)
        return series

    @cached_property
    def _unmixing(self) -> np.ndarray:
        return _unmixing(self.maps)


_ATLAS = Format("mosvm-atlas", 1, AtlasMaps)


def learn_atlas(
    scans: "Scans",
    n_components: int = 20,
    seed: int = 0,
    progress: Progress = silent,
    *,
    batch_size: int = BATCH_SIZE,
) -> AtlasMaps:
    """Learn maps from these scans alone. Maps that the penalty empties are left out."""
    from mosvm_core.datasets.images.scans import SUBJECT_COMPONENTS

    if not 2 <= n_components <= SUBJECT_COMPONENTS:
        raise InputError(f"A learned atlas has 2 to {SUBJECT_COMPONENTS} components; got {n_components}.")
    if not len(scans) or batch_size < 1:
        raise InputError(
            f"An atlas needs a scan and a batch of 1 or more; got {len(scans)} and {batch_size}."
        )
    key = digest(_ATLAS.version, list(scans), n_components, seed, batch_size)
    learn = partial(_learn, scans, n_components, seed, batch_size, progress)
    return remembered("learned-atlases", key, learn, _ATLAS.read, _ATLAS.write)


def _learn(scans: "Scans", n_components: int, seed: int, batch_size: int, progress: Progress) -> AtlasMaps:
    trim_caches("learned-atlases")
    mask, grid, n_volumes = _group_mask(scans, portion(progress, 0, 0.1))
    rows = [_rows_under(scan, mask, grid) for scan in scans]

    def blocks(step: Progress) -> Iterator[np.ndarray]:
        for place, scan in enumerate(scans):
            step(place / len(scans), "Learning the atlas from the training subjects")
            yield _block(scan, rows[place])

    maps = learn_maps(
        blocks, int(mask.sum()), n_volumes, n_components, batch_size, seed, portion(progress, 0.1, 1)
    )
    strengths = np.linalg.norm(maps, axis=1)
    maps = maps[np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)]]
    if len(maps) < 2:
        raise InputError("These images share fewer than two networks. Check them, or choose a fixed ‹atlas›.")
    maps *= np.where((maps**3).sum(axis=1, keepdims=True) < 0, -1, 1)  # so that the peaks are positive
    return AtlasMaps(maps, mask, grid.affine)


def _group_mask(scans: "Scans", progress: Progress) -> "tuple[np.ndarray, Grid, int]":
    """The voxels that at least half of the scans have, on their commonest grid; and the count of volumes."""
    grids = [scan.runs[0].header.grid for scan in scans]
    keys = [grid.key for grid in grids]
    grid = grids[keys.index(Counter(keys).most_common(1)[0][0])]
    votes, n_volumes = np.zeros(grid.shape, int), 0
    for place, scan in enumerate(scans):
        step = portion(progress, place / len(scans), (place + 1) / len(scans))
        step(0, "Finding the brain that subjects share")
        outline = scan.outline(step)
        votes += outline.grid.sample(outline.mask.view(np.uint8), grid)
        n_volumes += len(outline.courses)
    mask = 2 * votes >= len(scans)
    if not mask.any():
        raise InputError("The images do not overlap. Normalise them to one space first, as fMRIPrep does.")
    return mask, grid, n_volumes


def _rows_under(scan: "Scan", mask: np.ndarray, grid: "Grid") -> np.ndarray | None:
    """For each voxel of the mask, its row in the scan's loadings or -1; None if they are the same rows."""
    outline = scan.outline()
    if outline.grid.key == grid.key and np.array_equal(outline.mask, mask):
        return None
    numbered = np.full(outline.mask.shape, -1, np.int32)
    numbered[outline.mask] = np.arange(outline.mask.sum())
    rows = outline.grid.sample(numbered, grid, outside=-1)[mask]
    if (overlap := (rows >= 0).mean()) < _LEAST_OVERLAP:
        raise InputError(
            f"{quoted(scan.name)} covers only {overlap:.0%} of the learned atlas. Normalise it to the same "
            "space as the others, or leave it out."
        )
    return rows


def _block(scan: "Scan", rows: np.ndarray | None, progress: Progress = silent) -> np.ndarray:
    loadings = np.asarray(scan.loadings(progress))
    if rows is None:
        return loadings
    block = loadings[rows]
    block[rows < 0] = 0
    return block


def _unmixing(maps: np.ndarray) -> np.ndarray:
    """The least-squares projection onto the maps. A map with no voxels gets a constant series."""
    unmixing = np.linalg.pinv(maps.astype(float) @ maps.T, 1e-10, hermitian=True).astype(np.float32) @ maps
    unmixing[~maps.any(axis=1)] = 0
    return unmixing
