"""Where mosvm keeps files, and how it writes them."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from mosvm_core.errors import MosvmError

_PACKAGE = Path(__file__).parent
# A wheel carries app.py, pages/ and data/ inside the package; a checkout has them beside it.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DATA_ROOT = APP_ROOT / "data"


def cache_folder(name: str) -> Path:
    """For what can be downloaded or computed again. Systems and people clear it."""
    return _own_folder("cache", _cache_root(), name)


def data_folder(name: str) -> Path:
    """For users' own work, which takes in whatever an earlier mosvm kept in the cache."""
    root = Path(os.environ.get("MOSVM_CACHE") or platformdirs.user_data_dir("mosvm"))
    folder, old = _own_folder("data", root, name), _cache_root() / name
    if old != folder and old.is_dir():
        with locked(folder), _reporting(f"move {old} to {folder}"):
            _move_all(old, folder)
    return folder


def upload_at_home(path: str) -> str:
    """Where an upload that was kept in the cache is now. Any other path stays as it is."""
    old = _cache_root() / "uploads"
    if not Path(path).is_relative_to(old):
        return path
    return str(data_folder("uploads") / Path(path).relative_to(old))


def _cache_root() -> Path:
    return Path(os.environ.get("MOSVM_CACHE") or platformdirs.user_cache_dir("mosvm"))


def _own_folder(role: str, root: Path, name: str) -> Path:
    """Only its owner can read it."""
    with _reporting(f"use the {role} folder {root}", " Set MOSVM_CACHE to another folder."):
        for folder in (root, root / name):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return root / name


def _move_all(old: Path, new: Path) -> None:
    """The folders may be on two disks, so each entry is deleted only once its copy is whole."""
    for entry in list(old.glob("[!.]*")):
        if (new / entry.name).exists():
            continue
        try:
            entry.rename(new / entry.name)
        except OSError:
            with tempfile.TemporaryDirectory(prefix=".writing-", dir=new) as scratch:
                copy, remove = (
                    (shutil.copytree, shutil.rmtree) if entry.is_dir() else (shutil.copy2, os.remove)
                )
                Path(copy(entry, Path(scratch, entry.name))).rename(new / entry.name)
            remove(entry)
    with suppress(OSError):
        old.rmdir()


@contextmanager
def _reporting(doing: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MosvmError(f"Cannot {doing}: {error.strerror or error}.{advice}") from error


def cause_of(error: MosvmError) -> str:
    """Why a write failed, without the path, which pages and reports should not show."""
    return getattr(error.__cause__, "strerror", None) or "the write failed"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold off every other thread and process that would change `path`."""
    from filelock import FileLock  # slow to import, and most commands write nothing

    path = path.resolve()
    lock = path.with_name(f".{path.name}.lock")
    with _reporting(f"write {path}"), FileLock(lock):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows deletes it on release
                lock.unlink()


@contextmanager
def atomic_path(path: Path, private: bool = False) -> Iterator[Path]:
    """Yield a temporary path that replaces `path`, or the file that it links to, once wholly written."""
    target = path.resolve()
    with (
        _reporting(f"write {path}"),
        tempfile.TemporaryDirectory(prefix=".writing-", dir=target.parent) as folder,
    ):
        draft = Path(folder) / path.name
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        elif private:
            draft.chmod(0o600)
        draft.replace(target)


def prune(folder: Path, max_bytes: int) -> None:
    """Delete the oldest files of a cache folder until it fits. Only for what can be computed again."""
    with suppress(FileNotFoundError):  # another process is pruning too
        files = [(path.stat(), path) for path in folder.iterdir() if path.is_file()]
        total = 0
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            total += status.st_size
            if total > max_bytes:
                path.unlink()
