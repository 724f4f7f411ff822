"""Text files as grids of cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from mosvm_core.datasets import limits
from mosvm_core.datasets.tables.layout import HEAD_ROWS, Grid, grid_of_rows
from mosvm_core.errors import InputError
from mosvm_core.wording import quoted

# In order of preference: a file with semicolons and decimal commas splits evenly on either.
_SEPARATORS = ("\t", ";", "|", ",")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a]")


def read_bytes(path: Path) -> bytes:
    """A file's bytes, uncompressed if its name ends in .gz."""
    limits.check_bytes(path.stat().st_size, limits.MAX_FILE_BYTES, "it")
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with path.open("rb") as file, pa.input_stream(file, compression="gzip") as stream:
        data = stream.read(limits.MAX_FILE_BYTES + 1)
    limits.check_bytes(len(data), limits.MAX_FILE_BYTES, "uncompressed, it")
    return data


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    from bs4.dammit import UnicodeDammit

    asked = [encoding] if encoding else []
    decoded = UnicodeDammit(data, known_definite_encodings=asked, user_encodings=["utf-8", "windows-1252"])
    if encoding and decoded.original_encoding != decoded.find_codec(encoding):
        raise InputError(f"it is not text in {quoted(encoding)}. Check --encoding, or save it as UTF-8.")
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def find_separator(lines: list[str]) -> str:
    """The one that gives the most lines the same number of cells; a space if none does."""

    lines = [re.sub('"[^"]*"', "x", line) for line in lines]

    def even_lines(separator: str) -> int:
        counts = (len(line.split()) - 1 if separator == " " else line.count(separator) for line in lines)
        return max(Counter(count for count in counts if count > 0).values(), default=0)

    best = max(_SEPARATORS, key=even_lines)
    return best if 2 * even_lines(best) >= min(even_lines(" "), sum(map(bool, lines))) else " "


def read_delimited(data: bytes, encoding: str | None) -> Grid:
    text, encoding = decode(data, encoding)
    if text.lstrip()[:1] in ("<", "{") and text.rstrip()[-1:] in (">", "}"):
        raise InputError("it holds HTML, XML or JSON, not a table. Save it as CSV or xlsx.")
    if len(_BINARY.findall(text, 0, 4096)) > 2 + min(len(text), 4096) / 20:
        raise InputError("it is not text. Save it as CSV, xlsx or Parquet, or name its --encoding.")
    head = re.split(r"\r\n?|\n", text[: 2**22], maxsplit=HEAD_ROWS)[:HEAD_ROWS]
    separator = find_separator(head)
    note = f"The text was read as {encoding}. If letters look wrong, name another with --encoding."
    notes = () if encoding.startswith("utf") else (note,)
    columns = _even_columns(text, head, separator)
    if columns is not None:
        limits.check_shape(len(columns[0]) - 1, len(columns))
        return Grid(columns, notes)
    rows = _uneven_rows(text, separator)
    return grid_of_rows(rows, notes, lengths=[len(row) for row in rows])


def _even_columns(text: str, head: list[str], separator: str) -> list[pa.Array] | None:
    """The fast way, for a file whose rows are all as long and whose quotes are regular."""
    if separator == " " or ('"' in text and (text.count('"') % 2 or f'{separator} "' in text)):
        return None
    width = re.sub('"[^"]*"', "", head[0]).count(separator) + 1
    limits.check_shape(0, width)
    names = [str(place) for place in range(width)]
    block_bytes = min(max(2**18, 4000 * width), 2**26)  # small blocks stay in the processor's cache
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(text.encode()),
            pa.csv.ReadOptions(column_names=names, block_size=block_bytes, use_threads=False),
            pa.csv.ParseOptions(
                delimiter=separator, newlines_in_values='"' in text, ignore_empty_lines=False
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return [column.combine_chunks() for column in table.columns]


def _uneven_rows(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text, newline=None)
    trimmed = (line.strip(" \n") + "\n" for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    try:
        rows.extend(islice(reader, limits.MAX_ROWS + 2))
    except csv.Error as error:
        raise InputError(
            f"row {len(rows) + 1} has a quotation mark that is not closed, or text after a closing one. "
            "Correct that row."
        ) from error
    return rows
