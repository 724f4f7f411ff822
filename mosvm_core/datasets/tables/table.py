"""A file as a table of named columns, each of floats or of text."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mosvm_core.datasets import limits
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.datasets.tables.cells import NUMBER, clean_text, match_key
from mosvm_core.datasets.tables.columns import matching_column, named_like_id
from mosvm_core.datasets.tables.delimited import read_bytes, read_delimited
from mosvm_core.datasets.tables.layout import Grid, find_layout
from mosvm_core.datasets.tables.numbers import Spellings, plain_numbers, plain_words, shows_decimal_point
from mosvm_core.errors import InputError
from mosvm_core.wording import listed

_OTHER_PROGRAMS = {
    ".sav",
    ".dta",
    ".rds",
    ".rdata",
    ".sas7bdat",
    ".pkl",
    ".pickle",
    ".h5",
    ".pdf",
    ".numbers",
}
MISSING_CODES = (-999, -9999, -99999)
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPOILT_AS_NUMBER = r"^\s*(0[0-9]+|[0-9]{16,}|[0-9]+[eE][0-9]+|[0-9]+\.[0-9]*[1-9]0+)\s*$"


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # indexed by the file's own row numbers
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()


def read_table(path: Path, spec: DataSpec) -> Table:
    """Read text, a workbook or Parquet. The content decides which, since names often mislead."""
    try:
        if path.suffix.lower() in _OTHER_PROGRAMS:
            raise InputError(f"mosvm does not read {path.suffix} files. Save it as CSV, xlsx or Parquet.")
        data = read_bytes(path)
        if not data or data.isspace():
            raise InputError("it is empty. Export it again.")
        if data.startswith(b"PAR1"):
            return _read_parquet(data, spec)
        if data.startswith(_WORKBOOK_STARTS):
            from mosvm_core.datasets.tables.workbooks import read_workbook

            grid, sheets = read_workbook(data, spec)
            return replace(_table_of_grid(grid, spec), sheets=sheets)
        return _table_of_grid(read_delimited(data, spec.encoding), spec)
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {error.strerror or error}. Check the file.") from error
    except InputError as error:
        raise InputError(f"Cannot read {path.name}: {error}") from error


def _table_of_grid(grid: Grid, spec: DataSpec) -> Table:
    layout = find_layout(grid, spec)
    first, last = layout.rows[0], layout.rows[-1]
    unbroken = last - first + 1 == len(layout.rows)
    columns = [cells[first : last + 1] if unbroken else cells.take(layout.rows) for cells in grid.columns]
    table = _typed_table(layout.names, columns, layout.rows + 1, spec)
    return Table(
        table.frame,
        grid.notes + layout.notes + table.notes,
        grid.warnings + layout.warnings + table.warnings,
    )


def _read_parquet(data: bytes, spec: DataSpec) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        stored = file.read(use_threads=False)
        stored.validate(full=True)
        names = [clean_text(name) for name in stored.column_names]
        if nested := [
            name for name, kind in zip(names, stored.schema.types, strict=True) if pa.types.is_nested(kind)
        ]:
            raise InputError(f"{listed(nested)} holds lists or records. Give each value a column of its own.")
        # Floats keep every bit. Integers go through text, which keeps long IDs whole.
        columns = [
            column.cast(pa.float64()).to_numpy().copy()
            if pa.types.is_floating(column.type)
            else column.cast(pa.string()).fill_null("").combine_chunks()
            for column in stored.columns
        ]
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError("it is a damaged or unfinished Parquet file. Export it again.") from error
    if not stored.num_rows or not columns:
        raise InputError("it has no rows of data. Export it again.")
    names = ["index" if name.startswith("__index_level_") else name for name in names]
    return _typed_table(names, columns, np.arange(1, stored.num_rows + 1), spec)


def _unique_names(given: list[str]) -> tuple[list[str], list[str]]:
    """A name for every column, and the names that were given more than once."""
    given = ["" if re.fullmatch(r"Unnamed: [0-9]+", name) else name for name in given]
    names = [name or f"column {place}" for place, name in enumerate(given, 1)]
    if any(given) and not given[0]:
        names[0] = "index"  # as pandas and R write their row names
    taken, seen = set(names), Counter[str]()
    for place, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            number = seen[name]
            while f"{name} ({number})" in taken:
                number += 1
            names[place] = f"{name} ({number})"
            taken.add(names[place])
    return names, [name for name, count in seen.items() if count > 1]


def _typed_table(given: list[str], cells: list[Any], rows: np.ndarray, spec: DataSpec) -> Table:
    names, repeated = _unique_names(given)
    raw = dict(zip(names, cells, strict=True))
    gaps = frozenset(map(match_key, spec.missing))
    named_id = spec.id_column and matching_column(names, spec.id_column)
    ids = {name for name in names if name == named_id or named_like_id(name)}
    columns: dict[str, Any] = {}
    verbatim = set()
    for name, column in raw.items():
        if isinstance(column, np.ndarray):
            columns[name] = column
        elif (
            name in ids
            and pc.any(pc.match_substring_regex(column, _SPOILT_AS_NUMBER)).as_py()
            and name != "column 1"
        ):
            columns[name] = Spellings(column, frozenset())
            verbatim.add(name)
        else:
            plain: Any = plain_numbers(column)
            plain = plain_words(column) if plain is None and not gaps else plain
            columns[name] = Spellings(column, gaps) if plain is None else plain

    mark, notes = _decimal_mark(columns, raw, spec)
    if repeated:
        notes += (f"Repeated column names are numbered, as in '{repeated[0]} (2)': {listed(repeated)}.",)
    coded = []
    codes = [float(code) for code in gaps if NUMBER.fullmatch(code)]
    for (name, column), header in zip(list(columns.items()), given, strict=True):
        if isinstance(column, Spellings):
            column = columns[name] = column.column(name, mark, name in verbatim)
        if isinstance(column, np.ndarray) and name not in ids:
            if codes:
                column[np.isin(column, codes)] = np.nan
            if _blank_missing_codes(column):
                coded.append(name)
        if not header and pd.isna(column).all():
            del columns[name]
    if not columns:
        raise InputError("it holds no values. Export it again.")
    warnings = (f"The code -999 (or -9999) is read as a missing value in {listed(coded)}.",) * bool(coded)
    frame = pd.DataFrame(columns, index=pd.Index(rows, name="row"))
    if _ends_in_sums([column for name, column in columns.items() if name not in ids]):
        frame, notes = frame.iloc[:-1], (*notes, f"Row {rows[-1]} holds the columns' sums, and is skipped.")
    return Table(frame, notes, warnings)


def _ends_in_sums(columns: list[Any]) -> bool:
    """A row of totals that has no word to say so."""
    ended = [column for column in columns[:50] if isinstance(column, np.ndarray) and np.isfinite(column[-1])]
    if len(ended) < 2 or len(ended[0]) < 6:
        return False
    with np.errstate(invalid="ignore", over="ignore"):
        sums = all(np.isclose(np.nansum(column[:-1]), column[-1], 1e-3, 0.01) for column in ended)
    return sums and any((np.abs(column[:-1]) > 0).sum() > 3 and abs(column[-1]) > 1 for column in ended)


def _decimal_mark(
    columns: dict[str, Any], raw: dict[str, Any], spec: DataSpec
) -> tuple[str | None, tuple[str, ...]]:
    """The mark that settles numbers such as 1.234. If it is a comma, plain columns are reopened."""
    spelled = [column for column in columns.values() if isinstance(column, Spellings) and column.numeric]
    if not spelled and spec.decimal != ",":
        return spec.decimal, ()
    plain = [
        name for name, column in columns.items() if isinstance(column, np.ndarray) and column is not raw[name]
    ]
    pointed = {name for name in plain if shows_decimal_point(raw[name])}
    marks = {mark for column in spelled for mark in column.marks} | ({"."} if pointed else set())
    mark: str | None = spec.decimal
    mark = mark or (next(iter(marks)) if len(marks) == 1 else None)
    if mark == ",":
        for name in set(plain) - pointed:
            if pc.any(pc.match_substring(raw[name], ".")).as_py():
                columns[name] = Spellings(raw[name], frozenset())
    return mark, ("Numbers have a decimal comma.",) * ("," in marks or mark == ",")


def _blank_missing_codes(column: np.ndarray) -> bool:
    """-999 is a gap, except among values near it, such as the Hounsfield units of air."""
    low = column < -500
    if not low.any():
        return False
    coded = np.isin(column, MISSING_CODES)
    if (low & ~coded).any():
        return False
    column[coded] = np.nan
    return True
