"""What the lesson on needs says, against the binomial law and against fresh simulated people."""

import numpy as np
import pytest
from scipy.stats import binom

from mosvm_core.lessons.needs import CASE_MEAN, run_studies
from mosvm_core.plots.lessons.thresholds import many_studies_figure
from mosvm_core.ui.lessons.needs import CASE_COUNTS


@pytest.mark.parametrize("n_cases", CASE_COUNTS)
def test_just_enough_always_passes_on_its_own_cases_and_is_never_safe(n_cases):
    studies = run_studies(n_cases, 90, 90)
    plain = studies.just_enough
    found = (studies.cases >= plain.cuts[:, None]).sum(axis=1)
    assert (10 * found >= 9 * n_cases).all() and (10 * (found - 1) < 9 * n_cases).all()
    exact = binom.sf(n_cases - found[0], n_cases, 0.1)
    assert exact < 0.5 and plain.met.mean() == pytest.approx(exact, abs=0.08)
    assert not plain.met[studies.typical]


@pytest.mark.parametrize("asked", [(22, 90, 90), (12, 70, 80), (50, 80, 99), (100, 95, 95), (50, 90, 50)])
def test_a_promise_holds_as_often_as_it_says(asked):
    studies, confidence = run_studies(*asked, count=2000), asked[2] / 100
    assert all(made.kept for made in studies.promises)
    assert studies.promised.met.sum() >= binom.ppf(0.001, 2000, confidence)
    assert (studies.promised.cuts < studies.just_enough.cuts).all()


def test_a_dozen_cases_promise_less_than_the_need_and_that_holds():
    studies = run_studies(12, 90, 90, count=2000)
    assert not any(made.kept for made in studies.promises)
    held = studies.promised.sensitivity >= [made.sensitivity for made in studies.promises]
    assert held.sum() >= binom.ppf(0.001, 2000, 0.9)


def test_the_price_rises_with_confidence_and_falls_with_cases():
    def price(n_cases, confidence):
        studies = run_studies(n_cases, 90, confidence)
        return studies.promised.false_alarm_rate - studies.just_enough.false_alarm_rate

    assert 0 < price(100, 70) < price(100, 90) < price(100, 99)
    assert price(22, 90) > price(100, 90) > price(400, 90) > 0


def test_the_rates_on_new_people_are_those_of_new_people():
    rule, noise = run_studies(12, 90, 90).promised, np.random.default_rng(1).normal(size=(20_000, 1))
    np.testing.assert_allclose((noise + CASE_MEAN > rule.cuts).mean(axis=0), rule.sensitivity, atol=0.01)
    assert (noise - CASE_MEAN > rule.cuts).mean() == pytest.approx(rule.false_alarm_rate, abs=0.01)


@pytest.mark.parametrize("n_cases", [12, 22])
def test_the_picture_counts_its_own_dots_and_says_when_nothing_is_promised(n_cases):
    figure = many_studies_figure(run_studies(n_cases, 90, 90))
    for dots, words in zip(figure.data[:2], figure.layout.annotations[:2], strict=True):
        filled = np.array(dots.marker.symbol) == "circle"
        assert (filled == (dots.x >= 0.9)).all() and f"met in {filled.mean():.0%}" in words.text
    assert ("not promised" in words.text) == (n_cases < 22)
