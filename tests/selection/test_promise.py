"""A stated need holds on new people as often as its confidence says."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, norm

from mosvm_core.errors import InputError
from mosvm_core.selection.applying import apply_procedure
from mosvm_core.selection.needs import Needs
from mosvm_core.selection.problem import PlainProblem
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.promise import CANNOT, people_needed, promise, shortfalls
from mosvm_core.selection.settings import Settings
from mosvm_core.statistics.held_out import HeldOut
from mosvm_core.statistics.metrics import Metrics

NINETY = Needs(min_sensitivity=0.9)


def promised(needs, cases, controls=200, shift=1.5, seed=0, visits=1, alike=1.0):
    """Unit Gaussians `shift` apart, either side of 0."""
    random, groups = np.random.default_rng(seed), np.arange(cases + controls).repeat(visits)
    y = groups < cases
    own, each = random.normal(size=cases + controls)[groups], random.normal(size=len(y))
    scores = alike**0.5 * own + (1 - alike) ** 0.5 * each + shift * (y - 0.5)
    return promise(needs, HeldOut(y, groups).scoring(scores), (y, scores)), y, scores


@given(st.integers(22, 300), st.sampled_from([0.8, 0.9]), st.sampled_from([0.5, 0.8, 0.9]))
def test_the_cut_is_just_below_the_order_statistic_of_tong_feng_and_li(cases, least, confidence):
    given, y, scores = promised(Needs(min_sensitivity=least, confidence=confidence), cases, shift=0.3)
    k = max(k for k in range(1, cases + 1) if binom.sf(k - 1, cases, 1 - least) >= confidence - 1e-12)
    assert given.kept and (scores[y] <= given.cut).sum() <= k - 1
    assert (scores[~y] > given.cut).sum() == (
        scores[~y] >= np.sort(scores[y])[k - 1]
    ).sum() or given.cut < 1e-5


@pytest.mark.parametrize(("visits", "alike"), [(1, 1.0), (5, 1.0), (5, 0.7), (5, 0.0)])
@pytest.mark.parametrize("cases", [22, 38, 90])
def test_it_holds_nine_times_in_ten_with_repeat_visits_too(cases, visits, alike):
    cuts = [promised(NINETY, cases, 40, seed=seed, visits=visits, alike=alike)[0].cut for seed in range(300)]
    true = norm.sf(np.array(cuts) - 0.75)
    assert np.mean(true >= 0.9) >= 0.9 - 2 * (0.09 / 300) ** 0.5
    assert true.mean() < 0.965


def test_two_needs_hold_together():
    needs = Needs(min_sensitivity=0.8, min_specificity=0.8)
    found = [promised(needs, 80, 80, 2.2, seed)[0] for seed in range(400)]
    cuts = np.array([one.cut for one in found if one.kept])
    assert len(cuts) > 50
    assert np.sum((norm.sf(cuts - 1.1) < 0.8) | (norm.cdf(cuts + 1.1) < 0.8)) <= 0.1 * len(found)


def test_with_too_few_cases_it_says_what_can_be_promised_and_what_the_need_takes():
    given, y, scores = promised(NINETY, 12)
    assert not given.kept and (scores[y] > given.cut).all()
    assert given.sensitivity == pytest.approx(0.1 ** (1 / 12))
    assert given.sentence.startswith(f"{CANNOT} It takes 22 held-out cases, and there are 12.")
    assert "at least 82% of cases" in given.sentence
    assert not promised(NINETY, 12, visits=10)[0].kept
    assert people_needed(0.9, 0.9) == 22


@pytest.mark.parametrize(("shift", "words"), [(0.5, "No threshold"), (3.0, "would take about")])
def test_of_two_needs_that_conflict_sensitivity_is_kept(shift, words):
    given = promised(Needs(min_sensitivity=0.9, min_specificity=0.9), 40, 40, shift, seed=1)[0]
    assert not given.kept and given.sensitivity >= 0.9 > given.specificity
    assert words in given.sentence


def test_certainty_is_never_promised():
    given = promised(Needs(min_sensitivity=1), 500, shift=9)[0]
    assert not given.kept and "100%" in given.sentence


def test_no_case_is_given_up_that_spares_no_false_alarm():
    given, y, scores = promised(Needs(min_sensitivity=0.6), 100, shift=12)
    assert np.array_equal(scores > given.cut, y)


@pytest.mark.parametrize("miss_cost", [1, 4, 12])
def test_the_cut_for_a_cost_is_near_bayes(miss_cost):
    cut = promised(Needs(miss_cost=miss_cost, prevalence=0.2), 3000, 3000)[0].cut
    assert cut == pytest.approx(np.log(0.8 / 0.2 / miss_cost) / 1.5, abs=0.2)


def test_moving_a_need_slides_one_threshold(cancer):
    offered, settings = cancer[0].offered, cancer[0].settings
    needs = [
        Needs(min_sensitivity=least, confidence=sure)
        for least, sure in ((0.7, 0.9), (0.95, 0.9), (0.95, 0.99))
    ]
    choices = [offered.choose(Procedure.recommended(settings, one)) for one in needs]
    assert {(one.points, one.shares) for one in choices} == {
        (cancer[0].choice.points, cancer[0].choice.shares)
    }
    assert choices[0].threshold > choices[1].threshold > choices[2].threshold


def test_a_cut_never_falls_among_people_with_equal_values():
    """Eighteen cases in a hundred share the second grade, so a cut just above it loses the need."""
    grades, shares = np.arange(4.0), ([0.02, 0.18, 0.3, 0.5], [0.5, 0.3, 0.15, 0.05])
    met = []
    for seed in range(25):
        random, y = np.random.default_rng(seed), np.arange(240) < 60
        X = np.where(y, *(random.choice(grades, 240, p=side) for side in shares))[:, None]
        procedure = Procedure.recommended(Settings(seed, n_points=12), NINETY)
        candidates, choice = apply_procedure(PlainProblem.of(X, y, None, procedure))
        met.append(shares[0] @ (choice.scores(candidates.front, grades[:, None]) > 0) >= 0.9)
    assert np.mean(met) >= 0.9


def test_a_rate_that_is_met_on_a_dozen_cases_is_not_shown_to_hold():
    metrics = Metrics(11, 1, 5, 45, 0.9)
    assert shortfalls(NINETY, metrics) == []
    assert shortfalls(NINETY, metrics, (12, 50)) == [
        "its sensitivity may be as low as 71% where you need 90%"
    ]


@pytest.mark.parametrize(
    "wrong",
    [
        {"min_sensitivity": 80},
        {"prevalence": 0},
        {"miss_cost": float("nan")},
        {"max_features": 0},
        {"confidence": 1},
    ],
)
def test_impossible_needs_are_refused(wrong):
    with pytest.raises(InputError, match="must be"):
        Needs(**wrong)


def test_a_conflict_among_many_people_is_settled_in_few_steps(monkeypatch):
    from mosvm_core.selection import promise as module

    sizes, plain = [], module.betaincinv
    monkeypatch.setattr(module, "betaincinv", lambda a, *rest: sizes.append(np.size(a)) or plain(a, *rest))
    assert not promised(Needs(min_sensitivity=0.9, min_specificity=0.9), 500, 2000, 0.5)[0].kept
    assert sum(sizes) < 1000
