"""Attempts to break `front.gap` with independent solves."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mosvm_core import compute_front
from mosvm_core.front.certificate import certify
from mosvm_core.front.frame import Frame
from mosvm_core.front.training import Training

recipes = st.tuples(
    st.integers(0, 10_000),
    st.sampled_from([12, 40, 310]),
    st.sampled_from([1, 4, 15]),
    st.sampled_from([0, 1.5, 8]),
    st.sampled_from([0.1, 0.5]),
    st.sets(st.sampled_from(["whole numbers", "repeated rows", "unlike sizes"])),
)


def shortfall(front, oracle, weights):
    weights = weights / weights.sum() / front.scale
    return (front.objectives @ weights).min() - oracle.least(weights, front.max_norm)


@settings(max_examples=15)
@given(recipe=recipes, n_points=st.sampled_from([4, 15, 60, 200]), published=st.booleans())
def test_no_weights_break_the_bound(problem, oracle, recipe, n_points, published):
    X, y = problem(*recipe)
    front = compute_front(X, y, n_points=n_points, published=published)
    if front.note:
        return
    found = certify(Frame(front.scale, front.direction, front.max_norm), front.objectives, front.planes)
    likeliest = found.weights[np.argsort(-found.gaps)[:5]]
    random = np.random.default_rng(0).dirichlet([0.4] * 3, 5)
    for weights in [*likeliest, *random, *np.eye(3), *(1 - np.eye(3))]:
        assert shortfall(front, oracle(X, y), weights) <= front.gap + 1e-8


@pytest.mark.parametrize("seed", range(3))
def test_the_bound_holds_at_every_corner_found_without_qhull(problem, oracle, seed):
    X, y = problem(seed, 30, 4)
    front, check = compute_front(X, y, n_points=12), oracle(X, y)
    points = front.objectives / front.scale
    # The worst weights are ones where three points tie, or two on an edge of the simplex.
    corners = [np.cross(b - a, c - a) for a, b, c in combinations(points, 3)]
    corners += [np.cross(b - a, axis) for a, b in combinations(points, 2) for axis in np.eye(3)]
    corners = [each / each.sum() for each in corners if abs(each.sum()) > 1e-12]
    lowest = [each for each in corners if each.min() >= 0 and np.ptp(np.sort(points @ each)[:2]) < 1e-9]
    worst = max(shortfall(front, check, weights) for weights in lowest)
    assert front.gap / 10 < worst <= front.gap


@given(recipe=recipes)
def test_any_duals_at_all_give_a_valid_plane(problem, oracle, recipe):
    X, y = problem(*recipe)
    [plane] = Training.of(X, y).planes(np.random.default_rng(recipe[0]).normal(1, 1, (1, len(y))))
    assert oracle(X, y).least(plane[:3]) >= plane[3] - 1e-7
