"""A file as a table."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mosvm_core.datasets.spec import DataSpec


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    notes: tuple[str, ...] = ()


def read_table(path: Path, spec: DataSpec) -> Table:
    frame = pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",")
    return Table(frame.rename(columns=str.strip))
