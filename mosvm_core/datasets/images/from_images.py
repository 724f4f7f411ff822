"""A folder of 4-D NIfTI images as a Dataset: region series by an atlas, or scans to learn one from."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mosvm_core.datasets.catalog.downloads import is_downloaded
from mosvm_core.datasets.catalog.entries import find_entry, is_entry
from mosvm_core.datasets.catalog.readers import spec_of_files
from mosvm_core.datasets.catalog.simulated import IMAGE_MARK, as_simulated
from mosvm_core.datasets.cohort.joining import join_files, join_items, read_participants
from mosvm_core.datasets.cohort.people import People
from mosvm_core.datasets.cohort.subjects import files_by_subject
from mosvm_core.datasets.dataset import Dataset
from mosvm_core.datasets.files.disk import remembered, trim_caches
from mosvm_core.datasets.files.folders import folder_of, list_files, user_path
from mosvm_core.datasets.images import discovery, nifti
from mosvm_core.datasets.images.atlases import ATLASES, LEARNED, Atlas, load_atlas
from mosvm_core.datasets.images.cleaning import (
    Run,
    check_cleaning,
    describe_cleaning,
    motion_warnings,
    plan_run,
)
from mosvm_core.datasets.images.scans import Scan
from mosvm_core.datasets.images.volumes import find_volume_labels, load_volumes
from mosvm_core.datasets.paths import locate
from mosvm_core.datasets.series.from_series import join_runs, series_dataset
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.datasets.tables.table import TypedTable
from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, portion
from mosvm_core.wording import counted, quoted


def _chosen_atlas(source: Path, named: str | None = None) -> str:
    """The user's choice, else the folder's own atlas, else one to learn: the default never downloads."""
    atlas = named or str(discovery.atlas_beside(source) or LEARNED)
    return atlas if nifti.is_nifti(Path(atlas)) else atlas.casefold()


def is_image_cohort(spec: DataSpec, dataset: Dataset) -> bool:
    """Whether the data was read from subjects' images, so that another atlas could read it."""
    if dataset.kind != "series":
        return dataset.kind == "scans"
    if is_entry(spec.source):
        return find_entry(spec.source).images
    source = locate(spec.source)
    return discovery.holds_images(source, list_files(source))


def atlases_at_hand(spec: DataSpec) -> list[str]:
    """Those that need no download: the learned one, the spec's and the folder's, and any fetched before."""
    default = replace(spec, atlas=None)
    if is_entry(spec.source):
        default = spec_of_files(find_entry(spec.source), default)
    own = [_chosen_atlas(locate(default.source), named) for named in (spec.atlas, default.atlas)]
    fetched = [name for name in ATLASES if is_downloaded(f"atlas-{name}")]
    return list(dict.fromkeys([LEARNED, *own, *fetched]))


def volume_labels(source: Path, paths: list[Path], spec: DataSpec) -> TypedTable | None:
    """The table of labels, if the source is one image with a label a volume."""
    scans, _ = discovery.choose_scans(source, paths, spec)
    found = find_volume_labels(folder_of(source), scans, spec, labelled=False)
    return found[1] if found else None


def load_images(
    source: Path,
    paths: list[Path],
    spec: DataSpec,
    progress: Progress,
    labelled: bool,
    table: TypedTable | None,
) -> Dataset:
    """`table` lists the participants, where no file does."""
    check_cleaning(spec)
    root = folder_of(source)
    scans, notes = discovery.choose_scans(source, paths, spec)
    if found := find_volume_labels(root, scans, spec, labelled):
        return load_volumes(found[0], found[1].frame, spec, progress, labelled)
    if spec.mask:
        nifti.read_header(user_path(spec.mask))  # a bad mask is no one subject's fault
    people, files = _join(scans, root, spec, labelled, table)
    people, subjects = _plan(people.noting(*notes), files, paths, portion(progress, 0, 0.05))
    atlas_name = _chosen_atlas(source, spec.atlas)
    atlas = None if atlas_name == LEARNED else load_atlas(atlas_name, portion(progress, 0.05, 0.1))
    trim_caches("scans", "region-series", "digests")
    read = partial(_series, atlas) if atlas else _scan
    people, samples = _each(people, subjects, read, portion(progress, 0.1, 1), "Reading")
    misspelt = motion_warnings((run for runs in subjects for run in runs), spec)
    people = people.noting(describe_cleaning(subjects[0][0]), _describe_atlas(atlas), warnings=misspelt)
    if any(run.path.parent.name == "func" and "space-" not in run.path.name for run in subjects[0]):
        raw = "These look like raw BIDS images. mosvm does not realign or normalise: run fMRIPrep first."
        people = people.noting(warnings=(raw,))
    if atlas and atlas.learned and labelled:
        leak = (
            "This atlas file was learned by mosvm. If it was learned from these subjects, held-out ones "
            "helped to shape it: use ‹atlas=learned› instead."
        )
        people = people.noting(warnings=(leak,))
    name = root.resolve().name
    if atlas is None:
        people, twins = people.finding_copies([scan.key for scan in samples])
        dataset = people.dataset(name, "scans", samples, twins)
    else:
        dataset = series_dataset(people, samples, spec, name, atlas.regions)
    return as_simulated(dataset) if subjects[0][0].header.description == IMAGE_MARK else dataset


