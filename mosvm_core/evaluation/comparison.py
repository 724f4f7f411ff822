"""The record of a contest between a Choice and its rivals, all on one split."""

from dataclasses import dataclass, field, replace

import numpy as np

from mosvm_core.models.losses import LossCurve

MAJORITY = "majority"  # gives everyone one label, so its g-mean is 0 on any rows


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What is needed to judge scores on some rows."""

    y: np.ndarray
    groups: np.ndarray  # integer codes; rows that share one are resampled together


@dataclass(frozen=True, eq=False)
class Entry:
    """One method's scores, or why it has none."""

    method: str
    title: str
    settings: str = ""
    fit_seconds: float = 0.0  # tuning included
    decision_seconds: float = 0.0  # for all the validation rows
    validation: np.ndarray = field(default_factory=lambda: np.empty(0))
    test: np.ndarray = field(default_factory=lambda: np.empty(0))  # empty until the user commits
    failure: str = ""  # why it has no scores
    applies: bool = True  # False where `failure` says why it does not suit the data
    losses: LossCurve | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """`test` is None unless the user has committed to this choice."""

    choice: Entry
    rivals: tuple[Entry, ...]
    validation: HeldOut
    test: HeldOut | None = None
    fingerprint: str = ""  # the choice's `Study.fingerprint`

    def with_rivals_of(self, other: "Comparison") -> "Comparison":
        """With each rival of the same split that this one lacks, or has scored on fewer rows."""
        rivals = sorted((*other.rivals, *self.rivals), key=lambda entry: len(entry.test) > 0)
        return replace(self, rivals=tuple({entry.method: entry for entry in rivals}.values()))

    @property
    def rows(self) -> HeldOut:
        """The rows that the contest is judged on: the test rows once they are open."""
        return self.test or self.validation

    @property
    def part(self) -> str:
        return "test" if self.test else "validation"

    def scores(self, entry: Entry) -> np.ndarray:
        return entry.test if self.test else entry.validation

    @property
    def scored(self) -> tuple[Entry, ...]:
        """The choice, then each rival that has scores on those rows."""
        return tuple(entry for entry in (self.choice, *self.rivals) if len(self.scores(entry)))

    @property
    def absent(self) -> tuple[Entry, ...]:
        """The rivals that failed or do not suit the data."""
        return tuple(entry for entry in self.rivals if entry.failure)
