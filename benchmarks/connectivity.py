"""Connectivity features beside nilearn's, on the 194 Peking subjects: one fit, then five folds."""

from dataclasses import replace

import numpy as np
from nilearn.connectome import ConnectivityMeasure
from sklearn.covariance import EmpiricalCovariance
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.common import print_row, timed
from benchmarks.paper_table import adhd_set
from mosvm_core.features import Connectivity, FeatureSettings, fit_features
from mosvm_core.selection.splits import stratified_folds

PEERS = {
    "pearson": {"kind": "correlation", "cov_estimator": EmpiricalCovariance(store_precision=False)},
    "partial": {"kind": "partial correlation"},
    "tangent": {"kind": "tangent"},
}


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

    def our_folds(kind: str) -> None:
        unseen = replace(dataset, ids=np.char.add(dataset.ids.astype(str), str(next(fresh))))
        for train, _ in folds:
            fit_features(unseen, train, FeatureSettings(kind)).transform(unseen)

    def peer_folds(kind: str) -> None:
        for train, held_out in folds:
            pipeline = make_pipeline(peer(kind), PCA(len(train) - 1))
            pipeline.fit_transform([standard[row] for row in train])
            pipeline.transform([standard[row] for row in held_out])

    print_row("kind", "work", "mosvm, s", "nilearn, s", "ratio", "largest difference")
    print_row(*["---"] * 6)
    for kind in PEERS:
        ours, found = timed(lambda kind=kind: once(kind), 3)
        theirs, expected = timed(lambda kind=kind: peer(kind).fit_transform(standard), 3)
        print_row(kind, "one fit", ours, theirs, theirs / ours, float(np.abs(found - expected).max()))
        ours, _ = timed(lambda kind=kind: our_folds(kind), 2)
        theirs, _ = timed(lambda kind=kind: peer_folds(kind), 2)
        print_row(kind, "five folds with PCA", ours, theirs, theirs / ours, "")
    ours, _ = timed(lambda: our_folds("log"), 2)
    print_row("log, beside nilearn's tangent", "five folds with PCA", ours, theirs, theirs / ours, "")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
