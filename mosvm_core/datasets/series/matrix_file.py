"""One file of region series as a matrix, in the forms that AFNI, C-PAC, DPARSF and scripts write."""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mosvm_core.datasets import limits
from mosvm_core.datasets.files.folders import suffix_of
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.datasets.tables.cells import GAPS, NUMBER, clean_text
from mosvm_core.datasets.tables.delimited import decode, read_bytes
from mosvm_core.datasets.tables.numbers import Spellings, bare_matrix, could_be_number, plain_numbers
from mosvm_core.errors import InputError
from mosvm_core.wording import counted, quoted

_BOOKKEEPING = re.compile(r"|file|name|sub-?brick|t|tr|time.*|vol(ume)?|frame|scan|index|unnamed: 0", re.I)
_AFNI_MEAN = re.compile(r"(NZ)?Mean_[0-9]+")
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+,[0-9]+([eE][+-]?[0-9]+)?")
_COMMENT = re.compile(r"\s*(?:#(?!N/A|[A-Z/0]+[!?])|%|```)")  # but #N/A is a spreadsheet's gap
_DRESSED_NUMBER = re.compile(r"[^\w.,+-]{0,2}([+-]?[0-9]*[.,][0-9]+)[^0-9_]{0,6}")  # 1.5 mV, or (1.5)
_TOP_LINES = 50


@dataclass(frozen=True, eq=False)
class SeriesFile:
    values: np.ndarray  # as laid out in the file
    column_names: tuple[str, ...] = ()
    row_names: tuple[str, ...] = ()
    time_in_rows: bool = False  # the form of the file leaves no doubt


def read_series_file(path: Path, spec: DataSpec) -> SeriesFile:
    """Raises InputError with a reason that reads on from the file's name."""
    try:
        size = path.stat().st_size
        limits.check_bytes(size, limits.MAX_FILE_BYTES, "it")
        if not size:
            raise InputError("it is empty")
        match suffix_of(path):
            case ".npy":
                read = _read_npy(path)
            case ".mat":
                read = _read_mat(path)
            case _:
                read = _read_text(path, spec)
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror or error})") from error
    values = read.values
    if min(values.shape) < 2:
        raise InputError(f"it holds {values.shape[0]} × {values.shape[1]} values, not regions over time")
    if (
        values.shape[0] == values.shape[1]
        and np.allclose(values, values.T, atol=1e-4, equal_nan=True)
        and values.any()
    ):
        raise InputError("it holds a connectivity matrix; give the region time series instead")
    return read


def _matrix(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "iuf" or np.squeeze(array).ndim != 2:
        raise InputError(f"it holds a {array.shape} array of {array.dtype}, not one matrix of numbers")
    return np.array(np.squeeze(array), float)


def _read_npy(path: Path) -> SeriesFile:
    try:
        # Mapping checks the header's shape against the file's size, and refuses pickled objects.
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, SyntaxError, TypeError, OverflowError, TokenError) as error:
        raise InputError("it is cut short, or holds Python objects instead of a matrix of numbers") from error
    return SeriesFile(_matrix(array))


def _read_mat(path: Path) -> SeriesFile:
    from mosvm_core.datasets.series.matlab import DPARSF_VARIABLE, read_matrix

    name, array = read_matrix(path)
    return SeriesFile(_matrix(array), time_in_rows=name == DPARSF_VARIABLE)


