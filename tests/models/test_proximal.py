import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog, nnls
from sklearn.datasets import load_breast_cancer, make_circles
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from mosvm_core.errors import InputError, NotApplicable
from mosvm_core.models import LPSVM, NSVM, PSVM, SSVM
from mosvm_core.models.proximal import exterior, squared

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
FAMILY = [PSVM, SSVM, NSVM, LPSVM]
shapes = pytest.mark.parametrize("shape", [(400, 8), (40, 300), (50, 49)], ids=["tall", "wide", "square"])
weightings = pytest.mark.parametrize("class_weight", [None, "balanced"])


def sample(n_rows, n_features, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(n_rows) % 4 == 0
    return random.normal(size=(n_rows, n_features)) + np.outer(y, random.normal(0, 0.5, n_features)), y


def weights_of(model):
    return np.append(model.coef_, model.intercept_)


def l1_optimum(X, y, costs):
    (n, d), signs = X.shape, np.where(y, 1, -1)[:, None]
    rows = -np.hstack([signs * X, -signs * X, signs, np.eye(n)])
    bounds = [(0, None)] * 2 * d + [(None, None)] + [(0, None)] * n
    return linprog(np.r_[np.ones(2 * d), 0, costs], rows, -np.ones(n), bounds=bounds).fun


def l1_objective(model, X, y, costs):
    return np.abs(model.coef_).sum() + costs @ (1 - np.where(y, 1, -1) * model.decision_function(X)).clip(0)


@shapes
@weightings
def test_psvm_is_ridge_regression_on_the_signs(shape, class_weight):
    X, y = sample(*shape)
    ridge = Ridge(alpha=1 / 3, fit_intercept=False)
    ridge.fit(np.c_[X, np.ones(len(y))], np.where(y, 1, -1), compute_sample_weight(class_weight, y))
    assert weights_of(PSVM(3, class_weight=class_weight).fit(X, y)) == pytest.approx(ridge.coef_, abs=1e-8)


@shapes
@weightings
@pytest.mark.parametrize("estimator", [SSVM, NSVM])
def test_the_squared_hinge_solvers_agree_with_liblinear(estimator, shape, class_weight):
    X, y = sample(*shape)
    peer = LinearSVC(C=3 / 2, tol=1e-10, dual=False).fit(X, y, compute_sample_weight(class_weight, y))
    ours = estimator(3, class_weight=class_weight).fit(X, y)
    assert weights_of(ours) == pytest.approx(weights_of(peer), abs=1e-5)


@shapes
@weightings
def test_lpsvm_reaches_the_linear_programmes_optimum(shape, class_weight):
    X, y = sample(*shape)
    costs = 0.5 * compute_sample_weight(class_weight, y)
    model = LPSVM(0.5, class_weight=class_weight).fit(X, y)
    assert l1_objective(model, X, y, costs) == pytest.approx(l1_optimum(X, y, costs), rel=2e-4)


@st.composite
def awkward(draw):
    """Small data with any of: odd scale, an offset, repeated rows, whole numbers, idle columns."""
    X, y = sample(draw(st.integers(2, 60)), draw(st.integers(1, 70)), draw(st.integers(0, 99)))
    if draw(st.booleans()):
        X = X.round()
    if draw(st.booleans()):
        X, y = np.vstack([X, X[:5]]), np.append(y, ~y[:5])
    if draw(st.booleans()):
        X = np.c_[X, X[:, 0], np.full(len(y), 0.1)]
    scale, offset = draw(st.sampled_from([0.01, 1, 100])), draw(st.sampled_from([0, 50]))
    return scale * X + offset, y, min(draw(st.sampled_from([1e-3, 0.1, 1, 100])), 1e4 / scale**2)


@given(awkward())
def test_lpsvm_is_optimal_on_awkward_data(case):
    X, y, nu = case
    costs = np.full(len(y), nu)
    assert l1_objective(LPSVM(nu).fit(X, y), X, y, costs) == pytest.approx(l1_optimum(X, y, costs), rel=1e-3)


@given(awkward())
def test_the_primal_and_the_dual_newton_methods_meet(case):
    X, y, nu = case
    smooth, dual = (estimator(nu).fit(X, y).decision_function(X) for estimator in (SSVM, NSVM))
    assert smooth == pytest.approx(dual, abs=1e-3)


@pytest.mark.parametrize("estimator", [SSVM, NSVM])
def test_tiny_slacks_are_not_smoothed_away(estimator):
    """Separable data in large units: the answer is the hard-margin one, whose least margin is 1."""
    X, y = sample(30, 60)
    margins = np.where(y, 1, -1) * estimator(100).fit(100 * X, y).decision_function(100 * X)
    hard = LinearSVC(C=1e4, tol=1e-10, intercept_scaling=0.01, max_iter=100_000).fit(X, y)
    assert margins == pytest.approx(np.where(y, 1, -1) * hard.decision_function(X), abs=1e-3)


@pytest.mark.parametrize("estimator", [PSVM, SSVM, NSVM])
@pytest.mark.parametrize("shape", [(400, 8), (40, 300)], ids=["tall", "wide"])
def test_one_column_in_huge_units_leaves_the_others_their_digits(estimator, shape):
    """Its weight is as good as free from 1e3 on, so larger units may not change the scores."""
    X, y = sample(*shape)
    date = np.random.default_rng(1).normal(1, 0.2, len(y))
    mild, huge = (np.c_[X, unit * date] for unit in (1e3, 1e10))
    expected = estimator().fit(mild, y).decision_function(mild)
    assert estimator().fit(huge, y).decision_function(huge) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("estimator", [SSVM, NSVM])
def test_raw_counts_give_the_optimum(estimator):
    """The margin is all but hard, so its weights must be a sum of the rows on it, none with a minus sign."""
    X, y = sample(60, 500)
    X = np.exp(X + np.random.default_rng(0).normal(5, 3, 500)).round()
    H = np.where(y, 1, -1)[:, None] * np.c_[X, np.ones(60)]
    z = weights_of(estimator(100).fit(X, y))
    assert (H @ z).min() == pytest.approx(1)
    assert nnls(H[H @ z < 1 + 1e-6].T, z / np.linalg.norm(z))[1] < 1e-6


@pytest.mark.parametrize("estimator", [SSVM, NSVM])
def test_the_raw_breast_cancer_table_gives_the_optimum(estimator):
    """The objective's curvature is at least 1, so its gradient bounds the distance to the optimum."""
    X, y = load_breast_cancer(return_X_y=True)
    H = np.where(y, 1, -1)[:, None] * np.c_[X, np.ones(len(y))]
    z = weights_of(estimator().fit(X, y))
    assert np.linalg.norm(z - (1 - H @ z).clip(0) @ H) < 1e-5


@pytest.mark.parametrize("estimator", [SSVM, NSVM, LPSVM])
def test_a_fit_that_does_not_finish_gives_no_model(estimator, monkeypatch):
    monkeypatch.setattr(squared, "MAX_STEPS", 1)
    monkeypatch.setattr(exterior, "_MAX_ROUNDS", 1)
    with pytest.raises(InputError, match="cannot reach its optimum"):
        estimator().fit(*sample(400, 8))


def test_lpsvm_needs_no_scaling():
    X, y = load_breast_cancer(return_X_y=True)
    costs = np.ones(len(y))
    assert l1_objective(LPSVM().fit(X, y), X, y, costs) == pytest.approx(l1_optimum(X, y, costs), rel=2e-4)


def test_nsvms_line_search_finds_what_its_full_steps_find(monkeypatch):
    X, y = sample(60, 5)
    full = weights_of(NSVM().fit(X, y))
    monkeypatch.setattr(squared, "_FULL_STEPS", 0)
    assert weights_of(NSVM().fit(X, y)) == pytest.approx(full)


@pytest.mark.parametrize("estimator", FAMILY)
@pytest.mark.parametrize("n_centres", [None, 20])
def test_the_rbf_form_is_the_linear_form_on_the_kernel_matrix(estimator, n_centres):
    X, y = make_circles(120, noise=0.05, factor=0.4, random_state=0)
    model = estimator(10, kernel="rbf", gamma=2, n_centres=n_centres).fit(X, y)
    kernel = rbf_kernel(X, model.centres_, gamma=2)
    assert kernel.shape == (120, n_centres or 120)
    linear = estimator(10).fit(kernel, y)
    assert model.decision_function(X) == pytest.approx(linear.decision_function(kernel), abs=1e-3)
    assert model.score(X, y) == 1
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("estimator", FAMILY)
@pytest.mark.parametrize("shape", [(6000, 3), (12, 6000)])
def test_no_linear_form_squares_the_long_side(estimator, shape):
    X, y = sample(*shape)
    tracemalloc.start()
    estimator().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 6000**2 / 20


def test_a_kernel_that_would_not_fit_is_refused_with_a_way_out():
    X, y = sample(100_000, 2)
    with pytest.raises(NotApplicable, match=r"100,000 × 100,000 takes 74\.5 GB.*n_centres"):
        PSVM(kernel="rbf").fit(X, y)
    assert PSVM(kernel="rbf", n_centres=10).fit(X, y).score(X, y) > 0.7


@pytest.mark.parametrize(
    "setting",
    [
        {"nu": 0},
        {"nu": np.nan},
        {"kernel": "poly"},
        {"kernel": "rbf", "gamma": -1},
        {"kernel": "rbf", "n_centres": 0},
        {"class_weight": {True: -1}},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match="must be"):
        SSVM(**setting).fit(*sample(20, 2))
