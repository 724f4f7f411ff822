"""Simulated people with two measurements, and straight boundaries between them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mosvm_core.front import Front, compute_front, solve_weighted
from mosvm_core.statistics.metrics import Metrics, g_means, measure

N_NEW_PEOPLE = 5_000
FRONT_POINTS = 120


@dataclass(frozen=True)
class Toy:
    """A simulated clinic: two round Gaussian classes in a plane.

    Parameters
    ----------
    case_percent : int, default=12
        The share of people who are ill. There are always at least two.
    overlap_percent : int, default=70
        At 0 the classes' centres are six standard deviations apart, and at 100 they coincide.
    draw : int, default=1
        Another number gives other people.
    n_people : int, default=150
        How many `people` gives. `new_people` gives 5,000 others.

    Examples
    --------
    >>> X, ill = Toy(case_percent=10).people()
    >>> X.shape, int(ill.sum())
    ((150, 2), 15)
    """

    case_percent: int = 12
    overlap_percent: int = 70
    draw: int = 1
    n_people: int = 150

    def people(self) -> tuple[np.ndarray, np.ndarray]:
        return self._simulate(self.n_people, stream=0)

    def new_people(self) -> tuple[np.ndarray, np.ndarray]:
        return self._simulate(N_NEW_PEOPLE, stream=1)

    @property
    def reach(self) -> float:
        """Half the side of a square that holds everyone."""
        return float(np.abs(self.people()[0]).max()) + 0.3

    def _simulate(self, count: int, stream: int) -> tuple[np.ndarray, np.ndarray]:
        y = np.arange(count) < max(round(count * self.case_percent / 100), 2)
        apart = 6 * (1 - self.overlap_percent / 100) * np.array([0.8, 0.6])
        noise = np.random.default_rng([self.draw, stream]).normal(size=(count, 2))
        return noise + np.outer(y - 0.5, apart), y


@dataclass(frozen=True, eq=False)
class Boundary:
    coef: np.ndarray
    intercept: float

    def scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef + self.intercept

    def on_new_people(self, toy: Toy) -> Metrics:
        X, y = toy.new_people()
        return measure(y, self.scores(X))


NOBODY_IS_ILL = Boundary(np.zeros(2), -1.0)


def l1_svm(toy: Toy, case_weight: float) -> Boundary:
    """The L1-SVM for which a case's slack costs `case_weight` times as much as a control's."""
    coef, intercept = solve_weighted(*toy.people(), case_weight, 1)
    return Boundary(coef[0], float(intercept[0]))


@lru_cache(maxsize=128)
def toy_front(toy: Toy, n_points: int = FRONT_POINTS) -> Front:
    return compute_front(*toy.people(), n_points=n_points)


def training_g_means(toy: Toy) -> np.ndarray:
    X, y = toy.people()
    return g_means(y, toy_front(toy).scores(X))


@dataclass(frozen=True, eq=False)
class Spread:
    """Where a set of fits landed."""

    objectives: np.ndarray  # (distinct, 3)
    counts: np.ndarray  # how many fits landed on each
    n_one_class: int  # fits that call everyone the same


@lru_cache(maxsize=64)
def grid_and_rays(toy: Toy, side: int, logarithmic: bool) -> tuple[Spread, Spread]:
    """A side × side grid of C+ and C− up to 10, and as many rays."""
    X, y = toy.people()
    costs = np.geomspace(0.01, 10, side) if logarithmic else np.linspace(10 / side, 10, side)
    front = toy_front(toy, side**2)

    def spread(coef: np.ndarray, intercept: np.ndarray) -> Spread:
        scores = X @ coef.T + intercept
        slack = np.maximum(1 - np.where(y[:, None], scores, -scores), 0)
        objectives = np.column_stack([np.abs(coef).sum(axis=1), y @ slack, ~y @ slack])
        distinct, counts = np.unique(objectives.round(6), axis=0, return_counts=True)
        return Spread(distinct, counts, int((np.ptp((scores > 0).astype(int), axis=0) == 0).sum()))

    return spread(*solve_weighted(X, y, *np.meshgrid(costs, costs))), spread(front.coef, front.intercept)
