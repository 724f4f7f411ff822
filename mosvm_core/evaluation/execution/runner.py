"""Takes tasks from disk where it can and from workers where it must, and reports progress throughout."""

from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue

from mosvm_core.evaluation.execution.checkpoints import Checkpoints
from mosvm_core.evaluation.execution.tasks import Task, Workload
from mosvm_core.evaluation.execution.workers import Workers, start_workers
from mosvm_core.evaluation.runs import Run
from mosvm_core.models.losses import LossCurve
from mosvm_core.progress import Progress

HEARTBEAT_SECONDS = 0.2
MAX_IN_FLIGHT = 2000

Runs = dict[tuple[int, int | None], dict[str, Run]]
"""By a task's place, then by method."""


@dataclass(frozen=True)
class Stage:
    title: str
    tasks: tuple[Task, ...]


def run_stages(
    workload: Workload,
    stages: Sequence[Stage],
    progress: Progress,
    on_losses: Callable[[int, LossCurve], None],
    jobs: int | None,
    scheduler: str | None,
    checkpoints: Checkpoints | None,
) -> Generator[Runs, None, None]:
    """Yield all runs so far as each stage ends. Workers go straight on to the next stage meanwhile."""
    runs: Runs = defaultdict(dict)
    missing = {}
    for task in (task for stage in stages for task in stage.tasks):
        progress(0, "looking for finished tasks")
        known = checkpoints.load(task) if checkpoints else {}
        runs[task.place] |= known
        if names := tuple(name for name in task.methods if name not in known):
            missing[task] = replace(task, methods=names)
    with ExitStack() as stack:
        if checkpoints:
            stack.callback(checkpoints.prune)
        if missing:
            progress(0, "connecting to the cluster" if scheduler else "starting workers")
            workers = stack.enter_context(start_workers(workload, len(missing), jobs, scheduler))
            arrivals = stack.enter_context(closing(_arrivals(workers, dict(missing))))
        # Only work that is left counts, so that a resumed run's time left comes out right.
        left = total = sum(_cost(workload, task) for task in missing.values())
        for stage in stages:
            waiting = missing.keys() & stage.tasks
            while waiting:
                step = f"{stage.title}, {len(stage.tasks) - len(waiting)} of {len(stage.tasks)} tasks"
                progress(1 - left / total, "waiting for a worker" if workers.none_yet() else step)
                while not workers.losses.empty():
                    on_losses(*workers.losses.get())
                if arrival := next(arrivals):
                    task, fresh = arrival
                    if checkpoints:
                        checkpoints.save(task, fresh)
                    runs[task.place] |= fresh
                    left -= _cost(workload, missing.pop(task))
                    waiting.discard(task)
                    for curve in filter(None, (run.losses for run in fresh.values())):
                        on_losses(task.fold, curve)
            yield runs


def _arrivals(
    workers: Workers, todo: dict[Task, Task]
) -> Generator[tuple[Task, dict[str, Run]] | None, None, None]:
    """Each task's runs as it finishes, with None in between so that the caller is never kept waiting."""
    finished: SimpleQueue[Future[dict[str, Run]]] = SimpleQueue()
    in_flight: dict[Future[dict[str, Run]], Task] = {}
    unsent = iter(todo)
    while True:
        task = next(unsent, None) if len(in_flight) < MAX_IN_FLIGHT else None
        if task:
            future = workers.submit(todo[task])
            in_flight[future] = task
            future.add_done_callback(finished.put)
        try:
            future = finished.get(block=task is None, timeout=HEARTBEAT_SECONDS)
        except Empty:
            yield None
        else:
            yield in_flight.pop(future), future.result()


def _cost(workload: Workload, task: Task) -> int:
    """A rough guide for the progress bar: a rival, and features found ready, are the cheaper parts."""
    features = 0 if task.shuffle else 2
    return workload.folds[task.fold].n_learned_from * (features + 3 + len(task.methods))
