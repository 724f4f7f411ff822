"""The kernel SVM on oversampled rows. It is apart from the other SVMs, which need no imbalanced-learn."""

import numpy as np
from imblearn.over_sampling import SMOTE, RandomOverSampler

from mosvm_core.models.svm.standard import kernel_svm_on
from mosvm_core.models.tuning import FitInput, configure


def _oversampled(given: FitInput) -> tuple[np.ndarray, np.ndarray]:
    neighbours = min(5, int(np.bincount(given.y).min()) - 1)
    # A lone case has no neighbour to move toward, so it is repeated.
    sampler = SMOTE(k_neighbors=neighbours) if neighbours else RandomOverSampler()
    return configure(sampler, given).fit_resample(given.X, given.y)


fit_smote_svm = kernel_svm_on(_oversampled)
