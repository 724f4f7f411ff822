"""Text as a grid of cells, for tables and series files alike."""

import re
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mosvm_core.datasets import limits
from mosvm_core.datasets.tables.grid import CellGrid
from mosvm_core.errors import InputError
from mosvm_core.wording import quoted

# In order of preference: a file with semicolons and decimal commas splits evenly on either.
_SEPARATORS = ("\t", ";", "|", ",")
_VOTING_LINES = 80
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

    `csv.Sniffer` gives up below a title, and takes decimal commas for separators.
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
    separator, has_quotes = find_separator(text), '"' in text
    text = text.replace(_ROW_END, " ").replace(_UNUSED, " ").removesuffix("\n") + "\n"
    edge = re.escape(separator) + "\n"
    if separator != " " and ' "' in text:  # Arrow takes a quotation mark after a space for text
        text = re.sub(f'([{edge}]) +"(?!"[^{edge}])', r'\1"', text.lstrip(" "))
    for cell in re.finditer(f'"(?<![^{edge}]")((?:[^"]++|"")*+)(?:(" *)(?=[{edge}])|"?)', text):
        if "\n" in cell[1] and not cell[2]:  # Arrow would join the rows up to the next mark
            row = text.count("\n", 0, cell.start()) + 1
            raise InputError(
                f"row {row} has a quotation mark that is not closed, or text after a closing one. "
                "Correct that row."
            )
    row_end = f"\n{_ROW_END}\n"
    data = text.replace("\n", row_end).replace(separator, "\n").encode()
    cells = pa.csv.read_csv(
        pa.BufferReader(data),
        pa.csv.ReadOptions(column_names=["cell"], block_size=len(data), use_threads=False),
        pa.csv.ParseOptions(
            delimiter=_UNUSED, newlines_in_values=has_quotes, ignore_empty_lines=separator == " "
        ),
        pa.csv.ConvertOptions(
            column_types={"cell": pa.string()}, null_values=[_ROW_END], strings_can_be_null=True
        ),
    )["cell"].combine_chunks()
    if has_quotes:  # what was quoted is put back
        cells = pc.replace_substring(pc.replace_substring(cells, row_end, " "), "\n", separator)
    return CellGrid(cells)
