"""What to read and how: the data reference that a study keeps."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class DataSpec:
    """A catalog name, a table or a folder, with the options that shape what is read.

    Empty options are worked out from the data where that is unambiguous.
    """

    source: str
    participants: str | None = None
    label: str | None = None
    positive: tuple[str, ...] = ()
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()
    ignore: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()
    group: str | None = None

    # Tables, the participants table included.
    id_column: str | None = None
    sheet: str | None = None
    header: int | None = None  # the row that names the columns, counted from 1; 0 for none
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    missing: tuple[str, ...] = ()  # further spellings of a missing value
    categorical: tuple[str, ...] = ()  # columns to read as categories whatever they hold

    # Region series.
    files: str | None = None  # a pattern such as "*_aal.1D"
    time_axis: Literal["rows", "columns"] | None = None
    regions: str | None = None  # "all", or numbers from 1 such as "1-90,95"

    # Images. `atlas` and `drop_volumes` apply to region series too.
    atlas: str | None = None  # a name or a file
    drop_volumes: int = 0
    confounds: tuple[str, ...] = ()
    band_pass: tuple[float, float] | None = None  # Hz
    smoothing: float | None = None  # FWHM in millimetres
    repetition_time: float | None = None  # seconds
    mask: str | None = None
