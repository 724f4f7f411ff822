"""The networks on Peking-joint's AAL series, and what splitting by crop instead of by subject would claim.

Name networks to run only those: `python -m benchmarks.network_results lstm`.
"""

import sys

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from benchmarks.common import print_row
from benchmarks.networks import peking_joint
from mosvm_core.evaluation.inference import estimate_metrics
from mosvm_core.models.networks import DNNClassifier, LSTMClassifier, SCCNNClassifier
from mosvm_core.models.networks.base import NetworkClassifier
from mosvm_core.models.networks.crops import cut_crops
from mosvm_core.selection.metrics import METRIC_NAMES, measure

NETWORKS = {"lstm": LSTMClassifier(), "dnn": DNNClassifier(), "sc-cnn": SCCNNClassifier()}


def cross_validate(network: NetworkClassifier, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's out-of-fold score, and its fold."""
    scores, folds = np.empty(len(y)), np.empty(len(y), int)
    for fold, (train, test) in enumerate(StratifiedKFold(10, shuffle=True, random_state=0).split(X, y)):
        scores[test], folds[test] = clone(network).fit(X[train], y[train]).decision_function(X[test]), fold
    return scores, folds


def main() -> None:
    dataset = peking_joint()
    shuffled = np.random.default_rng(0).permutation(dataset.y)
    print_row("network", "split", *METRIC_NAMES.values())
    for name in sys.argv[1:] or NETWORKS:
        network = NETWORKS[name]
        scores, folds = cross_validate(network, dataset.samples, dataset.y)
        found = estimate_metrics(dataset.y, scores[None], folds[None]).values()
        print_row(name, "by subject", *(f"{it.value:.2f} ({it.low:.2f} to {it.high:.2f})" for it in found))
        if name != "lstm":
            continue
        # The mistake: each crop poses as a subject, in the folds and in early stopping.
        crops = np.concatenate(cut_crops(dataset.samples, network.n_crops, network.crop_length, True))
        leaky = clone(network).set_params(n_crops=1, standardize=False)
        for split, labels in (("by crop", dataset.y), ("by crop, labels shuffled", shuffled)):
            y = labels.repeat(network.n_crops)
            scores, _ = cross_validate(leaky, crops, y)
            print_row(name, f"{split}, crops scored", *measure(y, scores).rates().values())
            averaged = scores.reshape(len(labels), -1).mean(axis=1)
            print_row(name, f"{split}, subjects scored", *measure(labels, averaged).rates().values())


if __name__ == "__main__":
    main()
