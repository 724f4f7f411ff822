"""Scoring new people with an exported classifier, and checking it on an outside cohort."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mosvm_core.datasets import Dataset, DataSpec, Exclusion, load_dataset
from mosvm_core.datasets.columns import matching_column
from mosvm_core.datasets.wording import counted, listed, quoted
from mosvm_core.errors import InputError
from mosvm_core.evaluation.explanation import largest
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.selection.metrics import Metrics, measure
from mosvm_core.selection.weighing import share_of_cases
from mosvm_core.study.classifier import Classifier

FAR_VALUE = 2.0  # times a column's reach in training
FAR_OVERALL = 2.0  # the root mean square of a person's standard scores, which is 1 in training
MOSTLY_GAPS = 0.25  # of the weight
_CELLS_A_BATCH = 2**18


@dataclass(frozen=True, eq=False)
class Predictions:
    ids: np.ndarray
    scores: np.ndarray
    labels: np.ndarray  # the class that each score points to
    flags: dict[int, str]  # by row: why that score should not be trusted
    metrics: Metrics | None  # where the data has labels
    excluded: tuple[Exclusion, ...]
    warnings: tuple[str, ...]

    def table(self) -> pd.DataFrame:
        flags = np.full(len(self.ids), "", dtype=object)
        flags[list(self.flags)] = list(self.flags.values())
        return pd.DataFrame({"id": self.ids, "score": self.scores, "label": self.labels, "flag": flags})

    def summary(self, positive: str) -> str:
        called = (
            f"{int((self.scores > 0).sum()):,} of {len(self.ids):,} score above 0, which means {positive}."
        )
        if (m := self.metrics) is None:
            return called
        from mosvm_core.evaluation.clinic import outlook, percent, percent_range

        clinic = outlook(m, share_of_cases(m))
        found, cleared = (
            f"{percent(r.value)}, {percent_range(r)}" for r in (clinic.sensitivity, clinic.specificity)
        )
        return (
            f"{called} Against their labels it found {m.found:,} of {counted(m.found + m.missed, 'case')} "
            f"({found}) and cleared {m.cleared:,} of {counted(m.cleared + m.false_alarms, 'other')} "
            f"({cleared}): g-mean {m.g_mean:.2f}, AUC {m.auc:.2f}. The ranges are 95% intervals."
        )


@dataclass(frozen=True, eq=False)
class Drivers:
    """One person's score is `baseline`, plus `pushes`, plus `others`."""

    score: float
    baseline: float  # the score of the average person in training
    names: tuple[str, ...]
    values: np.ndarray
    pushes: np.ndarray
    n_others: int
    others: float


def read_people(
    classifier: Classifier, data: DataSpec | str, progress: Progress = silent, *, labelled: bool | None = None
) -> Dataset:
    """Read data as in training. By default, labels are read if `data` names a label or its cases."""
    given = data if isinstance(data, DataSpec) else DataSpec(str(data))
    for name in classifier.own_files:
        if not getattr(given, name):
            raise InputError(f"The classifier was trained with your own {name} file. Name it with --{name}.")
    if labelled is None:
        labelled = bool(given.label or given.positive)
    spec = classifier.reading.applied_to(given)
    if not labelled:
        spec = replace(spec, label=None, positive=())
    dataset = load_dataset(spec, progress, labelled=labelled)
    if labelled and (dropped := _lacking(classifier, dataset)):
        # The audit of a labelled table may drop a column that the classifier needs.
        everything = load_dataset(replace(spec, label=None, positive=()), labelled=False)
        if not _lacking(classifier, everything):
            dataset = load_dataset(replace(spec, covariates=dropped))
        else:
            return everything  # for `predict` to refuse, naming only what is truly absent
    changed = [
        f"--{name.replace('_', '-')} differs from training, so these scores are not the classifier's own."
        for name in ("confounds", "band_pass", "smoothing")
        if getattr(spec, name) != getattr(classifier.reading, name)
    ]
    return replace(dataset, warnings=(*dataset.warnings, *changed)) if changed else dataset


