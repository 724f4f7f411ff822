"""Keys that cover every value of their inputs.

Study files keep them, so they rest on the values alone: never on a library's hash, repr or choice of type.
"""

import hashlib
import json
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd


def digest(*parts: Any) -> str:
    """A stable hash of arrays, tables, records and plain values, nested in any way.

    Any other object must have a `fingerprint`: text that changes with its content.
    """
    state = hashlib.sha256()

    def feed(part: Any) -> None:
        if isinstance(part, pd.DataFrame):
            feed([list(map(str, part.columns)), len(part)])
            for _, column in part.items():
                feed(_column_values(column))
        elif isinstance(part, np.ndarray) and _is_text(part):
            state.update(json.dumps(part.tolist()).encode())
        elif isinstance(part, np.ndarray) and part.dtype != object:
            values = _canonical(part)
            state.update(f"{values.dtype.str}{part.shape}".encode())
            state.update(values.reshape(-1).view(np.uint8).data)
        elif isinstance(part, list | tuple | np.ndarray):
            state.update(f"[{len(part)}".encode())
            for item in part:
                feed(item)
        elif is_dataclass(part):
            feed([getattr(part, field.name) for field in fields(part)])
        elif hasattr(part, "fingerprint"):
            state.update(f"{part.fingerprint},".encode())
        else:
            state.update(f"{part.item() if isinstance(part, np.generic) else part!a},".encode())

    feed(parts)
    return state.hexdigest()[:32]


def _is_text(array: np.ndarray) -> bool:
    kind = array.dtype.kind
    return kind in "UT" or (kind == "O" and all(isinstance(item, str) for item in array.flat))


def _column_values(column: pd.Series) -> Any:
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan)
    codes, words = pd.factorize(column)  # in order of first appearance, with -1 for any kind of gap
    return codes, np.array([str(word) for word in words.tolist()], dtype=object)


def _canonical(array: np.ndarray) -> np.ndarray:
    """One byte order, one width for integers, and one NaN."""
    if array.dtype.kind == "f" and (gaps := np.isnan(array)).any():
        array = np.where(gaps, np.nan, array)
    return np.ascontiguousarray(array, "<i8" if array.dtype.kind == "i" else array.dtype.newbyteorder("<"))
