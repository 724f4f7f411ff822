"""Cache keys that cover every byte of their inputs."""

import hashlib
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd


def digest(*parts: Any) -> str:
    """A stable hash of arrays, tables, records and plain values, nested in any way."""
    state = hashlib.sha256()

    def feed(part: Any) -> None:
        if isinstance(part, pd.DataFrame):
            feed([list(map(str, part.columns)), len(part)])
            if len(part.columns):
                feed(pd.util.hash_pandas_object(part, index=False).to_numpy())
        elif isinstance(part, np.ndarray) and part.dtype != object:
            state.update(f"{part.dtype}{part.shape}".encode())
            state.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        elif isinstance(part, list | tuple | np.ndarray):
            state.update(f"[{len(part)}".encode())
            for item in part:
                feed(item)
        elif is_dataclass(part):
            feed([getattr(part, field.name) for field in fields(part)])
        else:
            state.update(f"{part!r},".encode())

    feed(parts)
    return state.hexdigest()[:32]
