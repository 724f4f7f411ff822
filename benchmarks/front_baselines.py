"""The plain ways to get a front, for benchmarks/front.py. The ray solvers are handed mosvm's final rays."""

import io
import multiprocessing
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import highspy
import numpy as np
from scipy import sparse

from mosvm_core import Front

_TIMING = """
import sys, time, timeit, numpy
from mosvm_core.front import compute_front, one_core
X, y = numpy.load(sys.argv[1]).values()
with one_core():
    compute_front([[0], [1]], [0, 1])
    timer = timeit.Timer(lambda: compute_front(X, y), timer=time.process_time)
    print(min(timer.repeat(int(sys.argv[2]), number=1)))
"""


def constraints(X: np.ndarray, y: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """The margin rows (>= 1) and the three objectives, over the variables u, v, ξ and b."""
    (n, d), sign = X.shape, np.where(y, 1.0, -1.0)[:, None]
    margins = sparse.hstack([sign * X, -sign * X, sparse.eye_array(n), sign], format="csr")
    objectives = np.zeros((3, 2 * d + n + 1))
    objectives[0, : 2 * d], objectives[1, 2 * d : -1], objectives[2, 2 * d : -1] = 1, y, ~y
    return margins, objectives


def ray_programme(X: np.ndarray, y: np.ndarray, front: Front) -> tuple[np.ndarray, ...]:
    """Cost, matrix, upper limits and lower bounds, with t last. The last three limits are the reference."""
    margins, objectives = constraints(X, y)
    blocks = [[-margins, None], [objectives[:1], None], [objectives, -front.direction[:, None]]]
    matrix = sparse.block_array(blocks, format="csc")
    cost, lower = np.zeros((2, matrix.shape[1]))
    cost[-1], lower[-2:] = -len(y), -np.inf
    return cost, matrix, np.concatenate([-np.ones(len(y)), [front.max_norm, 0, 0, 0]]), lower


def by_other_mosvm(X: np.ndarray, y: np.ndarray, source: str, repeats: int) -> float:
    """The least CPU time of another version's `compute_front`. `source` is a folder or a git revision."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(source) if Path(source).is_dir() else Path(scratch)
        if folder == Path(scratch):
            archive = subprocess.check_output(["git", "archive", "--format=zip", source, "mosvm_core"])
            zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        np.savez(matrix := Path(scratch, "matrix.npz"), X=X, y=y)
        command = [sys.executable, "-B", "-c", _TIMING, str(matrix), str(repeats)]
        return float(subprocess.check_output(command, cwd=folder))


def by_warm_highs(X: np.ndarray, y: np.ndarray, front: Front, rays: np.ndarray) -> Iterator[float]:
    """One model, no presolve, no scaling, and only three row bounds changed from ray to ray."""
    cost, matrix, limits, lower = ray_programme(X, y, front)
    highs = highspy.Highs()
    for option in ("output_flag", False), ("presolve", "off"), ("simplex_scale_strategy", 0):
        highs.setOptionValue(*option)
    highs.addRows(len(limits), np.full(len(limits), -np.inf), limits, 0, [], [], [])
    upper = np.full(len(cost), np.inf)
    highs.addCols(len(cost), cost, lower, upper, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
    for ray in rays:
        for row, limit in enumerate(front.reference[ray], len(limits) - 3):
            highs.changeRowBounds(row, -np.inf, limit)
        highs.run()
        yield highs.getSolution().col_value[-1]


def by_bensolve(X: np.ndarray, y: np.ndarray, max_norm: float, seconds: int) -> tuple[float, int] | None:
    """CPU time and number of vertices of the whole capped front, or None after `seconds` of CPU time."""
    results = multiprocessing.SimpleQueue()
    worker = multiprocessing.Process(target=_bensolve, args=(X, y, max_norm, seconds, results))
    worker.start()
    worker.join()
    assert worker.exitcode in (0, -signal.SIGKILL, -signal.SIGXCPU), "Bensolve failed"
    return None if results.empty() else results.get()


def _bensolve(X: np.ndarray, y: np.ndarray, max_norm: float, seconds: int, results) -> None:
    import contextlib
    import resource
    import warnings

    import benpy

    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    margins, objectives = constraints(X, y)
    problem = benpy.vlpProblem(B=np.vstack([margins.toarray(), objectives[:1]]), P=objectives, opt_dir=1)
    problem.a = np.append(np.ones(len(y)), 0)
    problem.b = np.append(np.full(len(y), np.inf), max_norm)
    problem.l = np.append(np.zeros(objectives.shape[1] - 1), -np.inf)
    problem.options.update(message_level=0, bounded=True)
    start = time.process_time()
    with contextlib.redirect_stdout(None), warnings.catch_warnings(action="ignore"):
        solution = benpy.solve(problem)
    results.put((time.process_time() - start, sum(solution.Primal.vertex_type)))


def by_nsga2(X: np.ndarray, y: np.ndarray, max_norm: float, seconds: float) -> np.ndarray:
    """The objectives of a population of 200 after `seconds` of CPU time. It starts inside the cap."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem
    from pymoo.core.termination import NoTermination

    sign = np.where(y, 1.0, -1.0)

    class Svm(Problem):
        def _evaluate(self, solutions, out, *args, **kwargs):
            slack = np.maximum(1 - sign * (solutions[:, :-1] @ X.T + solutions[:, -1:]), 0)
            norm = np.abs(solutions[:, :-1]).sum(axis=1)
            out["F"], out["G"] = np.column_stack([norm, slack @ y, slack @ ~y]), norm - max_norm

    random = np.random.default_rng(0)
    weights = random.laplace(size=(200, X.shape[1]))
    weights *= random.uniform(0, max_norm, (200, 1)) / np.abs(weights).sum(axis=1, keepdims=True)
    search = NSGA2(200, sampling=np.column_stack([weights, random.uniform(-1, 1, 200)]))
    reach = max(max_norm, 2)
    problem = Svm(n_var=X.shape[1] + 1, n_obj=3, n_ieq_constr=1, xl=-reach, xu=reach)
    search.setup(problem, termination=NoTermination(), seed=0)
    end = time.process_time() + seconds
    while time.process_time() < end:
        search.next()
    return search.opt.get("F")
