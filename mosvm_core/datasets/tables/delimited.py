"""Text as a grid of cells, for tables and series files alike."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from mosvm_core.datasets import limits
from mosvm_core.datasets.tables.grid import CellGrid
from mosvm_core.errors import InputError
from mosvm_core.wording import quoted

# In order of preference: a file with semicolons and decimal commas splits evenly on either.
_SEPARATORS = ("\t", ";", "|", ",")
_VOTING_LINES = 80
_SPACED_DECIMAL_COMMAS = re.compile(r"(?:.* )?(?:[-+]?[0-9]+,[0-9eE+-]+(?: +|$)){2}")  # 1,5 2,5
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a]")
_HIDDEN = b"\x7f"  # stands for a separator between quotation marks; cleaning would delete it from any cell


def read_bytes(path: Path) -> bytes:
    """A file's bytes, uncompressed if its name ends in .gz."""
    limits.check_bytes(path.stat().st_size, limits.MAX_FILE_BYTES, "it")
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with path.open("rb") as file, pa.input_stream(file, compression="gzip") as stream:
        data = stream.read(limits.MAX_FILE_BYTES + 1)
    limits.check_bytes(len(data), limits.MAX_FILE_BYTES, "uncompressed, it")
    return data


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text with one kind of line break, and the name of the encoding that it had."""
    if encoding or not data.isascii():
        from bs4.dammit import UnicodeDammit

        asked = [encoding] if encoding else []
        read = UnicodeDammit(data, known_definite_encodings=asked, user_encodings=["utf-8", "windows-1252"])
        if encoding and read.original_encoding != read.find_codec(encoding):
            raise InputError(f"it is not text in {quoted(encoding)}. Check ‹encoding›, or save it as UTF-8.")
        data, encoding = (read.unicode_markup or "").encode(errors="replace"), read.original_encoding
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = data[: 2**14].decode(errors="ignore")[:4096]
    if head.lstrip()[:1] in ("<", "{") and data.rstrip()[-1:] in (b">", b"}"):
        raise InputError("it holds HTML, XML or JSON, not a table. Save it as CSV or xlsx.")
    if len(_BINARY.findall(head)) > 2 + len(head) / 20:
        raise InputError("it is not text. Save it as CSV, xlsx or Parquet, or name its ‹encoding›.")
    return data, encoding or "utf-8"


def find_separator(lines: list[str]) -> str:
    """The one that gives the most lines the same number of cells; a space if none does.

    Python's own `Sniffer` gives up below a title, and takes decimal commas for separators.
    """
    lines = [re.sub('"[^"]*"', "x", line) if '"' in line else line for line in lines]
    lines = [
        line.replace(",", ".") if _SPACED_DECIMAL_COMMAS.fullmatch(line[-60:]) else line for line in lines
    ]

    def even_lines(separator: str) -> int:
        parted = (line for line in lines if separator in line.strip())
        counts = Counter(len(line.split()) if separator == " " else line.count(separator) for line in parted)
        return max(counts.values(), default=0)

    votes = {separator: even_lines(separator) for separator in _SEPARATORS}
    best = max(votes, key=votes.__getitem__)
    return best if 2 * votes[best] >= sum(map(bool, lines)) or 2 * votes[best] >= even_lines(" ") else " "


def parse_text(data: bytes) -> CellGrid:
    """`data` is as `as_utf8` gives it."""
    head = data[: 2**22].decode(errors="ignore").split("\n", _VOTING_LINES)[:_VOTING_LINES]
    separator = find_separator(head).encode()
    return split_cells(_simply_quoted(data, separator) if b'"' in data else data, separator)


def _simply_quoted(data: bytes, separator: bytes) -> bytes:
    """The text with each quoted cell in one piece, from one separator to the next."""
    edge = rb"\x00- " if separator == b" " else re.escape(separator) + b"\n"

    def in_one_piece(cell: re.Match[bytes]) -> bytes:
        if not cell[2]:
            row = cell.string.count(b"\n", 0, cell.start()) + 1
            raise InputError(
                f"row {row} has a quotation mark that is not closed, or text after a closing one. Correct it."
            )
        return b'"%s"' % re.sub(b"[%s]" % edge, _HIDDEN, cell[1].replace(b'""', b'"').replace(b"\n", b" "))

    data = data.replace(_HIDDEN, b"") + b"\n" * (data[-1:] != b"\n")
    if separator != b" " and re.search(b'"(?<= ")', data):
        data = re.sub(b'([%s]) +"(?!"[^%s])' % (edge, edge), rb'\1"', data.lstrip(b" "))
    # A mark that opens a cell, unless the cell holds no mark or separator and so can stay as it is.
    opening = b'"(?<![^%s]")(?![^"%s]*+"[%s])' % (edge, edge, edge)
    return re.sub(opening + b'((?:[^"]++|"")*+)(" *(?=[%s]))?' % edge, in_one_piece, data)


def split_cells(data: bytes, separator: bytes, *, in_runs: bool = False) -> CellGrid:
    """Find where each cell starts and ends, and leave it where it lies.

    Spaces part cells `in_runs`, together with other blanks. The CSV readers of Arrow and NumPy read only
    rectangles, and take about twice as long on wide tables and on series.
    """
    limits.check_bytes(len(data), limits.MAX_FILE_BYTES, "as UTF-8, it")  # so places fit in 32 bits
    data += b"\n" * (data[-1:] != b"\n")
    chars, in_runs = np.frombuffer(data, np.uint8), in_runs or separator == b" "
    parts = chars == ord("\n")
    n_lines = int(np.count_nonzero(parts))
    parts |= chars == ord(separator)
    if in_runs:
        parts |= chars <= ord(" ")
        parts ^= np.concatenate([[True], parts[:-1]])  # where a run starts or ends
    limits.check_shape(n_lines - 1, int(np.count_nonzero(parts)) // n_lines // (1 + in_runs))
    found = np.flatnonzero(parts)
    if in_runs:
        offsets = found.astype(np.int32)
        n_cells = np.searchsorted(found, np.flatnonzero(chars == ord("\n")), "right") // 2
    else:
        offsets = np.zeros(2 * len(found), np.int32)
        offsets[1::2] = found
        np.add(offsets[1:-1:2], 1, out=offsets[2::2])
        n_cells = np.flatnonzero(chars.take(found) == ord("\n")) + 1
    if b'"' in data:
        opened = 2 * np.flatnonzero(chars.take(offsets[::2]) == ord('"'))
        offsets[opened] += 1
        offsets[opened + 1] -= 1
        data = data.replace(_HIDDEN, separator)
    cells = pa.StringArray.from_buffers(max(len(offsets) - 1, 0), pa.py_buffer(offsets), pa.py_buffer(data))
    return CellGrid(cells, np.diff(n_cells, prepend=0))
