"""Text as a grid of cells, for tables and series files alike."""

import re
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from mosvm_core.datasets import limits
from mosvm_core.datasets.tables.grid import CellGrid
from mosvm_core.errors import InputError
from mosvm_core.wording import quoted

# In order of preference: a file with semicolons and decimal commas splits evenly on either.
_SEPARATORS = ("\t", ";", "|", ",")
_VOTING_LINES = 80
_LONGEST_CELL = 2**20  # bytes: Arrow reads in blocks, and a cell must fit in one
_SPACED_DECIMAL_COMMAS = re.compile(r"(?:.* )?(?:[-+]?[0-9]+,[0-9eE+-]+(?: +|$)){2}")  # 1,5 2,5
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a]")
_ROW_END, _UNUSED = "\x1e", "\x1f"  # ASCII's own separators, which no table holds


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
    """The text with one kind of line break, and the name of its encoding."""
    from bs4.dammit import UnicodeDammit

    asked = [encoding] if encoding else []
    decoded = UnicodeDammit(data, known_definite_encodings=asked, user_encodings=["utf-8", "windows-1252"])
    if encoding and decoded.original_encoding != decoded.find_codec(encoding):
        raise InputError(f"it is not text in {quoted(encoding)}. Check ‹encoding›, or save it as UTF-8.")
    text = (decoded.unicode_markup or "").replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip()[:1] in ("<", "{") and text.rstrip()[-1:] in (">", "}"):
        raise InputError("it holds HTML, XML or JSON, not a table. Save it as CSV or xlsx.")
    if len(_BINARY.findall(text, 0, 4096)) > 2 + min(len(text), 4096) / 20:
        raise InputError("it is not text. Save it as CSV, xlsx or Parquet, or name its ‹encoding›.")
    return text, decoded.original_encoding or "utf-8"


def find_separator(text: str) -> str:
    """The one that gives the most lines the same number of cells; a space if none does.

    Python's own `Sniffer` gives up below a title, and takes decimal commas for separators.
    """
    lines = [re.sub('"[^"]*"', "x", line) for line in text[: 2**22].split("\n")[:_VOTING_LINES]]
    lines = [
        line.replace(",", ".") if _SPACED_DECIMAL_COMMAS.fullmatch(line[-60:]) else line for line in lines
    ]

    def even_lines(separator: str) -> int:
        parted = (line for line in lines if separator in line.strip())
        counts = Counter(len(line.split()) if separator == " " else line.count(separator) for line in parted)
        return max(counts.values(), default=0)

    best = max(_SEPARATORS, key=even_lines)
    return best if 2 * even_lines(best) >= min(even_lines(" "), sum(map(bool, lines))) else " "


def parse_text(text: str) -> CellGrid:
    """Arrow reads only rectangles, so it is given one cell a line, with a null for the end of each row.

    Titles, short rows and runs of spaces then need no other parser, and a wide file is as quick as a long.
    """
    separator = find_separator(text)
    text = text.replace(_ROW_END, " ").replace(_UNUSED, " ").removesuffix("\n") + "\n"
    n_lines = text.count("\n")  # a rough size, before it takes any memory
    limits.check_shape(n_lines - 1, 0 if separator == " " else text.count(separator) // n_lines)
    edge, hides_edge = re.escape(separator) + "\n", False
    if separator != " " and ' "' in text:  # Arrow takes a quotation mark after a space for text
        text = re.sub(f'([{edge}]) +"(?!"[^{edge}])', r'\1"', text.lstrip(" "))
    for cell in re.finditer(f'"(?<![^{edge}]")((?:[^"]++|"")*+)(?:(" *)(?=[{edge}])|"?)', text):
        hides_edge |= separator in cell[1] or "\n" in cell[1]
        if "\n" in cell[1] and not cell[2]:  # Arrow would join the rows up to the next mark
            row = text.count("\n", 0, cell.start()) + 1
            raise InputError(
                f"row {row} has a quotation mark that is not closed, or text after a closing one. Correct it."
            )
    row_end, to_lines = f"\n{_ROW_END}\n", bytes.maketrans(separator.encode(), b"\n")
    lines = pa.BufferReader(text.replace("\n", row_end).encode().translate(to_lines))
    reading = csv.ReadOptions(column_names=["cell"], block_size=_LONGEST_CELL, use_threads=False)
    parsing = csv.ParseOptions(
        delimiter=_UNUSED, newlines_in_values=hides_edge, ignore_empty_lines=separator == " "
    )
    as_text = csv.ConvertOptions(
        column_types={"cell": "string"}, null_values=[_ROW_END], strings_can_be_null=True, check_utf8=False
    )
    try:
        cells = csv.read_csv(lines, reading, parsing, as_text)["cell"].combine_chunks()
    except pa.ArrowException as error:
        raise InputError("it holds more text in one piece than a table can. Check the file.") from error
    if hides_edge:  # what was quoted is put back
        cells = pc.replace_substring(pc.replace_substring(cells, row_end, " "), "\n", separator)
    return CellGrid(cells)
