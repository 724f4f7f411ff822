"""A folder of 4-D NIfTI images as a Dataset: region series by an atlas, or scans to learn one from."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from mosvm_core.datasets.catalog import entries as catalog
from mosvm_core.datasets.catalog.downloads import is_downloaded
from mosvm_core.datasets.catalog.readers import spec_of_files
from mosvm_core.datasets.catalog.simulated import IMAGE_MARK, as_simulated
from mosvm_core.datasets.cohort.joining import join_files, join_items, read_participants
from mosvm_core.datasets.cohort.people import People
from mosvm_core.datasets.cohort.subjects import files_by_subject
from mosvm_core.datasets.dataset import Dataset
from mosvm_core.datasets.files.disk import save_array
from mosvm_core.datasets.files.folders import user_path
from mosvm_core.datasets.images import discovery as image_files
from mosvm_core.datasets.images import nifti
from mosvm_core.datasets.images.atlases import ATLASES, LEARNED, Atlas, load_atlas
from mosvm_core.datasets.images.cleaning import Run, check_cleaning, describe_cleaning, plan_run
from mosvm_core.datasets.images.scans import Scan
from mosvm_core.datasets.images.volumes import find_volume_labels, load_volumes
from mosvm_core.datasets.loading import find_source
from mosvm_core.datasets.series.from_series import join_runs, series_dataset
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.datasets.tables.table import Table
from mosvm_core.digest import digest
from mosvm_core.errors import InputError, MosvmError
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.storage import cache_folder, prune
from mosvm_core.wording import counted, quoted

_CACHE_BYTES = {"scans": 20 * 1024**3, "region-series": 2 * 1024**3, "digests": 4 * 1024**2}
_SERIES_SUFFIXES = image_files.TEXT_SUFFIXES | {".npy", ".mat"}


def holds_images(source: Path) -> bool:
    """Whether its scans are NIfTI. A folder of region series that also keeps its atlas is not."""
    if not source.is_dir():
        return nifti.is_nifti(source)
    paths = image_files.files_under(source)
    n_scans = len(list(islice(filter(image_files.may_be_scan, paths), 2)))
    n_series = sum(p.suffix.lower() in _SERIES_SUFFIXES and not image_files.is_confounds(p) for p in paths)
    return n_scans > 1 or (n_series <= 3 if n_scans else sum(map(nifti.is_nifti, paths)) > n_series)


def chosen_atlas(spec: DataSpec) -> str:
    """The user's choice, else the folder's own atlas, else one to learn: the default never downloads."""
    atlas = spec.atlas or str(image_files.atlas_beside(Path(spec.source)) or LEARNED)
    return atlas if nifti.is_nifti(Path(atlas)) else atlas.casefold()


def is_image_cohort(spec: DataSpec, dataset: Dataset) -> bool:
    """Whether the data was read from subjects' images, so that another atlas could read it."""
    if dataset.kind != "series":
        return dataset.kind == "scans"
    if catalog.is_entry(spec.source):
        return catalog.find_entry(spec.source).images
    return find_source(spec).kind == "images"


def atlases_at_hand(spec: DataSpec) -> list[str]:
    """Those that need no download: the learned one, the spec's and the folder's, and any fetched before."""
    default = replace(spec, atlas=None)
    if catalog.is_entry(spec.source):
        default = spec_of_files(catalog.find_entry(spec.source), default)
    else:
        default = replace(default, source=str(find_source(spec).path))
    own = [chosen_atlas(spec)] if spec.atlas else []
    fetched = [name for name in ATLASES if is_downloaded(f"atlas-{name}")]
    return list(dict.fromkeys([LEARNED, *own, chosen_atlas(default), *fetched]))


def volume_labels(spec: DataSpec) -> Table | None:
    """The table of labels, if the source is one image with a label a volume."""
    source = Path(spec.source)
    scans, _ = image_files.choose_scans(source, image_files.files_under(source), spec)
    found = find_volume_labels(source if source.is_dir() else source.parent, scans, spec, labelled=False)
    return found[1] if found else None


