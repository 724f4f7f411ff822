"""Prices and fixed signs, against SciPy's solver on the programme as it is written."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from mosvm_core.errors import InputError
from mosvm_core.front import Prices, compute_front, refine_front, same_rays, solve_weighted
from mosvm_core.front.highs import Reference


def priced(seed, n_rows, n_columns):
    random, y = np.random.default_rng(seed), np.arange(n_rows) % 3 == 0
    X = random.normal(size=(n_rows, n_columns)) + np.outer(y, random.normal(size=n_columns))
    X[:, ::3] = X[:, ::3].round()
    amounts = random.choice([1e-3, 1, 1, 1, 20, np.inf], n_columns)
    return X, y, Prices(np.append(1, amounts[1:]), np.append(0, random.integers(-1, 2, n_columns - 1)))


def least(X, y, prices, costs):
    signed = np.where(y, 1, -1)[:, None] * np.column_stack([X, -X, np.ones(len(y))])
    closed = np.concatenate([np.isinf(prices.amounts) | (prices.signs == side) for side in (-1, 1)])
    bounds = [(0, 0 if one else None) for one in closed] + [(None, None)] + [(0, None)] * len(y)
    objective = np.concatenate(
        [np.tile(np.nan_to_num(prices.amounts, posinf=0), 2), [0], np.where(y, *costs)]
    )
    return linprog(objective, -np.hstack([signed, np.eye(len(y))]), -np.ones(len(y)), bounds=bounds).fun


def objectives(X, y, prices, coef, intercept):
    assert (coef * prices.signs >= 0).all() and not coef[:, np.isinf(prices.amounts)].any()
    slack = np.maximum(1 - np.where(y, 1, -1) * (coef @ X.T + intercept[:, None]), 0)
    norm = np.abs(coef) @ np.nan_to_num(prices.amounts, posinf=0)
    return np.column_stack([norm, slack[:, y].sum(axis=1), slack[:, ~y].sum(axis=1)])


SHAPES = st.sampled_from([(30, 4), (40, 35), (24, 260), (400, 8), (1000, 5)])


@given(st.integers(0, 999), SHAPES, st.sampled_from([0.02, 0.5, 30]))
def test_a_weighted_sum_is_the_least(seed, shape, cost):
    X, y, prices = priced(seed, *shape)
    [found] = objectives(X, y, prices, *solve_weighted(X, y, 2 * cost, cost, prices=prices))
    assert found @ [1, 2 * cost, cost] == pytest.approx(least(X, y, prices, (2 * cost, cost)), rel=1e-6)


@settings(max_examples=20)
@given(st.integers(0, 999), SHAPES)
def test_every_point_keeps_the_rules_and_is_optimal_under_them(seed, shape):
    X, y, prices = priced(seed, *shape)
    front = refine_front(compute_front(X, y, n_points=25, prices=prices), X, y, 12, 4, prices=prices)
    assert objectives(X, y, prices, front.coef, front.intercept) == pytest.approx(front.objectives, abs=1e-6)
    objectives(X[9:], y[9:], prices, *same_rays(front, X[9:], y[9:], prices=prices))
    for point in np.flatnonzero(np.maximum(front.c_positive, front.c_negative) < 1e4)[5::9]:
        costs = front.c_positive[point], front.c_negative[point]
        assert front.objectives[point] @ [1, *costs] == pytest.approx(least(X, y, prices, costs), rel=1e-4)


@pytest.mark.parametrize("shape", [(40, 35), (24, 260), (1000, 5)])
def test_the_fast_solver_needs_no_repair(shape, monkeypatch):
    monkeypatch.delattr(Reference, "_run")
    for seed in range(5):
        X, y, prices = priced(seed, *shape)
        assert len(compute_front(X, y, n_points=40, prices=prices)) > 30


def test_where_every_useful_sign_is_closed_the_front_collapses():
    assert compute_front([[0], [1], [3], [4]], [0, 0, 1, 1], prices=Prices(signs=-1)).note


@pytest.mark.parametrize("prices", [Prices(0), Prices(np.nan), Prices([1, 1]), Prices(signs=2)])
def test_impossible_prices_are_refused(prices):
    with pytest.raises(InputError, match="price"):
        compute_front([[0], [1]], [0, 1], prices=prices)
