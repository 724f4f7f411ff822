"""Which files of a folder are scans, and which masks, atlases and confounds go with them."""

import re
from collections import Counter
from itertools import islice
from pathlib import Path

from mosvm_core.datasets.files.folders import fits_pattern, folder_of, user_path
from mosvm_core.datasets.images.nifti import is_nifti, read_header, stem
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.errors import InputError
from mosvm_core.wording import counted, listed, quoted

_TEXT_SUFFIXES = {".tsv", ".csv", ".txt", ".1d", ".par"}
_SERIES_SUFFIXES = _TEXT_SUFFIXES | {".npy", ".mat"}
_GRID_ENTITIES = ("space", "cohort", "res")
_NOT_A_SCAN = re.compile(r"(?i)^atlas|(^|[_-])(atlas|probseg|dwi|sbref)$")
_CONFOUNDS = re.compile(r"(?i)confound|regressor|nuisance|^rp_|\.par$")
_SPACES = ("MNI152NLin2009cAsym", "MNI152NLin6Asym", "MNI")


def holds_images(source: Path, paths: list[Path]) -> bool:
    """Whether its scans are NIfTI. A folder of region series that also keeps its atlas is not."""
    if not source.is_dir():
        return is_nifti(source)
    n_scans = len(list(islice(filter(may_be_scan, paths), 2)))
    n_series = sum(path.suffix.lower() in _SERIES_SUFFIXES and not is_confounds(path) for path in paths)
    return n_scans > 1 or (n_series <= 3 if n_scans else sum(map(is_nifti, paths)) > n_series)


def is_confounds(path: Path) -> bool:
    return path.suffix.lower() in _TEXT_SUFFIXES and bool(_CONFOUNDS.search(path.name))


def may_be_scan(path: Path) -> bool:
    """Whether it is 4-D. A damaged image counts, so that it is reported rather than passed over."""
    if not is_nifti(path) or _NOT_A_SCAN.search(stem(path)):
        return False
    try:
        return read_header(path).n_volumes > 1
    except InputError:
        return True


def choose_scans(source: Path, paths: list[Path], spec: DataSpec) -> tuple[list[Path], tuple[str, ...]]:
    """The 4-D images to read, and notes on how they were chosen."""
    if not source.is_dir():
        return paths, ()
    named = {user_path(path).resolve() for path in (spec.atlas, spec.mask) if path}
    images = [path for path in paths if is_nifti(path) and path.resolve() not in named]
    if spec.files and not (images := [path for path in images if fits_pattern(path, spec.files)]):
        raise InputError(f"No NIfTI file in {quoted(source.name)} fits ‹files› {quoted(spec.files)}.")
    if preprocessed := [path for path in images if stem(path).endswith("desc-preproc_bold")]:
        return _one_variant(preprocessed, spec)
    if not (scans := [path for path in images if may_be_scan(path)]):
        raise InputError(
            f"None of the {counted(len(images), 'NIfTI file')} in {quoted(source.name)} is a 4-D scan. "
            "Join each run's volumes into one file first, for example with FSL's fslmerge."
        )
    return scans, ()


def _one_variant(paths: list[Path], spec: DataSpec) -> tuple[list[Path], tuple[str, ...]]:
    """fMRIPrep writes each run in several spaces, which must not be mistaken for further runs."""
    from nilearn.interfaces.bids import parse_bids_filename

    entities = {path: parse_bids_filename(path)["entities"] for path in paths}
    task = {path: entities[path].get("task") or "" for path in paths}
    space = {path: entities[path].get("space") or "" for path in paths}
    spaces = ([path for path in paths if space[path].startswith(name)] for name in _SPACES)
    if not (kept := next(filter(None, spaces), paths if spec.files else [])):
        raise InputError(
            "None of these fMRIPrep images is in MNI space. Add MNI152NLin2009cAsym to fMRIPrep's output "
            "spaces, or choose images in another shared space with ‹files›."
        )
    tasks = sorted({task[path] for path in kept})
    if len(tasks) > 1 and not spec.files:
        kept = [path for path in kept if task[path].lower().startswith("rest")]
        if not kept:
            raise InputError(
                f"These images hold the tasks {listed(tasks)}. Choose one with ‹files='*task-{tasks[0]}_*'›."
            )
    grids = {
        path: "_".join(f"{key}-{value}" for key, value in entities[path].items() if key in _GRID_ENTITIES)
        for path in kept
    }
    chosen = Counter(grids.values()).most_common(1)[0][0]
    kept = [path for path in kept if grids[path] == chosen]
    tasks = sorted({task[path] for path in kept})
    return kept, (
        f"fMRIPrep derivatives: {len(kept):,} of the {len(paths):,} preprocessed images are used, those of "
        f"task {listed(tasks)} in {quoted(chosen)}. Choose others with ‹files›.",
    )


def mask_beside(scan: Path, spec: DataSpec) -> Path | None:
    """The user's mask, the run's own from fMRIPrep, or a mask that the folder holds for all its scans."""
    if spec.mask:
        return user_path(spec.mask)
    names = (stem(scan).replace("desc-preproc_bold", "desc-brain_mask"), "mask", "brain_mask")
    masks = (scan.with_name(name + suffix) for name in names for suffix in (".nii.gz", ".nii"))
    return next((mask for mask in masks if mask != scan and mask.is_file()), None)


def confounds_beside(scan: Path, tables: list[Path]) -> Path | None:
    """Among the confounds tables, the one in the scan's folder whose name has no word that the scan lacks."""
    words = _words(stem(scan))
    fitting = {path: _words(path.stem) for path in tables if path.parent == scan.parent}
    fitting = {path: own for path, own in fitting.items() if own <= words}
    best = [path for path, own in fitting.items() if len(own) == max(map(len, fitting.values()))]
    if len(best) > 1:
        raise InputError(
            f"{listed(path.name for path in best)} could each be the confounds of {quoted(scan.name)}. "
            "Keep one, or use ‹confounds=none›."
        )
    return best[0] if best else None


def _words(name: str) -> set[str]:
    words = name.casefold().split("_")
    return {word for word in words if not _CONFOUNDS.search(word) and word not in ("rp", "timeseries")}


def atlas_beside(source: Path) -> Path | None:
    candidates = (folder_of(source) / name for name in ("atlas.nii.gz", "atlas.nii"))
    return next((path for path in candidates if path.is_file()), None)
