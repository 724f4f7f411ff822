"""How many cores a fit may use. The result is the same on any number."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from threading import Event
from typing import TypeVar

from mosvm_core.blas import one_blas_thread
from mosvm_core.errors import Cancelled
from mosvm_core.progress import Progress, portion

Result = TypeVar("Result")

HEAVY_FOLD = 20_000  # values in a training matrix; a smaller fit mostly waits for the interpreter's lock
_N_CORES = os.cpu_count() or 1
_PULSE_SECONDS = 0.1
_one_core = ContextVar("one_core", default=False)


@contextmanager
def one_core() -> Iterator[None]:
    """Compute in the caller's thread alone, for callers that already run one task a core.

    The result is the same as on any number of cores.

    Examples
    --------
    >>> from mosvm_core import compute_front
    >>> with one_core():
    ...     front = compute_front([[0], [1], [3], [4]], [False, False, True, True], n_points=20)
    >>> len(front)
    20
    """
    token = _one_core.set(True)
    try:
        yield
    finally:
        _one_core.reset(token)


def side_by_side(
    tasks: Sequence[Callable[[Progress], Result]], progress: Progress, step: str, *, heavy: bool
) -> list[Result]:
    """Run tasks that share nothing, on a thread each if they are `heavy` enough to pay for it.

    `progress` is called in the caller's thread. If it or a task raises, the rest stop at their next report.
    """
    n_tasks, n_threads = len(tasks), min(len(tasks), _N_CORES)
    with one_blas_thread():
        if heavy and n_threads > 1 and not _one_core.get():
            return _in_threads(tasks, n_threads, lambda done: progress(done, step))
        return [
            task(portion(lambda done, _: progress(done, step), index / n_tasks, (index + 1) / n_tasks))
            for index, task in enumerate(tasks)
        ]


def _in_threads(
    tasks: Sequence[Callable[[Progress], Result]], n_threads: int, report: Callable[[float], None]
) -> list[Result]:
    fractions, stop = [0.0] * len(tasks), Event()

    def note(index: int, fraction: float, step: str) -> None:
        if stop.is_set():
            raise Cancelled
        fractions[index] = fraction

    def run(index: int) -> Result:
        note(index, 0, "")
        with one_core():
            result = tasks[index](partial(note, index))
        fractions[index] = 1
        return result

    with ThreadPoolExecutor(n_threads) as pool:
        jobs = [pool.submit(run, index) for index in range(len(tasks))]
        try:
            while True:
                report(sum(fractions) / len(tasks))
                done, waiting = wait(jobs, _PULSE_SECONDS, FIRST_EXCEPTION)
                results = [job.result() for job in jobs if job in done]
                if not waiting:
                    return results
        finally:
            stop.set()
