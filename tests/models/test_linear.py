import numpy as np
import pytest
from sklearn import config_context
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.model_selection import GroupKFold, cross_validate, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mosvm_core.errors import InputError
from mosvm_core.models import BSVM, L1SVM, TSVM
from mosvm_core.selection import problem, splits
from mosvm_core.statistics.metrics import measure


def test_classifies_breast_cancer_with_a_blend_of_its_own_front():
    X, benign = load_breast_cancer(return_X_y=True)
    y = np.where(benign, "benign", "malignant")
    X, new, y, truth = train_test_split(X, y, stratify=y, random_state=0)
    pipeline = make_pipeline(StandardScaler(), TSVM(n_points=60)).fit(X, y)
    scores, model = pipeline.decision_function(new), pipeline[-1]
    assert measure(truth == "malignant", scores).g_mean > 0.93
    assert ((pipeline.predict(new) == "malignant") == (scores > 0)).all()
    np.testing.assert_allclose(scores, model.choice_.scores(model.front_, pipeline[0].transform(new)))


def test_the_units_of_the_whole_matrix_do_not_matter():
    y = np.arange(80) < 20
    X = np.random.default_rng(0).normal(size=(80, 4)) + y[:, None]
    plain, rescaled = (TSVM(n_points=40).fit(X * unit, y).predict(X * unit) for unit in (1, 1024))
    assert (plain == rescaled).mean() > 0.97


def test_one_case_is_enough_to_fit():
    X, y = np.arange(6.0)[:, None], np.arange(6) == 5
    assert TSVM(n_points=10).fit(X, y).predict([[0], [5]]).tolist() == [False, True]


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


VISITS = make_classification(48, 4, random_state=0)


def test_bsvms_class_weights_follow_the_labels():
    X, y = VISITS
    named = BSVM(class_weight={"ill": 5, "well": 1}).fit(X, np.where(y, "ill", "well"))
    assert named.coef_path_ == pytest.approx(BSVM(class_weight={0: 5, 1: 1}).fit(X, 1 - y).coef_path_)
    assert named.intercept_path_[0] == -1


@pytest.mark.parametrize("estimator", [TSVM, BSVM])
@pytest.mark.parametrize("routed", [False, True])
def test_no_inner_fold_parts_a_persons_visits(estimator, routed, monkeypatch):
    people, sides = np.repeat(list("abcdefghijklmnop"), 3), []

    def spy(dataset, *arguments):
        folds = splits.stratified_folds(dataset, *arguments)
        sides.extend([set(dataset.groups[rows]) for rows in fold] for fold in folds)
        return folds

    monkeypatch.setattr(problem, "stratified_folds", spy)
    if routed:
        with config_context(enable_metadata_routing=True):
            pipeline = make_pipeline(StandardScaler(), estimator(10).set_fit_request(groups=True))
            cross_validate(
                pipeline, *VISITS, cv=GroupKFold(2), params={"groups": people}, error_score="raise"
            )
    else:
        estimator(10).fit(*VISITS, groups=people.tolist())
    assert len(sides) == 5 * (1 + routed)
    assert not any(train & held_out for train, held_out in sides)


@pytest.mark.parametrize("estimator", [TSVM, BSVM])
def test_every_kind_of_random_state_is_taken(estimator):
    def coef(random_state):
        return estimator(10, random_state=random_state).fit(*VISITS).coef_.tolist()

    assert coef(np.uint32(2**32 - 1)) == coef(2**32 - 1)
    assert coef(np.random.RandomState(1)) == coef(np.random.RandomState(1))
    assert np.any(coef(None))
