"""NIfTI to AAL region series, against nilearn's NiftiLabelsMasker. CPU seconds; use one thread."""

import os
import tempfile
import time
from pathlib import Path

import nibabel
import numpy as np
from nilearn.maskers import NiftiLabelsMasker

from benchmarks.common import DATA, print_row
from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.datasets.images.nifti import Grid, read_mask

ATLAS = DATA / "atlas" / "aal_MNI_V4.nii.gz"
SHAPE, N_VOLUMES, N_SUBJECTS = (49, 58, 47), 232, 4  # the ADHD-200 release's 4 mm grid


def write_images(folder: Path) -> list[Path]:
    rng, affine = np.random.default_rng(0), nibabel.affines.from_matvec(4 * np.eye(3), (-96, -130, -78))
    axes = np.meshgrid(*(np.linspace(-1, 1, n) for n in SHAPE), indexing="ij")
    head = np.linalg.norm(axes, axis=0) < 0.95
    head |= read_mask(ATLAS, Grid(SHAPE, affine))
    paths = [folder / f"sub-{number}_bold.nii.gz" for number in range(N_SUBJECTS)]
    for path in paths:
        volumes = np.zeros((*SHAPE, N_VOLUMES), np.int16)
        volumes[head] = 1000 + 20 * rng.standard_normal((head.sum(), N_VOLUMES), np.float32)
        nibabel.Nifti1Image(volumes, affine).to_filename(path)
    return paths


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MOSVM_CACHE"] = f"{scratch}/cache"
        (folder := Path(scratch, "images")).mkdir()
        paths = write_images(folder)
        print_row("cleaning", "nilearn", "mosvm", "ratio", "mosvm again", "least correlation between the two")
        for title, smoothing in (("band-pass", None), ("band-pass and 6 mm smoothing", 6)):
            spec = DataSpec(
                str(folder),
                atlas=str(ATLAS),
                regions="all",
                smoothing=smoothing,
                band_pass=(0.01, 0.08),
                repetition_time=2,
            )
            masker = NiftiLabelsMasker(
                ATLAS,
                smoothing_fwhm=smoothing,
                detrend=True,
                high_pass=0.01,
                low_pass=0.08,
                t_r=2,
                standardize=None,
                reports=False,
            )
            clock = [time.process_time()]
            masker.fit(paths[0])  # resamples the atlas once for all subjects
            expected = [masker.transform(path) for path in paths]
            for _ in range(2):
                clock.append(time.process_time())
                dataset = load_dataset(spec, labelled=False)
            theirs, ours, again = np.diff([*clock, time.process_time()]) / N_SUBJECTS
            agreement = np.corrcoef(dataset.samples[0].T, expected[0].T).diagonal(116).min()
            print_row(title, theirs, ours, theirs / ours, again, agreement)


if __name__ == "__main__":
    main()
