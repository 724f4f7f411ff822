import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mosvm_core.errors import InputError
from mosvm_core.front import solve_weighted, two_objective_front

recipes = st.tuples(
    st.integers(0, 10_000),
    st.sampled_from([10, 80]),
    st.sampled_from([1, 6, 30]),
    st.sampled_from([0, 2, 8]),
    st.just(0.3),
    st.sets(st.sampled_from(["binary", "repeated rows", "constant columns", "offset", "unlike sizes"])),
)


def assert_optimal(check, coef, intercept, costs):
    for objectives, pair in zip(check.objectives(coef, intercept), costs, strict=True):
        weights = np.array([1, *pair])
        assert weights @ objectives == pytest.approx(check.least(weights), rel=1e-6, abs=1e-8 * max(pair))


@given(recipe=recipes)
def test_each_pair_of_costs_reaches_linprogs_optimum(problem, oracle, recipe):
    X, y = problem(*recipe)
    costs = 10 ** np.random.default_rng(recipe[0]).uniform(-3, 3, (4, 2))
    assert_optimal(oracle(X, y), *solve_weighted(X, y, *costs.T), costs)


@pytest.mark.parametrize("class_weights", [(1, 1), (3, 1)])
@pytest.mark.parametrize("signal", [1, 8])
def test_the_two_objective_front_runs_from_no_weights_to_least_slack(problem, oracle, class_weights, signal):
    X, y = problem(0, 80, 8, signal)
    check = oracle(X, y)
    coef, intercept, costs = two_objective_front(X, y, 10, class_weights)
    assert_optimal(check, coef[:-1], intercept[:-1], costs[:-1])
    slack = check.objectives(coef, intercept)[:, 1:] @ class_weights
    assert len(slack) == 10 and not coef[0].any() and (np.diff(slack) < 0).all()
    assert slack[-1] == pytest.approx(check.least(np.array([0, *class_weights])), abs=1e-6)


@pytest.mark.parametrize("cost", [0, -1, np.inf, np.nan])
def test_a_bad_cost_is_refused(problem, cost):
    with pytest.raises(InputError, match="finite and above 0"):
        solve_weighted(*problem(0), [1, cost], 1)


@pytest.mark.parametrize("seed", [2, 4])
def test_a_solve_in_short_slices_still_leaves_a_degenerate_vertex(oracle, monkeypatch, seed):
    """The way down to a cost just above the one at which w leaves 0 passes through w = 0."""
    y = np.arange(150) < 37
    X = np.random.default_rng(seed).normal(size=(150, 100)) + 0.2 * y[:, None]
    least = 1 / np.abs(X[y].mean(axis=0) - X[~y].mean(axis=0)).max()
    costs = least * np.array([[20], [1.05]]) / [y.sum(), (~y).sum()]
    slices = itertools.count()

    def give_up(fraction, step):
        assert next(slices) < 2_000

    monkeypatch.setattr("mosvm_core.front.window._SLICE_WORK", 1)
    assert_optimal(oracle(X, y), *solve_weighted(X, y, *costs.T, give_up), costs)
