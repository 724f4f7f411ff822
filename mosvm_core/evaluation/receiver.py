"""The worker's end of a local pool. It imports nothing heavy, so that workers start side by side."""

import pickle
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from queue import Queue

    from mosvm_core.evaluation.tasks import FoldLosses, Job, Outcome, Task

_job: "Job"
_losses: "Queue[FoldLosses]"


def receive(pickled_job: bytes, losses: "Queue[FoldLosses]") -> None:
    global _job, _losses
    _job, _losses = pickle.loads(pickled_job), losses


def run(task: "Task") -> "dict[str, Outcome]":
    return _job.run(task, send=_losses.put)
