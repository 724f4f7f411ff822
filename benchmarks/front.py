"""The front's speed and quality: `python -m benchmarks.front [speed|peers|large|cap] [MATRIX ...]`.

speed  200 points against linprog per ray and against one warm HiGHS model
peers  Bensolve (if `benpy` is installed), and NSGA-II by hypervolume
large  100,000 × 30 and 200 × 4,005, with peak memory
cap    the best validation g-mean on the capped front against a grid of class-weighted L1-SVMs
"""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import front_baselines as baselines
from benchmarks.common import DATA, print_row
from mosvm_core import Front, compute_front
from mosvm_core.datasets import Dataset, DataSpec, load_dataset
from mosvm_core.features import FeatureSettings, fit_features
from mosvm_core.front import solve_weighted
from mosvm_core.front.frame import Frame
from mosvm_core.front.rays import tour
from mosvm_core.selection.splits import split_dataset
from mosvm_core.statistics.metrics import g_means

Matrix = tuple[np.ndarray, np.ndarray]
BENSOLVE_SECONDS = 30


@cache
def adhd(*sites: str) -> Dataset:
    series, table = (str(DATA / "adhd200" / name) for name in ("series", "participants.tsv"))
    return load_dataset(DataSpec(series, table, "diagnosis", ("ADHD",), (("site", sites),) if sites else ()))


def cardiotocography() -> Dataset:
    return load_dataset(DataSpec(str(DATA / "uci" / "fetal_health.csv"), None, "fetal_health", ("2", "3")))


def real(dataset: Dataset, n_rows: int, pca: bool | None = None) -> Matrix:
    rows = np.random.default_rng(0).permutation(len(dataset))[:n_rows]
    return fit_features(dataset, rows, FeatureSettings("pearson", pca)).transform(dataset, rows), dataset.y[
        rows
    ]


def simulated(n_rows: int, n_features: int) -> Matrix:
    from sklearn.datasets import make_classification

    X, y = make_classification(
        n_rows, n_features, n_informative=10, weights=[0.85], flip_y=0.03, random_state=0
    )
    return (X - X.mean(axis=0)) / X.std(axis=0), y == 1


MATRICES: dict[str, Callable[[], Matrix]] = {
    "51x50": lambda: real(adhd("Peking_1"), 51),
    "130x129": lambda: real(adhd("NYU"), 130),
    "400x399": lambda: real(adhd(), 400),
    "1275x21": lambda: real(cardiotocography(), 1275),
    "10000x21": lambda: simulated(10_000, 21),
}
LARGE: dict[str, Callable[[], Matrix]] = {
    "200x4005": lambda: real(adhd("NYU"), 200, pca=False),
    "100000x30": lambda: simulated(100_000, 30),
}


def timed_front(X: np.ndarray, y: np.ndarray) -> tuple[float, float, Front]:
    cpu, wall = time.process_time(), time.perf_counter()
    front = compute_front(X, y)
    return time.process_time() - cpu, time.perf_counter() - wall, front


def time_rays(
    solver: Callable[..., Iterator[float]], matrix: Matrix, front: Front, rays: np.ndarray
) -> float:
    """CPU seconds for all rays, scaled up from these. The first ray carries the set-up, and counts once."""
    marks, reached = [time.process_time()], []
    for travel in solver(*matrix, front, rays):
        marks.append(time.process_time())
        reached.append(travel)
    ours = ((front.objectives - front.reference) / front.direction).min(axis=1)[rays]
    np.testing.assert_allclose(reached, ours, atol=1e-5)
    return marks[1] - marks[0] + (marks[-1] - marks[1]) * (len(front) - 1) / (len(rays) - 1)


def speed(names: list[str]) -> None:
    print_row(
        "matrix", "points", "gap", "CPU s", "wall s", "linprog s", "warm s", "× linprog", "× warm", "by wall"
    )
    for name in names or MATRICES:
        matrix = MATRICES[name]()
        compute_front(*matrix, n_points=2)
        timings = []
        for _ in range(5 if matrix[0].size < 20_000 else 1):
            cpu, wall, front = timed_front(*matrix)
            order = tour(Frame(front.scale, front.direction, 0).flatten(front.reference / front.scale))
            strip = order[len(order) // 2 :][:14] if len(matrix[0]) > 5_000 else order
            timings.append((cpu, wall, time_rays(baselines.by_warm_highs, matrix, front, strip)))
        cpu, wall, warm = np.min(timings, axis=0).tolist()
        n_cold = 4 if matrix[0].size > 100_000 else 20
        cold = time_rays(baselines.by_linprog, matrix, front, order[100 // n_cold :: 200 // n_cold])
        print_row(
            name, len(front), f"{front.gap:.2%}", cpu, wall, cold, warm, cold / cpu, warm / cpu, warm / wall
        )


def peers(names: list[str]) -> None:
    from pymoo.indicators.hv import HV

    print_row("matrix", "CPU s", "hypervolume", "NSGA-II, equal time", "at 10 × the time", "Bensolve")
    volume = HV(ref_point=np.ones(3))
    for name in names or ["51x50", "130x129", "1275x21"]:
        X, y = MATRICES[name]()
        compute_front(X, y, n_points=2)
        cpu, _, front = timed_front(X, y)
        evolved = [volume(baselines.by_nsga2(X, y, front.max_norm, cpu * n) / front.scale) for n in (1, 10)]
        exact = "benpy is not installed"
        if find_spec("benpy"):
            result = baselines.by_bensolve(X, y, front.max_norm, BENSOLVE_SECONDS)
            exact = "{:.3g} s, {:,} vertices".format(*result) if result else f"none in {BENSOLVE_SECONDS} s"
        print_row(name, cpu, volume(front.objectives / front.scale), *evolved, exact)


def large(names: list[str]) -> None:
    print_row("matrix", "points", "gap", "CPU s", "wall s", "the process's peak GB")
    for name in names or LARGE:
        cpu, wall, front = timed_front(*LARGE[name]())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
        print_row(name, len(front), f"{front.gap:.2%}", cpu, wall, peak)


def cap(_: list[str], n_splits: int = 20) -> None:
    print_row("data", "front", "grid of 200", "difference", "standard error")
    datasets = {
        "breast cancer": load_dataset("breast-cancer"),
        "cardiotocography": cardiotocography(),
        "Peking-joint": adhd("Peking_1", "Peking_2", "Peking_3"),
    }
    costs, tilts = np.meshgrid(np.geomspace(1e-2, 1e3, 20), np.geomspace(1 / 4, 4, 10))
    for name, dataset in datasets.items():
        best = np.empty((n_splits, 2))
        for seed in range(n_splits):
            split = split_dataset(dataset, seed=seed)
            features = fit_features(dataset, split.train, FeatureSettings())
            X, unseen = (features.transform(dataset, rows) for rows in (split.train, split.validation))
            y = dataset.y[split.train]
            ratio = np.sqrt(tilts * (~y).sum() / y.sum())  # centred on balanced classes
            coef, intercept = solve_weighted(X, y, costs * ratio, costs / ratio)
            scores = compute_front(X, y).scores(unseen), unseen @ coef.T + intercept
            best[seed] = [g_means(dataset.y[split.validation], each).max() for each in scores]
        difference = best[:, 0] - best[:, 1]
        print_row(name, *best.mean(axis=0), difference.mean(), difference.std(ddof=1) / np.sqrt(n_splits))


if __name__ == "__main__":
    topic, *chosen = sys.argv[1:] or ["speed"]
    with threadpool_limits(1):
        {"speed": speed, "peers": peers, "large": large, "cap": cap}[topic](chosen)
