"""What the three estimators share: reading X, the subjects held out, early stopping and scores."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.special import expit, log_expit
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted

from mosvm_core.datasets.dataset import Dataset
from mosvm_core.errors import InputError, NotApplicable
from mosvm_core.models.binary import BinaryClassifier, ClassWeight, require_count, require_positive
from mosvm_core.models.losses import LossCurve, announce
from mosvm_core.models.networks.crops import N_CROPS, Examples, cut_crops, holds_series
from mosvm_core.models.obstacles import CROP_LENGTH, no_jax
from mosvm_core.progress import Progress, silent
from mosvm_core.selection.splits import hold_out

if TYPE_CHECKING:
    from mosvm_core.models.networks.architectures import Network

_LEAST_GAIN = 1e-4
_ANNOUNCE_SECONDS = 0.25


@dataclass(kw_only=True, eq=False, repr=False)
class NetworkClassifier(BinaryClassifier, ABC):
    """What the networks share. The defaults are the paper's, except that classes are weighted.

    Parameters
    ----------
    n_crops, crop_length : int, default=10 and 30
        Evenly spaced crops a subject, whose log-odds are averaged into one score.
    standardize : bool, default=True
        Scale each region within each subject, or each column of a table by the training rows.
    dropout : float, default=0.5
        The share of units dropped in training.
    l1, l2 : float, default=0.0005
        Penalties on all weights, and not on biases.
    learning_rate, decay : float, default=0.001 and 0.01
        Adam's rate after `e` epochs is `learning_rate / (1 + decay * e)`.
    batch_size : int, default=32
        Crops a step.
    max_epochs, patience : int, default=1000 and 50
        Stop after `patience` epochs without gain, and keep the best weights.
    validation_fraction : float, default=0.2
        The share of subjects held out to judge that gain. With 0, or too few cases to hold any out, the
        training loss is the judge.
    class_weight : "balanced", dict or None, default="balanced"
        A dict gives each label's weight.
    random_state : int, RandomState or None, default=0
        Seeds the subjects held out, the first weights, the order of batches and dropout.
    """

    n_crops: int = N_CROPS
    crop_length: int = CROP_LENGTH
    standardize: bool = True
    dropout: float = 0.5
    l1: float = 5e-4
    l2: float = 5e-4
    learning_rate: float = 1e-3
    decay: float = 0.01
    batch_size: int = 32
    max_epochs: int = 1000
    patience: int = 50
    validation_fraction: float = 0.2
    class_weight: ClassWeight = "balanced"
    random_state: int | np.random.RandomState | None = 0

    title = "Network"  # on its loss curve
    _architecture = ""  # a name in `architectures`, which cannot be imported without JAX

    @abstractmethod
    def _sizes(self, length: int, n_regions: int) -> tuple[Any, ...]:
        """The checked arguments of the architecture, for crops of this shape."""

    def fit(
        self, X: Any, y: Any, groups: Any = None, *, held_out: Any = None, progress: Progress = silent
    ) -> Self:
        """Train on series: a (subjects, time, regions) array, or a list of (time, regions) arrays.

        Subjects that share a value of `groups` stay on one side of the early-stopping split. `held_out`
        gives that split yourself, as the indices of the subjects to stop by and not train on.
        """
        if obstacle := no_jax():
            raise NotApplicable(obstacle)
        self._forget()
        self._check_settings()
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        crops = self._crops(X, reset=True)
        y = column_or_1d(y, warn=True)
        check_consistent_length(crops, y, groups)
        positive = self._positive(y)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        stopping = np.zeros(len(y), bool)
        stopping[self._hold_out(positive, groups, seed) if held_out is None else held_out] = True
        if len(np.unique(positive[~stopping])) < 2:
            raise InputError("held_out leaves a class with nothing to train on. Hold out fewer subjects.")
        weights = self._row_weights(positive, self.class_weight).astype(np.float32)
        training, judging = (
            Examples.of(crops[side], positive[side], weights[side]) for side in (~stopping, stopping)
        )
        self.network_, self.losses_ = self._train(training, judging, np.random.default_rng(seed), progress)
        self.held_out_ = np.flatnonzero(stopping)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Each subject's mean log-odds of `classes_[1]` over its crops."""
        check_is_fitted(self, "network_")
        from mosvm_core.models.networks.training import log_odds

        crops = self._crops(X, reset=False)
        scores = np.concatenate(list(log_odds(self.network_, crops.reshape(-1, *crops.shape[2:]))))
        return scores.reshape(len(crops), -1).mean(axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return expit(np.column_stack([-scores, scores]))

    def _check_settings(self) -> None:
        for name in ("n_crops", "crop_length", "batch_size", "max_epochs", "patience"):
            require_count(name, getattr(self, name))
        require_positive("learning_rate", self.learning_rate)
        for name in ("dropout", "validation_fraction", "l1", "l2", "decay"):
            value, limit = getattr(self, name), 1 if name in ("dropout", "validation_fraction") else np.inf
            if not (isinstance(value, int | float | np.number) and 0 <= value < limit):
                raise InputError(f"{name} must be a number in [0, {limit}); got {value!r}.")

    def _crops(self, X: Any, reset: bool) -> np.ndarray:
        if not holds_series(X):
            raise InputError(
                f"This {type(self).__name__} needs region series: a (subjects, time, regions) array, or a "
                "list of (time, regions) arrays. For a table, fit a DNNClassifier."
            )
        n_regions: int | None = None if reset else self.n_features_in_
        crops = cut_crops(X, self.n_crops, self.crop_length, self.standardize, n_regions)
        self.n_features_in_: int = crops.shape[-1]
        return crops

    def _hold_out(self, positive: np.ndarray, groups: Any, seed: int) -> np.ndarray:
        rows = np.arange(len(positive))
        if not self.validation_fraction:
            return rows[:0]
        subjects = Dataset(
            "", "series", rows, positive, rows, groups=None if groups is None else np.asarray(groups)
        )
        try:
            return hold_out(subjects, rows, self.validation_fraction, seed)[1]
        except InputError:  # a class is in one subject or group only, and training needs it
            return rows[:0]

    def _train(
        self, training: Examples, judging: Examples, rng: np.random.Generator, progress: Progress
    ) -> "tuple[Network, LossCurve]":
        progress(0, "Preparing the network")
        import jax

        from mosvm_core.models.networks import architectures
        from mosvm_core.models.networks.training import Recipe, Trainer, log_odds

        kind, sizes = getattr(architectures, self._architecture), self._sizes(*training.crops.shape[1:])
        recipe = Recipe(self.batch_size, self.dropout, self.l1, self.l2)
        trainer = Trainer(architectures.initialize(kind, rng, *sizes), training, recipe, rng)
        losses: list[float] = []
        held_out: list[float] = []
        best, least, kept_epoch, done, announced = trainer.network, np.inf, 0, 0.0, -np.inf

        def gather(parts: Iterable[Any]) -> list[Any]:
            gathered = []
            for part in parts:
                gathered.append(part)
                progress(done, f"Epoch {epoch}")
            return gathered

        for epoch in range(1, self.max_epochs + 1):
            losses.append(sum(gather(trainer.epoch(self.learning_rate / (1 + self.decay * (epoch - 1))))))
            if len(judging):
                scores = np.concatenate(gather(log_odds(trainer.network, judging.crops)))
                errors = -log_expit(np.where(judging.y, scores, -scores))
                held_out.append(float(np.average(errors, weights=judging.weights)))
            loss = (held_out or losses)[-1]
            if not np.isfinite(loss):
                raise InputError("Training diverged. Standardise the inputs, or lower learning_rate.")
            if loss < least - _LEAST_GAIN:
                best, least, kept_epoch = trainer.network, loss, epoch
            last_epoch = min(kept_epoch + self.patience, self.max_epochs)
            done = max(done, epoch / last_epoch)
            if epoch == last_epoch or time.monotonic() - announced > _ANNOUNCE_SECONDS:
                curve = LossCurve(self.title, tuple(losses), tuple(held_out), kept_epoch)
                announce(curve)
                announced = time.monotonic()
            if epoch == last_epoch:
                break
        return jax.device_get(best), curve  # as NumPy's arrays, it can go to another process or device

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
