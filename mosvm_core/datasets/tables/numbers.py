"""Columns of text as numbers, however a spreadsheet's locale wrote them."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mosvm_core.datasets import limits
from mosvm_core.datasets.tables.cells import GAPS, GAPS_AMONG_NUMBERS, NUMBER, clean_text, match_key
from mosvm_core.errors import InputError
from mosvm_core.wording import quoted

_COMMON_GAPS = pa.array(["", "NA", "N/A", "n/a", "?", "NULL", "null", "#N/A", "."])
# 1.234 and 1,234 are each about one or about a thousand.
EITHER_WAY = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WITH_MARK = {
    mark: re.compile(
        rf"[+-]?(?:[1-9][0-9]{{0,2}}(?:[{other} '’][0-9]{{3}})+(?:[{mark}][0-9]*)?"
        rf"|[0-9]*[{mark}][0-9]+(?:[eE][+-]?[0-9]+)?)"
    )
    for mark, other in (".,", ",.")
}


def plain_numbers(cells: pa.Array) -> np.ndarray | None:
    """The fast way, where every cell is a number as programs write them, or a usual gap."""
    for prepare in (lambda cells: cells, _without_gaps):
        with suppress(pa.ArrowInvalid):
            if len(cells) > 1000:  # Arrow goes on to the last cell before it reports a failure
                prepare(cells[:200]).cast(pa.float64())
            return prepare(cells).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    return None


def _without_gaps(cells: pa.Array) -> pa.Array:
    cells = pc.ascii_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, _COMMON_GAPS), None, cells)


def plain_words(cells: pa.Array) -> pd.api.extensions.ExtensionArray | None:
    """The fast way for a long column of codes such as P00123, which need no cleaning and are no gaps."""
    if len(cells) > 1000 and pc.all(pc.match_substring_regex(cells, r"^[A-Za-z][\w-]*[0-9][\w-]*$")).as_py():
        return pd.array(cells, dtype="str")
    return None


class Spellings:
    """The distinct cells of a column that is not plainly numeric."""

    def __init__(self, cells: pa.Array, gaps: frozenset[str]) -> None:
        encoded = cells.dictionary_encode()
        self.codes = encoded.indices.to_numpy()
        texts = encoded.dictionary.to_pylist()
        if pc.any(pc.match_substring_regex(encoded.dictionary, r"[^ -~]|^ | $|  ")).as_py():
            texts = map(clean_text, texts)
        self.texts: list[str | None] = [None if text.casefold() in GAPS else text for text in texts]
        if gaps:
            self.texts = [None if match_key(text) in gaps else text for text in self.texts]
        filled = [text for text in self.texts if text and text.casefold() not in GAPS_AMONG_NUMBERS]
        self.percent = bool(filled) and all(text.endswith("%") for text in filled)
        self.numeric = [bare for text in filled if could_be_number(bare := self._bare(text))]
        self.all_numeric = len(self.numeric) == len(filled) and (bool(filled) or not any(self.texts))
        self.marks = _marks_shown(self.numeric)

    def _bare(self, text: str) -> str:
        return text.removesuffix("%").rstrip() if self.percent else text

    def column(
        self, name: str, file_mark: str | None, as_text: bool
    ) -> np.ndarray | pd.api.extensions.ExtensionArray:
        """Floats if every cell is a number or a gap. Otherwise text, with its numbers written plainly."""
        texts = self.texts
        if self.numeric and not as_text:
            mark = next(iter(self.marks)) if len(self.marks) == 1 else file_mark
            plain = {text: _plain(text, mark, name) for text in self.numeric}
            texts = [text and plain.get(self._bare(text), text) for text in texts]
        if self.all_numeric and not as_text:
            numbers = [float(text) if text and NUMBER.fullmatch(text) else np.nan for text in texts]
            return np.array(numbers)[self.codes]
        return pd.array(pa.array(texts, pa.large_string()).take(self.codes), dtype="str")


def could_be_number(text: str) -> bool:
    if text[:1].isalpha():
        return False
    return bool(NUMBER.fullmatch(text) or any(form.fullmatch(text) for form in _WITH_MARK.values()))


def _marks_of(text: str) -> list[str]:
    return [mark for mark, form in _WITH_MARK.items() if form.fullmatch(text)]


def _marks_shown(texts: list[str]) -> set[str]:
    """The decimal marks that some number leaves in no doubt."""
    return {marks[0] for text in texts[:2000] if len(marks := _marks_of(text)) == 1}


def shows_decimal_point(cells: pa.Array) -> bool:
    """Of a plainly numeric column: has it a point that cannot be parting thousands?"""
    return "." in _marks_shown([text.strip() for text in cells[:2000].to_pylist() if "." in text])


def _plain(text: str, mark: str | None, column: str) -> str:
    marks = _marks_of(text)
    if not marks:
        return text
    if len(marks) == 1:
        mark = marks[0]
    elif mark is None and "," in text:
        raise InputError(
            f"{quoted(text)} in column {quoted(column)} could have a decimal comma or a comma between "
            "thousands. Say which mark is the decimal one, with --decimal , or --decimal ."
        )
    whole, _, fraction = text.partition(mark or ".")
    return re.sub(r"[.,'’ ]", "", whole) + (f".{fraction}" if fraction else "")


def bare_matrix(data: bytes) -> np.ndarray | None:
    """The fast way for a file of nothing but numbers, as many on each line. None for any other file."""
    chars = np.frombuffer(data, np.uint8)
    inside = np.zeros(len(chars) + 2, bool)
    np.greater(chars, ord(" "), out=inside[1:-1])
    if b"," in data:
        inside[1:-1] &= chars != ord(",")
    edges = np.flatnonzero(inside[1:] != inside[:-1])  # where each number starts, and where it ends
    before = np.searchsorted(edges, np.flatnonzero(chars == ord("\n")), "right")
    lengths = np.diff(before, prepend=0, append=len(edges)) // 2
    lengths = lengths[lengths > 0]
    if len(lengths) < 2 or (lengths != lengths[0]).any():
        return None
    n_numbers = len(edges) // 2
    if any(mark in data and data.count(mark) != n_numbers - len(lengths) for mark in (b",", b"\t")):
        return None  # an empty cell, or decimal commas
    limits.check_shape(len(lengths), int(lengths[0]))
    # Arrow reads the bytes where they lie, as strings that are by turns a number and a null for the gap.
    by_turns = pa.py_buffer(b"\x55" * (len(edges) // 8 + 1))
    cells = pa.LargeStringArray.from_buffers(
        len(edges) - 1, pa.py_buffer(edges), pa.py_buffer(data), by_turns
    )
    try:
        cells[:3].cast(pa.float64())  # a header fails here, before every cell is tried
        numbers = np.frombuffer(cells.cast(pa.float64()).buffers()[1], float)
    except (pa.ArrowInvalid, UnicodeDecodeError):
        return None
    return numbers[: len(edges) : 2].copy().reshape(len(lengths), -1)
