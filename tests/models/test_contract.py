"""What every estimator and every registered method must do."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from mosvm_core import models
from mosvm_core.datasets import Dataset
from mosvm_core.errors import InputError
from mosvm_core.features import FeatureSettings
from mosvm_core.front import one_core
from mosvm_core.models import Fitted, tuning
from mosvm_core.models.registry import METHODS, find_methods
from mosvm_core.models.svm import sparse
from mosvm_core.models.tuning import Tuned, grid, on_fewer_rows, one_by_one
from mosvm_core.progress import silent
from mosvm_core.selection import blend
from mosvm_core.selection.metrics import measure
from mosvm_core.selection.problem import Problem

ESTIMATORS = [
    models.TSVM(n_points=10),
    models.BSVM(n_points=5),
    models.L1SVM(),
    models.PSVM(),
    models.SSVM(),
    models.NSVM(),
    models.LPSVM(),
    models.PSVM(kernel="rbf"),
    models.ELM(),
    models.AdaptiveSVMEnsemble(n_estimators=5),
]
RIVALS = [name for name, method in METHODS.items() if not method.neural and name != "tsvm"]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def problem_of(n_train=60, n_validation=30, **changes):
    random = np.random.default_rng(0)
    y = np.arange(200) % 4 == 0
    samples = pd.DataFrame(random.normal(size=(200, 4)) + 1.5 * y[:, None], columns=list("abcd"))
    covariates = pd.DataFrame({"age": random.normal(10 + 4 * y), "sex": random.choice(["f", "m", None], 200)})
    dataset = Dataset("made up", "table", samples, y, np.arange(200).astype(str), covariates=covariates)
    rows = np.arange(n_train + n_validation)
    return Problem(dataset, y, rows[:n_train], rows[n_train:], FeatureSettings(), **changes)


UNSEEN = np.arange(100, 200)


@pytest.mark.parametrize("name", RIVALS)
@pytest.mark.parametrize(
    "problem",
    [problem_of(), problem_of(published=True), problem_of(8, 0)],
    ids=["tuned", "published", "two cases and no validation rows"],
)
def test_a_rival_learns_the_labels_that_its_problem_gives(name, problem):
    flipped = problem.relabel(~problem.y)
    reported = []
    fitted = METHODS[name].fit(flipped, lambda done, step: reported.append(done))
    assert all(0 <= done <= 1 for done in reported)
    assert name in ("covariates", "majority") or reported
    metrics = measure(flipped.y[UNSEEN], fitted.score(UNSEEN))
    if name == "majority":
        assert (metrics.sensitivity, metrics.specificity) == (1, 0)
    elif len(problem.train) > 8:
        assert metrics.auc > 0.7
    else:
        assert metrics.auc >= 0.5
    assert fitted.score(UNSEEN[:0]).shape == (0,)


@pytest.mark.parametrize("name", ["covariates", "l1svm", "smote-svm", "elm", "lpsvm"])
def test_rows_outside_the_problem_change_nothing(name):
    problem = problem_of()
    dataset = problem.dataset
    samples, covariates, y = dataset.samples.copy(), dataset.covariates.copy(), dataset.y.copy()
    samples.iloc[150:], y[150:] = 1e3, ~y[150:]
    covariates.loc[150:, "age"] = 99.0
    changed = replace(dataset, samples=samples, covariates=covariates, y=y)
    other = Problem(changed, y, problem.train, problem.validation, problem.settings)
    before, after = (METHODS[name].fit(each, silent).score(UNSEEN[:50]) for each in (problem, other))
    assert before == pytest.approx(after)


def test_tuning_judges_the_inner_folds_and_the_validation_rows_and_fits_on_neither():
    sizes = []

    def spy(settings, sample):
        sizes.append(len(sample.y))
        return one_by_one(models.PSVM)(settings, sample)

    fitted = Tuned(spy, grid(nu=[1.0, 2.0]), {})(problem_of(), silent)
    assert sizes == [48] * 5 + [60]
    assert fitted.estimator.class_weight == "balanced"
    assert fitted.selection_g_mean > 0.8


def test_tuning_finds_the_kernel_that_the_data_needs():
    problem = problem_of(100, 50)
    ring = (problem.dataset.samples["a"] - problem.dataset.samples["a"].median()).abs().to_numpy() > 1
    assert "kernel = rbf" in METHODS["psvm"].fit(problem.relabel(ring), silent).settings


def test_no_setting_of_the_bsvm_is_the_empty_model():
    """One yes-or-no column gives a front of two corners."""
    y = np.arange(40) % 2 == 0
    sample = tuning.Sample(1.0 * (y ^ (np.arange(40) < 6))[:, None], y, 0, False, lambda done: None)
    assert all(point.coef.any() for point in sparse._two_objective_points(sparse._POSITIONS, sample))


def test_a_slow_method_learns_from_a_sample_that_spares_the_rare_class_and_says_so():
    seen = []

    def fit(problem, progress):
        seen.append(problem.y[problem.train])
        return Fitted(np.zeros_like, "C = 1")

    assert on_fewer_rows(fit, 60)(problem_of(), silent).settings == "C = 1"
    assert on_fewer_rows(fit, 32)(problem_of(), silent).settings == "C = 1; on 39 of the 60 training rows"
    assert np.bincount(seen[-1]).tolist() == [45 * 32 // 60, 15]


@pytest.mark.parametrize("name", ["svm", "smote-svm"])
def test_a_kernel_svm_takes_any_number_of_rows_and_never_forms_their_whole_kernel(name):
    y = np.arange(30_000) % 4 == 0
    samples = pd.DataFrame({"x": np.random.default_rng(0).normal(8 * y)})
    dataset, rows = Dataset("made up", "table", samples, y, np.arange(len(y)).astype(str)), np.arange(len(y))
    problem = Problem(dataset, y, rows[:25_000], rows[25_000:], FeatureSettings(), published=True)
    assert METHODS[name].obstacle(dataset) is None
    fitted = METHODS[name].fit(problem, silent)
    assert fitted.settings.endswith("on 4,000 of the 25,000 training rows")
    assert measure(y[25_000:], fitted.score(rows[25_000:])).g_mean > 0.99


def test_the_kernel_svm_is_libsvms():
    problem = problem_of(published=True)
    X, new = problem.matrix(problem.train), problem.matrix(UNSEEN)
    peer = SVC(gamma=1 / X.var(axis=0).sum()).fit(X, problem.y[problem.train])
    assert METHODS["svm"].fit(problem, silent).score(UNSEEN) == pytest.approx(
        peer.decision_function(new), abs=2e-3
    )


@pytest.mark.parametrize("name", ["l1svm", "l2svm", "svm"])
def test_tuning_survives_a_relabelling_that_leaves_a_fold_one_class(name):
    problem = problem_of(60, 0)
    cases = [row for row in problem.inner[0].validation if problem.y[row]]
    fitted = METHODS[name].fit(problem.relabel(np.isin(np.arange(200), cases)), silent)
    assert np.isfinite(fitted.score(UNSEEN)).all()


def test_listing_the_methods_loads_none_of_their_libraries():
    script = "import sys, mosvm_core.models.registry; print({'sklearn', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
    assert all(callable(method.load()) for method in METHODS.values())


def test_published_settings_are_the_papers():
    problem = problem_of(published=True)
    forest, l2, elm = (METHODS[name].fit(problem, silent).estimator for name in ("rf", "l2svm", "elm"))
    assert (len(forest.estimators_), forest.max_depth) == (50, 5)
    assert (l2.C, l2.class_weight, elm.n_hidden) == (0.8, None, 30)


def test_methods_are_found_by_name():
    assert [method.name for method in find_methods([" RF", "svm", "rf"])] == ["rf", "svm"]
    with pytest.raises(InputError, match=r"no method named 'forest'.*rf"):
        find_methods(["forest"])


@pytest.mark.parametrize("name", ["tsvm", *RIVALS])
def test_folds_in_threads_give_the_scores_of_one_core(name, monkeypatch):
    for module in (tuning, blend):
        monkeypatch.setattr(module, "HEAVY_FOLD", 0)
    rows = np.arange(100, 200)
    threaded = METHODS[name].fit(problem_of(), silent).score(rows)
    with one_core():
        assert np.array_equal(METHODS[name].fit(problem_of(), silent).score(rows), threaded)


@pytest.mark.parametrize(
    ("ample", "n_validation", "n_folds"), [(300, 30, 6), (300, 0, 5), (7, 30, 1), (3, 0, 1), (3, 8, 2)]
)
def test_no_fold_is_fitted_past_ample_evidence(monkeypatch, ample, n_validation, n_folds):
    monkeypatch.setattr(tuning, "AMPLE_VALIDATION", ample)
    assert len(tuning.judging_folds(problem_of(n_validation=n_validation))) == n_folds
