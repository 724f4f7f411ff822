"""What a cell means: a gap, a number or a word."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

GAPS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "<na>", "#n/a", "#na", "?", ".", "missing", "nat"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?", "\\n", "(blank)", "--", "---", "–", "—"}
)
# Real categories of a column of words, but gaps among numbers.
GAPS_AMONG_NUMBERS = frozenset(
    {"-", "none", "nil", "unknown", "unk", "nd", "n.d.", "n/d", "nr", "pending", "tbd", "*", "??", "k.a."}
    | {"not available", "not applicable", "not done", "not measured", "not recorded", "no data"}
)
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def is_text(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column)


def map_values(column: pd.Series, convert: Callable, dtype: type | str) -> pd.Series:
    """Convert each distinct value once. Gaps stay gaps."""
    codes, values = pd.factorize(column)
    converted = pd.array([*map(convert, values.tolist()), None], dtype=dtype)
    return pd.Series(converted.take(codes), index=column.index, name=column.name, dtype=dtype)


def cell_text(value: object) -> str:
    """A cell as a person would type it: 2.0 is '2'."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value).strip()


def as_text(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.StringDtype):
        return column
    if pd.api.types.is_integer_dtype(column):
        return column.astype("str")
    return map_values(column, cell_text, "str")


def match_key(value: object) -> str:
    """Equal for spellings of one value: 'ADHD ' and 'adhd', or '01' and 1.0."""
    text = " ".join(cell_text(value).casefold().split())
    if _NUMBER.fullmatch(text) and len(text) < 16:
        return cell_text(float(text))
    return text


def match_keys(column: pd.Series) -> pd.Series:
    return map_values(column, match_key, "str")
