"""Where mosvm keeps files, and how it writes them."""

import os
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
    """A subfolder of the one cache folder, which only its owner can read."""
    root = Path(os.environ.get("MOSVM_CACHE") or platformdirs.user_cache_dir("mosvm"))
    try:
        for folder in (root, root / name):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise MosvmError(
            f"Cannot use the cache folder {root}: {error.strerror}. Set MOSVM_CACHE to another folder."
        ) from error
    return root / name


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a private temporary path that replaces `path` once it is wholly written."""
    try:
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
            draft = Path(folder) / path.name
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise MosvmError(f"Cannot write {path}: {error.strerror or error}.") from error


def prune(folder: Path, max_bytes: int) -> None:
    """Delete the oldest files of a cache folder until it fits. Only for what can be computed again."""
    with suppress(FileNotFoundError):  # another process is pruning too
        files = [(path.stat(), path) for path in folder.iterdir() if path.is_file()]
        total = 0
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            total += status.st_size
            if total > max_bytes:
                path.unlink()
