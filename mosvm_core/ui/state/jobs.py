"""Work that runs beside the page, so that it outlives reruns, page changes and a refresh."""

import logging
import threading
import time
from collections.abc import Callable
from typing import ClassVar

from mosvm_core.errors import Cancelled, MosvmError


class Job:
    """A thread with progress and cancel. Its results go to its Workspace."""

    unended: ClassVar[set["Job"]] = set()  # cancelled ones too, until they notice

    def __init__(self, title: str, work: "Callable[[Job], None]", key: object = None) -> None:
        self.title = title
        self.key = key  # what it was asked to work on
        self.fraction = 0.0
        self.step = ""
        self.version = 0  # goes up whenever the page has something new to draw
        self.error = ""
        self.cancelled = False
        self._began = time.monotonic()
        self._ended = threading.Event()
        self.unended.add(self)
        threading.Thread(target=self._run, args=(work,), name=title, daemon=True).start()

    @property
    def running(self) -> bool:
        return not (self._ended.is_set() or self.cancelled)

    @property
    def age(self) -> float:
        return time.monotonic() - self._began

    def progress(self, fraction: float, step: str) -> None:
        """The `Progress` callback to hand to the library."""
        if self.cancelled:
            raise Cancelled
        self.fraction, self.step = min(max(fraction, 0.0), 1.0), step

    def cancel(self) -> None:
        self.cancelled = True

    def wait(self, seconds: float | None = None) -> bool:
        return self._ended.wait(seconds)

    def _run(self, work: "Callable[[Job], None]") -> None:
        try:
            work(self)
        except Cancelled:
            self.cancelled = True
        except MosvmError as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger("mosvm").exception("%s failed", self.title)
            self.error = f"{self.title} failed unexpectedly ({error!r}). The server's log has the details."
        finally:
            self.unended.discard(self)
            self._ended.set()
