import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from sklearn.metrics import accuracy_score, roc_auc_score

from mosvm_core.statistics.metrics import g_means, measure


def test_by_hand():
    metrics = measure(np.array([1, 1, 1, 0, 0], bool), np.array([2, 1, 0, 0.5, -1]))
    assert (metrics.found, metrics.missed, metrics.false_alarms, metrics.cleared) == (2, 1, 1, 1)
    assert metrics.g_mean == pytest.approx((2 / 3 * 1 / 2) ** 0.5)
    assert metrics.auc == pytest.approx(5 / 6)


@given(st.integers(0, 1000))
def test_agrees_with_the_libraries_under_ties(seed):
    rng = np.random.default_rng(seed)
    y, scores = np.arange(30) < rng.integers(1, 29), rng.integers(-2, 3, 30).astype(float)
    metrics = measure(y, scores)
    assert metrics.auc == pytest.approx(roc_auc_score(y, scores))
    assert metrics.accuracy == pytest.approx(accuracy_score(y, scores > 0))
    assert metrics.g_mean == pytest.approx(geometric_mean_score(y, scores > 0))
    assert g_means(y, scores[:, None]) == pytest.approx([metrics.g_mean])


def test_an_absent_class_has_no_rate():
    metrics = measure(np.zeros(3, bool), np.array([1.0, -1, -1]))
    assert np.isnan([metrics.sensitivity, metrics.g_mean, metrics.auc]).all()
    assert metrics.specificity == 2 / 3
