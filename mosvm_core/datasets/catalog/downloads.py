"""Downloads that show progress, can be cancelled, and reach the cache only when whole and checked."""

import errno
import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from urllib.parse import urlsplit

from mosvm_core.datasets.files.disk import bytes_used, cannot_save
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, silent
from mosvm_core.storage import cache_folder

Fetch = Callable[[Path], Iterator[None]]
"""Fills a folder and checks what came, pausing between files. Raises if anything is wrong."""

_TIMEOUT = (5, 30)  # seconds to connect, and between bytes
_NO_ROOM = tuple(map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)))
_LOCKS: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def is_downloaded(name: str) -> bool:
    return (cache_folder("downloads") / name).is_dir()


def download(name: str, title: str, fetch: Fetch, progress: Progress = silent, megabytes: float = 10) -> Path:
    """The cache's folder for `name`, fetched first if it is not there.

    nilearn's fetchers can neither report nor be stopped, so `fetch` runs in a thread while this one
    watches the folder grow.
    """
    folder = cache_folder("downloads") / name
    if folder.is_dir():
        return folder
    draft = folder.with_name(f"{name}.unfinished")
    outcome: Future[None] = Future()
    abandoned = threading.Event()

    def work() -> None:
        try:
            with _LOCKS[name]:
                _fill(folder, draft, fetch, title, abandoned)
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    progress(0, f"Downloading {title}")
    threading.Thread(target=work, daemon=True, name=f"download {name}").start()
    try:
        while not wait([outcome], timeout=0.25).done:
            done = bytes_used(draft) / 1e6
            progress(min(done / megabytes, 0.99), f"Downloading {title}: {done:,.1f} MB")
    finally:
        abandoned.set()
    outcome.result()
    return folder


def fetch_checked(url: str, sha256: str, path: Path) -> None:
    """Download one file whose content is fixed, unless it is already there."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT, chunk_size=65536)
    try:
        pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent, downloader=downloader)
    except ValueError as error:
        raise ValueError(f"{path.name} does not have its published checksum") from error


def _fill(folder: Path, draft: Path, fetch: Fetch, title: str, abandoned: threading.Event) -> None:
    import requests

    if folder.is_dir() or abandoned.is_set():
        return
    try:
        draft.mkdir(mode=0o700, exist_ok=True)
        for _ in fetch(draft):
            if abandoned.is_set():
                return
        draft.rename(folder)
    except requests.RequestException as error:  # whole files stay in the draft, so the next try resumes
        host = urlsplit(str(error.request.url)).hostname if error.request else "the server"
        if error.response is not None:
            why = f"{host} answered {error.response.status_code} {error.response.reason}. Try again later."
        elif isinstance(error, requests.exceptions.SSLError):
            why = f"the certificate of {host} is not trusted. Check your proxy's settings."
        elif isinstance(error, requests.ConnectionError | requests.Timeout):
            why = f"{host} cannot be reached. Check the connection, or choose data that works offline."
        else:
            why = "the connection broke. Try again: finished files are kept."
        raise InputError(f"Cannot download {title}: {why}") from error
    except Exception as error:  # parsers fail in many ways on a proxy's page sent in place of data
        shutil.rmtree(draft, ignore_errors=True)
        if reason := _disk_trouble(error):
            raise InputError(cannot_save(title, reason)) from error
        detail = " ".join(str(error).split())[:160].rstrip(".")
        raise InputError(
            f"Cannot download {title}: what arrived is damaged or is something else ({detail}). "
            "It was thrown away. Try again."
        ) from error


def _disk_trouble(error: Exception) -> str | None:
    """Why a write failed, if one did. Of a failure while unpacking, nilearn passes on only the words."""
    if isinstance(error, OSError) and error.errno:
        return error.strerror
    return next((reason for reason in _NO_ROOM if reason in str(error)), None)
