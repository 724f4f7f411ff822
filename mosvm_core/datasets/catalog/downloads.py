"""Downloads that show progress, can be cancelled, and reach the cache only when whole and checked."""

import errno
import os
import shutil
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from mosvm_core.datasets.files.disk import bytes_used, cannot_save
from mosvm_core.errors import InputError
from mosvm_core.progress import Progress, silent
from mosvm_core.storage import cache_folder, locked

if TYPE_CHECKING:
    from requests import RequestException

Fetch = Callable[[Path], Iterator[list[Path]]]
"""Fills a folder part by part, passing over what is there, and raises if a part is bad.

Before each part it yields the files and folders to throw away in that case.
"""

_TIMEOUT = (5, 30)  # seconds to connect, and between bytes
_NO_ROOM = tuple(map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)))
_BUSY = (429, *range(500, 600))
_RETRY_SECONDS = (1, 4, 15)  # before each further try of one part, after such an answer
_LONGEST_WAIT = 60  # seconds, whatever the server asks for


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
            with locked(draft):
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
    """Whole files stay in the draft, so the next try resumes."""
    from requests import RequestException

    _trust_own_certificates()
    try:
        _fetch_patiently(folder, draft, fetch, abandoned)
    except RequestException as error:
        raise InputError(f"Cannot download {title}: {_network_trouble(error)}") from error
    except Exception as error:  # parsers fail in many ways on a proxy's page sent in place of data
        if reason := _disk_trouble(error):
            raise InputError(cannot_save(title, reason)) from error
        detail = " ".join(str(error).split())[:160].rstrip(".")
        raise InputError(
            f"Cannot download {title}: what arrived is damaged or is something else ({detail}). "
            "That part was thrown away. Try again."
        ) from error


def _fetch_patiently(folder: Path, draft: Path, fetch: Fetch, abandoned: threading.Event) -> None:
    """nilearn's fetchers take no session, so they are retried from here."""
    from requests import RequestException

    refusals: Counter[int] = Counter()
    while not (folder.is_dir() or abandoned.is_set()):
        place, part = 0, [draft]
        try:
            draft.mkdir(mode=0o700, exist_ok=True)
            for place, part in enumerate(fetch(draft)):  # noqa: B007  (the handlers use them)
                if abandoned.is_set():
                    return
            draft.rename(folder)
        except RequestException as error:
            answer = error.response
            if answer is None or answer.status_code not in _BUSY or refusals[place] == len(_RETRY_SECONDS):
                raise
            asked = answer.headers.get("Retry-After", "")
            seconds = int(asked) if asked.isdecimal() else _RETRY_SECONDS[refusals[place]]
            refusals[place] += 1
            abandoned.wait(min(seconds, _LONGEST_WAIT))
        except Exception as error:
            for path in [draft] if _disk_trouble(error) else part:
                shutil.rmtree(path, ignore_errors=True)
                path.unlink(missing_ok=True)
            raise


def _trust_own_certificates() -> None:
    """nilearn sends prepared requests, for which Requests does not look in the environment."""
    from requests import adapters, utils

    bundle = (
        os.environ.get("REQUESTS_CA_BUNDLE")
        or os.environ.get("CURL_CA_BUNDLE")
        or utils.DEFAULT_CA_BUNDLE_PATH
    )
    if not os.path.exists(bundle):
        raise InputError(f"The certificates {bundle} do not exist. Check REQUESTS_CA_BUNDLE.")
    adapters.DEFAULT_CA_BUNDLE_PATH = bundle


def _network_trouble(error: "RequestException") -> str:
    import requests

    host = urlsplit(str(error.request.url)).hostname if error.request else "the server"
    if error.response is not None:
        return f"{host} answered {error.response.status_code} {error.response.reason}. Try again later."
    if isinstance(error, requests.exceptions.SSLError):
        return f"the certificate of {host} is not trusted. Set REQUESTS_CA_BUNDLE to your proxy's own."
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return f"{host} cannot be reached. Check the connection, or choose data that works offline."
    return "the connection broke. Try again: finished files are kept."


def _disk_trouble(error: Exception) -> str | None:
    """Why a write failed, if one did. Of a failure while unpacking, nilearn passes on only the words."""
    if isinstance(error, OSError) and error.errno:
        return error.strerror
    return next((reason for reason in _NO_ROOM if reason in str(error)), None)
