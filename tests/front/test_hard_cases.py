"""Valid data at the edge of the solver's tolerances still gives a front."""

from pathlib import Path

import numpy as np
import pytest

from mosvm_core import compute_front
from mosvm_core.datasets import DataSpec
from mosvm_core.front import refine_front
from mosvm_core.front.frame import Frame
from mosvm_core.front.training import SolverError
from mosvm_core.study.workflow import start_study


def test_published_hits_on_the_rim_are_judged(oracle):
    # Simulated rows on which one hit has no missed-case slack left, so that its duals are tiny.
    table = np.loadtxt(Path(__file__).with_name("rim.csv"), delimiter=",")
    X, y = table[:, :-1], table[:, -1] == 1
    front, check = compute_front(X, y, n_points=60, published=True), oracle(X - 1000, y)
    beaten = [check.improvement(front, point) > 1e-6 for point in range(len(front))]
    assert front.dominated.tolist() == beaten


def test_rows_on_which_a_simplex_can_cycle(real_data, oracle):
    _, ctg = start_study(DataSpec(str(real_data / "uci" / "CTG.xls"), label="NSP", positive=("3",)))
    X, y = ctg.matrix(ctg.train), ctg.y[ctg.train]
    front = compute_front(X, y, n_points=200)
    assert len(front) == 200
    assert oracle(X, y).improvement(front, 45) < 1e-6


def test_a_few_unproven_rays_are_left_out_and_made_up_for(problem, monkeypatch):
    proven, refused = Frame.proven, []

    def doubting(frame, hits):
        refused[:] = refused or [hits.reference[0]]
        return proven(frame, hits) & (hits.reference != refused[0]).any(axis=1)

    monkeypatch.setattr(Frame, "proven", doubting)
    front = compute_front(*problem(0), n_points=40)
    assert len(front) == 40
    assert (front.reference != refused[0]).any(axis=1).all()


def test_a_front_of_unproven_rays_is_refused(problem, monkeypatch):
    monkeypatch.setattr(Frame, "proven", lambda frame, hits: np.zeros(len(hits), dtype=bool))
    with pytest.raises(SolverError, match="standardise"):
        compute_front(*problem(0))


@pytest.mark.parametrize("shape", [(60, 6), (320, 5)])
@pytest.mark.parametrize("max_norm", [1e-30, 1e-9, 1e-6])
def test_a_cap_that_leaves_no_room_is_explained(problem, shape, max_norm):
    front = compute_front(*problem(0, *shape), n_points=9, max_norm=max_norm)
    assert "Raise the cap" in front.note
    assert len(front) == 9 and not front.coef.any()
    assert not np.signbit(front.objectives).any()  # no −0 in tables


def test_a_low_cap_with_room_is_kept(problem):
    front = compute_front(*problem(0), n_points=20, max_norm=1e-3)
    assert not front.note
    assert front.max_norm == 1e-3
    assert front.objectives[:, 0].max() == pytest.approx(1e-3, rel=0.01)


@pytest.mark.parametrize("published", [False, True])
def test_a_component_past_the_rank_of_unscaled_data_counts_as_constant(problem, published):
    X, y = problem(0)
    specks = 1e-9 * np.random.default_rng(0).normal(size=len(y))
    noisy, plain = (
        compute_front(rows, y, n_points=15, published=published)
        for rows in (np.column_stack([50 * X, specks]), 50 * X)
    )
    assert np.array_equal(noisy.objectives, plain.objectives)


def test_refined_rays_start_on_the_published_plane(problem):
    X, y = problem(0)
    finer = refine_front(compute_front(X, y, n_points=45, published=True), X, y, 20)
    levels = finer.reference @ finer.direction
    assert len(finer) > 45
    np.testing.assert_allclose(levels, levels[0])
