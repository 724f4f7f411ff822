"""Typed records on disk: a zip of one JSON document and its arrays. Nothing is pickled."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from mosvm_core.errors import InputError
from mosvm_core.storage import atomic_path

MAX_UNPACKED_BYTES = 2 * 1024**3
_DOCUMENT = "record.json"

Record = TypeVar("Record")


@dataclass(frozen=True)
class Format(Generic[Record]):
    """A versioned file format for one frozen dataclass.

    Fields may be plain values, tuples, dicts with text keys, other such records, and `np.ndarray`.
    """

    name: str
    version: int
    record: type[Record]

    def to_bytes(self, record: Record, **header: Any) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:

            def store(value: Any) -> Any:
                if isinstance(value, np.generic):
                    return value.item()
                np.save(file := io.BytesIO(), value, allow_pickle=False)
                member = _member_name(content := file.getvalue())
                if member not in archive.namelist():
                    archive.writestr(member, content)
                return member

            body = msgspec.to_builtins(record, enc_hook=store)
            document = {"format": self.name, "version": self.version, **header, "record": body}
            archive.writestr(_DOCUMENT, json.dumps(document))
        return buffer.getvalue()

    def write(self, record: Record, path: Path, **header: Any) -> None:
        with atomic_path(path) as draft:
            draft.write_bytes(self.to_bytes(record, **header))

    def read(self, source: Path | bytes) -> Record:
        name = "This file" if isinstance(source, bytes) else str(source)
        try:
            with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
                return self._unpack(archive, name)
        except InputError:
            raise
        except FileNotFoundError as error:
            raise InputError(f"{name} does not exist. Check the path.") from error
        except _DAMAGE as error:
            raise InputError(f"{name} is damaged, or is not a {self.name} file ({error}).") from error

    def _unpack(self, archive: zipfile.ZipFile, name: str) -> Record:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1024**3} GB.")
        document = json.loads(archive.read(_DOCUMENT))
        if document["format"] != self.name:
            raise InputError(f"{name} is a {document['format']} file, and a {self.name} file is needed.")
        if document["version"] > self.version:
            raise InputError(
                f"{name} has format version {document['version']}, and this mosvm reads up to "
                f"{self.version}. Upgrade mosvm to open it."
            )

        def load(_: type, member: str) -> np.ndarray:
            if _member_name(content := archive.read(member)) != member:
                raise ValueError(f"{member} was altered")
            return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)

        return msgspec.convert(document["record"], self.record, dec_hook=load)


def _member_name(content: bytes) -> str:
    """Naming an array by its content stores equal ones once, and shows any change."""
    return f"arrays/{hashlib.sha256(content).hexdigest()[:16]}.npy"


# What zipfile, json, numpy and msgspec raise on bytes that are not what they claim to be.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.ValidationError,
    OSError,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    RuntimeError,
    MemoryError,
)
