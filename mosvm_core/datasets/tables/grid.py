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
    """`cells` runs row after row, with a null at the end of each, so rows may differ in length."""

    def __init__(self, cells: pa.Array) -> None:
        ends = np.flatnonzero(cells.is_null().to_numpy(zero_copy_only=False))
        self.lengths = np.diff(ends, prepend=-1) - 1
        self.width = int(self.lengths.max(initial=0))
        self._cells, self._starts = cells, ends - self.lengths
        limits.check_shape(len(ends) - 1, self.width)

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, rows: Places, columns: Places) -> pa.Array:
        """Those cells, column after column, with '' past the end of a short row."""
        places = np.minimum(np.array(columns, int)[:, None], self.lengths[rows]) + self._starts[rows]
        return self._cells.take(places.ravel()).fill_null("")

    def columns(self, rows: np.ndarray, width: int) -> list[pa.Array]:
        blocks = [
            (self.take(part, range(width)), len(part))
            for part in np.array_split(rows, len(rows) // _BLOCK_ROWS + 1)
        ]
        return [pa.concat_arrays([cells.slice(at * n, n) for cells, n in blocks]) for at in range(width)]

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
