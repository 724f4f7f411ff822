"""How each public data set is fetched. Each leaves a table, or `subjects/` with a participants table."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from mosvm_core.datasets.catalog.downloads import fetch_checked
from mosvm_core.datasets.catalog.entries import Entry
from mosvm_core.storage import DATA_ROOT

TABLE = "table.csv"
PARTICIPANTS = "participants.csv"
_ABIDE_BATCH = 10


def _cni2019(entry: Entry, folder: Path) -> Iterator[list[Path]]:
    for line in (DATA_ROOT / "cni2019.sha256").read_text("utf-8").splitlines():
        sha256, name = line.split()
        local = name.replace("Training/", "subjects/") if name.startswith("Training/") else PARTICIPANTS
        yield [folder / local]
        fetch_checked(f"{entry.url}/{name}", sha256, folder / local)


def _adhd200(entry: Entry, folder: Path) -> Iterator[list[Path]]:
    import nibabel
    from nilearn.datasets.func import adhd_ids, fetch_adhd

    home = folder / "adhd"
    listing = home / "ADHD200_40subs_motion_parameters_and_phenotypics.csv"
    for count, subject in enumerate(adhd_ids(), 1):
        yield [home / "data" / subject, listing]
        fetched = fetch_adhd(count, data_dir=folder, verbose=0)
        np.asarray(nibabel.Nifti1Image.from_filename(fetched.func[-1]).dataobj)  # fails if it is cut short
    people = fetched.phenotypic  # not in the order of the scans; the reader joins them by ID
    table = {
        "participant_id": people["Subject"],
        "diagnosis": people["adhd"].map({0: "control", 1: "ADHD"}),
        **{name: people[name] for name in ("sex", "age", "site")},
        "iq": people["full_4_iq"].fillna(people["full_2_iq"]),
    }
    pd.DataFrame(table).to_csv(folder / PARTICIPANTS, index=False)
    (home / "data").rename(folder / "subjects")


def _abide(entry: Entry, folder: Path) -> Iterator[list[Path]]:
    from nilearn.datasets import fetch_abide_pcp

    home = folder / "ABIDE_pcp"
    subjects, listing = home / "cpac" / "filt_noglobal", home / "Phenotypic_V1_0b_preprocessed1.csv"
    yield [listing]
    people = fetch_abide_pcp(folder, derivatives=[], verbose=0).phenotypic
    for first in range(0, len(people), _ABIDE_BATCH):
        batch = people.iloc[first : first + _ABIDE_BATCH]
        yield [listing, *(subjects / f"{name}_rois_aal.1D" for name in batch["FILE_ID"])]
        fetched = fetch_abide_pcp(
            folder, band_pass_filtering=True, derivatives=["rois_aal"], verbose=0, SUB_ID=[*batch["SUB_ID"]]
        )
        if any(series.shape[1:] != (116,) for series in fetched.rois_aal):
            raise ValueError("a file does not hold 116 regions")
    table = {
        "participant_id": people["FILE_ID"],
        "diagnosis": people["DX_GROUP"].map({1: "autism", 2: "control"}),
        "sex": people["SEX"].map({1: "M", 2: "F"}),
        "age": people["AGE_AT_SCAN"],
        "iq": people["FIQ"].where(people["FIQ"] > 0),
        "site": people["SITE_ID"],
    }
    pd.DataFrame(table).to_csv(folder / PARTICIPANTS, index=False)
    subjects.rename(folder / "subjects")


def _mnist(path: Path) -> pd.DataFrame:
    with np.load(path) as arrays:
        images, digits = arrays["x_train"], arrays["y_train"]
    rng = np.random.default_rng(0)
    drawn = [
        rng.choice(np.flatnonzero(kind), n, False) for kind, n in ((digits == 9, 50), (digits != 9, 1000))
    ]
    rows = np.sort(np.concatenate(drawn))
    pixels = images[rows].reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)).reshape(len(rows), -1)
    names = [f"pixel_{row}_{column}" for row, column in np.ndindex(14, 14)]
    return pd.DataFrame(pixels, columns=names).assign(digit=digits[rows])


def _cardiotocography(path: Path) -> pd.DataFrame:
    # Columns K to AE are the 21 measures and AT the label; those between give the label away.
    table = pd.read_excel(path, "Data", header=1, usecols="K:AE,AT", nrows=2126, engine="calamine")
    table = table.rename(columns=lambda name: name.removesuffix(".1"))
    return table.assign(NSP=table["NSP"].map({1: "normal", 2: "suspect", 3: "pathological"}))


def _liver_disorders(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, names=["mcv", "alkphos", "sgpt", "sgot", "gammagt", "drinks", "selector"])


def _one_file(convert: Callable[[Path], pd.DataFrame]) -> Callable[[Entry, Path], Iterator[list[Path]]]:
    def fetch(entry: Entry, folder: Path) -> Iterator[list[Path]]:
        path = folder / entry.url.rpartition("/")[2]
        yield [path]
        fetch_checked(entry.url, entry.sha256, path)
        convert(path).to_csv(folder / TABLE, index=False)

    return fetch


FETCHERS = {
    "cni2019": _cni2019,
    "adhd200": _adhd200,
    "abide": _abide,
    "mnist": _one_file(_mnist),
    "cardiotocography": _one_file(_cardiotocography),
    "liver-disorders": _one_file(_liver_disorders),
}
