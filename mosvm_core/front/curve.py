"""The two-objective front of ‖w‖₁ against a weighted sum of slacks. It sets the cap, and is B-SVM's front."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from mosvm_core.blas import one_blas_thread
from mosvm_core.front.solvers import load_solver
from mosvm_core.front.training import Pulse, Training
from mosvm_core.front.weighted import WeightedSums
from mosvm_core.progress import Progress, silent

_CAP_FALL = 0.995  # of the slack's possible fall
# The last of that fall can take a hundred times the norm, which would crowd out every useful classifier.
_KNEE_FALL, _BEYOND_KNEE = 0.97, 4
_CAP_PRECISION = 1.5  # the corners on either side of the cap differ in norm by at most this factor
_FLAT = 1e-9
_CAP_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Corner:
    solution: np.ndarray
    norm: float
    slack: float  # a weighted mean
    cost: float  # the corner minimises norm + cost * slack


class Curve:
    """The corners that are known so far, in order of norm, starting from w = 0."""

    def __init__(self, training: Training, class_weights: np.ndarray, pulse: Pulse) -> None:
        self._training = training
        self.class_weights = class_weights / (class_weights @ training.counts)
        self._sums = WeightedSums(training, pulse)
        self._complete = False
        self._straight: set[Corner] = set()  # corners whose chord to the next is known to hide nothing
        constant = np.zeros(training.n_columns + 1)
        constant[-1] = 1 if self.class_weights[0] * training.n_positive > 0.5 else -1
        # Up to a cost of 1 / pull the best classifier is the constant one.
        pull = training.edge_plane[0] * min(self.class_weights * training.counts)
        self.corners = [self._corner(constant, 1 / max(pull, 1e-30))]
        means_differ = training.means_differ
        # The far end is the dearest corner to find, and is not needed if the slack all but vanishes first.
        while means_differ and self.corners[-1].slack > (1 - _CAP_FALL) * self.corners[0].slack:
            if not self._extend(4 * self.corners[-1].cost, least_fall=0.002):
                self.end()
                break

    @property
    def is_flat(self) -> bool:
        return len(self.corners) == 1

    def end(self) -> Corner:
        """The smallest classifier with the least slack."""
        if not self._complete:
            self._extend(1e8 * self._training.price.max(initial=1e-30), least_fall=0)
            self._complete = True
        return self.corners[-1]

    def cap(self) -> float:
        """The norm past which a larger model gains next to nothing."""
        return min(self._norm_after(_CAP_FALL), _BEYOND_KNEE * self._norm_after(_KNEE_FALL))

    def _norm_after(self, fall: float) -> float:
        """A norm by which the slack has made this share of its possible fall, and not much more."""
        least = self.corners[-1].slack if self._complete else 0
        level = fall * least + (1 - fall) * self.corners[0].slack
        while True:
            index = sum(corner.slack > level for corner in self.corners) - 1
            left, right = self.corners[index : index + 2]
            if right.norm <= _CAP_PRECISION * left.norm or not self._split(index):
                return float(np.interp(level, [right.slack, left.slack], [right.norm, left.norm]))

    def fill(self, n_corners: int) -> None:
        """Split the chords that could hide the most, until there are `n_corners` or no more exist."""
        self.end()
        while len(self.corners) < n_corners:
            areas = [
                (left not in self._straight) * (1 - left.norm / right.norm) * (left.slack - right.slack)
                for left, right in pairwise(self.corners)
            ]
            if not any(areas):
                return
            index = int(np.argmax(areas))
            if not self._split(index):
                self._straight.add(self.corners[index])

    def _extend(self, cost: float, least_fall: float) -> bool:
        found, last = self._solve(cost), self.corners[-1]
        if found.slack < last.slack - _FLAT and found.norm > last.norm:
            self.corners.append(found)
        return found.slack < last.slack - least_fall

    def _split(self, index: int) -> bool:
        """Add the corner furthest below the chord from corner `index` to the next, if there is one."""
        left, right = self.corners[index : index + 2]
        found = self._solve((right.norm - left.norm) / (left.slack - right.slack), right.solution)
        is_below = (found.norm - left.norm) / found.cost + found.slack < left.slack - _FLAT
        if is_new := is_below and left.norm < found.norm < right.norm and found.slack > right.slack:
            self.corners.insert(index + 1, found)
        return is_new

    def _solve(self, cost: float, start: np.ndarray | None = None) -> Corner:
        return self._corner(self._sums.solve(cost * self.class_weights, start), cost)

    def _corner(self, solution: np.ndarray, cost: float) -> Corner:
        [objectives] = self._training.objectives(solution[None])
        return Corner(solution, float(objectives[0]), float(objectives[1:] @ self.class_weights), cost)


def balanced_curve(training: Training, pulse: Pulse) -> Curve:
    """The curve for equal classes. It only sets the front's range, so a sample of very tall data will do."""
    if training.n_rows > _CAP_ROWS and training.means_differ:
        sample = training.sample(training.n_rows // _CAP_ROWS + 1)
        if not (curve := Curve(sample, 1 / sample.counts, pulse)).is_flat:
            return curve
    return Curve(training, 1 / training.counts, pulse)


def two_objective_front(
    X: ArrayLike,
    y: ArrayLike,
    n_points: int = 30,
    class_weights: tuple[float, float] = (1, 1),
    progress: Progress = silent,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find corners of the front of ‖w‖₁ against total slack, in order of ‖w‖₁.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        Used as given, with no scaling.
    y : array-like of shape (n_rows,)
        True for the positive class.
    n_points : int, default=30
        The most corners to return. They run from w = 0 to the least slack.
    class_weights : pair of floats, default=(1, 1)
        How much a positive and a negative row's slack count in the total.
    progress : callable, optional
        Takes the fraction done and the current step. It may raise to stop the work.

    Returns
    -------
    coef : ndarray of shape (k, n_features)
    intercept : ndarray of shape (k,)
    costs : ndarray of shape (k, 2)
        The C+ and C− of an L1-SVM that gives each corner.

    Examples
    --------
    >>> coef, intercept, costs = two_objective_front([[0], [1], [3], [4]], [False, False, True, True])
    >>> coef.ravel().round(6)
    array([0. , 0.5, 1. ])
    """
    training = Training.of(X, y)
    load_solver(progress)
    done = 0.0
    with one_blas_thread():
        weights = np.array(class_weights, dtype=float)
        curve = Curve(training, weights, lambda: progress(done, "Tracing the two-objective front"))
        for n_corners in range(1, n_points + 1):
            curve.fill(n_corners)
            done = n_corners / n_points
    kept = np.unique(np.linspace(0, len(curve.corners) - 1, n_points).round().astype(int))
    corners = [curve.corners[index] for index in kept]
    costs = np.outer([corner.cost for corner in corners], curve.class_weights)
    return *training.classifiers(np.array([corner.solution for corner in corners])), costs
