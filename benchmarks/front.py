"""The front's speed and quality: `python -m benchmarks.front TOPIC [MATRIX ...] [--against OTHER]`.

speed  200 points against one warm HiGHS model, and against another mosvm: a folder or a git revision
large  the largest matrices, with peak memory
sweep  every clinical table and several cohorts, under several seeds, counting repairs
peers  Bensolve (if `benpy` is installed), and NSGA-II by hypervolume
cap    the best validation g-mean on the capped front against a grid of class-weighted L1-SVMs
"""

import argparse
import resource
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib.util import find_spec
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import front_baselines as baselines
from benchmarks.common import DATA, cpu_timed, print_row
from mosvm_core import Front, compute_front
from mosvm_core.datasets import Dataset, DataSpec, load_dataset
from mosvm_core.features import FeatureSettings, fit_features
from mosvm_core.front import one_core, solve_weighted, two_objective_front
from mosvm_core.front.frame import Frame
from mosvm_core.front.highs import Reference
from mosvm_core.front.rays import _Chain, tour
from mosvm_core.front.solvers import load_solver
from mosvm_core.selection.splits import split_dataset
from mosvm_core.statistics.metrics import g_means

Matrix = tuple[np.ndarray, np.ndarray]
BENSOLVE_SECONDS = 30
WARM_SECONDS = 10  # after this long, the warm model's time is scaled up from the rays that it has done


@cache
def adhd(*sites: str) -> Dataset:
    series, table = (str(DATA / "adhd200" / name) for name in ("series", "participants.tsv"))
    return load_dataset(DataSpec(series, table, "diagnosis", ("ADHD",), (("site", sites),) if sites else ()))


@cache
def clinical(name: str) -> Dataset:
    return load_dataset(DataSpec(str(DATA / "clinical" / f"{name}.csv"), None, "outcome", ("1",)))


def real(dataset: Dataset, n_rows: int, pca: bool | None = None, seed: int = 0) -> Matrix:
    rows = np.random.default_rng(seed).permutation(len(dataset))[:n_rows]
    features = fit_features(dataset, rows, FeatureSettings("pearson", pca))
    return features.transform(dataset, rows), dataset.y[rows]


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
    "600x599": lambda: simulated(600, 599),
    "900x150": lambda: simulated(900, 150),
    "1800x300": lambda: simulated(1800, 300),
    "pancreatitis": lambda: real(clinical("pancreatitis"), 602),
    "ctg": lambda: real(clinical("ctg"), 1275),
    "support": lambda: real(clinical("support"), 5463),
    "10000x21": lambda: simulated(10_000, 21),
    "100000x30": lambda: simulated(100_000, 30),
    "200x4005": lambda: real(adhd("NYU"), 200, pca=False),
}
LARGE = "30000x300", "2000x1999"


@contextmanager
def counted_repairs() -> Iterator[Counter]:
    """How many hits failed their proof, and how many answers of any kind then came from HiGHS."""
    counts = Counter()

    def counting(name: str, method: Callable) -> Callable:
        def counted(*arguments, **options):
            counts[name] += 1
            return method(*arguments, **options)

        return counted

    with (
        patch.object(_Chain, "_repair", counting("failed", _Chain._repair)),
        patch.object(Reference, "__init__", counting("highs", Reference.__init__)),
    ):
        yield counts


