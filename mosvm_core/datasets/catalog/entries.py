"""The named data sets, as declared in data/catalog.toml."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import msgspec

from mosvm_core.datasets.catalog.adhd200 import own_copy
from mosvm_core.datasets.catalog.downloads import is_downloaded
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.errors import InputError
from mosvm_core.storage import DATA_ROOT
from mosvm_core.wording import listed, quoted


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    summary: str
    access: Literal["offline", "download", "own copy"]
    credit: str
    licence: str
    label: str
    positive: tuple[str, ...]
    classes: tuple[str, str] | None = None
    pixels: bool = False  # no column is a code or a give-away, so none is audited
    images: bool = False  # NIfTI, and not region series
    megabytes: float = 0
    url: str = ""
    sha256: str = ""
    sites: tuple[str, ...] = ()  # of the ADHD-200 release

    @property
    def size(self) -> str:
        """Of the download; empty where there is none."""
        if self.megabytes >= 1000:
            return f"about {self.megabytes / 1000:g} GB"
        if self.megabytes >= 1:
            return f"about {self.megabytes:.0f} MB"
        return "under 1 MB" if self.megabytes else ""

    @property
    def ready(self) -> bool:
        """Whether it loads with no download and no further step."""
        if self.access == "own copy":
            return own_copy() is not None
        return self.access == "offline" or is_downloaded(self.name)

    @property
    def status(self) -> str:
        if self.access == "own copy":
            return "your copy" if self.ready else "needs your copy"
        if self.access == "download":
            return "downloaded" if self.ready else f"download, {self.size}"
        return "built in"


@cache
def entries() -> tuple[Entry, ...]:
    declared = tomllib.loads((DATA_ROOT / "catalog.toml").read_text("utf-8"))
    return msgspec.convert(declared["entry"], tuple[Entry, ...])


def is_entry(source: str) -> bool:
    return any(entry.name == source for entry in entries())


def find_entry(name: str) -> Entry:
    known = {entry.name: entry for entry in entries()}
    if name not in known:
        raise InputError(f"{quoted(name)} is not in the catalog, which has {listed(known, len(known))}.")
    return known[name]


def with_defaults(spec: DataSpec) -> DataSpec:
    """With the entry's own label and cases, unless others are named."""
    entry = find_entry(spec.source)
    if (spec.label or entry.label).casefold() != entry.label.casefold():
        return spec
    return replace(spec, label=entry.label, positive=spec.positive or entry.positive)
