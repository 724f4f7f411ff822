import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs, make_moons
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from mosvm_core.errors import NotApplicable
from mosvm_core.models import ELM, AdaptiveSVMEnsemble
from mosvm_core.models.ensemble.neighbourhoods import closeness, fuzzy_c_means, relief_weights

X, y = make_moons(150, noise=0.3, random_state=0)
POOL = AdaptiveSVMEnsemble(n_estimators=15).fit(X, y)


def test_an_accuracy_that_equals_lambda_earns_a_vote():
    pool = AdaptiveSVMEnsemble(0.8, n_clusters=8, class_weight={0: 0.7, 1: 0.7}).fit(X, y)
    at_lambda = np.isclose(pool.competence_, 0.8)
    assert at_lambda.sum() > 10
    assert pool.selection()[at_lambda].all()


def test_relief_matches_a_count_by_hand():
    rows = np.array([[0, 0, 0], [0, 0.2, 0], [1, 0, 0.5], [1, 0.2, 0.5]])
    weights = relief_weights(rows, np.array([False, False, True, True]), np.random.RandomState(0))
    assert weights == pytest.approx([1 / 1.5, 0, 0.5 / 1.5])


def test_fuzzy_c_means_finds_blobs_and_ignores_a_weightless_feature():
    centres = np.array([[0.2, 0.2], [0.5, 0.8], [0.8, 0.2]])
    rows = make_blobs(300, centers=centres, cluster_std=0.03, random_state=0)[0]
    random = np.random.RandomState(0)
    found, memberships = fuzzy_c_means(np.c_[rows, 9 * random.rand(300)], np.array([0.5, 0.5, 0]), 3, random)
    assert found[np.argsort(found[:, 0]), :2] == pytest.approx(centres, abs=0.02)
    assert memberships.sum(axis=1) == pytest.approx(1)


def test_closeness_is_one_less_the_weighted_hamming_distance():
    found = closeness(np.array([[0.0, 1.0]]), np.array([[0.5, 0.8]]), np.array([0.25, 0.75]))
    assert found.item() == pytest.approx(1 - 0.25 * 0.5 - 0.75 * 0.2)


@pytest.mark.parametrize("max_samples", [None, 40])
def test_each_member_is_the_svm_of_its_bag(max_samples):
    pool, scaled = AdaptiveSVMEnsemble(n_estimators=5, max_samples=max_samples).fit(X, y), minmax_scale(X)
    for bag, scores in zip(pool.bags_, pool.member_scores(X).T, strict=True):
        peer = SVC(C=10, gamma=1 / (2 * 0.06)).fit(scaled[bag], y[bag])
        assert scores == pytest.approx(peer.decision_function(scaled), abs=0.02)


def test_members_are_judged_on_rows_that_they_did_not_see():
    random = np.random.default_rng(0)
    noise, labels = random.random((200, 20)), random.random(200) < 0.5
    pool = AdaptiveSVMEnsemble(n_estimators=20, gamma=1.0).fit(noise, labels)
    assert pool.score(noise, labels) > 0.95
    assert pool.competence_.mean() == pytest.approx(0.5, abs=0.1)


@given(st.floats(0, 1))
def test_the_decision_is_the_weighted_vote_of_the_members_that_reach_lambda(threshold):
    ensemble = POOL.with_min_accuracy(threshold)
    rows = zip(POOL.neighbourhood(X), POOL.member_scores(X), ensemble.decision_function(X), strict=True)
    for cluster, scores, decision in list(rows)[:20]:
        accuracy = POOL.competence_[cluster]
        voters = [member for member in range(15) if accuracy[member] >= threshold] or [accuracy.argmax()]
        assert decision == pytest.approx(np.average(np.sign(scores[voters]), weights=accuracy[voters]))


def test_without_lambda_all_members_vote_alike():
    decisions = POOL.with_min_accuracy(None).decision_function(X)
    assert decisions == pytest.approx(np.sign(POOL.member_scores(X)).mean(axis=1))


def test_a_lone_case_is_in_every_bag():
    pool = AdaptiveSVMEnsemble(n_estimators=10).fit(X[:30], np.arange(30) == 7)
    assert (pool.bags_ == 7).any(axis=1).all()


def test_a_pool_that_would_not_fit_says_so_first():
    with pytest.raises(NotApplicable, match="max_samples"):
        AdaptiveSVMEnsemble().fit(np.zeros((100_000, 1)), np.arange(100_000) % 2)


def test_the_elm_interpolates_when_it_has_more_units_than_rows():
    rows = np.random.default_rng(0).normal(size=(20, 6))
    assert ELM(30).fit(rows, y[:20]).decision_function(rows) == pytest.approx(2 * y[:20] - 1)


def test_the_elm_does_not_depend_on_the_datas_unit():
    scores = [ELM(C=10).fit(rows, y).decision_function(rows) for rows in (X, 1000 * X + 5)]
    assert scores[0] == pytest.approx(scores[1])
