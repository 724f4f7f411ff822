"""The dense simplex against the HiGHS model, and what happens when either is missing or wrong."""

import subprocess
import sys
from concurrent.futures import Future

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mosvm_core import compute_front
from mosvm_core.errors import Cancelled, InputError
from mosvm_core.front import highs, simplex, solve_weighted, solvers, two_objective_front
from mosvm_core.front.frame import Frame, Hits
from mosvm_core.front.highs import Reference
from mosvm_core.front.simplex import Simplex
from mosvm_core.front.training import SolverError, Training

recipes = st.tuples(
    st.integers(0, 10_000),
    st.sampled_from([(12, 2), (40, 40), (20, 250), (250, 6), (850, 3)]),
    st.sampled_from([0.5, 1.5, 8]),
    st.sampled_from([0.05, 0.5]),
    st.sets(st.sampled_from(["whole numbers", "binary", "repeated rows", "repeated columns"]), max_size=2),
).map(lambda recipe: (recipe[0], *recipe[1], *recipe[2:]))


def frame_of(front):
    return Frame(front.scale, front.direction, front.max_norm)


def travel(frame, hits):
    return ((hits.objectives - hits.reference) / frame.direction).min(axis=1)


def shoot(solver, training, frame, references):
    """With no repair, and from the worst of guesses."""
    guess = np.append(1 / frame.scale, np.zeros(training.n_columns + 1))
    model = solver(training, lambda: None, frame)
    answers = [model.shoot(reference, guess) for reference in references]
    return Hits.of(training, references, *map(np.array, zip(*answers, strict=True)))


def assert_same_hits(X, y, front, points):
    training, frame = Training.of(X, y), frame_of(front)
    fast, plain = (shoot(solver, training, frame, front.reference[points]) for solver in (Simplex, Reference))
    assert frame.proven(fast).all()
    np.testing.assert_allclose(travel(frame, fast), travel(frame, plain), atol=1e-6)


@pytest.fixture
def without_numba(monkeypatch):
    loading = Future()
    monkeypatch.setattr(solvers, "find_spec", lambda name: None)
    loading.set_result(solvers._load())
    monkeypatch.setattr(solvers, "_loading", lambda: loading)


@settings(max_examples=20)
@given(recipe=recipes)
def test_the_simplex_alone_reaches_the_hits_of_highs(problem, recipe):
    X, y = problem(*recipe)
    if not (front := compute_front(X, y, n_points=20)).note:
        assert_same_hits(X, y, front, slice(3, None, 3))


@settings(max_examples=15)
@given(recipe=recipes)
def test_the_simplex_alone_reaches_the_weighted_optima_of_highs(problem, recipe):
    training = Training.of(*problem(*recipe))
    fast, plain = Simplex(training, lambda: None), Reference(training, lambda: None)
    for costs in 10 ** np.random.default_rng(recipe[0]).uniform(-2, 2, (3, 2)):
        solutions = np.array([solver.weighted(costs)[0] for solver in (fast, plain)])
        ours, theirs = training.objectives(solutions) @ np.append(1, costs)
        assert ours == pytest.approx(theirs, rel=1e-7)


@pytest.mark.parametrize("quirks", [(), ("binary",), ("whole numbers", "repeated rows")])
def test_mixing_reaches_the_hits_of_highs(problem, monkeypatch, quirks):
    X, y = problem(1, 300, 4, quirks=quirks)
    front = compute_front(X, y, n_points=20)
    monkeypatch.setattr(simplex, "_MIXING_ROWS", 0)
    monkeypatch.setattr(simplex, "_PATIENCE", -1)
    assert_same_hits(X, y, front, slice(3, None, 2))


def test_highs_repairs_what_the_simplex_gets_wrong(problem, oracle, monkeypatch):
    X, y = problem(0)
    check = oracle(X, y)
    monkeypatch.setattr("mosvm_core.front.kernels.descend", lambda *_: 0)
    monkeypatch.setattr("mosvm_core.front.kernels.ascend", lambda *_: 0)
    front = compute_front(X, y, n_points=15)
    assert len(front) == 15
    assert max(check.improvement(front, point) for point in range(0, 15, 3)) < 1e-6
    [objectives] = check.objectives(*solve_weighted(X, y, 2, 1))
    assert objectives @ [1, 2, 1] == pytest.approx(check.least(np.array([1, 2, 1])))


@pytest.mark.parametrize("signal", [1.5, 8])
def test_highs_serves_where_numba_is_absent(problem, oracle, without_numba, signal):
    X, y = problem(0, signal=signal)
    front = compute_front(X, y)
    assert len(front) >= 160 and front.gap <= 0.005
    assert oracle(X, y).improvement(front, 100) < 1e-6
    assert len(two_objective_front(X, y, 5)[1]) == 5


def test_a_matrix_beyond_highs_asks_for_numba(problem, without_numba):
    with pytest.raises(InputError, match="needs numba"):
        compute_front(*problem(0, 10_001, 2))


def test_an_option_that_highs_rejects_is_noticed(problem, monkeypatch):
    monkeypatch.setitem(highs._OPTIONS, "no_such_option", False)
    with pytest.raises(SolverError):
        Reference(Training.of(*problem(0)), lambda: None)


def test_compiling_is_shown_and_can_be_cancelled(problem, monkeypatch):
    def progress(fraction, step):
        if "Compiling" in step:
            raise Cancelled

    monkeypatch.setattr(solvers, "_loading", Future)
    monkeypatch.setattr(solvers, "_LOADING_POLLS", 2)
    with pytest.raises(Cancelled):
        compute_front(*problem(0), progress=progress)


def test_loading_compiles_every_kernel_for_good(problem):
    from numba.core.dispatcher import Dispatcher

    X, y = problem(0, 900, 3)
    compute_front(np.asfortranarray(X, dtype=np.float32), y, n_points=15)
    solve_weighted(*problem(0, 10, 300), 1, 1)
    kernels = [each for each in vars(simplex.kernels).values() if isinstance(each, Dispatcher)]
    assert {len(kernel.signatures) for kernel in kernels} == {1}


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], check=False).returncode


def test_numba_is_imported_only_to_solve():
    code = """
import sys
from mosvm_core.front import require_size
require_size(10, 10)
assert "numpy" not in sys.modules
from mosvm_core.front import compute_front, solve_weighted, two_objective_front
assert "numba" not in sys.modules
"""
    assert run_python(code) == 0


def test_the_kernels_load_where_no_cache_can_be_written():
    code = """
from numba.core.caching import CacheImpl
CacheImpl._locator_classes = []
from mosvm_core.front.kernels import ascend
assert ascend.stats.cache_path is None
"""
    assert run_python(code) == 0
