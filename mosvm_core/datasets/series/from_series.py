"""Region series as a Dataset."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import mode

import numpy as np

from mosvm_core.datasets.cohort.joining import join_files
from mosvm_core.datasets.cohort.people import People
from mosvm_core.datasets.dataset import Dataset, Regions, Remarks
from mosvm_core.datasets.files.folders import atlas_named_in, cohort_name, series_files
from mosvm_core.datasets.limits import MIN_VOLUMES, check_dropped
from mosvm_core.datasets.series.aal import AAL_CEREBRUM
from mosvm_core.datasets.series.matrix_file import read_series_file
from mosvm_core.datasets.series.orientation import align_by_name, find_regions, in_time_order
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.datasets.tables.table import TypedTable
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, silent
from mosvm_core.wording import counted, listed, quoted


def read_series_folder(
    root: Path,
    files: list[Path],
    spec: DataSpec,
    progress: Progress = silent,
    labelled: bool = True,
    participants: TypedTable | None = None,
) -> Dataset:
    check_dropped(spec.drop_volumes)
    paths, notes = series_files(files, root, spec)
    if not paths:
        raise InputError(
            f"{root.name} holds no region series (.1D, .txt, .csv, .tsv, .npy or .mat), no NIfTI images and "
            "not just one table. Check the path, save the series in one of those forms, or name the table "
            "itself."
        )
    people, runs = join_files(paths, root, spec, labelled, participants)
    remarks = Remarks(list(notes))
    series, failures, regions = _read_all(
        [path for own in runs for path in own], root, spec, progress, remarks
    )
    reasons = {path: f"{path.relative_to(root)}: {why}" for path, why in failures.items()}
    if reasons:
        first = next(iter(reasons.values())).rstrip(".")
        remarks.warnings.append(f"{counted(len(reasons), 'file')} cannot be used. First, {first}.")
    usable = [[path for path in own if path in series] for own in runs]
    people = people.without({place: reasons[runs[place][0]] for place, own in enumerate(usable) if not own})
    if several := [own for own in usable if len(own) > 1]:
        remarks.notes.append(
            f"Runs are standardised and joined for {counted(len(several), 'subject')}, as with "
            f"{listed((path.relative_to(root) for path in several[0]), 3)}. ‹files› picks among them."
        )
    joined = [join_runs([series.pop(path) for path in own]) for own in usable if own]
    return series_dataset(
        people.noting(*remarks.notes, warnings=remarks.warnings), joined, spec, cohort_name(root), regions
    )


def _read_all(
    paths: list[Path], root: Path, spec: DataSpec, progress: Progress, remarks: Remarks
) -> tuple[dict[Path, np.ndarray], dict[Path, str], Regions]:
    """Each usable file as time × regions, why each other is not, and the regions."""
    read, series, failures, n_gapped = {}, {}, {}, 0
    for done, path in enumerate(paths):
        progress(done / len(paths), f"Reading file {done + 1:,} of {len(paths):,}")
        try:
            read[path] = read_series_file(path, spec)
        except InputError as error:
            failures[path] = str(error)
    if not read:
        return {}, failures, Regions("", ())
    if titled := [path for path, file in read.items() if file.skipped]:
        remarks.notes.append(
            f"Lines above or below the numbers are skipped in {counted(len(titled), 'file')}. "
            f"First, {titled[0].relative_to(root)}: {read[titled[0]].skipped}."
        )
    atlas = spec.atlas or mode(atlas_named_in(root, path) for path in read)
    read = dict(zip(read, align_by_name(list(read.values())), strict=True))
    regions, in_rows = find_regions(list(read.values()), spec, atlas.lower(), remarks)
    for path in list(read):
        try:  # each is let go as it is used, to spare memory
            values = in_time_order(read.pop(path), len(regions.names), in_rows, spec)[spec.drop_volumes :]
            series[path] = _whole_volumes(values)
            n_gapped += len(series[path]) < len(values)
        except InputError as error:
            failures[path] = str(error)
    if n_gapped:
        remarks.notes.append(f"Volumes with missing values are dropped from {counted(n_gapped, 'file')}.")
    if spec.drop_volumes:
        remarks.notes.append(f"The first {counted(spec.drop_volumes, 'volume')} of each run are dropped.")
    return series, failures, regions


def _whole_volumes(values: np.ndarray) -> np.ndarray:
    """Without censored volumes. A region with no values becomes constant, which marks it as missing."""
    known = np.isfinite(values)
    if not known.all():
        absent = 2 * known[known.any(axis=1)].sum(axis=0) < known.any(axis=1).sum()
        values = np.where(absent, 0.0, values)[known[:, ~absent].all(axis=1)]
    if len(values) < MIN_VOLUMES:
        raise InputError(f"it has {counted(len(values), 'usable volume')}, and {MIN_VOLUMES} are needed")
    return values


def _varying(series: np.ndarray) -> np.ndarray:
    return (series != series[0]).any(axis=0)


def join_runs(runs: Sequence[np.ndarray]) -> np.ndarray:
    """One subject's runs end to end. Each is standardised, or their offsets would pass for correlation."""
    if len(runs) == 1:
        return runs[0]
    return np.concatenate(
        [
            np.divide(run - run.mean(axis=0), run.std(axis=0), np.zeros(run.shape), where=_varying(run))
            for run in runs
        ]
    )


