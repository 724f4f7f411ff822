"""What Compare and Validate need from a method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from mosvm_core.datasets import Dataset
from mosvm_core.models.losses import LossCurve
from mosvm_core.progress import Progress, portion
from mosvm_core.selection.problem import Problem

Score = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """The scores of rows that a fold's model did not learn from, with `Fitted.threshold` subtracted."""

    rows: np.ndarray  # of the dataset
    scores: np.ndarray
    folds: np.ndarray  # each row's fold, as an index into `training`
    training: tuple[tuple[np.ndarray, np.ndarray], ...]  # each fold's training rows, and its scores on them

    @classmethod
    def of(
        cls, fit: Callable[[Problem, Progress], Score], folds: Sequence[Problem], progress: Progress
    ) -> "OutOfFold":
        rows, scores, training = [np.empty(0, int)], [np.empty(0)], []
        for done, fold in enumerate(folds):
            score = fit(fold, portion(progress, done / len(folds), (done + 1) / len(folds)))
            rows.append(fold.validation)
            scores.append(score(fold.validation))
            training.append((fold.train, score(fold.train)))
        numbers = np.arange(len(folds)).repeat([len(fold.validation) for fold in folds])
        return cls(np.concatenate(rows), np.concatenate(scores), numbers, tuple(training))


@dataclass(frozen=True)
class Fitted:
    """A method after it has learned from a Problem.

    Parameters
    ----------
    score : callable
        Takes rows of the dataset, and gives their scores. Above 0 means positive.
    settings : str
        What tuning chose, in words.
    selection_g_mean : float
        The optimistic figure that made that choice, or NaN.
    estimator : object, optional
        The fitted model.
    losses : LossCurve, optional
        A network's losses by epoch.
    threshold : float, default=0.0
        What `score` subtracts from the estimator's own scores.
    out_of_fold : callable, optional
        Takes a progress callback, and gives the `OutOfFold` scores that the threshold was set on.
        Each call fits the inner folds again, so that no memory goes to their models meanwhile.

    Examples
    --------
    >>> Fitted(lambda rows: rows - 1.5, "the row's number").score(np.arange(3)) > 0
    array([False, False,  True])
    """

    score: Score
    settings: str = ""
    selection_g_mean: float = float("nan")
    estimator: object = None
    losses: LossCurve | None = None
    threshold: float = 0.0
    out_of_fold: Callable[[Progress], OutOfFold] | None = None


Fit = Callable[[Problem, Progress], Fitted]


@dataclass(frozen=True)
class Deferred:
    """A `Method.fit` that is imported at first use, so that listing the methods loads no library.

    Parameters
    ----------
    path : str
        "module:name", with the module given from `mosvm_core.models` down.

    Examples
    --------
    >>> Deferred("svm.l1svm:fit_l1svm").load().published
    {'C': 0.8}
    """

    path: str

    def load(self) -> Fit:
        return resolve_name(f"{__package__}.{self.path}")

    def __call__(self, problem: Problem, progress: Progress) -> Fitted:
        return self.load()(problem, progress)


@dataclass(frozen=True)
class Method:
    """One entry of the registry.

    Parameters
    ----------
    name : str
        What scripts and commands call it.
    title, summary : str
        Its name for people, and one sentence on what it does.
    fit : callable
        Takes a `Problem` and a progress callback, and gives a `Fitted`.
    obstacle : callable, optional
        Takes a `Dataset`, and says why the method cannot run on it, or gives None.
    neural : bool, default=False
        A network is slow, so it runs only when asked for.
    learned_atlas_title : str, optional
        Its title where the atlas is learned from images.

    Examples
    --------
    >>> method = Method("coin", "Coin", "Guesses.", lambda problem, progress: Fitted(lambda rows: rows % 2))
    >>> method.load() is method.fit
    True
    """

    name: str
    title: str
    summary: str
    fit: Fit
    obstacle: Callable[[Dataset], str | None] = lambda dataset: None
    neural: bool = False
    learned_atlas_title: str = ""

    def load(self) -> Fit:
        """`fit`, with its libraries imported. Call this before starting a clock or limiting their threads."""
        return self.fit.load() if isinstance(self.fit, Deferred) else self.fit

    def title_for(self, dataset: Dataset) -> str:
        """The name to show: the LSTM is Di-LSTM only where its atlas is learned."""
        return (dataset.kind == "scans" and self.learned_atlas_title) or self.title
