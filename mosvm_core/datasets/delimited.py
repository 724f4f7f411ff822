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
from mosvm_core.datasets.layout import HEAD_ROWS, Grid, grid_of_rows
from mosvm_core.datasets.wording import quoted
from mosvm_core.errors import InputError

# In order of preference: a file with semicolons and decimal commas splits evenly on either.
_SEPARATORS = ("\t", ";", "|", ",")
_ENCODING_HELP = (
    "Save it as xlsx or as 'CSV UTF-8', or name its --encoding: windows-1252 for Excel's plain CSV in "
    "Western languages, utf-16 for its 'Unicode Text'."
)


def read_bytes(path: Path) -> bytes:
    """A file's bytes, uncompressed if its name ends in .gz."""
    limits.check_bytes(path.stat().st_size, limits.MAX_FILE_BYTES, "it")
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with path.open("rb") as file, pa.input_stream(file, compression="gzip") as stream:
        data = stream.read(limits.MAX_FILE_BYTES + 1)
    limits.check_bytes(len(data), limits.MAX_FILE_BYTES, "uncompressed, it")
    return data


def decode(data: bytes, encoding: str | None) -> str:
    """UTF-8, unless another is named. Bytes do not say which code page they are in, so none is guessed."""
    encoding = encoding or "UTF-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not text in {encoding}. {_ENCODING_HELP}") from error
    except (LookupError, ValueError) as error:
        raise InputError(f"--encoding does not know {quoted(encoding)}. {_ENCODING_HELP}") from error
    if "\0" in text[:4096].rstrip("\0"):
        raise InputError(f"it is not text in {encoding}. {_ENCODING_HELP}")
    return text


def find_separator(lines: list[str]) -> str:
    """The one that gives the most lines the same number of cells; a space if none does."""
    lines = [re.sub('"[^"]*"', "x", line) for line in lines]

    def even_lines(separator: str) -> int:
        counts = (len(line.split()) - 1 if separator == " " else line.count(separator) for line in lines)
        return max(Counter(count for count in counts if count > 0).values(), default=0)

    best = max(_SEPARATORS, key=even_lines)
    return best if 2 * even_lines(best) >= min(even_lines(" "), sum(map(bool, lines))) else " "


def read_delimited(data: bytes, encoding: str | None) -> Grid:
    text = decode(data, encoding)
    if text.lstrip()[:1] in ("<", "{") and text.rstrip()[-1:] in (">", "}"):
        raise InputError("it holds HTML, XML or JSON, not a table. Save it as CSV or xlsx.")
    head = re.split(r"\r\n?|\n", text[: 2**22], maxsplit=HEAD_ROWS)[:HEAD_ROWS]
    separator = find_separator(head)
    columns = _even_columns(text, head, separator)
    if columns is not None:
        limits.check_shape(len(columns[0]) - 1, len(columns))
        return Grid(columns)
    rows = _uneven_rows(text, separator)
    return grid_of_rows(rows, lengths=[len(row) for row in rows])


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
