"""What to read and how: the data reference that a study keeps."""

from dataclasses import dataclass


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
