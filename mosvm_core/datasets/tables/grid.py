"""Every cell of a file as text, before anything is known of its header or its types."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mosvm_core.datasets import limits
from mosvm_core.datasets.tables.cells import clean_text

Places = Sequence[int] | np.ndarray
_BLOCK_ROWS = 4096  # turned into columns at a time, so that they stay in the processor's cache


class CellGrid:
    """`cells` runs row after row, with a filler between each two. Rows may differ in length.

    The fillers are a text's separators, so its cells need not be copied.
    """

    def __init__(self, cells: pa.Array, lengths: np.ndarray) -> None:
        self.lengths, self.width = lengths, int(lengths.max(initial=0))
        self._cells, self._starts = cells, 2 * (np.cumsum(lengths) - lengths)
        limits.check_shape(len(lengths) - 1, self.width)

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, rows: Places, columns: Places) -> pa.Array:
        """Those cells, column after column, with '' past the end of a short row."""
        across, lengths = np.array(columns, int)[:, None], self.lengths[rows]
        places = (2 * across + self._starts[rows]).ravel()
        if across.max(initial=0) < lengths.min(initial=self.width):
            return self._cells.take(places)
        return self._cells.take(pa.array(places, mask=(across >= lengths).ravel())).fill_null("")

    def columns(self, rows: np.ndarray, width: int) -> list[pa.Array]:
        blocks = [
            (self.take(part, range(width)), len(part))
            for part in np.array_split(rows, len(rows) // _BLOCK_ROWS + 1)
        ]
        return [pa.concat_arrays([cells.slice(at * n, n) for cells, n in blocks]) for at in range(width)]

    def numbers(self) -> np.ndarray:
        """Every cell, row after row. Raises ValueError unless each is a number as programs write them."""
        no_fillers = pa.py_buffer(b"\x55" * (len(self._cells) // 8 + 1))
        cells = pa.Array.from_buffers(pa.string(), len(self._cells), [no_fillers, *self._cells.buffers()[1:]])
        return np.frombuffer(cells.cast(pa.float64()).buffers()[1], float, len(cells))[::2].copy()

    def texts(self, rows: Places, columns: Places) -> list[list[str]]:
        """Those cells row by row, as they look on screen."""
        cells = list(map(clean_text, self.take(rows, columns).to_pylist()))
        return [cells[at :: len(rows)] for at in range(len(rows))]

    def row(self, place: int) -> list[str]:
        return self.texts([place], range(self.width))[0]

    def column(self, place: int, rows: Places) -> list[str]:
        return list(map(clean_text, self.take(rows, [place]).to_pylist()))

    def usual_length(self, rows: np.ndarray) -> int:
        return int(np.bincount(self.lengths[rows]).argmax())

    @cached_property
    def filled_rows(self) -> np.ndarray:
        filled = np.zeros(len(self), bool)
        for width in (1, self.width):  # the first cell settles most rows
            rows = np.flatnonzero(~filled)
            sizes = pc.binary_length(pc.utf8_trim_whitespace(self.take(rows, range(width))))
            filled[rows] = sizes.to_numpy().reshape(width, len(rows)).any(axis=0)
        return filled
