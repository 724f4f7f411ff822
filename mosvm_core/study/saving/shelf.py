"""The dashboard's own studies, kept in the data folder under tokens that no one can guess."""

import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from mosvm_core.errors import InputError, MosvmError
from mosvm_core.storage import data_folder
from mosvm_core.study.history import milestones
from mosvm_core.study.saving.store import SUFFIX, load_study
from mosvm_core.study.whereabouts import data_paths

_TOKEN = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Shelved:
    token: str
    name: str
    results: str
    saved: str  # local time
    path: Path
    readable: bool = True


def new_token() -> str:
    return secrets.token_hex(16)


def is_token(text: str) -> bool:
    return bool(_TOKEN.fullmatch(text))


def token_path(token: str) -> Path:
    return data_folder("studies") / f"{token}{SUFFIX}"


def shelved() -> Iterator[Shelved]:
    """Latest first. Each file is read only when its turn comes."""
    for saved, path in sorted(((path.stat().st_mtime_ns, path) for path in _paths()), reverse=True):
        yield _described(path, saved)


@lru_cache(256)
def _described(path: Path, saved_ns: int) -> Shelved:
    saved = f"{datetime.fromtimestamp(saved_ns / 1e9):%Y-%m-%d %H:%M}"
    try:
        study = load_study(path)
    except InputError as error:
        return Shelved(path.stem, "Unreadable", str(error), saved, path, readable=False)
    latest = milestones(study)[-1]
    results = f"{latest.data}; {latest.results}" if study.name else latest.results
    return Shelved(path.stem, study.name or latest.data, results, saved, path)


def claim_uploads(token: str, paths: Iterable[str | Path]) -> None:
    """Mark uploads as this study's, to go when it goes: its file forgets data that gave no result."""
    with suppress(OSError, ValueError, MosvmError):  # a full disk or a bad path is for the reader to report
        for folder in _upload_folders(paths):
            (folder / f".{token}").touch()


def delete(token: str) -> None:
    """Delete a study, with those of its uploads that no other study on the shelf reads."""
    path = token_path(token)
    claimed = {mark.parent for mark in data_folder("uploads").resolve().glob(f"*/.{token}")}
    uploads = _uploads(path) | claimed
    for other in _paths() if uploads else ():
        uploads -= _uploads(other) if other != path else set()
    path.unlink(missing_ok=True)
    for folder in uploads:
        shutil.rmtree(folder, ignore_errors=True)


def _paths() -> list[Path]:
    return [path for path in data_folder("studies").glob(f"*{SUFFIX}") if is_token(path.stem)]


def _uploads(path: Path) -> set[Path]:
    try:
        return _upload_folders(data_paths(load_study(path)))
    except InputError:
        return set()


def _upload_folders(paths: Iterable[str | Path]) -> set[Path]:
    root = data_folder("uploads").resolve()
    places = (Path(path).resolve() for path in paths)
    return {root / place.relative_to(root).parts[0] for place in places if root in place.parents}
