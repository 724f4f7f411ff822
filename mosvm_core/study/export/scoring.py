"""Scoring new people with an exported classifier, and checking it on an outside cohort."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mosvm_core.datasets import Dataset, DataSpec, Exclusion, load_dataset
from mosvm_core.datasets.catalog import entries as catalog
from mosvm_core.datasets.loading import find_source
from mosvm_core.errors import InputError
from mosvm_core.evaluation.explanation import largest
from mosvm_core.evaluation.validation.outer_folds import rows_of
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.statistics.clinic import outlook, percent, percent_range
from mosvm_core.statistics.metrics import Metrics, measure
from mosvm_core.study.export.classifier import Classifier
from mosvm_core.study.export.flags import flag
from mosvm_core.wording import counted, listed, quoted

_CELLS_A_BATCH = 2**20


@dataclass(frozen=True, eq=False)
class Predictions:
    ids: np.ndarray
    scores: np.ndarray
    labels: np.ndarray  # the class that each score points to
    flags: dict[int, str]  # by row: why that score should not be trusted
    metrics: Metrics | None  # where the data has labels
    excluded: tuple[Exclusion, ...]
    warnings: tuple[str, ...]
    people: tuple[int, int] | None  # the cases and controls that the rows come from

    def table(self) -> pd.DataFrame:
        flags = np.full(len(self.ids), "", dtype=object)
        flags[list(self.flags)] = list(self.flags.values())
        return pd.DataFrame({"id": self.ids, "score": self.scores, "label": self.labels, "flag": flags})

    def summary(self, positive: str) -> str:
        n_cases = int((self.scores > 0).sum())
        called = f"Called a case ({positive}), by a score above 0: {n_cases:,} of {len(self.ids):,}."
        if (m := self.metrics) is None:
            return called
        clinic = outlook(m, m.share_of_cases, self.people)
        found, cleared = (
            f"{percent(r.value)} ({percent_range(r)})" for r in (clinic.sensitivity, clinic.specificity)
        )
        return (
            f"{called} Against their labels it {m.tally}: sensitivity {found}, specificity {cleared}, "
            f"g-mean {m.g_mean:.2f}, AUC {m.auc:.2f}. The ranges are 95% intervals."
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
    """Read data as in training.

    Parameters
    ----------
    classifier : Classifier
    data : DataSpec or str
    progress : callable, optional
        Takes the fraction done and the step.
    labelled : bool, optional
        Whether to read labels. By default, if `data` names a label or its cases.

    Examples
    --------
    >>> from mosvm_core.study import Settings, export_classifier, solve, start_study
    >>> classifier = export_classifier(solve(*start_study("breast-cancer", Settings(n_points=20))))
    >>> len(read_people(classifier, "breast-cancer"))
    569
    """
    given = data if isinstance(data, DataSpec) else DataSpec(str(data))
    for name in classifier.own_files:
        if not getattr(given, name):
            raise InputError(f"The classifier was trained with your own {name} file. Name it with ‹{name}›.")
    if labelled is None:
        labelled = bool(given.label or given.positive)
    spec = classifier.reading.applied_to(given)
    unlabelled = replace(spec, label=None, positive=())
    try:
        spec = _with_known_classes(classifier, spec, unlabelled) if labelled else unlabelled
        dataset = load_dataset(spec, progress, labelled=labelled)
    except InputError as error:
        if not (extra := classifier.reading.covariates):
            raise
        raise InputError(f"{error} The classifier needs each person's {listed(extra)} too.") from error
    changed = [
        f"‹{name}› differs from training, so these scores are not the classifier's own."
        for name in ("confounds", "band_pass", "smoothing")
        if getattr(spec, name) != getattr(classifier.reading, name)
    ]
    return replace(dataset, warnings=(*dataset.warnings, *changed)) if changed else dataset


def predict(classifier: Classifier, dataset: Dataset, progress: Progress = silent) -> Predictions:
    """Score people. Columns are matched by name. A missing column, or other regions, raises InputError.

    Parameters
    ----------
    classifier : Classifier
    dataset : Dataset
        As `read_people` gives it.
    progress : callable, optional
        Takes the fraction done and the step.

    Returns
    -------
    Predictions
        With `ids`, `scores`, `labels`, `flags` by row, `warnings`, and `metrics` where there are labels.

    Examples
    --------
    >>> from mosvm_core.study import Settings, export_classifier, solve, start_study
    >>> classifier = export_classifier(solve(*start_study("breast-cancer", Settings(n_points=20))))
    >>> list(predict(classifier, read_people(classifier, "breast-cancer")).table())
    ['id', 'score', 'label', 'flag']
    """
    _require_same_atlas(classifier, dataset)
    encoder, scores = classifier.encoder, np.empty(len(dataset))
    flags: dict[int, str] = {}
    step = max(_CELLS_A_BATCH // len(classifier.weights), 64)
    for start in range(0, len(dataset), step):
        rows = np.arange(start, min(start + step, len(dataset)))
        batch = portion(progress, start / len(dataset), (rows[-1] + 1) / len(dataset))
        batch(0, "Scoring")
        X, gaps = encoder.with_gaps(dataset, rows, batch)
        with np.errstate(all="ignore"):
            scores[rows] = X @ classifier.weights + classifier.intercept
            doubts = flag(classifier, X, gaps)
        flags |= {start + row: doubt for row, doubt in sorted(doubts.items())}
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
        people=rows_of(dataset).people if dataset.labelled else None,
    )


def repeats(classifier: Classifier, predictions: Predictions, dataset: Dataset, rows: np.ndarray) -> bool:
    """Whether most of these rows of `dataset` were just scored, under whatever file name, order or IDs."""
    try:
        scores = predict(classifier, dataset).scores.astype(np.float32)
    except InputError:  # the classifier is for another kind of data
        return False
    _, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    telling = counts[places] == 1  # a score that several people share identifies no one
    return bool((telling & np.isin(scores, predictions.scores.astype(np.float32)))[rows].mean() > 0.5)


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


def _with_known_classes(classifier: Classifier, spec: DataSpec, unlabelled: DataSpec) -> DataSpec:
    """Reading labelled data guesses its cases and audits its columns. The classifier's own must stand."""
    if catalog.is_entry(spec.source):
        return spec
    spec = replace(spec, positive=spec.positive or (classifier.positive,))
    columns = classifier.encoder.table.columns
    if not columns or find_source(spec).kind != "table":
        return spec
    everything = load_dataset(unlabelled, labelled=False)
    classifier.encoder.transform(everything, np.arange(0))  # refuses a missing column
    words = tuple(column.name for column in columns if column.levels)
    return replace(spec, covariates=tuple(column.name for column in columns), categorical=words)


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
            "not known to be the same. Use series from that atlas, or name it with ‹atlas›."
        )


def _warnings(classifier: Classifier, dataset: Dataset, n_flagged: int) -> tuple[str, ...]:
    origin, warnings = classifier.origin, list(dataset.warnings)
    if origin.simulated and not dataset.simulated:
        warnings.append("It was trained on simulated data, so its scores say nothing of real people.")
    if dataset.labelled and dataset.digest == origin.digest:
        warnings.append("This is the data that the classifier was made from, so it is no outside validation.")
    if dataset.labelled and dataset.positive.casefold() != classifier.positive.casefold():
        warnings.append(
            f"{quoted(dataset.positive)} here is read as the classifier's {quoted(classifier.positive)}."
        )
    for column, words in classifier.encoder.unfamiliar(dataset).items():
        warnings.append(
            f"Column {quoted(column)} holds {listed(words, 5)}, which training never met. "
            "These count as missing values."
        )
    if n_flagged:
        warnings.append(f"Flagged, so not to be trusted: {n_flagged:,} of {counted(len(dataset), 'row')}.")
    if dataset.excluded:
        first = dataset.excluded[0]
        warnings.append(
            f"Not scored: {len(dataset.excluded):,}. The first is {quoted(first.id)} ({first.reason})."
        )
    return tuple(warnings)
