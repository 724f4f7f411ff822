"""The one writer of the files that users name. It replaces only what mosvm made, and never their data."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mosvm_core.errors import InputError
from mosvm_core.storage import atomic_path


@dataclass(frozen=True)
class Kind:
    noun: str
    recognises: Callable[[Path], bool]  # whether mosvm wrote this file as one
    private: bool = False  # a new one is for its owner alone


def beginning_with(start: bytes) -> Callable[[Path], bool]:
    """Recognises a text file by its first lines, however they end."""

    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(2 * len(start)).replace(b"\r\n", b"\n").startswith(start)

    return recognises


@dataclass(frozen=True)
class Output:
    path: Path
    kind: Kind
    inputs: Collection[Path | str] = ()  # files and folders that even `force` spares
    force: bool = False

    def check(self) -> None:
        """Refuse now, before any work, what `write` would refuse."""
        try:
            if self.path.exists():
                self._check_replacing()
            tempfile.TemporaryFile(dir=self.path.resolve().parent).close()
        except FileNotFoundError as error:
            folder = self.path.resolve().parent
            raise InputError(f"Cannot write {self.path}: the folder {folder} does not exist.") from error
        except (OSError, RuntimeError) as error:  # the latter for a link that leads to itself
            raise InputError(f"Cannot write {self.path}: {getattr(error, 'strerror', error)}.") from error

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Yield a path that takes the output's place once it is wholly written."""
        self.check()
        with atomic_path(self.path, self.kind.private) as draft:
            yield draft

    def write(self, content: bytes) -> None:
        with self.draft() as draft:
            draft.write_bytes(content)

    def _check_replacing(self) -> None:
        path = self.path
        if not path.is_file():
            raise InputError(f"Cannot write {path}: it is not an ordinary file. Choose another name.")
        own = not path.stat().st_size or self.kind.recognises(path)
        for source in map(Path, filter(os.path.exists, self.inputs)):
            if path.samefile(source) or (not own and path.resolve().is_relative_to(source.resolve())):
                raise InputError(
                    f"Writing {path} would overwrite what this work is made from. Choose another name."
                )
        if not (own or self.force):
            raise InputError(
                f"{path} exists, and is not a {self.kind.noun} that mosvm wrote. Choose another name, or "
                "replace it with ‹force›."
            )
        if not os.access(path, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")
