import numpy as np
import pytest
from sklearn.datasets import make_classification

from mosvm_core.errors import InputError
from mosvm_core.models import BSVM, L1SVM


@pytest.mark.parametrize(("C", "weight"), [(0.4, 0), (0.6, 1)])
def test_two_rows_worked_by_hand(C, weight):
    # ‖w‖₁ + C·Σξ = w + 2·C·(1 − w), which falls with w once C is above a half.
    assert L1SVM(C).fit([[-1], [1]], ["healthy", "ill"]).coef_.tolist() == [[pytest.approx(weight)]]


def test_class_weights_follow_the_labels():
    model = L1SVM(1.0, class_weight={"rare": 3, "usual": 1}).fit([[0], [0], [0]], ["rare", "usual", "usual"])
    assert model.predict([[0]]).tolist() == ["rare"]


@pytest.mark.parametrize("C", [0, -1, np.nan, "high"])
def test_a_bad_cost_is_refused(C):
    with pytest.raises(InputError, match="C must be a number above 0"):
        L1SVM(C).fit([[-1], [1]], [0, 1])


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_bsvm_takes_a_point_of_its_path_that_predicts_new_rows(class_weight):
    X, y = make_classification(400, 8, weights=[0.8], class_sep=2, random_state=0)
    model = BSVM(class_weight=class_weight).fit(X[:200], y[:200])
    assert (np.diff(np.abs(model.coef_path_).sum(axis=1)) > 0).all()
    assert np.array_equal(model.coef_[0], model.coef_path_[model.point_])
    assert model.score(X[200:], y[200:]) > 0.9
