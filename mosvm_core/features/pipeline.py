"""The second stage of features: an affine map that regresses out, scales and projects the encoded columns."""

from dataclasses import dataclass

import numpy as np

from mosvm_core.datasets.dataset import Dataset, Regions
from mosvm_core.errors import InputError
from mosvm_core.features.encoder import Encoder, as_rows, fit_encoder
from mosvm_core.features.settings import FeatureSettings
from mosvm_core.progress import Progress, portion, silent


@dataclass(frozen=True, eq=False)
class Features:
    """Everything that the training rows teach about features. It never sees their labels."""

    encoder: Encoder
    mean: np.ndarray  # of each encoded column, in the training rows
    spread: np.ndarray  # its standard deviation
    reach: np.ndarray  # its largest |z|, rounded up to a power of two so that it is no one's own value
    gain: np.ndarray  # multiplies each centred column; 0 for one that is constant in training
    slopes: np.ndarray  # (confounds, own columns): what is regressed out
    components: np.ndarray  # (components, own columns), or empty without PCA

    @property
    def unit(self) -> str:
        """What one feature is called."""
        if self.components.size:
            return "components"
        return "connections" if self.encoder.connections else "columns"

    @property
    def names(self) -> tuple[str, ...]:
        """Of the columns that `transform` gives."""
        own = tuple(f"Component {number + 1}" for number in range(len(self.components)))
        return (own or (self.encoder.connections or self.encoder.table).names) + self.encoder.predictors.names

    @property
    def regions(self) -> Regions | None:
        return self.encoder.regions

    def series(self, dataset: Dataset, rows: np.ndarray | None = None) -> list[np.ndarray]:
        return self.encoder.series(dataset, rows)

    def transform(
        self, dataset: Dataset, rows: np.ndarray | None = None, progress: Progress = silent
    ) -> np.ndarray:
        scaled = self.encoder.transform(dataset, rows, progress) - self.mean
        scaled *= self.gain
        own, predictors, confounds = _blocks(scaled, *self.slopes.shape)
        if confounds.size:
            own = own - confounds @ self.slopes
        if self.components.size:
            own = own @ self.components.T
        return np.hstack([own, predictors])

    def collapse(self, coef: np.ndarray, intercept: float) -> tuple[np.ndarray, float]:
        """The same linear classifier, as weights on the encoder's columns."""
        own, predictors = np.split(coef, [len(self.components) or self.slopes.shape[1]])
        if self.components.size:
            own = own @ self.components
        weights = np.concatenate([own, predictors, -self.slopes @ own]) * self.gain
        return weights, float(intercept - weights @ self.mean)


def fit_features(
    dataset: Dataset, rows: np.ndarray, settings: FeatureSettings, seed: int = 0, progress: Progress = silent
) -> Features:
    """Learn the features from the given rows alone."""
    rows = as_rows(dataset, rows)
    if len(rows) < 2:
        raise InputError(f"Features need at least 2 training rows; got {len(rows)}.")
    encoder, encoded = fit_encoder(dataset, rows, settings, seed, portion(progress, 0, 0.9))
    n_confounds = len(encoder.confounds.names)
    n_own = encoded.shape[1] - len(encoder.predictors.names) - n_confounds
    mean = encoded.mean(axis=0)
    scaled = encoded - mean
    spread = np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / len(rows))
    spread[spread <= 1e-11 * np.abs(mean)] = 0  # the mean of a constant is only rounded to it
    gain = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
    reach = np.exp2(np.ceil(np.log2(np.maximum(np.abs(scaled).max(axis=0) * gain, 1))))
    if encoder.connections:
        gain[:n_own] = gain[:n_own] > 0  # connections share a unit already
    scaled *= gain

    own, _, confounds = _blocks(scaled, n_confounds, n_own)
    slopes = np.linalg.pinv(confounds, rcond=1e-8) @ own
    if n_confounds:
        own -= confounds @ slopes
        # Of a column that the confounds explain wholly, such as age itself, only rounding is left.
        remains = own.std(axis=0) > 1e-8 * spread[:n_own] * gain[:n_own]
        for part in (own, slopes, gain[:n_own]):
            part *= remains
    if encoder.connections and own.any():
        # A predictor would drown among thousands of connections, so each gets the variance of them all.
        gain[n_own : len(gain) - n_confounds] *= np.linalg.norm(own) / np.sqrt(len(rows))

    components = np.empty((0, n_own))
    if settings.pca or (settings.pca is None and encoder.connections):
        progress(0.9, "Finding principal components")
        components = principal_axes(own)
    return Features(encoder, mean, spread, reach, gain, slopes, components)


def principal_axes(centred: np.ndarray) -> np.ndarray:
    """Every direction in which the rows vary, largest first: at most one fewer than there are rows."""
    wide = centred.shape[1] > len(centred)
    variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = np.flatnonzero(variances > 1e-10 * variances.max(initial=0))[::-1]
    axes = (vectors[:, kept] / np.sqrt(variances[kept])).T @ centred if wide else vectors[:, kept].T
    # An eigenvector's sign is arbitrary, and differs between builds of LAPACK.
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)] if axes.size else np.empty(0)
    return axes * np.sign(largest)[:, None]


def _blocks(matrix: np.ndarray, n_confounds: int, n_own: int) -> list[np.ndarray]:
    """Views of the samples' own columns, the extra predictors and the confounds."""
    return np.split(matrix, [n_own, matrix.shape[1] - n_confounds], axis=1)