def time_warm_highs(matrix: Matrix, front: Front) -> float:
    """CPU seconds for the front's rays, from the middle of their tour. The first carries the set-up."""
    order = tour(Frame(front.scale, front.direction, 0).flatten(front.reference / front.scale))
    rays = np.roll(order, len(order) // 2) if matrix[0].size > 100_000 else order
    marks, reached = [time.process_time()], []
    for travel in baselines.by_warm_highs(*matrix, front, rays):
        marks.append(time.process_time())
        reached.append(travel)
        if marks[-1] - marks[1] > WARM_SECONDS:
            break
    ours = ((front.objectives - front.reference) / front.direction).min(axis=1)[rays]
    np.testing.assert_allclose(reached, ours[: len(reached)], atol=1e-5)
    return marks[1] - marks[0] + (marks[-1] - marks[1]) * (len(front) - 1) / (len(reached) - 1)


def speed(names: list[str], against: str | None) -> None:
    print_row("matrix", "shape", "gap", "failed proofs, by HiGHS", "CPU s", "warm HiGHS", against)
    for name in names or MATRICES:
        X, y = MATRICES[name]()
        repeats = 7 if X.size < 30_000 else 1
        with counted_repairs() as counts:
            cpu, front = cpu_timed(partial(compute_front, X, y), repeats)
        warm = (
            min(time_warm_highs((X, y), front) for _ in range(min(repeats, 3))) if len(X) <= 10_000 else None
        )
        other = baselines.by_other_mosvm(X, y, against, repeats) if against else None
        ratios = [f"{seconds:.3g} ({seconds / cpu:.1f}×)" if seconds else "" for seconds in (warm, other)]
        repairs = f"{counts['failed'] // repeats}, {counts['highs'] // repeats}"
        print_row(name, X.shape, f"{front.gap:.2%}", repairs, cpu, *ratios)


def large(names: list[str]) -> None:
    print_row("matrix", "points", "gap", "failed proofs", "CPU s", "the process's peak GB")
    for name in names or LARGE:
        with counted_repairs() as counts:
            cpu, front = cpu_timed(partial(compute_front, *simulated(*map(int, name.split("x")))))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
        print_row(name, len(front), f"{front.gap:.2%}", counts["failed"], cpu, peak)


def sweep(names: list[str], n_seeds: int = 5) -> None:
    print_row("data", "fewest points", "largest gap", "failed proofs", "by HiGHS", "slowest CPU s")
    datasets = {path.stem: partial(clinical, path.stem) for path in sorted((DATA / "clinical").glob("*.csv"))}
    datasets |= {site: partial(adhd, site) for site in ("KKI", "NYU", "Peking_1")}
    datasets["NSP=3"] = lambda: load_dataset(DataSpec(str(DATA / "uci" / "CTG.xls"), None, "NSP", ("3",)))
    for name in names or datasets:
        dataset, runs = datasets[name](), []
        with counted_repairs() as counts:
            for seed in range(n_seeds):
                X, y = real(dataset, round(0.6 * len(dataset)), seed=seed)
                if seed == n_seeds - 1:
                    X = X * np.random.default_rng(0).permutation(np.geomspace(1e-3, 1e3, X.shape[1]))
                runs.append(cpu_timed(partial(compute_front, X, y)))
                two_objective_front(X, y)
        fewest, gap = min(len(front) for _, front in runs), max(front.gap for _, front in runs)
        print_row(name, fewest, f"{gap:.2%}", counts["failed"], counts["highs"], max(cpu for cpu, _ in runs))


def peers(names: list[str]) -> None:
    from pymoo.indicators.hv import HV

    print_row("matrix", "CPU s", "hypervolume", "NSGA-II, equal time", "at 10 × the time", "Bensolve")
    volume = HV(ref_point=np.ones(3))
    for name in names or ["51x50", "130x129", "ctg"]:
        X, y = MATRICES[name]()
        cpu, front = cpu_timed(partial(compute_front, X, y))
        evolved = [volume(baselines.by_nsga2(X, y, front.max_norm, cpu * n) / front.scale) for n in (1, 10)]
        exact = "benpy is not installed"
        if find_spec("benpy"):
            result = baselines.by_bensolve(X, y, front.max_norm, BENSOLVE_SECONDS)
            exact = "{:.3g} s, {:,} vertices".format(*result) if result else f"none in {BENSOLVE_SECONDS} s"
        print_row(name, cpu, volume(front.objectives / front.scale), *evolved, exact)


def cap(_: list[str], n_splits: int = 20) -> None:
    print_row("data", "front", "grid of 200", "difference", "standard error")
    datasets = {
        "breast cancer": load_dataset("breast-cancer"),
        "cardiotocography": clinical("ctg"),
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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("topic", choices=["speed", "large", "sweep", "peers", "cap"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--against")
    given = parser.parse_args()
    topics = {"large": large, "sweep": sweep, "peers": peers, "cap": cap}
    load_solver()
    with threadpool_limits(1), one_core():
        topics.get(given.topic, partial(speed, against=given.against))(given.names)
