"""The record of a contest between a Choice and its rivals, all on one split."""

from dataclasses import dataclass, field

import numpy as np

CHOICE = "tsvm"  # the method name under which the user's Choice takes part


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
    failure: str = ""


@dataclass(frozen=True, eq=False)
class Comparison:
    """`test` is None while the test rows are closed."""

    choice: Entry
    rivals: tuple[Entry, ...]
    validation: HeldOut
    test: HeldOut | None = None
    published: bool = False
