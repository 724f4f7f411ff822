"""The record that every reader produces."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from mosvm_core.digest import digest


def data_title(name: str, simulated: bool) -> str:
    return f"{name} (simulated)" if simulated and "simulated" not in name.lower() else name


@dataclass(frozen=True)
class Exclusion:
    id: str
    reason: str


@dataclass(frozen=True, eq=False)
class Regions:
    """The columns of region series."""

    atlas: str  # "AAL", or "" where it is not known
    names: tuple[str, ...]
    centres: np.ndarray | None = None  # (regions, 3) in MNI millimetres


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples with their labels, and an account of how they were read.

    `samples` has one entry a person or row, and its form follows `kind`:

    - "table": a DataFrame of float and text columns, with NaN for gaps;
    - "series": an object array of (time, regions) float arrays;
    - "scans": an object array of `Scan`s, whose atlas is still to be learned from training subjects.
    """

    name: str
    kind: Literal["table", "series", "scans"]
    samples: pd.DataFrame | np.ndarray
    y: np.ndarray  # True for the condition of interest
    ids: np.ndarray  # text
    positive: str = "positive"  # the classes' names
    negative: str = "negative"
    labelled: bool = True  # False for new people to score, whose `y` means nothing
    groups: np.ndarray | None = None  # rows that share a group stay on one side of every split
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)  # whichever of sex, age, iq, site exist
    predictors: pd.DataFrame = field(default_factory=pd.DataFrame)  # columns asked for as extra predictors
    regions: Regions | None = None
    excluded: tuple[Exclusion, ...] = ()
    notes: tuple[str, ...] = ()  # how the files were understood
    warnings: tuple[str, ...] = ()  # what could mislead; shown before any result
    credit: str = ""
    simulated: bool = False
    planted: tuple[tuple[int, int], ...] = ()  # the altered connections of a simulated cohort

    def __len__(self) -> int:
        return len(self.y)

    @property
    def n_features(self) -> int:
        """Columns of a table, or regions of series; 0 while the atlas is still to be learned."""
        if self.kind == "table":
            return self.samples.shape[1]
        return len(self.regions.names) if self.regions else 0

    @property
    def title(self) -> str:
        return data_title(self.name, self.simulated)

    @cached_property
    def n_bytes(self) -> int:
        """Of the samples in memory. Scans stay on disk."""
        if isinstance(self.samples, pd.DataFrame):
            return int(self.samples.memory_usage().sum())
        return sum(series.nbytes for series in self.samples) if self.kind == "series" else 0

    @cached_property
    def digest(self) -> str:
        """Changes with anything that could change a result."""
        samples = self.samples
        if self.simulated and self.kind == "series":  # computed, so their last bits differ between machines
            samples = [np.asarray(series, np.float32).view(np.int32) >> 12 for series in samples]
        return digest(samples, self.y, self.ids, self.groups, self.covariates, self.predictors)
