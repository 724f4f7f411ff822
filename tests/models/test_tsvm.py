import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mosvm_core.models.tsvm import TSVM
from mosvm_core.selection.metrics import measure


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