def _join(
    scans: list[Path], root: Path, spec: DataSpec, labelled: bool, participants: TypedTable | None
) -> tuple[People, list[tuple[Path, ...]]]:
    """One person's runs cannot be split, so a table that comes with them must label the runs themselves."""
    only_runs = labelled and len(scans) > 1 and len(files_by_subject(scans, root)) == 1
    if only_runs and (table := participants or read_participants(root, spec)) and len(table.frame) > 1:
        people, files = join_items({nifti.stem(path): (path,) for path in scans}, table, spec)
        warning = "These look like one person's runs. Each is a sample, so results hold for that person only."
        return people.noting(warnings=(warning,)), files
    return join_files(scans, root, spec, labelled, participants)


def _plan(
    people: People, files: list[tuple[Path, ...]], paths: list[Path], progress: Progress
) -> tuple[People, list[tuple[Run, ...]]]:
    spec = people.spec
    unwanted = [name.casefold() for name in spec.confounds] == ["none"]
    tables: dict[Path, list[Path]] = {}
    for path in [] if unwanted else filter(discovery.is_confounds, paths):
        tables.setdefault(path.parent, []).append(path)
    if spec.confounds and not unwanted and not tables:
        raise InputError(
            "‹confounds› needs a table beside each image, with 'confounds' in its name, such as "
            "sub-01_confounds.tsv. There is none."
        )

    def plan(path: Path) -> Run:
        confounds = discovery.confounds_beside(path, tables.get(path.parent, []))
        if tables and not confounds:  # cleaning some people and not others would itself be a confound
            raise InputError(
                f"{quoted(path.name)} has no confounds table, and other images do. Add it, or use "
                "‹confounds=none›."
            )
        return plan_run(path, spec, discovery.mask_beside(path, spec), confounds)

    return _each(people, files, lambda own, _: tuple(map(plan, own)), progress, "Checking")


def _each(people: People, items: list, work: Callable, progress: Progress, verb: str) -> tuple[People, list]:
    """Work on each subject's item, and leave out those whose images are refused."""
    results, failures = [], {}
    for place, item in enumerate(items):
        step = portion(progress, place / len(items), (place + 1) / len(items))
        step(0, f"{verb} subject {place + 1} of {len(items)}")
        try:
            results.append(work(item, step))
        except InputError as error:
            failures[place] = str(error)
    if len(failures) == len(people):
        if failures:
            raise InputError(f"No subject's images can be used. {failures[0]}")
        _ = people.classes  # refuses, and says why no one is left
    if not failures:
        return people, results
    warning = f"The images of {counted(len(failures), 'subject')} cannot be used. {failures[min(failures)]}"
    return people.without(failures).noting(warnings=(warning,)), results


def _scan(runs: tuple[Run, ...], progress: Progress) -> Scan:
    scan = Scan(runs)
    scan.loadings(progress)  # now, so that a damaged image is left out here and not in the middle of a fold
    return scan


def _series(atlas: Atlas, runs: tuple[Run, ...], progress: Progress) -> np.ndarray:
    series = []
    for place, run in enumerate(runs):
        read = partial(atlas.series, run, portion(progress, place / len(runs), (place + 1) / len(runs)))
        series.append(remembered("region-series", f"{digest(atlas.key, run.key())}.npy", read))
    return join_runs(series)


def _describe_atlas(atlas: Atlas | None) -> str:
    if atlas is None:
        return (
            "The atlas is learned from the training subjects alone. For a fixed one, choose AAL, MSDL, "
            "Smith or a file as ‹atlas›."
        )
    how = "its voxels' mean" if atlas.volume.ndim == 3 else "the least-squares fit of its map"
    regions = atlas.regions
    return f"The atlas is {quoted(regions.atlas)}, with {len(regions.names)} regions. Each series is {how}."
