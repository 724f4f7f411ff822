"""A visitor's study in the data folder: saved after every change, and not lost when the disk is full."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property

from mosvm_core.errors import MosvmError
from mosvm_core.storage import cause_of
from mosvm_core.study.record import Study
from mosvm_core.study.saving import shelf
from mosvm_core.study.saving.store import StudyFile

CLOSED = (
    "The test rows stay closed until a look at them can be recorded. "
    "Free some space, or set MOSVM_CACHE to a folder that you can write to."
)

_saver = ThreadPoolExecutor(1, "save")  # one thread, so that an older state never overwrites a newer
_stranded: dict[str, Study] = {}  # what could not be saved outlives its keeper
_deleted: set[str] = set()


class Keeper:
    def __init__(self, token: str) -> None:
        self._token = token
        self._unrestored = self._unsaved = ""
        self._saved: Study | None = None
        self.study = _stranded.get(token) or self._restore()

    @property
    def trouble(self) -> str:
        """Why the study could not be saved or restored."""
        return self._unsaved or self._unrestored

    @property
    def deleted(self) -> bool:
        return self._token in _deleted

    def keep(self, study: Study | None) -> None:
        """Take the study now, and save it in the background."""
        self.study = study
        _saver.submit(self._save)

    def keep_if_saved(self, study: Study) -> bool:
        """Take the study only once it is on disk."""

        def save_first() -> bool:
            if written := self._write(study):
                self.study = study
            return written

        return _saver.submit(save_first).result()

    def flush(self) -> None:
        """Wait until the study is on disk, or has failed to get there."""
        _saver.submit(self._save).result()

    def catch_up(self) -> None:
        """Try a failed save again, and take in what a command or another server has saved in the file."""
        if self._unsaved or self._token in _stranded:
            self.flush()
        elif self._saved and self._file.changed_elsewhere:
            _saver.submit(self._reload).result()

    def delete(self) -> None:
        """Delete the file and its uploads, and never save it again."""
        self.flush()  # so that the file names the latest uploads
        _deleted.add(self._token)
        _saver.submit(shelf.delete, self._token).result()
        _stranded.pop(self._token, None)
        self.study = None

    @cached_property
    def _file(self) -> StudyFile:
        return StudyFile(shelf.token_path(self._token), force=True)

    def _restore(self) -> Study | None:
        try:
            path = shelf.token_path(self._token)
        except MosvmError:
            return None  # the first save says so, and a later one that works takes it back
        try:
            self._saved = self._file.load() if path.exists() else None
        except MosvmError as error:
            kept = path.replace(path.with_suffix(".unreadable"))
            self._unrestored = f"{error} It was kept as {kept.name}, and a new study was started."
        return self._saved

    def _reload(self) -> None:
        self._save()  # which merges, so the file then has the work of both
        if not self._unsaved and self._file.changed_elsewhere:
            with suppress(MosvmError):  # the next save replaces a file that is missing or damaged
                self.study = self._saved = self._file.load()

    def _save(self) -> None:
        study = self.study
        if study and (self._unsaved or study is not self._saved) and not (self._write(study) or self.deleted):
            _stranded[self._token] = study

    def _write(self, study: Study) -> bool:
        if self.deleted:
            return False
        try:
            self._file.save(study)
        except MosvmError as error:
            cause = cause_of(error)
            self._unsaved = (
                f"The study cannot be saved in the data folder ({cause}), so your latest work is only in "
                f"memory. Download it under Save or open. {CLOSED}"
            )
            return False
        self._saved, self._unsaved = study, ""
        _stranded.pop(self._token, None)
        return True