def chosen_regions(regions: Regions, choice: str | None) -> np.ndarray:
    """The places of the regions that a choice such as '1-90,95' or 'all' names."""
    count = len(regions.names)
    if not choice:
        return np.arange(min(count, AAL_CEREBRUM) if regions.atlas == "AAL" else count)
    if choice.strip().lower() == "all":
        return np.arange(count)
    names = [name.casefold() for name in regions.names]
    places: set[int] = set()
    for part in map(str.strip, choice.split(",")):
        span = re.fullmatch(r"([0-9]{1,6})(?: *[-–:] *([0-9]{1,6}))?", part)
        if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= count:
            places.update(range(int(span[1]) - 1, int(span[2] or span[1])))
        elif part.casefold() in names:
            places.add(names.index(part.casefold()))
        else:
            raise InputError(f"‹regions› takes 'all', names, or ranges in 1 to {count}; got {quoted(part)}.")
    if len(places) < 2:
        raise InputError(f"A connection needs two regions. Give ‹regions› a range such as 1-{count}.")
    return np.array(sorted(places))


def series_dataset(
    people: People, series: list[np.ndarray], spec: DataSpec, name: str, regions: Regions
) -> Dataset:
    """The Dataset of one time × regions array a person. The list is used up, to spare memory."""
    if not len(people):
        return people.dataset(name, "series", series)  # refuses, with a reason why no one is left
    places = chosen_regions(regions, spec.regions)
    if len(places) < len(regions.names):
        which = "as asked" if spec.regions else "the cerebrum. ‹regions=all› adds the cerebellum"
        people = people.noting(f"{len(places)} of {len(regions.names)} regions are used: {which}.")
    centres = None if regions.centres is None else regions.centres[places]
    regions = Regions(regions.atlas, tuple(regions.names[place] for place in places), centres)
    for index, values in enumerate(series):
        series[index] = values.take(places, axis=1).astype(float, copy=False)

    varying = np.array([_varying(values) for values in series])
    flat = varying.sum(axis=1) < 2
    people = people.without(dict.fromkeys(np.flatnonzero(flat).tolist(), "the series are constant"))
    series, varying = [values for values, out in zip(series, flat, strict=True) if not out], varying[~flat]
    if not varying.all():
        people = people.noting(
            f"Constant regions in {counted(int((~varying).any(axis=1).sum()), 'subject')}: "
            f"{listed(np.array(regions.names)[~varying.all(axis=0)], 6)}. Their connections are missing."
        )
    people, twins = people.finding_copies(
        [values[:MIN_VOLUMES].tobytes() + values.sum(axis=0).tobytes() for values in series]
    )
    return people.dataset(name, "series", series, twins, regions=regions)