def _read_text(path: Path, spec: DataSpec) -> SeriesFile:
    data = read_bytes(path)
    if (values := bare_matrix(data)) is not None:
        return _without_bookkeeping(values, [], 0, ())
    text = decode(data, spec.encoding)[0]
    numbered = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip(" \t,;\x1a")]
    body = [(number, line) for number, line in numbered if not _COMMENT.match(line)]
    if not body:
        raise InputError("it holds no numbers")
    separator = _separator(body[len(body) // 2][1])
    start = next(
        (at for at, (_, line) in enumerate(body[:_TOP_LINES]) if _is_data(_cells(line, separator))), None
    )
    if start is None:
        raise InputError(f"it holds no rows of numbers, and starts with {quoted(body[0][1])}")
    above = [line for number, line in numbered[:_TOP_LINES] if number < body[start][0]]
    line_numbers, lines = zip(*body[start:], strict=True)
    cells, width = _split(list(lines), line_numbers, separator, above)

    header = _header(above, separator, width)
    n_text = _count_text_columns(cells, header, width)
    row_names: tuple[str, ...] = ()
    if n_text:
        row_names = tuple(name.strip(' "') for name in cells[::width].to_pylist())
        cells = cells.filter(np.arange(len(cells)) % width >= n_text)
    values = _numbers(cells, line_numbers, spec).reshape(len(lines), width - n_text)
    return _without_bookkeeping(values, header, n_text, row_names)


def _separator(line: str) -> str | None:
    """None stands for any run of spaces and tabs."""
    if ";" in line:
        return ";"
    if "\t" in line.strip():
        return "\t"
    words = line.split()
    return "," if "," in line and not (len(words) > 1 and _DECIMAL_COMMA.fullmatch(words[-1])) else None


def _cells(line: str, separator: str | None) -> list[str]:
    if separator and '"' in line:
        with suppress(csv.Error):
            return [
                cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            ]
    return [cell.strip(' "') for cell in line.split(separator)]


def _is_value(cell: str) -> bool:
    cell = clean_text(cell)
    return could_be_number(cell) or cell.casefold() in GAPS or cell.lstrip("+-").casefold() == "inf"


def _is_data(cells: list[str]) -> bool:
    """Mostly numbers at its end, past any columns of text at its start."""
    last = [cell for cell in cells[-9:] if cell][-8:]
    last = last[min(2, len(last) - 2) :] if len(cells) <= 9 else last
    return len(last) > 1 and 2 * sum(map(_is_value, last)) > len(last)


def _count_text_columns(cells: pa.Array, header: list[str], width: int) -> int:
    """How many at the start, up to two, hold names or times."""
    if header[1:2] and header[1].lower() == "sub-brick":
        return 2
    most, n_rows = min(2, width - 1), len(cells) // width
    for at in range(most):
        probes = [cells[row * width + at].as_py().strip(' "') for row in (n_rows // 2, n_rows - 1)]
        is_named_time = bool(header and header[at] and _BOOKKEEPING.fullmatch(header[at]))
        if any(map(_is_value, probes)) or (not is_named_time and _is_dressed_signal(cells[at::width])):
            return at
    return most


def _is_dressed_signal(column: pa.Array) -> bool:
    """Numbers with a unit or brackets, and no times. Taken for names, a region would vanish unnoticed."""
    found = [_DRESSED_NUMBER.fullmatch(cell.strip(' "')) for cell in column.to_pylist()]
    numbers = np.array([float(match[1].replace(",", ".")) for match in found if match])
    return 2 * len(numbers) > len(found) and not _counts_up(numbers)


def _split(
    lines: list[str], numbers: tuple[int, ...], separator: str | None, above: list[str]
) -> tuple[pa.Array, int]:
    """Every cell, line after line, and how many there are on each."""
    if separator is None:
        rows = pc.ascii_split_whitespace(pa.array([line.strip() for line in lines]))
    else:
        if all(line.endswith(separator) for line in lines):
            # That is an empty last region if the header names one, and otherwise only a habit.
            n_cells = len(_cells(lines[0], separator))
            if not any(len(names := _names(line, separator)) == n_cells and names[-1] for line in above):
                lines = [line[:-1] for line in lines]
        quoted_cells = any('"' in line for line in lines)
        rows = (
            pa.array([_cells(line, separator) for line in lines])
            if quoted_cells
            else pc.split_pattern(pa.array(lines), separator)
        )
    lengths = np.diff(rows.offsets.to_numpy())
    width = int(np.bincount(lengths).argmax())
    limits.check_shape(len(lines), width)
    if len(odd := np.flatnonzero(lengths != width)):
        raise InputError(
            f"line {numbers[odd[0]]} has {counted(lengths[odd[0]], 'value')}, and others have {width}"
        )
    return rows.values, width


def _names(line: str, separator: str | None) -> list[str]:
    return [cell.strip("#% ") for cell in _cells(line, separator) if cell not in ("#", "%")]


def _header(above: list[str], separator: str | None, width: int) -> list[str]:
    """Of the lines above the numbers that name the columns, the nearest with the most different names.

    A title fills too few cells, and a row of units repeats itself.
    """
    fitting = []
    for line in reversed(above):
        for names in (_names(line, separator), _names(line, None)):
            if len(names) == width + 1 and not names[-1]:
                names.pop()
            fits = len(names) == width or (len(names) == width - 1 and line.lstrip()[0] not in "#%")
            if fits and 2 * sum(map(bool, names)) > width:
                fitting.append([""] * (width - len(names)) + names)
                break
    return max(fitting, key=lambda names: len(set(names)), default=[])


def _numbers(cells: pa.Array, line_numbers: tuple[int, ...], spec: DataSpec) -> np.ndarray:
    values = plain_numbers(cells)
    if values is None:
        spellings = Spellings(pc.utf8_trim(cells, ' "'), frozenset())
        # No pipeline parts thousands, so in 512.345 and 512,345 alike the mark is the decimal one.
        mark = spec.decimal or ("," if any("," in text for text in spellings.numeric) else ".")
        read = spellings.column("", mark, as_text=False)
        if not isinstance(read, np.ndarray):
            place = next(
                at for at, cell in enumerate(read) if isinstance(cell, str) and not NUMBER.fullmatch(cell)
            )
            line = line_numbers[place * len(line_numbers) // len(cells)]
            raise InputError(f"line {line} has {quoted(read[place])}, which is no number")
        values = read
    return values


def _counts_up(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return len(values) > 4 and bool(steps[0] > 0 and np.ptp(steps) <= 1e-3 * steps[0])


def _are_codes(line: np.ndarray, rest: np.ndarray) -> bool:
    """Rising whole numbers, such as AAL's 2001, 2002, 2101: names of regions, and no signal."""
    rising = len(line) > 2 and (line % 1 == 0).all() and (np.diff(line) > 0).all()
    return bool(rising and (len(line) > 7 or (rest % 1 != 0).any()))


def _without_bookkeeping(
    values: np.ndarray, header: list[str], n_text: int, row_names: tuple[str, ...]
) -> SeriesFile:
    """Take off a header of numbers, a column of times, row numbers or codes, and AFNI's other statistics."""
    names = header[n_text:]
    with np.errstate(invalid="ignore", over="ignore"):
        if not names and _are_codes(values[0, 1:], values[1:, 1:]):
            names = ["" if np.isnan(code) else f"{code:.0f}" for code in values[0]]
            values, row_names = values[1:], row_names[1:]
        named = bool(names) and bool(_BOOKKEEPING.fullmatch(names[0])) and not n_text
        if named or _counts_up(values[:, 0]) or (len(values) > 7 and _are_codes(values[:, 0], values)):
            values, names = values[:, 1:], names[1:]
    means = [at for at, name in enumerate(names) if _AFNI_MEAN.fullmatch(name)]
    if means:
        means = [at for at in means if names[at][0] == names[means[0]][0]]
        return SeriesFile(values[:, means], tuple(names[at].split("_")[1] for at in means), time_in_rows=True)
    if len(set(row_names)) < len(row_names):
        row_names = ()
    # Names such as t1, t2 or 0, 1 could count either volumes or regions.
    counting = bool(names) and _counts_up(
        np.array([float((re.findall("[0-9]{1,9}", name) or ["nan"])[-1]) for name in names])
    )
    return SeriesFile(
        values, tuple(names), row_names, time_in_rows=bool(names) and not counting and not row_names
    )
