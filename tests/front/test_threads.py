"""Threads, progress and cancelling."""

import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mosvm_core import compute_front
from mosvm_core.errors import Cancelled
from mosvm_core.front import one_core
from mosvm_core.front.highs import Reference
from mosvm_core.front.simplex import Simplex
from mosvm_core.front.threads import side_by_side
from mosvm_core.front.training import Training
from mosvm_core.models import ELM, PSVM
from mosvm_core.models.proximal import system
from mosvm_core.progress import silent


@pytest.mark.parametrize("shape", [(230, 230), (40, 1300), (6000, 8)])
def test_one_core_gives_the_same_front_as_two(problem, monkeypatch, shape):
    X, y = problem(0, *shape)
    with threadpool_limits(2):
        both = compute_front(X, y, n_points=40)
        assert {pool["num_threads"] for pool in threadpool_info()} == {2}
    monkeypatch.delattr("mosvm_core.front.threads.ThreadPoolExecutor")
    with threadpool_limits(1), one_core():
        np.testing.assert_equal(vars(compute_front(X, y, n_points=40)), vars(both))


@pytest.mark.parametrize("shape", [(40, 5), (230, 230), (6000, 8)])
def test_cancelling_stops_every_thread(problem, shape):
    fractions, before = [], threading.active_count()

    def progress(fraction, step):
        assert threading.current_thread() is threading.main_thread()
        fractions.append(fraction)
        if fraction > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        compute_front(*problem(0, *shape), progress=progress)
    assert fractions == sorted(fractions)
    assert threading.active_count() == before


@pytest.mark.parametrize("solver", [Simplex, Reference])
def test_one_long_solve_can_be_cancelled_from_inside(problem, monkeypatch, solver):
    calls = []

    def pulse():
        calls.append(None)
        if len(calls) == 2:
            raise Cancelled

    monkeypatch.setattr("mosvm_core.front.window._SLICE_WORK", 100_000)
    monkeypatch.setattr("mosvm_core.front.highs._PULSE_SECONDS", 0.001)
    with pytest.raises(Cancelled):
        solver(Training.of(*problem(0, 200, 200)), pulse).weighted(np.array([10.0, 10.0]))
    assert len(calls) == 2


def test_the_bar_moves_in_proportion_to_the_pivots(problem, monkeypatch):
    fractions = []
    monkeypatch.setattr("mosvm_core.front.window._SLICE_WORK", 1)  # one report a pivot
    compute_front(*problem(0, 120, 120), progress=lambda fraction, _: fractions.append(fraction))
    assert np.abs(fractions - np.linspace(0, 1, len(fractions))).max() < 0.12


@pytest.mark.parametrize("heavy", [False, True])
def test_tasks_keep_their_order_and_a_failure_stops_the_rest(heavy):
    def endless(progress):
        while True:
            progress(0.5, "")

    def failing(progress):
        raise ZeroDivisionError

    tasks = [lambda _, number=number: number for number in range(7)]
    assert side_by_side(tasks, silent, "", heavy=heavy) == list(range(7))
    with pytest.raises(ZeroDivisionError):
        side_by_side([failing, endless, endless], silent, "", heavy=heavy)


def test_solvers_that_mix_numpy_and_scipy_run_on_one_blas_thread(problem, monkeypatch):
    seen, solve = set(), system.solve_positive

    def watched(*arguments):
        seen.update(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
        return solve(*arguments)

    monkeypatch.setattr(system, "solve_positive", watched)
    with threadpool_limits(2):
        for estimator in (PSVM(), ELM(C=1.0)):
            estimator.fit(*problem(0, 40, 5))
    assert seen == {1}
