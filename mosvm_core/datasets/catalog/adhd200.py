"""The user's own copy of the ADHD-200 release, which needs an account and so cannot be downloaded here."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mosvm_core.datasets.files.folders import user_path
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.errors import InputError
from mosvm_core.storage import atomic_path, cache_folder
from mosvm_core.wording import listed, quoted

if TYPE_CHECKING:
    import pandas as pd

RELEASE_PAGE = "https://www.nitrc.org/frs/?group_id=383"
HOW_TO_GET = (
    "The release needs a free NITRC account. From its Athena files, take ADHD200_AAL_TCs_filtfix.tar.gz, "
    "and unpack it into a folder. Each site's table, such as KKI_phenotypic.csv, must be in that folder too."
)
_SITE_TABLE = "_phenotypic.csv"
_FILTERED = "sfnwmrda*_aal_TCs.1D"  # the release also has each run unfiltered, as snwmrda*


def own_copy() -> Path | None:
    note = _note()
    folder = Path(note.read_text("utf-8")) if note.exists() else None
    return folder if folder and folder.is_dir() else None


def set_own_copy(folder: Path) -> tuple[str, ...]:
    """Remember the folder, and return the sites that it has."""
    folder = user_path(str(folder)).resolve()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. {HOW_TO_GET}")
    sites = tuple(sorted(read_sites(folder)["site"].dropna().unique()))
    with atomic_path(_note()) as draft:
        draft.write_text(str(folder), "utf-8")
    return sites


def sites_in_copy(sites: tuple[str, ...], spec: DataSpec) -> "tuple[DataSpec, pd.DataFrame]":
    """The spec, pointed at those sites' files in the copy; and every site's participants."""
    if (folder := own_copy()) is None:
        raise InputError(
            f"{quoted(spec.source)} is read from your own copy of ADHD-200, from {RELEASE_PAGE}. "
            f"{HOW_TO_GET} Then name the folder once, with ‹own_copy›, where the data sets are listed."
        )
    table = read_sites(folder)
    if absent := [site for site in sites if not (table["site"] == site).any()]:
        raise InputError(f"Your copy of ADHD-200 has no table for {listed(absent)}. {HOW_TO_GET}")
    files = spec.files or (_FILTERED if next(folder.rglob(_FILTERED), None) else None)
    return replace(spec, source=str(folder), files=files, where=(("site", sites), *spec.where)), table


def _note() -> Path:
    return cache_folder("adhd200") / "folder.txt"


def read_sites(folder: Path) -> "pd.DataFrame":
    """One table for every site, without the symptom scores that give the diagnosis away."""
    import pandas as pd

    if (own := folder / "participants.tsv").is_file():
        return _read(own, "participant_id", "site", "diagnosis")
    tables = []
    found = (path for depth in ("", "*/", "*/*/") for path in sorted(folder.glob(f"{depth}*{_SITE_TABLE}")))
    for site, path in {path.name.removesuffix(_SITE_TABLE): path for path in found}.items():
        if site.startswith((".", "allSubs")) or "TestRelease" in site:
            continue
        table = _read(path, "ScanDir ID", "DX", "Gender", "Age", "Full4 IQ")
        numbers = table[["DX", "Gender", "Age", "Full4 IQ"]].apply(pd.to_numeric, errors="coerce")
        columns = {
            "participant_id": table["ScanDir ID"],
            "site": site,
            "diagnosis": numbers["DX"].map({0: "control", 1: "ADHD", 2: "ADHD", 3: "ADHD"}),
            "sex": numbers["Gender"].map({0: "F", 1: "M"}),
            "age": numbers["Age"],
            "iq": numbers["Full4 IQ"].where(numbers["Full4 IQ"] > 0),
        }
        tables.append(pd.DataFrame(columns))
    if not tables:
        raise InputError(f"{folder} holds no site's table and no participants.tsv. {HOW_TO_GET}")
    return pd.concat(tables, ignore_index=True)


def _read(path: Path, *needed: str) -> "pd.DataFrame":
    from mosvm_core.datasets.tables.table import read_table

    table = read_table(path, DataSpec(str(path))).frame
    if absent := [name for name in needed if name not in table]:
        raise InputError(f"{quoted(path.name)} has no column {listed(absent)}. {HOW_TO_GET}")
    return table
