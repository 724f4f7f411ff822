"""Everything that a method may learn from, with the features computed once for all methods."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mosvm_core.datasets import Dataset
from mosvm_core.features import Features, fit_features
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.settings import Settings
from mosvm_core.selection.splits import stratified_folds

INNER_FOLDS = 5


@dataclass
class _LabelFree:
    """What a problem shares with its relabelled copies."""

    features: Features | None = None
    matrices: dict[bytes, np.ndarray] = field(default_factory=dict)
    inner: "tuple[Problem, ...] | None" = None


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """Methods fit on `train`. They choose settings on `validation` and, by default, on `inner` folds too.

    Rows are indices into the dataset. `validation` may be empty unless the procedure uses such rows.
    """

    dataset: Dataset
    y: np.ndarray  # the dataset's labels, or a permutation of them
    train: np.ndarray
    validation: np.ndarray
    procedure: Procedure = field(default_factory=Procedure)
    _shared: _LabelFree = field(default_factory=_LabelFree)

    @property
    def settings(self) -> Settings:
        return self.procedure.settings

    @property
    def seed(self) -> int:
        return self.settings.seed

    def features(self, progress: Progress = silent) -> Features:
        """The features, fitted on the training rows at first use."""
        if self._shared.features is None:
            self._shared.features = fit_features(
                self.dataset, self.train, self.settings.features, self.seed, progress
            )
        return self._shared.features

    def prepare(self, progress: Progress = silent) -> str:
        """Make the matrices ready. Returns what one of their columns is called."""
        unit = self.features(progress).unit
        self.matrix(self.train)
        self.matrix(self.validation)
        return unit

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        key = rows.tobytes()
        if key not in self._shared.matrices:
            self._shared.matrices[key] = self.features().transform(self.dataset, rows)
        return self._shared.matrices[key]

    @cached_property
    def inner(self) -> "tuple[Problem, ...]":
        """Folds of the training rows, each with features of its own. Empty if too few cases allow none."""
        if self._shared.inner is None:
            folds = stratified_folds(self.dataset, self.train, INNER_FOLDS, self.seed)
            self._shared.inner = tuple(
                replace(self, train=train, validation=held_out, _shared=_LabelFree())
                for train, held_out in folds
            )
        return tuple(replace(fold, y=self.y) for fold in self._shared.inner)

    def with_features(self, features: Features) -> "Problem":
        """The same problem under features that were fitted earlier, such as a saved study's."""
        return replace(self, _shared=_LabelFree(features))

    def relabel(self, y: np.ndarray) -> "Problem":
        """The same folds and features under other labels, for a permutation test."""
        return replace(self, y=y)


class PlainProblem(Problem):
    """A matrix that is used as it is given, for the estimators."""

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None, procedure: Procedure) -> "Problem":
        rows = np.arange(len(y))
        return cls(Dataset("", "table", X, y, rows, groups=groups), y, rows, rows[:0], procedure)

    def prepare(self, progress: Progress = silent) -> str:
        return "columns"

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        return self.dataset.samples[rows]


def fit_features_of(problems: Sequence[Problem], progress: Progress) -> None:
    """One at a time, since a fit of features can take much memory and all the cores."""
    for done, problem in enumerate(problems):
        problem.prepare(portion(progress, done / len(problems), (done + 1) / len(problems)))