def predict(classifier: Classifier, dataset: Dataset, progress: Progress = silent) -> Predictions:
    """Columns are matched by name. A missing column, or other regions, raises InputError."""
    _require_same_atlas(classifier, dataset)
    encoder, scores, flags = classifier.encoder, np.empty(len(dataset)), {}
    step = max(_CELLS_A_BATCH // len(classifier.weights), 64)
    for start in range(0, len(dataset), step):
        rows = np.arange(start, min(start + step, len(dataset)))
        batch = portion(progress, start / len(dataset), (rows[-1] + 1) / len(dataset))
        batch(0, "Scoring")
        X = encoder.transform(dataset, rows, batch)
        with np.errstate(over="ignore", invalid="ignore"):
            scores[rows] = X @ classifier.weights + classifier.intercept
            doubts = _doubts(classifier, X, encoder.gaps(dataset, rows))
        flags |= {start + row: doubt for row, doubt in doubts.items()}
    if len(broken := np.flatnonzero(~np.isfinite(scores))):
        raise InputError(
            f"The values of {quoted(dataset.ids[broken[0]])} are too large to score. Correct them."
        )
    return Predictions(
        ids=dataset.ids,
        scores=scores,
        labels=np.array([classifier.negative, classifier.positive], dtype=object)[(scores > 0).astype(int)],
        flags=flags,
        metrics=measure(dataset.y, scores) if dataset.labelled else None,
        excluded=dataset.excluded,
        warnings=_warnings(classifier, dataset, len(flags)),
    )


def drivers(classifier: Classifier, dataset: Dataset, row: int, count: int = 12) -> Drivers:
    """Each feature's push is its weight, times how far this person is from the training mean."""
    (values,) = classifier.encoder.transform(dataset, np.array([row]))
    pushes = classifier.weights * (values - classifier.mean)
    top, names = largest(pushes, count), classifier.encoder.names
    return Drivers(
        score=float(values @ classifier.weights + classifier.intercept),
        baseline=float(classifier.mean @ classifier.weights + classifier.intercept),
        names=tuple(names[column] for column in top),
        values=values[top],
        pushes=pushes[top],
        n_others=int(np.count_nonzero(pushes)) - len(top),
        others=float(np.delete(pushes, top).sum()),
    )


def _lacking(classifier: Classifier, dataset: Dataset) -> tuple[str, ...]:
    if not isinstance(dataset.samples, pd.DataFrame):
        return ()
    names, present = (column.name for column in classifier.encoder.table.columns), dataset.samples.columns
    return tuple(name for name in names if name not in present and not matching_column(present, name))


def _require_same_atlas(classifier: Classifier, dataset: Dataset) -> None:
    """The encoder checks the regions' number and names, which another atlas can share."""
    trained, given = classifier.encoder.regions, dataset.regions
    if classifier.encoder.kind != "series" or not trained or not trained.atlas:
        return
    if given is None or len(given.names) != len(trained.names):
        other = dataset.kind == "scans"
    elif trained.centres is not None and given.centres is not None:
        other = not np.allclose(trained.centres, given.centres, atol=1.0, equal_nan=True)
    else:
        other = not given.atlas and given.names != trained.names
    if other:
        raise InputError(
            f"The classifier was trained on the atlas {quoted(trained.atlas)}, and this data's regions are "
            "not known to be the same. Use series from that atlas, or name it with --atlas."
        )


def _doubts(classifier: Classifier, X: np.ndarray, gaps: np.ndarray) -> dict[int, str]:
    """The rows that lie far outside the training data, or whose score rests on filled-in gaps."""
    varies = classifier.spread > 0
    z = X - classifier.mean
    z *= np.divide(1, classifier.spread, out=np.zeros(len(varies)), where=varies)
    np.abs(z, out=z)
    n = max(int(varies.sum()), 1)
    overall = np.sqrt(np.einsum("ij,ij->i", z, z) / n)
    names, doubts = classifier.encoder.names, {}
    # With few columns the root mean square is itself erratic, so it gets more room.
    for row in np.flatnonzero(overall > FAR_OVERALL + 12 / np.sqrt(n)).tolist():
        doubts[row] = f"far outside the training data overall: {overall[row]:.2g} times the usual distance"
    limit = FAR_VALUE * np.maximum(classifier.reach, 4)
    far = np.flatnonzero((z > limit).any(axis=1))
    for row, column in zip(far.tolist(), (z[far] / limit).argmax(axis=1).tolist(), strict=True):
        doubts[row] = (
            f"far outside the training data: {quoted(names[column])} is {X[row, column]:.4g}, "
            f"{z[row, column]:.3g} standard deviations from the mean"
        )
    weight = np.abs(classifier.weights) * classifier.spread
    gapped = np.flatnonzero(gaps.any(axis=1))
    for row, share in zip(gapped.tolist(), gaps[gapped] @ weight / (weight.sum() or 1), strict=True):
        if share >= MOSTLY_GAPS:
            doubts.setdefault(row, f"{share:.0%} of the weight is on missing values, which were filled in")
    return dict(sorted(doubts.items()))


def _warnings(classifier: Classifier, dataset: Dataset, n_flagged: int) -> tuple[str, ...]:
    origin, warnings = classifier.origin, list(dataset.warnings)
    if origin.simulated and not dataset.simulated:
        warnings.append("It was trained on simulated data, so its scores say nothing of real people.")
    if dataset.labelled and dataset.digest == origin.digest:
        warnings.append("This is the data that the classifier was made from, so it is no outside validation.")
    if dataset.labelled and dataset.positive.casefold() != classifier.positive.casefold():
        warnings.append(
            f"{quoted(dataset.positive)} here is taken to mean the classifier's {quoted(classifier.positive)}."
        )
    for column, words in classifier.encoder.unfamiliar(dataset).items():
        warnings.append(
            f"Column {quoted(column)} holds {listed(words, 5)}, unknown in training and read as gaps."
        )
    if n_flagged:
        warnings.append(
            f"Flagged, as the score should not be trusted: {n_flagged:,} of {counted(len(dataset), 'row')}."
        )
    if dataset.excluded:
        first = dataset.excluded[0]
        warnings.append(
            f"Not scored: {len(dataset.excluded):,}. The first is {quoted(first.id)} ({first.reason})."
        )
    return tuple(warnings)
