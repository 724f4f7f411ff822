"""Many simulated studies of one test, each setting its threshold for a needed sensitivity in two ways.

Scores are normal with a spread of 1, so what a threshold does on new people is known exactly.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from mosvm_core.selection.needs import Needs
from mosvm_core.selection.promise import Promise, promise
from mosvm_core.statistics.held_out import HeldOut

N_STUDIES = 300
CASE_MEAN = 1.0  # controls lie as far below 0, which gives an AUC of 0.92
CONTROLS_PER_CASE = 3


@dataclass(frozen=True, eq=False)
class Thresholds:
    """One for each study, with what it does on new people."""

    cuts: np.ndarray
    need: float

    @property
    def sensitivity(self) -> np.ndarray:
        return ndtr(CASE_MEAN - self.cuts)

    @property
    def met(self) -> np.ndarray:
        return self.sensitivity >= self.need

    @property
    def false_alarm_rate(self) -> float:
        return float(ndtr(-CASE_MEAN - self.cuts).mean())


@dataclass(frozen=True, eq=False)
class Studies:
    cases: np.ndarray  # (studies, cases): their scores, lowest first
    just_enough: Thresholds  # the highest that meets the need on the study's own cases
    promised: Thresholds
    promises: list[Promise]

    @property
    def typical(self) -> int:
        """The study whose just-enough threshold is the median."""
        return int(self.just_enough.cuts.argsort()[len(self.cases) // 2])


@lru_cache(maxsize=64)
def run_studies(n_cases: int, need_percent: int, confidence_percent: int, count: int = N_STUDIES) -> Studies:
    needs = Needs(min_sensitivity=(need := need_percent / 100), confidence=confidence_percent / 100)
    rows = np.arange(n_cases * (1 + CONTROLS_PER_CASE))
    people = HeldOut(y := rows < n_cases, groups=rows)
    scores = np.random.default_rng(n_cases).normal(np.where(y, CASE_MEAN, -CASE_MEAN), size=(count, len(y)))
    # The test is given and not fitted, so the same people stand for its training rows.
    promises = [promise(needs, people.scoring(own), (y, own)) for own in scores]
    cases = np.sort(scores[:, y])
    may_miss = n_cases * (100 - need_percent) // 100
    promised = Thresholds(np.array([made.cut for made in promises]), need)
    return Studies(cases, Thresholds(cases[:, may_miss], need), promised, promises)
