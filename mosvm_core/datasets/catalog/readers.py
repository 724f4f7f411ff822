"""Catalog entries, passed through the same readers as a user's own files."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from mosvm_core.datasets.catalog.entries import Entry
from mosvm_core.datasets.dataset import Dataset
from mosvm_core.datasets.limits import MIN_VOLUMES
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, portion, silent

_SHIPPED = ("breast-cancer", "digits")


def read_entry(entry: Entry, spec: DataSpec, progress: Progress, labelled: bool) -> Dataset:
    if entry.name == "simulated-adhd":
        return _simulated(spec, labelled)
    if entry.access == "own copy":
        from mosvm_core.datasets.catalog.adhd200 import load_sites

        return load_sites(entry.sites, spec, progress, labelled)

    from mosvm_core.datasets.loading import load_dataset

    share = 0.1 if entry.ready else 0.8
    fetching = portion(progress, 0, share)
    if is_table(entry):
        return _table(label_frame(entry, fetching), entry, spec, labelled)
    return load_dataset(spec_of_files(entry, spec, fetching), portion(progress, share, 1), labelled=labelled)


def is_table(entry: Entry) -> bool:
    return entry.name in _SHIPPED or bool(entry.sha256)  # a download of one file is a table


def label_frame(entry: Entry, progress: Progress = silent) -> pd.DataFrame:
    """The entry's table, or its participants. It is fetched if need be."""
    if entry.name in _SHIPPED:
        return _shipped(entry)
    if entry.access == "offline":
        from mosvm_core.datasets.catalog.simulated import IMAGE_COHORT, participants_table, simulate_cohort

        return participants_table(simulate_cohort(*IMAGE_COHORT) if entry.images else simulate_cohort())
    if entry.access == "own copy":
        from mosvm_core.datasets.catalog.adhd200 import own_copy, read_sites

        folder = own_copy()
        assert folder, "only for an entry that is ready"
        table = read_sites(folder)
        return table[table["site"].isin(entry.sites)]

    from mosvm_core.datasets.catalog.fetchers import PARTICIPANTS, TABLE

    return pd.read_csv(_fetched(entry, progress) / (TABLE if is_table(entry) else PARTICIPANTS))


def spec_of_files(entry: Entry, spec: DataSpec, progress: Progress = silent) -> DataSpec:
    """The spec, pointed at the entry's files in the cache. They are fetched or written if need be."""
    from mosvm_core.datasets.catalog.fetchers import PARTICIPANTS

    if entry.access == "offline":
        from mosvm_core.datasets.catalog.simulated_images import cached_images

        return replace(spec, source=str(cached_images(progress)))
    folder = _fetched(entry, progress)
    participants = spec.participants or str(folder / PARTICIPANTS)
    return replace(
        spec, source=str(folder / "subjects"), participants=participants, atlas=spec.atlas or "aal"
    )


def _fetched(entry: Entry, progress: Progress) -> Path:
    from mosvm_core.datasets.catalog.downloads import download
    from mosvm_core.datasets.catalog.fetchers import FETCHERS

    fetch = FETCHERS[entry.name]
    return download(entry.name, entry.title, lambda into: fetch(entry, into), progress, entry.megabytes)


def _shipped(entry: Entry) -> pd.DataFrame:
    from sklearn.datasets import load_breast_cancer, load_digits

    data = (load_digits if entry.name == "digits" else load_breast_cancer)(as_frame=True)
    return data.data.assign(**{entry.label: data.target_names[data.target]})


def _table(frame: pd.DataFrame, entry: Entry, spec: DataSpec, labelled: bool) -> Dataset:
    from mosvm_core.datasets.cohort.from_table import table_dataset

    return table_dataset(frame, spec, entry.title, labelled=labelled, audit=not entry.pixels)


def _simulated(spec: DataSpec, labelled: bool) -> Dataset:
    from mosvm_core.datasets.catalog.simulated import as_simulated, participants_table, simulate_cohort
    from mosvm_core.datasets.cohort.people import select_people
    from mosvm_core.datasets.series.from_series import series_dataset

    cohort = simulate_cohort()
    people = select_people(participants_table(cohort), cohort.ids, spec, labelled)
    if not 0 <= spec.drop_volumes <= (most := len(cohort.samples[0]) - MIN_VOLUMES):
        raise InputError(f"--drop-volumes must be from 0 to {most} for this cohort; got {spec.drop_volumes}.")
    series = [values[spec.drop_volumes :] for values in cohort.samples[people.rows]]
    assert cohort.regions
    return as_simulated(series_dataset(people, series, spec, cohort.name, cohort.regions))
