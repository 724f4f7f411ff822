"""The one way in: from a DataSpec to a Dataset."""

import difflib
import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from mosvm_core.datasets.catalog import entries as catalog
from mosvm_core.datasets.cohort.from_table import people_table_dataset, table_dataset
from mosvm_core.datasets.cohort.joining import join_items, read_participants
from mosvm_core.datasets.cohort.people import row_ids
from mosvm_core.datasets.dataset import Dataset
from mosvm_core.datasets.files.folders import (
    list_files,
    named_like_participants,
    suffix_of,
    table_files,
    user_path,
)
from mosvm_core.datasets.files.uploads import is_zip, unpacked
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.datasets.tables.columns import id_columns, person_column
from mosvm_core.datasets.tables.table import Table, read_table
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.wording import listed, quoted

_SERIES_FILE = re.compile(r"^timeseries_(aal|cc|ho)|^roisignals_|_rois_(aal|cc|ho)", re.IGNORECASE)
_SUBJECT_FILE = re.compile(
    r"sub\w*[-_]?[0-9]|sub-|series|signals|rois|(?<![0-9])0[0-9]{2}|^[a-z]?[0-9]+[./_]", re.IGNORECASE
)


@dataclass(frozen=True)
class Source:
    """What lies at a path."""

    kind: Literal["table", "series", "images"]
    path: Path
    files: tuple[Path, ...]
    participants: str | None = None  # found beside a table of measurements


def load_dataset(
    spec: DataSpec | str | os.PathLike[str], progress: Progress = silent, *, labelled: bool = True
) -> Dataset:
    """Read a catalog entry, a table, a folder or a zip.

    Pass `labelled=False` for new people to score: no label is needed, and every row and column stays.
    """
    spec = spec if isinstance(spec, DataSpec) else DataSpec(os.fspath(spec))
    if catalog.is_entry(spec.source):
        return catalog.load_entry(spec, progress, labelled=labelled)
    source = find_source(spec, portion(progress, 0, 0.2))
    progress = portion(progress, 0.2, 1)
    if source.kind == "images":
        from mosvm_core.datasets.images.from_images import load_images

        return load_images(replace(spec, source=str(source.path)), progress, labelled=labelled)
    if source.kind == "series":
        from mosvm_core.datasets.series.from_series import read_series_folder

        return read_series_folder(source.path, list(source.files), spec, progress, labelled)
    progress(0, "Reading the table")
    table = read_table(source.path, spec)
    progress(0.6, "Checking the columns")
    name = Path(source.path.name.removesuffix(".gz")).stem
    if participants := spec.participants or source.participants:
        return _joined_tables(table, replace(spec, participants=participants), name, labelled)
    return table_dataset(
        table.frame, spec, name, labelled=labelled, notes=table.notes, warnings=table.warnings
    )


def find_source(spec: DataSpec, progress: Progress = silent) -> Source:
    """Unpack a zip, and tell a table from series and images."""
    path = user_path(spec.source)
    if not spec.source or not os.path.exists(path):
        close = difflib.get_close_matches(spec.source, [entry.name for entry in catalog.entries()], n=1)
        hint = (
            f"Did you mean {quoted(close[0])}?"
            if close
            else "Check the path; `mosvm datasets` lists the names."
        )
        raise InputError(
            f"{spec.source or 'An empty path'} does not exist, and is no name in the catalog. {hint}"
        )
    if path.is_file() and is_zip(path.name):
        path = unpacked(path, progress)
    if path.name in ("", ".."):
        path = path.resolve()
    files = list_files(path) if path.is_dir() else [path]
    if any(suffix_of(file) == ".nii" for file in files):
        from mosvm_core.datasets.images.from_images import holds_images

        if holds_images(path):
            return Source("images", path, tuple(files))
    arrays = any(suffix_of(file) in (".1d", ".npy", ".mat", ".netts") for file in files)
    as_series = arrays or spec.time_axis or spec.regions or spec.files
    tables = table_files(files) if path.is_dir() else files
    # Beside subjects' files in a form that is not read, the participants table is not the data.
    unread = len(files) - len(tables) > 5 and all(map(named_like_participants, tables))
    if not (as_series or unread) and (source := _among_tables(tables, path)):
        return source
    if path.is_dir():
        return Source("series", path, tuple(files))
    folder = path.parent.resolve()  # one person's series
    return Source("series", folder, (folder / path.name,))


def _among_tables(tables: list[Path], root: Path) -> Source | None:
    """One table, or one beside its participants. None for a set of files that could be subjects' series."""
    if len(tables) == 1 and tables[0] == root:
        return None if _SERIES_FILE.search(root.name) else Source("table", root, (root,))
    own = [table for table in tables if not named_like_participants(table)] or tables
    if (
        not tables
        or len(tables) > 5
        or any(_SUBJECT_FILE.search(str(table.relative_to(root))) for table in own)
    ):
        return None
    others = [table for table in tables if table not in own]
    if len(own) > 1 or len(others) > 1:
        raise InputError(
            f"{root.name} holds several tables: {listed(table.name for table in tables)}. Give just one."
        )
    return Source("table", own[0], tuple(tables), str(others[0]) if others else None)


def label_table(spec: DataSpec, progress: Progress = silent) -> Table | None:
    """The table that a user chooses the label from, or None where there is none."""
    source = find_source(spec, progress)
    if source.kind == "images":
        from mosvm_core.datasets.images.from_images import volume_labels

        if (labels := volume_labels(replace(spec, source=str(source.path)))) is not None:
            return labels
    if source.kind == "table":
        spec = replace(spec, participants=spec.participants or source.participants)
        return _participants_of_table(spec) if spec.participants else read_table(source.path, spec)
    return read_participants(source.path if source.path.is_dir() else source.path.parent, spec)


def _participants_of_table(spec: DataSpec) -> Table:
    assert spec.participants
    return read_table(user_path(spec.participants), replace(spec, sheet=None, header=None))


def _joined_tables(table: Table, spec: DataSpec, name: str, labelled: bool) -> Dataset:
    """Measurements in one table and labels in another. The latter's other columns are no features."""
    frame, participants = table.frame, _participants_of_table(spec)
    barred = id_columns(frame)
    own_spec = spec if spec.id_column in frame.columns else replace(spec, id_column=None)
    person = person_column(frame, own_spec, barred)
    if person is None:
        raise InputError(
            f"{name} needs a column of IDs to be joined by. Choose --id from {listed(frame.columns)}."
        )
    rows = defaultdict(list)
    for place, id in enumerate(row_ids(frame, person)):
        rows[str(id)].append(place)
    people, places = join_items(
        {id: tuple(own) for id, own in rows.items()}, participants, spec, labelled, noun="row"
    )

    each = np.repeat(people.rows, [len(own) for own in places])
    measured = frame.iloc[[place for own in places for place in own]]
    added = participants.frame.iloc[each].set_axis(measured.index)
    measured = measured.drop(columns=[people.label], errors="ignore")
    added = added.drop(columns=measured.columns, errors="ignore")
    both = pd.concat([measured, added], axis=1)
    people = replace(people, table=both, all_ids=people.all_ids[each], rows=np.arange(len(each)))
    people = people.noting(*table.notes, warnings=table.warnings)
    return people_table_dataset(people, name, person, barred + list(added.columns))
