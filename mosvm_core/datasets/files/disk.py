"""Writing to mosvm's own folders, so that a disk that fills at any point leaves nothing half-written."""

import io
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from mosvm_core.errors import InputError, MosvmError
from mosvm_core.storage import atomic_path, cache_folder, prune

_BLOCK_BYTES = 4096  # what even an empty file or folder takes
_CACHE_MEGABYTES = {"scans": 20 * 1024, "region-series": 2 * 1024, "learned-atlases": 1024, "digests": 4}


def cannot_save(what: str, reason: str) -> str:
    return (
        f"Cannot save {what} in mosvm's own folder: {reason}. Free some space, or set MOSVM_CACHE to another "
        "folder."
    )


@contextmanager
def new_folder(home: Path, what: str) -> Iterator[Path]:
    """Yield a folder that becomes `home` once it is whole."""
    try:
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=home.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir(mode=0o700)
            yield draft
            try:
                draft.rename(home)
            except OSError:
                if not home.is_dir():  # or else another process wrote the same folder first
                    raise
    except OSError as error:
        raise InputError(cannot_save(what, error.strerror or str(error))) from error


def save_array(array: np.ndarray, path: Path) -> None:
    """Through memory, since `np.save` to a file raises nothing if the disk fills during its last block."""
    np.save(buffer := io.BytesIO(), array)
    with atomic_path(path) as draft:
        draft.write_bytes(buffer.getbuffer())


def remembered(
    cache: str,
    key: str,
    compute: Callable[[], Any],
    read: Callable[[Path], Any] = np.load,
    write: Callable[[Any, Path], None] = save_array,
) -> Any:
    """What `compute` gives. The cache only saves time, so a full or damaged one changes nothing else."""
    with suppress(MosvmError, OSError, ValueError, EOFError):
        return read(cache_folder(cache) / key)
    value = compute()
    with suppress(MosvmError):
        write(value, cache_folder(cache) / key)
    return value


def trim_caches(*caches: str) -> None:
    """Before a piece of work and not during it, since listing a cache for each file would be slow."""
    for cache in caches:
        with suppress(MosvmError):  # no room even for the folder
            prune(cache_folder(cache), _CACHE_MEGABYTES[cache] * 1024**2)


def write_region_names(path: Path, names: tuple[str, ...]) -> None:
    rows = "".join(f"{number}\t{name}\n" for number, name in enumerate(names, 1))
    path.write_text(f"index\tname\n{rows}", "utf-8")


def bytes_used(root: Path) -> int:
    """The room that a folder takes, while others may be writing to it."""
    total = 0
    for folder, _, names in os.walk(root):
        total += _BLOCK_BYTES
        for name in names:
            with suppress(FileNotFoundError):  # it has just been moved
                total += max(Path(folder, name).stat().st_size, _BLOCK_BYTES)
    return total