def load_images(
    spec: DataSpec, progress: Progress = silent, *, labelled: bool = True, participants: Table | None = None
) -> Dataset:
    check_cleaning(spec)
    source = Path(spec.source)
    root, paths = source if source.is_dir() else source.parent, image_files.files_under(source)
    scans, notes = image_files.choose_scans(source, paths, spec)
    if found := find_volume_labels(root, scans, spec, labelled):
        return load_volumes(found[0], found[1].frame, spec, progress, labelled)
    if spec.mask:
        nifti.read_header(user_path(spec.mask))  # a bad mask is no one subject's fault
    people, files = _join(scans, root, spec, labelled, participants)
    people, subjects = _plan(people.noting(*notes), files, paths, portion(progress, 0, 0.05))
    atlas_name = chosen_atlas(spec)
    atlas = None if atlas_name == LEARNED else load_atlas(atlas_name, portion(progress, 0.05, 0.1))
    for folder, max_bytes in _CACHE_BYTES.items():
        with suppress(MosvmError):  # no room even for the folder
            prune(cache_folder(folder), max_bytes)

    samples: list = []
    failures = {}
    for place, runs in enumerate(subjects):
        step = portion(progress, 0.1 + 0.9 * place / len(subjects), 0.1 + 0.9 * (place + 1) / len(subjects))
        step(0, f"Reading subject {place + 1} of {len(subjects)}")
        try:
            samples.append(_series(atlas, runs, step) if atlas else _scan(runs, step))
        except InputError as error:
            failures[place] = str(error)
    people = _without(people, failures).noting(describe_cleaning(subjects[0][0]), _describe_atlas(atlas))
    if any(run.path.parent.name == "func" and "space-" not in run.path.name for run in subjects[0]):
        raw = "These look like raw BIDS images. mosvm does not realign or normalise: run fMRIPrep first."
        people = people.noting(warnings=(raw,))
    if atlas and atlas.learned and labelled:
        leak = (
            "This atlas file was learned by mosvm. If it was learned from these subjects, held-out ones "
            "helped to shape it: use --atlas learned instead."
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
    scans: list[Path], root: Path, spec: DataSpec, labelled: bool, participants: Table | None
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
    for path in [] if unwanted else filter(image_files.is_confounds, paths):
        tables.setdefault(path.parent, []).append(path)
    if spec.confounds and not unwanted and not tables:
        raise InputError(
            "--confounds needs a table beside each image, with 'confounds' in its name, such as "
            "sub-01_confounds.tsv. There is none."
        )

    def plan(path: Path) -> Run:
        confounds = image_files.confounds_beside(path, tables.get(path.parent, []))
        if tables and not confounds:  # cleaning some people and not others would itself be a confound
            raise InputError(
                f"{quoted(path.name)} has no confounds table, and other images do. Add it, or use "
                "--confounds none."
            )
        return plan_run(path, spec, image_files.mask_beside(path, spec), confounds)

    subjects, failures = [], {}
    for place, own in enumerate(files):
        progress(place / len(files), "Checking the images")
        try:
            subjects.append(tuple(map(plan, own)))
        except InputError as error:
            failures[place] = str(error)
    return _without(people, failures), subjects


def _without(people: People, failures: dict[int, str]) -> People:
    if len(failures) == len(people):
        if failures:
            raise InputError(f"No subject's images can be used. {failures[0]}")
        _ = people.classes  # refuses, and says why no one is left
    if not failures:
        return people
    warning = f"The images of {counted(len(failures), 'subject')} cannot be used. {failures[min(failures)]}"
    return people.without(failures).noting(warnings=(warning,))


def _scan(runs: tuple[Run, ...], progress: Progress) -> Scan:
    scan = Scan(runs)
    scan.loadings(progress)  # now, so that a damaged image is left out here and not in the middle of a fold
    return scan


def _series(atlas: Atlas, runs: tuple[Run, ...], progress: Progress) -> np.ndarray:
    steps = (portion(progress, place / len(runs), (place + 1) / len(runs)) for place in range(len(runs)))
    return join_runs([_cached_series(atlas, run, step) for run, step in zip(runs, steps, strict=True)])


def _cached_series(atlas: Atlas, run: Run, progress: Progress) -> np.ndarray:
    """The cache only saves time, so one that is full or damaged changes nothing else."""
    name = f"{digest(atlas.key, run.key())}.npy"
    with suppress(MosvmError, OSError, ValueError, EOFError):
        return np.load(cache_folder("region-series") / name)
    series = atlas.series(run, progress)
    with suppress(MosvmError):
        save_array(series, cache_folder("region-series") / name)
    return series


def _describe_atlas(atlas: Atlas | None) -> str:
    if atlas is None:
        return (
            "The atlas is learned from the training subjects alone. For a fixed one, choose AAL, MSDL, "
            "Smith or a file (--atlas)."
        )
    how = "its voxels' mean" if atlas.volume.ndim == 3 else "the least-squares fit of its map"
    regions = atlas.regions
    return f"The atlas is {quoted(regions.atlas)}, with {len(regions.names)} regions. Each series is {how}."
