"""Region series as one row of connections a subject."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mosvm_core.datasets.dataset import Dataset
from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.features import connectivity
from mosvm_core.features.learned_atlas import AtlasMaps
from mosvm_core.features.memo import ArrayMemo
from mosvm_core.features.settings import check_connectivity
from mosvm_core.progress import Progress, portion, silent

MAX_VALUES = 100_000_000
_MEASURES = {"log": connectivity.logarithm, "pearson": connectivity.pearson, "partial": connectivity.partial}
_STEP = "Measuring connectivity"
# What no fold changes, kept apart so that the churn of folds cannot push it out.
_SUBJECTS = ArrayMemo(256 * 1024**2)
_TANGENTS = ArrayMemo(64 * 1024**2)


@dataclass(frozen=True)
class Cohort:
    """Subjects' series, fetched only when they are needed."""

    key: str  # changes with any of the series
    series: Callable[[int], np.ndarray]

    @classmethod
    def of(cls, dataset: Dataset, atlas: AtlasMaps | None = None) -> "Cohort":
        if atlas is None:
            return cls(dataset.digest, dataset.samples.__getitem__)
        key = digest(dataset.digest, atlas)
        return cls(
            key,
            lambda row: _SUBJECTS.get((key, "series", row), lambda: atlas.series(dataset.samples[[row]])[0]),
        )

    def correlation(self, row: int) -> np.ndarray:
        return _SUBJECTS.get(
            (self.key, "shrunk", row), lambda: connectivity.shrunk_correlation(self.series(row))
        )

    def connections(self, row: int, kind: str) -> np.ndarray:
        return _SUBJECTS.get(
            (self.key, kind, row), lambda: connectivity.below_diagonal(_MEASURES[kind](self.series(row)))
        )


@dataclass(frozen=True, eq=False)
class ConnectionEncoder:
    kind: str
    regions: tuple[str, ...]
    reference: np.ndarray  # the training subjects' mean matrix for tangent, and otherwise empty
    fill: np.ndarray  # each connection's training mean, which stands in where a region is constant

    @property
    def pairs(self) -> np.ndarray:
        """The two regions of each connection, the lower index first."""
        return np.column_stack(np.tril_indices(len(self.regions), -1)[::-1])

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.regions[one]} – {self.regions[other]}" for one, other in self.pairs.tolist())

    def measure(self, cohort: Cohort, rows: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """The connections, with NaN for those of a constant region."""
        matrix = np.empty((len(rows), len(self.fill)))
        for done, row in enumerate(rows.tolist()):
            progress(done / len(rows), _STEP)
            matrix[done] = (
                self._tangent(cohort, row) if self.kind == "tangent" else cohort.connections(row, self.kind)
            )
        return matrix

    def transform(self, cohort: Cohort, rows: np.ndarray, progress: Progress = silent) -> np.ndarray:
        matrix = self.measure(cohort, rows, progress)
        np.copyto(matrix, self.fill, where=np.isnan(matrix))
        return matrix

    @cached_property
    def _whitening(self) -> tuple[str, np.ndarray]:
        return digest(self.reference), connectivity.inverse_root(self.reference)

    def _tangent(self, cohort: Cohort, row: int) -> np.ndarray:
        key, whitening = self._whitening
        return _TANGENTS.get(
            (cohort.key, key, row),
            lambda: connectivity.below_diagonal(
                connectivity.tangent(cohort.correlation(row), self.reference, whitening)
            ),
        )


def fit_connections(
    cohort: Cohort, rows: np.ndarray, regions: tuple[str, ...], kind: str, progress: Progress = silent
) -> tuple[ConnectionEncoder, np.ndarray]:
    """The encoder that the given subjects teach, and their own connections."""
    check_connectivity(kind)
    n_connections = len(regions) * (len(regions) - 1) // 2
    if len(rows) * n_connections > MAX_VALUES:
        raise InputError(
            f"{len(regions):,} regions give {n_connections:,} connections for {len(rows):,} subjects. "
            f"The limit is {MAX_VALUES:,} values in all. Choose fewer regions."
        )
    if len(regions) < 2:
        raise InputError(f"Connectivity needs at least 2 regions; got {len(regions)}. Choose more regions.")
    reference = np.empty((0, 0))
    if kind == "tangent":
        correlations: list[np.ndarray] = []
        for row in rows.tolist():
            progress(0.1 * len(correlations) / len(rows), _STEP)
            correlations.append(cohort.correlation(row))
        reference = connectivity.geometric_mean(correlations, portion(progress, 0.1, 0.8))
        progress = portion(progress, 0.8, 1)
    encoder = ConnectionEncoder(kind, regions, reference, np.zeros(n_connections))
    matrix = encoder.measure(cohort, rows, progress)
    gaps = np.isnan(matrix)
    fill = matrix.sum(axis=0, where=~gaps) / np.maximum(len(rows) - gaps.sum(axis=0), 1)
    np.copyto(matrix, fill, where=gaps)
    return replace(encoder, fill=fill), matrix


def connectivity_matrices(dataset: Dataset, kind: str = "pearson", progress: Progress = silent) -> np.ndarray:
    """(subjects, regions, regions), with NaN for constant regions and on the diagonal.

    For pictures only: the tangent reference is taken from everyone.
    """
    if dataset.kind != "series" or dataset.regions is None:
        raise InputError("Connectivity needs region series, and this data has none.")
    cohort, rows, names = Cohort.of(dataset), np.arange(len(dataset)), dataset.regions.names
    encoder, _ = fit_connections(cohort, rows, names, kind, progress)
    one, other = encoder.pairs.T
    matrices = np.full((len(rows), len(names), len(names)), np.nan)
    matrices[:, one, other] = matrices[:, other, one] = encoder.measure(cohort, rows)
    return matrices
