import pickle

import jax
import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from mosvm_core.errors import Cancelled, InputError
from mosvm_core.models import DNNClassifier, LSTMClassifier, SCCNNClassifier
from mosvm_core.models.losses import watch_losses
from mosvm_core.models.networks import training
from mosvm_core.models.networks.crops import cut_crops

REGIONS = 8  # in every cohort, so that the tests share compilations


def rhythm_cohort(n_subjects, seed=0):
    """Cases drift more slowly. Means, variances and correlations between regions are the same in both."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_subjects) % 3 == 0
    series = []
    for case in y:
        memory = rng.normal(0.6 if case else 0.3, 0.05)
        signal = lfilter([1], [1, -memory], rng.normal(size=(rng.integers(120, 160), REGIONS)), axis=0)
        white = np.linalg.qr(signal - signal.mean(axis=0))[0]
        series.append(white * np.sqrt(len(white)))
    return series, y


def fingerprint_cohort(n_subjects, seed=0):
    """Each person's regions follow one signal in a pattern of their own, and the labels are coin tosses."""
    rng = np.random.default_rng(seed)
    patterns = rng.normal(size=(n_subjects, 1, REGIONS))
    series = patterns * rng.exponential(size=(n_subjects, 300, 1)) + 0.2 * rng.normal(
        size=(n_subjects, 300, REGIONS)
    )
    return series, rng.random(n_subjects) < 0.5


SERIES, Y = rhythm_cohort(60)


def test_the_lstm_finds_classes_that_differ_only_over_time():
    series, y = rhythm_cohort(200)
    for subject in series:
        np.testing.assert_allclose(np.cov(subject.T, bias=True), np.eye(REGIONS), atol=1e-9)
    lstm = LSTMClassifier().fit(series[:120], y[:120])
    assert roc_auc_score(y[120:], lstm.decision_function(series[120:])) > 0.85
    rng = np.random.default_rng(0)
    jumbled = [rng.permutation(subject) for subject in series[120:]]
    assert abs(roc_auc_score(y[120:], lstm.decision_function(jumbled)) - 0.5) < 0.2


def test_fingerprints_leave_the_lstm_at_chance_though_a_split_by_crop_would_not():
    series, y = fingerprint_cohort(460)
    lstm = LSTMClassifier().fit(series[:60], y[:60])
    assert abs(roc_auc_score(y[60:], lstm.decision_function(series[60:])) - 0.5) < 0.08
    assert min(lstm.losses_.held_out) > 0.5 > lstm.losses_.training[-1]

    crops, labels = np.concatenate(cut_crops(series[:60], 10, 30, True)), y[:60].repeat(10)
    seen = np.arange(len(crops)) % 10 < 8
    leaky = (
        clone(lstm).set_params(n_crops=1, standardize=False, max_epochs=100).fit(crops[seen], labels[seen])
    )
    assert roc_auc_score(labels[~seen], leaky.decision_function(crops[~seen])) > 0.85


def test_the_convolution_finds_rhythm_too():
    network = SCCNNClassifier(max_epochs=40).fit(SERIES, Y)
    series, y = rhythm_cohort(60, seed=1)
    assert roc_auc_score(y, network.decision_function(series)) > 0.85


def test_the_dnn_learns_an_unscaled_table():
    X, y = load_breast_cancer(return_X_y=True)
    assert DNNClassifier(max_epochs=10).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.93


@parametrize_with_checks([DNNClassifier((8,), max_epochs=15, learning_rate=0.03, dropout=0.1)])
def test_the_dnn_is_a_scikit_learn_classifier(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [LSTMClassifier, DNNClassifier, SCCNNClassifier])
def test_series_estimators_are_seeded_and_keep_scikit_learns_contract(kind):
    labels = np.where(Y, "ADHD", "control")
    network = kind(max_epochs=2).fit(SERIES, labels)
    scores = network.decision_function(SERIES)
    assert scores.shape == (len(SERIES),)
    assert network.predict(SERIES).tolist() == np.where(scores > 0, "control", "ADHD").tolist()
    np.testing.assert_allclose(network.predict_proba(SERIES)[:, 1], 1 / (1 + np.exp(-scores)))
    np.testing.assert_allclose(network.decision_function(SERIES[7:8]), scores[7:8], atol=1e-6)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(network)).decision_function(SERIES), scores)
    np.testing.assert_array_equal(clone(network).fit(SERIES, labels).decision_function(SERIES), scores)
    other = clone(network).set_params(random_state=1).fit(SERIES, labels)
    assert not np.allclose(other.decision_function(SERIES), scores)


def test_the_defaults_are_the_papers():
    paper = {"n_crops": 10, "crop_length": 30, "dropout": 0.5, "l1": 5e-4, "l2": 5e-4, "learning_rate": 1e-3}
    paper |= {"decay": 0.01, "batch_size": 32, "max_epochs": 1000, "patience": 50}
    assert paper.items() <= LSTMClassifier().get_params().items()
    assert DNNClassifier().widths == (512, 256, 128)


