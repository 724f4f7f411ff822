"""The worker's end of a local pool. It imports nothing heavy, so that workers start side by side."""

import pickle
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mosvm_core.evaluation.tasks import Job, Outcome, Task

_job: "Job"


def receive(pickled_job: bytes) -> None:
    global _job
    _job = pickle.loads(pickled_job)


def run(task: "Task") -> "dict[str, Outcome]":
    return _job.run(task)
