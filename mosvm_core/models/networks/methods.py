"""The networks as methods of Compare and Validate."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mosvm_core.datasets import Dataset
from mosvm_core.datasets.wording import listed
from mosvm_core.errors import NotApplicable
from mosvm_core.models import networks
from mosvm_core.models.losses import LossCurve
from mosvm_core.models.method import Fitted, Method
from mosvm_core.models.networks.crops import CROP_LENGTH
from mosvm_core.models.tuning import best_cut, describe
from mosvm_core.progress import Progress, portion
from mosvm_core.selection.metrics import measure
from mosvm_core.selection.problem import Problem


@dataclass(frozen=True)
class _Fit:
    """A `Method.fit`. The validation rows decide when to stop, or else subjects held out from training."""

    name: str
    estimator: str  # named, so that listing the methods imports no scikit-learn

    def __call__(self, problem: Problem, progress: Progress) -> Fitted:
        dataset = problem.dataset
        (method,) = (method for method in METHODS if method.name == self.name)
        if obstacle := method.obstacle(dataset):
            raise NotApplicable(obstacle)
        is_table = dataset.kind == "table"
        if problem.settings.regress_out and not is_table:
            raise NotApplicable(
                f"It reads the series themselves, from which {', '.join(problem.settings.regress_out)} "
                "cannot be regressed out. Turn that setting off to include it."
            )
        features = problem.features(portion(progress, 0, 0.05))

        def inputs(rows: np.ndarray) -> np.ndarray | list[np.ndarray]:
            if is_table:
                return problem.matrix(rows)
            series = features.series(dataset, rows)
            if obstacle := _too_short(dataset.ids[rows], series):  # a scan's length is known only now
                raise NotApplicable(obstacle)
            return series

        validates = len(np.unique(problem.y[problem.validation])) == 2
        rows = np.concatenate([problem.train, problem.validation]) if validates else problem.train
        estimator = getattr(networks, self.estimator)(
            standardize=not is_table,  # a table's features are scaled already
            class_weight=None if problem.published else "balanced",
            random_state=problem.seed % 2**32,
        )
        estimator.title = method.title_for(dataset)
        estimator.fit(
            inputs(rows),
            problem.y[rows],
            None if dataset.groups is None else dataset.groups[rows],
            held_out=np.arange(len(problem.train), len(rows)) if validates else None,
            progress=portion(progress, 0.05, 1),
        )

        judged = rows[estimator.held_out_]
        threshold, merit = 0.0, float("nan")
        if len(judged):
            y, scores = problem.y[judged], estimator.decision_function(inputs(judged))
            if not problem.published:
                _, threshold, _ = best_cut(y, scores[None])  # as every other rival has
            merit = measure(y, scores - threshold).g_mean

        def score(rows: np.ndarray) -> np.ndarray:
            return estimator.decision_function(inputs(rows)) - threshold if len(rows) else np.empty(0)

        losses = estimator.losses_
        return Fitted(score, _describe(losses, threshold, dataset), merit, estimator, losses)


def _describe(losses: LossCurve, threshold: float, dataset: Dataset) -> str:
    words = f"epoch {losses.kept_epoch} of {len(losses.training)}"
    if threshold:
        words += f", {describe({'threshold': threshold})}"
    if dataset.kind != "table" and len(dataset.predictors.columns):
        words += "; series only, without the extra predictors"
    return words


def _too_short(ids: np.ndarray, cohort: Iterable[np.ndarray]) -> str | None:
    short = ids[[len(series) < CROP_LENGTH for series in cohort]]
    if not len(short):
        return None
    return (
        f"It reads crops of {CROP_LENGTH} time points, and these subjects have fewer: {listed(short, 3)}. "
        "Leave them out to include it."
    )


def _needs_length(dataset: Dataset) -> str | None:
    return _too_short(dataset.ids, dataset.samples) if dataset.kind == "series" else None


def _needs_series(dataset: Dataset) -> str | None:
    if dataset.kind == "table":
        return "It reads how brain regions change over time, and a table has no time series."
    return _needs_length(dataset)


METHODS: tuple[Method, ...] = (
    Method(
        "lstm",
        "LSTM",
        "A recurrent network that reads short stretches of the regions' signals in time order.",
        _Fit("lstm", "LSTMClassifier"),
        _needs_series,
        neural=True,
        learned_atlas_title="Di-LSTM",
    ),
    Method(
        "dnn",
        "DNN",
        "A network of three dense layers, on stretches of the regions' signals or on a table's rows.",
        _Fit("dnn", "DNNClassifier"),
        _needs_length,
        neural=True,
        learned_atlas_title="Di-DNN",
    ),
    Method(
        "sc-cnn",
        "SC-CNN-Attention",
        "A network that filters each region's signal alike, then learns which regions to attend to.",
        _Fit("sc-cnn", "SCCNNClassifier"),
        _needs_series,
        neural=True,
    ),
)
