"""A table as a Dataset."""

import pandas as pd

from mosvm_core.datasets.columns import find_column, id_columns
from mosvm_core.datasets.dataset import Dataset
from mosvm_core.datasets.people import row_ids, select_people
from mosvm_core.datasets.predictors import typed
from mosvm_core.datasets.spec import DataSpec


def table_dataset(frame: pd.DataFrame, spec: DataSpec, name: str, *, labelled: bool = True, audit: bool = True, notes: tuple[str, ...] = ()) -> Dataset:
    ids = id_columns(frame)
    people = select_people(frame, row_ids(frame, ids[0] if ids else None), spec, labelled).noting(*notes)
    out = {*ids, people.label, *(find_column(frame, name, "--ignore") for name in spec.ignore), spec.group}
    return people.dataset(name, "table", typed(people.frame[[c for c in frame if c not in out]]))
