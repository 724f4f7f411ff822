"""Which files of a folder are scans, and which masks, atlases and confounds go with them."""

import re
from collections import Counter
from pathlib import Path

from mosvm_core.datasets.files.folders import fits_pattern, list_files, user_path
from mosvm_core.datasets.images.nifti import is_nifti, read_header, stem
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.errors import InputError
from mosvm_core.wording import counted, listed, quoted

TEXT_SUFFIXES = {".tsv", ".csv", ".txt", ".1d", ".par"}
_ENTITY = re.compile(r"(?:^|_)(task|space|cohort|res)-([A-Za-z0-9]+)")
_NOT_A_SCAN = re.compile(r"(?i)^atlas|(^|[_-])(atlas|probseg|dwi|sbref)$")
_CONFOUNDS = re.compile(r"(?i)confound|regressor|nuisance|^rp_|\.par$")
_SPACES = ("MNI152NLin2009cAsym", "MNI152NLin6Asym", "MNI")


def files_under(source: Path) -> list[Path]:
    return list_files(source) if source.is_dir() else [source]


def is_confounds(path: Path) -> bool:
    return path.suffix.lower() in TEXT_SUFFIXES and bool(_CONFOUNDS.search(path.name))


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
        raise InputError(f"No NIfTI file in {quoted(source.name)} fits --files {quoted(spec.files)}.")
    if preprocessed := [path for path in images if stem(path).endswith("desc-preproc_bold")]:
        return _one_variant(preprocessed, spec)
    if not (scans := [path for path in images if may_be_scan(path)]):
        raise InputError(
            f"None of the {counted(len(images), 'NIfTI file')} in {quoted(source.name)} is a 4-D scan. "
            "Join each run's volumes into one file first, for example with fslmerge -t."
        )
    return scans, ()


def _one_variant(paths: list[Path], spec: DataSpec) -> tuple[list[Path], tuple[str, ...]]:
    """fMRIPrep writes each run in several spaces, which must not be mistaken for further runs."""
    entities = {path: dict(_ENTITY.findall(path.name)) for path in paths}
    spaces = (
        [path for path in paths if entities[path].get("space", "").startswith(name)] for name in _SPACES
    )
    if not (kept := next(filter(None, spaces), paths if spec.files else [])):
        raise InputError(
            "None of these fMRIPrep images is in MNI space. Run fMRIPrep with --output-spaces "
            "MNI152NLin2009cAsym, or choose images in another shared space with --files."
        )
    tasks = sorted({entities[path].get("task", "") for path in kept})
    if len(tasks) > 1 and not spec.files:
        kept = [path for path in kept if entities[path].get("task", "").lower().startswith("rest")]
        if not kept:
            raise InputError(
                f"These images hold the tasks {listed(tasks)}. "
                f"Choose one, such as --files '*task-{tasks[0]}_*'."
            )
    grids = {
        path: "_".join(f"{key}-{value}" for key, value in entities[path].items() if key != "task")
        for path in kept
    }
    chosen = Counter(grids.values()).most_common(1)[0][0]
    kept = [path for path in kept if grids[path] == chosen]
    tasks = sorted({entities[path].get("task", "") for path in kept})
    return kept, (
        f"fMRIPrep derivatives: {len(kept):,} of the {len(paths):,} preprocessed images are used, those of "
        f"task {listed(tasks)} in {quoted(chosen)}. Choose others with --files.",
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
            "Keep one, or use --confounds none."
        )
    return best[0] if best else None


def _words(name: str) -> set[str]:
    words = name.casefold().split("_")
    return {word for word in words if not _CONFOUNDS.search(word) and word not in ("rp", "timeseries")}


def atlas_beside(source: Path) -> Path | None:
    folder = source.parent if is_nifti(source) else source
    candidates = (folder / "atlas.nii.gz", folder / "atlas.nii")
    return next((path for path in candidates if path.is_file()), None)
