"""What Compare and Validate need from a method."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from mosvm_core.datasets import Dataset
from mosvm_core.models.losses import LossCurve
from mosvm_core.progress import Progress
from mosvm_core.selection.problem import Problem


@dataclass(frozen=True)
class Fitted:
    """A method after it has learned from a Problem."""

    score: Callable[[np.ndarray], np.ndarray]  # dataset rows -> scores; above 0 means positive
    settings: str = ""  # what tuning chose, in words
    selection_g_mean: float = float("nan")  # the optimistic figure that made that choice
    estimator: object = None
    losses: LossCurve | None = None  # networks only


Fit = Callable[[Problem, Progress], Fitted]


@dataclass(frozen=True)
class Deferred:
    """A `Fit` in this package, named as "module:name", so that listing the methods loads no library."""

    path: str

    def load(self) -> Fit:
        return resolve_name(f"{__package__}.{self.path}")

    def __call__(self, problem: Problem, progress: Progress) -> Fitted:
        return self.load()(problem, progress)


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    summary: str
    fit: Fit
    obstacle: Callable[[Dataset], str | None] = lambda dataset: None  # why it cannot run on this data
    neural: bool = False
    learned_atlas_title: str = ""

    def load(self) -> Fit:
        """`fit`, with its libraries imported. Call this before starting a clock or limiting their threads."""
        return self.fit.load() if isinstance(self.fit, Deferred) else self.fit

    def title_for(self, dataset: Dataset) -> str:
        """The name to show: the LSTM is Di-LSTM only where its atlas is learned."""
        return (dataset.kind == "scans" and self.learned_atlas_title) or self.title
