"""Where a study's data is, and following it when it moves."""

import os
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from mosvm_core.datasets import Dataset, DataSpec
from mosvm_core.datasets.files.folders import user_path
from mosvm_core.datasets.paths import paths_of
from mosvm_core.study.looks import renaming
from mosvm_core.study.record import Study


def data_paths(study: Study) -> set[str]:
    """The files and folders that any version of the study reads."""
    return {path for version in study.versions for path in paths_of(version.data).values()}


def missing_files(study: Study) -> list[str]:
    return [path for path in paths_of(study.data).values() if not os.path.exists(path)]


def place_in(study: Study, folder: Path) -> DataSpec:
    """The study's data reference, with each missing file taken from `folder` if one has its name."""
    gone = missing_files(study)
    # A Windows path splits at either kind of slash, so a study from any system is understood.
    near = {
        name: folder / PureWindowsPath(path).name
        for name, path in paths_of(study.data).items()
        if path in gone
    }
    found: dict[str, Any] = {name: str(path) for name, path in near.items() if path.exists()}
    return replace(study.data, **found)


def returned(study: Study, given: DataSpec) -> DataSpec | None:
    """The study's own way of reading, at the given place, if that has the name of its lost data."""
    lost, name = study.data.source in missing_files(study), PureWindowsPath(study.data.source).name
    places: dict[str, Any] = paths_of(given)
    return replace(study.data, **places) if lost and PureWindowsPath(given.source).name == name else None


def moved(study: Study, spec: DataSpec, dataset: Dataset) -> Study:
    """The same study, with its data at another place. Its looks take the new name, to go on counting."""
    if spec == study.data:
        return study

    def followed(version: Study) -> Study:
        if version.summary.digest != dataset.digest:
            return version
        summary = replace(version.summary, name=dataset.name)
        return replace(version, data=with_absolute_paths(spec), summary=summary)

    return renaming(replace(followed(study), history=tuple(map(followed, study.history))), study.own_looks)


def with_absolute_paths(spec: DataSpec) -> DataSpec:
    """So that the study reopens from any working folder."""
    found: dict[str, Any] = {name: str(user_path(path).absolute()) for name, path in paths_of(spec).items()}
    return replace(spec, **found)
