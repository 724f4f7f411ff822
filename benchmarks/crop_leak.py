"""What splitting by crop instead of by subject would claim for the LSTM, on Peking-joint's AAL series."""

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.common import print_row
from benchmarks.networks import peking_joint
from mosvm_core.models.networks import LSTMClassifier
from mosvm_core.models.networks.crops import CROP_LENGTH, N_CROPS, cut_crops
from mosvm_core.statistics.metrics import METRIC_NAMES, measure


def out_of_fold(network: LSTMClassifier, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    return cross_val_predict(network, X, y, cv=folds, method="decision_function")


def main() -> None:
    dataset = peking_joint()
    print_row("split by", "labels", "scored", *METRIC_NAMES.values())
    scores = out_of_fold(LSTMClassifier(), dataset.samples, dataset.y)
    print_row("subject", "real", "subjects", *measure(dataset.y, scores).rates().values())

    # The mistake: each crop poses as a subject, in the folds and in early stopping.
    crops = np.concatenate(cut_crops(dataset.samples, N_CROPS, CROP_LENGTH, standardize=True))
    leaky = LSTMClassifier(n_crops=1, standardize=False)
    for labels, y in (("real", dataset.y), ("shuffled", np.random.default_rng(0).permutation(dataset.y))):
        scores = out_of_fold(leaky, crops, y.repeat(N_CROPS))
        print_row("crop", labels, "crops", *measure(y.repeat(N_CROPS), scores).rates().values())
        averaged = scores.reshape(-1, N_CROPS).mean(axis=1)
        print_row("crop", labels, "subjects", *measure(y, averaged).rates().values())


if __name__ == "__main__":
    main()
