"""Connectivity features beside nilearn's, on the 194 Peking subjects: one fit, then five folds.

Then what one outer fold of a validation spends on features, for 1,000 simulated subjects.
"""

import time
import timeit
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from nilearn.connectome import ConnectivityMeasure
from sklearn.covariance import EmpiricalCovariance
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.common import cpu_timed, print_row
from benchmarks.paper_table import adhd_set
from mosvm_core.datasets.catalog.simulated import simulate_cohort
from mosvm_core.features import Connectivity, FeatureSettings, fit_features
from mosvm_core.features.pipeline import fit_transform_features
from mosvm_core.selection.splits import stratified_folds

PEERS = {
    "pearson": {"kind": "correlation", "cov_estimator": EmpiricalCovariance(store_precision=False)},
    "partial": {"kind": "partial correlation"},
    "tangent": {"kind": "tangent"},
}


def cpu_seconds(work: Callable[[str], object], kind: str) -> float:
    return min(timeit.repeat(lambda: work(kind), timer=time.process_time, repeat=2, number=1))


def main() -> None:
    dataset = adhd_set("Peking-joint")
    standard = [(series - series.mean(axis=0)) / series.std(axis=0) for series in dataset.samples]
    folds = stratified_folds(dataset, np.arange(len(dataset)), 5, seed=0)
    fresh = iter(range(100))

    def peer(kind: str) -> ConnectivityMeasure:
        return ConnectivityMeasure(**PEERS[kind], vectorize=True, discard_diagonal=True)

    def once(kind: str) -> np.ndarray:
        # A changed first value keeps an earlier repeat's results from being reused.
        standard[0][0, 0] += 1e-12
        return Connectivity(kind).fit_transform(standard)

    def peer_once(kind: str) -> np.ndarray:
        return peer(kind).fit_transform(standard)

    def our_folds(kind: str) -> None:
        unseen = replace(dataset, ids=np.char.add(dataset.ids.astype(str), str(next(fresh))))
        for train, _ in folds:
            fit_features(unseen, train, FeatureSettings(kind)).transform(unseen)

    def peer_folds(kind: str) -> None:
        for train, held_out in folds:
            pipeline = make_pipeline(peer(kind), PCA(len(train) - 1))
            pipeline.fit_transform([standard[row] for row in train])
            pipeline.transform([standard[row] for row in held_out])

    print_row("kind", "work", "mosvm, CPU s", "nilearn, CPU s", "ratio", "largest difference")
    print_row(*["---"] * 6)
    for kind in PEERS:
        ours, theirs = cpu_seconds(once, kind), cpu_seconds(peer_once, kind)
        difference = float(np.abs(once(kind) - peer_once(kind)).max())
        print_row(kind, "one fit", ours, theirs, theirs / ours, difference)
        ours, theirs = cpu_seconds(our_folds, kind), cpu_seconds(peer_folds, kind)
        print_row(kind, "five folds with PCA", ours, theirs, theirs / ours, "")
    ours = cpu_seconds(our_folds, "log")
    print_row("log, beside nilearn's tangent", "five folds with PCA", ours, theirs, theirs / ours, "")


def nested_fold() -> None:
    cohort, settings, everyone = simulate_cohort(1000), FeatureSettings(), np.arange(1000)
    outer = stratified_folds(cohort, everyone, 5, seed=0)[0]
    folds = [outer, *stratified_folds(cohort, outer[0], 5, seed=0)]

    def apart() -> None:
        for train, held_out in folds:
            features = fit_features(cohort, train, settings)
            features.transform(cohort, train)
            features.transform(cohort, held_out)

    def together() -> None:
        for train, held_out in folds:
            fit_transform_features(cohort, train, settings)[0].transform(cohort, held_out)

    slow, quick = (cpu_timed(work, 3)[0] for work in (apart, together))
    print_row("fit, then transform, CPU s", "fit_transform_features, CPU s", "ratio")
    print_row(slow, quick, slow / quick)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
        nested_fold()
