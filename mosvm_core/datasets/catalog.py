"""The named data sets, as declared in data/catalog.toml."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from mosvm_core.datasets.dataset import Dataset
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.progress import Progress, silent
from mosvm_core.storage import DATA_ROOT


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    summary: str
    access: Literal["offline", "download", "own copy"]
    size: str
    credit: str
    licence: str


@cache
def entries() -> tuple[Entry, ...]:
    declared = tomllib.loads((DATA_ROOT / "catalog.toml").read_text("utf-8"))
    return tuple(Entry(**entry) for entry in declared["entry"])


def is_entry(source: str) -> bool:
    return any(entry.name == source for entry in entries())


def load_entry(spec: DataSpec, progress: Progress = silent, *, labelled: bool = True) -> Dataset:
    entry = next(entry for entry in entries() if entry.name == spec.source)
    if entry.name == "simulated-adhd":
        from mosvm_core.datasets.simulated import simulate_cohort

        return replace(simulate_cohort(), credit=entry.credit)
    from sklearn.datasets import load_breast_cancer, load_digits

    load, case, names = {
        "breast-cancer": (load_breast_cancer, 0, ("malignant", "benign")),
        "digits": (load_digits, 9, ("nine", "other")),
    }[entry.name]
    table, target = load(return_X_y=True, as_frame=True)
    ids = np.arange(1, len(table) + 1).astype(str)
    return Dataset(entry.title, "table", table, target.to_numpy() == case, ids, *names, credit=entry.credit)
