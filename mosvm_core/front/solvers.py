"""Which solver is tried, in which order, and the wait while numba compiles the fast one."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from importlib.util import find_spec
from typing import Protocol

import numpy as np

from mosvm_core.errors import InputError
from mosvm_core.front.frame import Frame
from mosvm_core.front.highs import Reference, most_rows
from mosvm_core.front.training import Pulse, Training
from mosvm_core.progress import Progress, silent

_LOADING_POLLS = 15  # of a tenth of a second; compiled code loads in less


class Solver(Protocol):
    """An answer is a solution and the rows' duals. It is not to be trusted until it is proven."""

    def weighted(
        self, costs: np.ndarray, start: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]: ...

    def shoot(
        self, reference: np.ndarray, guess: np.ndarray, afresh: bool = False
    ) -> tuple[np.ndarray, np.ndarray]: ...


def solvers(training: Training, pulse: Pulse, frame: Frame | None = None) -> Iterator[Solver]:
    """The first solver to use, and then those to try on an answer that fails its proof."""
    if fast := _loading().result():
        yield fast(training, pulse, frame)
        yield fast(training, pulse, frame)
    if training.n_rows <= most_rows(training):
        yield Reference(training, pulse, frame)
        if not fast:
            yield Reference(training, pulse, frame)
    elif not fast:
        raise InputError(
            f"A training matrix of {training.n_rows:,} × {training.n_columns:,} needs numba, which is not "
            "installed. Install it, or use fewer rows."
        )


def load_solver(progress: Progress = silent) -> None:
    """Load the fast solver. The first time on a machine, numba compiles it and keeps the result."""
    n_polls = 0
    while wait([_loading()], 0.1).not_done:
        n_polls += 1
        progress(0, "Loading the solver" if n_polls < _LOADING_POLLS else "Compiling the solver, once only")
    _loading().result()


@cache
def _loading() -> Future[Callable[[Training, Pulse, Frame | None], Solver] | None]:
    """In a thread, so that the caller can report and be cancelled."""
    pool = ThreadPoolExecutor(1)
    loading = pool.submit(_load)
    pool.shutdown(wait=False)
    return loading


def _load() -> Callable[[Training, Pulse, Frame | None], Solver] | None:
    if not find_spec("numba"):
        return None
    from mosvm_core.front.simplex import Simplex, compile_kernels

    compile_kernels()
    return Simplex
