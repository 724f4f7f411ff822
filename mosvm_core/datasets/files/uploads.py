"""Zips and uploads, laid out as private folders."""

import hashlib
import os
import re
import secrets
import shutil
import stat
import time
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO

from mosvm_core.datasets import limits
from mosvm_core.datasets.files.disk import bytes_used, new_folder
from mosvm_core.datasets.files.folders import is_clutter
from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, silent
from mosvm_core.storage import cache_folder, data_folder
from mosvm_core.wording import quoted

_KEPT_UNPACKED_SECONDS = 7 * 24 * 3600
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError, OverflowError


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def keep_upload(files: Sequence[tuple[str, BinaryIO]], progress: Progress = silent) -> Path:
    """Save files, with zips unpacked, under a name no one can guess. Returns the file or their folder."""
    limits.check_bytes(sum(file.seek(0, 2) for _, file in files), limits.MAX_UPLOAD_BYTES, "The upload")
    _check_quota(data_folder("uploads"))
    home = data_folder("uploads") / secrets.token_hex(16)
    name = _safe_path(files[0][0], "The upload").stem if len(files) == 1 and is_zip(files[0][0]) else "upload"
    with new_folder(home, "the upload") as draft:
        folder, room = draft / name, limits.MAX_UNPACKED_BYTES
        folder.mkdir()
        for given, file in files:
            file.seek(0)
            if is_zip(given):
                room -= _unpack(file, given, folder, room, progress)
            else:
                _write(file, folder / _safe_path(given, "The upload"))
    return _innermost(home / name)


def _check_quota(root: Path) -> None:
    """Saved studies point into the folder, so a full one refuses more and deletes nothing."""
    if bytes_used(root) >= limits.MAX_KEPT_BYTES:
        raise InputError(
            f"Earlier uploads fill the limit of {limits.size_in_words(limits.MAX_KEPT_BYTES)}. Whoever runs "
            "this server can delete old studies, or old folders from 'uploads' in mosvm's data folder."
        )


def unpacked(path: Path, progress: Progress = silent) -> Path:
    """A zip's content as a folder, or its only file. It is unpacked once, and deleted after a week unused."""
    root = cache_folder("unpacked")
    try:
        with path.open("rb") as file:
            home = root / digest(path.name, hashlib.file_digest(file, "sha256").hexdigest())
            with suppress(FileNotFoundError):
                os.utime(home)
            _drop_unused(root)  # first, to make room
            if not home.is_dir():
                with new_folder(home, f"the files of {path.name}") as draft:
                    (draft / path.stem).mkdir()
                    _unpack(file, path.name, draft / path.stem, limits.MAX_UNPACKED_BYTES, progress)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the file.") from error
    return _innermost(home / path.stem)


def _drop_unused(root: Path) -> None:
    for folder in list(root.iterdir()):
        with suppress(OSError):  # another process is tidying too
            if time.time() - folder.stat().st_mtime > _KEPT_UNPACKED_SECONDS:
                # Renamed first, or a folder left half deleted would pass for a whole one.
                shutil.rmtree(folder.rename(root / f".old-{secrets.token_hex(8)}"))


def _innermost(folder: Path) -> Path:
    """Past the folders that only wrap another."""
    while folder.is_dir() and len(inside := list(folder.iterdir())) == 1:
        if inside[0].name.startswith("sub-") and inside[0].is_dir():
            break
        folder = inside[0]
    return folder


def _safe_path(name: str, source: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if (
        path.is_absolute()
        or not path.parts
        or any(not part.strip(". ") or re.search("[:\0]", part) for part in path.parts)
    ):
        raise InputError(
            f"{source} holds {quoted(name)}, which would land outside its folder, so nothing was unpacked. "
            "Zip the folder again from inside it."
        )
    if len(path.parts) > 50 or max(len(part.encode(errors="replace")) for part in path.parts) > 255:
        raise InputError(f"{source} holds {quoted(name)}, whose name is too long. Rename it.")
    return path


def _write(content: IO[bytes], path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError(
            f"Two files are named {quoted(path.name)}. Zip them in their own folders."
        ) from error


def _unpack(file: BinaryIO, name: str, folder: Path, room: int, progress: Progress) -> int:
    """Returns the bytes written. zipfile stops at each member's stated size, so their sum is a true bound."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
            if len(members) > limits.MAX_FILES:
                raise InputError(f"{name} is past the limit of {limits.MAX_FILES:,} files. Use a part of it.")
            paths = [_safe_path(member.filename, name) for member in members]
            total = sum(member.file_size for member in members)
            limits.check_bytes(
                limits.MAX_UNPACKED_BYTES - room + total, limits.MAX_UNPACKED_BYTES, f"Unpacked, {name}"
            )
            wanted = [
                (member, path)
                for member, path in zip(members, paths, strict=True)
                if not any(map(is_clutter, path.parts))
            ]
            if not wanted:
                raise InputError(f"{name} holds no files. Zip the folder again.")
            for done, (member, path) in enumerate(wanted):
                _check_member(member, name)
                progress(done / len(wanted), f"Unpacking file {done + 1:,} of {len(wanted):,}")
                with archive.open(member) as content:
                    _write(content, folder / path)
    except InputError:
        raise
    except (*_DAMAGE, ValueError) as error:
        raise InputError(
            f"{name} is empty, damaged or no zip file ({error}). Zip the folder again."
        ) from error
    return total


def _check_member(member: zipfile.ZipInfo, name: str) -> None:
    if stat.S_ISLNK(member.external_attr >> 16):
        raise InputError(f"{name} holds a link, {quoted(member.filename)}. Zip the files themselves.")
    if member.flag_bits & 1:
        raise InputError(f"{name} has a password. Unpack it yourself, and name the folder.")
    # bzip2 and LZMA are unpacked without a bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.header_offset < 0:
        raise InputError(
            f"{name} is damaged, or compressed in an unusual way. Zip it with the default method."
        )