def test_folds_of_different_sizes_share_one_compilation():
    LSTMClassifier(max_epochs=1).fit(SERIES, Y)
    compiled = training._train._cache_size(), training._score._cache_size()
    lstm = LSTMClassifier(max_epochs=1, learning_rate=0.01, dropout=0.2, l1=0)
    assert len(cross_val_score(lstm, SERIES, Y, cv=7, scoring="roc_auc", error_score="raise")) == 7
    assert (training._train._cache_size(), training._score._cache_size()) == compiled


def test_early_stopping_waits_for_its_patience_and_keeps_the_best_weights():
    noise = np.random.default_rng(0).permutation(Y)
    lstm = LSTMClassifier(patience=5, learning_rate=0.01).fit(SERIES, noise)
    curve = lstm.losses_
    assert len(curve.training) == len(curve.held_out) == curve.kept_epoch + 5
    assert curve.held_out[curve.kept_epoch - 1] <= min(curve.held_out) + 1e-4
    stopped_there = clone(lstm).set_params(max_epochs=curve.kept_epoch).fit(SERIES, noise)
    np.testing.assert_array_equal(stopped_there.decision_function(SERIES), lstm.decision_function(SERIES))


@pytest.mark.parametrize("seed", range(3))
def test_groups_stay_whole_and_held_out_subjects_are_never_trained_on(seed):
    families = np.arange(len(Y)) // 4
    lstm = LSTMClassifier(max_epochs=1, random_state=seed).fit(SERIES, Y, families)
    held_out = np.isin(np.arange(len(Y)), lstm.held_out_)
    assert held_out.sum() == 12
    assert not set(families[held_out]) & set(families[~held_out])
    altered = [series[::-1] if out else series for series, out in zip(SERIES, held_out, strict=True)]
    again = clone(lstm).fit(altered, Y, families)
    assert again.losses_.held_out != lstm.losses_.held_out
    assert jax.tree.all(jax.tree.map(np.array_equal, again.network_, lstm.network_))


def test_a_lone_case_is_trained_on():
    lstm = LSTMClassifier(max_epochs=2).fit(SERIES, np.arange(len(Y)) == 0)
    assert not len(lstm.held_out_)
    assert (len(lstm.losses_.training), lstm.losses_.held_out) == (2, ())


@pytest.mark.parametrize(("class_weight", "expected"), [("balanced", 1 / 2), (None, 1 / 3)])
def test_without_information_the_class_weights_set_the_answer(class_weight, expected):
    blank = np.zeros((len(Y), 30, REGIONS))
    lstm = LSTMClassifier(class_weight=class_weight, max_epochs=10, learning_rate=0.01).fit(blank, Y)
    assert lstm.predict_proba(blank[:1])[0, 1] == pytest.approx(expected, abs=0.04)


def test_the_watcher_sees_the_curve_grow_and_progress_never_goes_back():
    curves, fractions = [], []
    with watch_losses(curves.append):
        lstm = LSTMClassifier(max_epochs=4).fit(SERIES, Y, progress=lambda done, _: fractions.append(done))
    assert (curves[0].training, curves[-1]) == (lstm.losses_.training[:1], lstm.losses_)
    assert fractions == sorted(fractions)
    assert 0.5 < fractions[-1] <= 1
    seen = len(curves)
    lstm.fit(SERIES, Y)
    assert len(curves) == seen


def test_cancelling_stops_within_an_epoch():
    steps = []

    def cancel(fraction, step):
        steps.append(step)
        if steps.count("Epoch 1") == 2:
            raise Cancelled

    with watch_losses(steps.append), pytest.raises(Cancelled):
        LSTMClassifier(n_crops=100).fit(SERIES, Y, progress=cancel)
    assert steps[-2:] == ["Epoch 1", "Epoch 1"]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: LSTMClassifier().fit(np.ones((60, 4)), Y), "needs region series"),
        (lambda: LSTMClassifier().fit(SERIES, np.arange(60) % 3), "Only binary"),
        (lambda: LSTMClassifier().fit(SERIES, Y, held_out=np.flatnonzero(Y)), "nothing to train on"),
        (lambda: SCCNNClassifier(kernel_size=31).fit(SERIES, Y), "at most crop_length"),
        (lambda: LSTMClassifier(dropout=1).fit(SERIES, Y), r"dropout must be a number in \[0, 1\); got 1"),
        (lambda: LSTMClassifier(0).fit(SERIES, Y), "width must be"),
        (lambda: DNNClassifier(()).fit(SERIES, Y), "widths must be"),
        (lambda: LSTMClassifier(max_epochs=1).fit(SERIES, Y).predict(np.ones((2, 40, 3))), "have 3 regions"),
        (lambda: DNNClassifier(learning_rate=1e30).fit(SERIES, Y), "diverged"),
    ],
)
def test_misuse_names_its_cause(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()
