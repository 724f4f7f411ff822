"""The learned atlas against nilearn's DictLearning, at the Di-LSTM paper's size.

`python -m benchmarks.atlas [SUBJECTS ...]`. 194 subjects need 7 GB of temporary disk. Each side runs in a
fresh process on one thread, from the same files and mask, with nothing cached.
"""

import os
import resource
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.common import print_row
from benchmarks.planted import matched_correlations, plant_networks

SHAPE, N_VOLUMES, N_NETWORKS = (37, 45, 36), 232, 20


def ours(paths: list[Path], mask: Path) -> np.ndarray:
    from mosvm_core.datasets import DataSpec
    from mosvm_core.datasets.images.cleaning import plan_run
    from mosvm_core.datasets.images.scans import Scan
    from mosvm_core.features.learned_atlas import learn_atlas

    scans = [Scan((plan_run(path, DataSpec(""), mask),)) for path in paths]
    return learn_atlas(scans, N_NETWORKS).maps


def nilearn(paths: list[Path], mask: Path) -> np.ndarray:
    from nilearn.decomposition import DictLearning

    warnings.simplefilter("ignore")  # one for each voxel whose lasso stops at rounding error
    learner = DictLearning(N_NETWORKS, mask=mask, smoothing_fwhm=None, random_state=0)
    return learner.fit(paths).components_


def measured(name: str, paths: list[Path], mask: Path) -> tuple[float, float, np.ndarray]:
    start = time.process_time()
    maps = (nilearn if name.startswith("nilearn") else ours)(paths, mask)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, maps


def main(sizes: list[int]) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        paths, mask, truth = pool.submit(
            plant_networks, Path(scratch), max(sizes), SHAPE, N_VOLUMES, N_NETWORKS
        ).result()
        print(f"{truth.shape[1]:,} voxels × {N_VOLUMES} volumes, {N_NETWORKS} planted networks\n")
        print_row("subjects", "side", "CPU seconds", "peak GB", "mean recovery", "least recovery")
        for size in sizes:
            os.environ["MOSVM_CACHE"] = f"{scratch}/cache-{size}"
            sides = {
                "mosvm": paths[:size],
                "mosvm, a further fold": paths[size // 5 : size],
                "nilearn": paths[:size],
            }
            for name, own in sides.items():
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                    seconds, gigabytes, maps = fresh.submit(measured, name, own, mask).result()
                recovery = matched_correlations(truth, maps)
                print_row(size, name, seconds, gigabytes, recovery.mean(), recovery.min())


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [20, 194])
