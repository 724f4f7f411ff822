"""The record of a validation: how whole procedures did on people they had not seen."""

from dataclasses import dataclass

import numpy as np

from mosvm_core.evaluation.statistics.estimates import Estimate
from mosvm_core.evaluation.validation.plan import Plan
from mosvm_core.models.losses import LossCurve


@dataclass(frozen=True, eq=False)
class ChanceTest:
    """The g-mean under the real labels and under shuffled ones, on the same folds."""

    observed: float
    shuffled: np.ndarray

    @property
    def n_as_good(self) -> int:
        return int((self.shuffled >= self.observed - 1e-12).sum())

    @property
    def p_value(self) -> float:
        return (1 + self.n_as_good) / (1 + len(self.shuffled))

    @property
    def least_p_value(self) -> float:
        """The best that this many shuffles could show."""
        return 1 / (1 + len(self.shuffled))


@dataclass(frozen=True)
class CurvePoint:
    n_train: int
    g_mean: Estimate


@dataclass(frozen=True, eq=False)
class MethodResult:
    name: str
    title: str
    scores: np.ndarray  # (repeats, rows), NaN where a row was not held out
    metrics: dict[str, Estimate]  # NaN if it failed in every fold
    selection_g_mean: float  # the mean of the figure that guided its choice; NaN if it chose nothing
    seconds: float  # summed over the folds
    n_failed: int = 0  # folds in which it raised an error; their rows count as called negative
    failure: str = ""  # the first such error
    chance: ChanceTest | None = None
    curve: tuple[CurvePoint, ...] = ()
    losses: tuple[LossCurve, ...] = ()  # a network's, in the folds of the first repeat


@dataclass(frozen=True)
class Difference:
    """The first method's g-mean less a rival's, on the same folds."""

    rival: str
    g_mean: Estimate
    p_value: float  # corrected for overlapping training sets and for the number of rivals


@dataclass(frozen=True)
class Subgroup:
    """How the first method did on one class of people within one sex, age band or site."""

    factor: str
    level: str
    cases: bool  # True: `rate` is sensitivity. False: it is specificity.
    n: int
    rate: Estimate
    rate_of_others: float
    p_value: float  # against the others of that class, corrected for the number of subgroups


@dataclass(frozen=True, eq=False)
class Validation:
    plan: Plan
    description: str  # what was repeated, and on which folds
    positive: str
    negative: str
    y: np.ndarray
    fold: np.ndarray  # (repeats, rows): the fold that held each row out, or NEVER_HELD_OUT
    methods: tuple[MethodResult, ...]
    differences: tuple[Difference, ...] = ()
    subgroups: tuple[Subgroup, ...] = ()
    notes: tuple[str, ...] = ()
    data_kind: str = "table"
    covariates: tuple[str, ...] = ()  # what the covariates baseline used
    simulated: bool = False
    complete: bool = True  # False while permutations, the learning curve or networks are still to come

    @property
    def lead(self) -> MethodResult:
        """The method on trial."""
        return self.methods[0]

    def method(self, name: str) -> MethodResult | None:
        return next((result for result in self.methods if result.name == name), None)
