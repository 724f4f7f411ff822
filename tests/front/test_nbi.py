"""Fronts against a case worked by hand, and against linprog on awkward data."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.datasets import load_breast_cancer

from mosvm_core import compute_front
from mosvm_core.archive import Format
from mosvm_core.front import Front, refine_front

QUIRKS = [
    "whole numbers",
    "binary",
    "repeated rows",
    "repeated columns",
    "constant columns",
    "offset",
    "unlike sizes",
]
# Small, square, wide, tall and very tall: each takes another way through the solver.
SHAPES = [(8, 2), (20, 1), (30, 40), (60, 6), (70, 100), (25, 300), (320, 5), (900, 4)]
recipes = st.tuples(
    st.integers(0, 10_000),
    st.sampled_from(SHAPES),
    st.sampled_from([0, 0.5, 1.5, 8]),
    st.sampled_from([0.05, 0.3, 0.8]),
    st.sets(st.sampled_from(QUIRKS), max_size=3),
).map(lambda recipe: (recipe[0], *recipe[1], *recipe[2:]))


def assert_sound(front, oracle, points):
    own = oracle.objectives(front.coef, front.intercept)
    np.testing.assert_allclose(front.objectives / front.scale, own / front.scale, atol=1e-8)
    assert pdist(front.objectives / front.scale).min() > 1e-6
    assert front.objectives[:, 0].max() <= front.max_norm * (1 + 1e-8)
    travel = ((front.objectives - front.reference) / front.direction).min(axis=1)
    for point in points:
        assert travel[point] == pytest.approx(oracle.furthest(front, point), abs=1e-6)
        assert oracle.improvement(front, point) < 1e-5
        weights = np.array([1, front.c_positive[point], front.c_negative[point]])
        excess = weights @ front.objectives[point] - oracle.least(weights)
        assert excess / (weights @ front.scale) < 1e-6


def both_classes(front, X):
    called = front.scores(X) > 0
    return called.any(axis=0) & ~called.all(axis=0)


def test_two_rows_worked_by_hand():
    # With a case at 1 and a control at −1, Σξ+ = 1 − w − b and Σξ− = 1 − w + b, so 2·w + Σξ+ + Σξ− = 2.
    front = compute_front([[1], [-1]], ["ill", "well"], "ill", n_points=40, max_norm=1)
    assert len(front) >= 32
    np.testing.assert_allclose(front.objectives @ [2, 1, 1], 2)
    for corner in [1, 0, 0], [0, 2, 0], [0, 0, 2]:
        assert np.isclose(front.objectives, corner).all(axis=1).any()
    np.testing.assert_allclose(front.intercept, front.objectives @ [0, -0.5, 0.5], atol=1e-12)
    inside = (front.objectives > 1e-6).all(axis=1)
    np.testing.assert_allclose([front.c_positive[inside], front.c_negative[inside]], 1 / 2)
    assert front.scale.tolist() == [1, 2, 2]
    assert front.gap < 1e-6


@settings(max_examples=20)
@given(recipe=recipes)
@example(recipe=(2, 500, 10, 0.5, 0.04, {"binary", "constant columns", "offset", "unlike sizes"}))
@example(recipe=(10, 320, 5, 8, 0.15, {"binary", "repeated columns", "unlike sizes"}))
def test_every_promise_holds_on_awkward_data(problem, oracle, recipe):
    X, y = problem(*recipe)
    front = compute_front(X, y)
    assert 160 <= len(front) <= 200
    assert front.gap <= 0.005
    assert front.note or both_classes(front, X).mean() >= 0.8
    extreme = np.argmax(front.c_positive + front.c_negative)
    assert_sound(front, oracle(X, y), [0, 57, 131, -1, extreme])


def test_raw_breast_cancer_columns(oracle):
    X, benign = load_breast_cancer(return_X_y=True)
    front = compute_front(X[:341], benign[:341], positive=0)
    assert len(front) >= 160 and front.gap <= 0.005
    assert both_classes(front, X).mean() >= 0.8
    assert_sound(front, oracle(X[:341], benign[:341] == 0), range(0, len(front), 25))


def test_very_tall_data_starts_from_a_sample_of_its_rows(problem, oracle):
    # Seventy copies of every row multiply both slacks by seventy and change nothing else.
    few, labels = problem(0, 300, 3)
    copies = compute_front(np.tile(few, (70, 1)), np.tile(labels, 70), n_points=12)
    shrunk = {
        name: getattr(copies, name) / [1, 70, 70]
        for name in ("objectives", "reference", "direction", "scale")
    }
    costs = {name: getattr(copies, name) * 70 for name in ("c_positive", "c_negative")}
    assert_sound(Front(**vars(copies) | shrunk | costs), oracle(few, labels), range(len(copies)))


@pytest.mark.parametrize("n_points", [2, 3, 5, 10, 11, 12, 31, 500])
def test_the_points_asked_for_come_back(problem, n_points):
    assert 0.8 * n_points <= len(compute_front(*problem(0), n_points=n_points)) <= n_points


@pytest.mark.parametrize("factor", [0.1, 3, 100])
def test_the_cap_can_be_moved(problem, oracle, factor):
    X, y = problem(3)
    usual = compute_front(X, y, n_points=2).max_norm
    front = compute_front(X, y, max_norm=factor * usual)
    assert front.max_norm == factor * usual and front.gap <= 0.005
    assert front.objectives[:, 0].max() > min(factor, 1.01) * usual * 0.999
    assert_sound(front, oracle(X, y), [20, 100, -1])


@pytest.mark.parametrize("X", [np.ones((6, 2)), [[-1], [1], [-2], [2], [0], [0]]])
@pytest.mark.parametrize("published", [False, True])
def test_no_signal_is_explained(oracle, X, published):
    y = np.array([True, True, False, False, False, False])
    front = compute_front(X, y, n_points=9, published=published)
    assert "No feature tells the classes apart" in front.note
    assert not front.coef.any() and front.gap == 0
    assert_sound(front, oracle(X, y), range(9))
    assert refine_front(front, X, y, 3) is front


@pytest.mark.parametrize("shape", [(60, 6), (320, 5)])
@pytest.mark.parametrize("published", [False, True])
def test_refining_adds_nearby_points_and_keeps_the_old(problem, oracle, shape, published):
    X, y = problem(4, *shape)
    front = compute_front(X, y, n_points=60, published=published)
    centre = np.argmin(np.ptp(front.objectives / front.scale, axis=1))
    finer = refine_front(front, X, y, centre, n_points=20)
    assert len(front) + 16 <= len(finer) <= len(front) + 20
    assert np.array_equal(finer.coef[: len(front)], front.coef)
    assert finer.gap <= front.gap + 1e-9
    distance = np.linalg.norm((finer.objectives - front.objectives[centre]) / front.scale, axis=1)
    assert distance[len(front) :].max() < np.median(distance[: len(front)])
    assert_sound(finer, oracle(X, y), [-1, -9])


@pytest.mark.parametrize("signal", [3, 8])
def test_published_nbi_is_even_and_flags_exactly_its_dominated_hits(problem, oracle, signal):
    X, y = problem(5, 40, 5, signal)
    front, check = compute_front(X, y, n_points=45, published=True), oracle(X, y)
    np.testing.assert_allclose(np.ptp(front.reference @ front.direction), 0, atol=1e-6)
    rows = front.reference[:, 0] / front.scale[0] * 8  # 45 points are a triangle of side 8
    np.testing.assert_allclose(rows, rows.round(), atol=1e-9)
    np.testing.assert_allclose(front.objectives, check.objectives(front.coef, front.intercept), atol=1e-8)
    beaten = [check.improvement(front, point) > 1e-6 for point in range(len(front))]
    assert front.dominated.tolist() == beaten and any(beaten)
    assert np.array_equal(np.isnan(front.c_positive), front.dominated)


def test_coarse_fronts_come_first_and_the_gap_closes(problem):
    fronts = []
    fronts.append(compute_front(*problem(6), on_partial=fronts.append))
    assert len(fronts[0]) <= 12 and len(fronts) >= 3
    assert (np.diff([front.gap for front in fronts]) < 1e-9).all()


def test_a_front_can_be_stored(problem):
    front, archive = compute_front(*problem(7), n_points=12), Format("front", 1, Front)
    np.testing.assert_equal(vars(archive.read(archive.to_bytes(front))), vars(front))
