"""Finished tasks on disk, so that a cancelled or killed run resumes."""

from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from mosvm_core.archive import Format
from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.evaluation.comparison import CHOICE
from mosvm_core.evaluation.tasks import Job, Outcome, Task, code_version
from mosvm_core.storage import cache_folder, prune

MAX_BYTES = 128 * 1024**2
_FORMAT = Format("mosvm task", 1, Outcome)
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "imbalanced-learn", "highspy", "nilearn", "jax", "optax")


class Checkpoints:
    """One file for each method in each task, so a run with more methods, repeats or shuffles reuses them."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._folder = cache_folder("tasks")
        dataset, plan = job.dataset, job.plan
        self._common = digest(
            code_version(),
            [version(library) for library in _LIBRARIES],
            (dataset.digest, dataset.kind, dataset.regions),
            (plan.features, plan.published, plan.seed),
        )

    def load(self, task: Task) -> dict[str, Outcome]:
        """The outcomes of those of the task's methods that have finished before."""
        outcomes = {}
        for name in task.methods:
            with suppress(InputError):  # absent or damaged: it is computed again
                outcomes[name] = _FORMAT.read(self._path(task, name))
        return outcomes

    def save(self, task: Task, outcomes: dict[str, Outcome]) -> None:
        for name, outcome in outcomes.items():
            if not outcome.failure:  # running out of memory, say, need not happen again
                _FORMAT.write(outcome, self._path(task, name))

    def prune(self) -> None:
        prune(self._folder, MAX_BYTES)

    def _path(self, task: Task, name: str) -> Path:
        rule = self._job.plan.rule if name == CHOICE else None
        return self._folder / digest(
            self._common, self._job.folds[task.fold].digest, task.shuffle, name, rule
        )
