"""Columns of numbers and words as a matrix of numbers without gaps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mosvm_core.errors import InputError

MAX_LEVELS = 50


@dataclass(frozen=True)
class Column:
    """A numeric column, or a text column with one indicator for each of `levels`."""

    name: str
    fill: tuple[float, ...]  # stands in for a gap: the training median, or each level's training share
    levels: tuple[str, ...] = ()
    baseline: str | None = None  # the other value of a two-valued column, which needs no indicator

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.name} = {level}" for level in self.levels) or (self.name,)

    def encode(self, values: pd.Series) -> np.ndarray:
        if not self.levels:
            numbers = self._numbers(values)
            return np.where(np.isnan(numbers), self.fill[0], numbers)[:, None]
        codes = self._codes(values)
        return np.where(codes[:, None] < 0, self.fill, codes[:, None] == np.arange(len(self.levels)))

    def unfamiliar(self, values: pd.Series) -> list[str]:
        """The words that have no indicator, and so count as gaps."""
        return sorted(set(_words(values)[self._codes(values) < 0].dropna())) if self.levels else []

    def _codes(self, values: pd.Series) -> np.ndarray:
        known = self.levels if self.baseline is None else (*self.levels, self.baseline)
        return pd.Index(known).str.casefold().get_indexer(_words(values).str.casefold())

    def _numbers(self, values: pd.Series) -> np.ndarray:
        try:
            numbers = values.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"Column {self.name!r} held numbers in the training rows and holds text here ({error}). "
                "Correct the value, or leave it empty."
            ) from error
        if np.isinf(numbers).any():
            raise InputError(f"Column {self.name!r} holds an infinite value. Correct it, or leave it empty.")
        return numbers


@dataclass(frozen=True)
class TableEncoder:
    columns: tuple[Column, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.names)

    def transform(self, table: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        """Encode the given rows. Columns are found by name, and others are ignored."""
        if not self.columns:
            return np.empty((len(rows), 0))
        wanted = [column.name for column in self.columns]
        if absent := [name for name in wanted if name not in table.columns]:
            more = f" and {len(absent) - 5} more" if len(absent) > 5 else ""
            raise InputError(
                f"The data lacks columns that the classifier was trained on: {', '.join(absent[:5])}{more}. "
                "Add them under those names."
            )
        table = table[wanted].iloc[rows]
        if not any(column.levels for column in self.columns) and (numbers := _plain(table)) is not None:
            return np.where(np.isnan(numbers), [column.fill[0] for column in self.columns], numbers)
        return np.hstack([column.encode(table[column.name]) for column in self.columns])

    def unfamiliar(self, table: pd.DataFrame) -> dict[str, list[str]]:
        """By column, the words that training did not meet, which `transform` treats as gaps."""
        found = {column.name: column.unfamiliar(table[column.name]) for column in self.columns}
        return {name: words for name, words in found.items() if words}


def fit_table_encoder(table: pd.DataFrame, rows: np.ndarray) -> TableEncoder:
    """Learn the categories, and what fills a gap, from the given rows alone."""
    if table.columns.empty:
        return TableEncoder()
    table = table.iloc[rows]
    medians = table.select_dtypes(["number", "bool"]).astype(float).median().fillna(0.0).to_dict()
    columns = (
        Column(name, (medians[name],)) if name in medians else _categorical(name, table[name])
        for name in table.columns
    )
    return TableEncoder(tuple(column for column in columns if column.fill))


def _categorical(name: str, values: pd.Series) -> Column:
    words = _words(values).dropna()
    spellings = words.groupby(words.str.casefold()).agg(["min", "size"])
    common = spellings.nlargest(MAX_LEVELS, "size").sort_index()
    levels, shares = tuple(common["min"]), tuple((common["size"] / len(words)).tolist())
    if len(levels) == 2:
        return Column(name, shares[1:], levels[1:], baseline=levels[0])
    return Column(name, shares, levels)


def _words(values: pd.Series) -> pd.Series:
    """As text. A column of codes such as 1, 2, 2b is read as numbers from a file that has no 2b."""
    words = values.astype("str")
    return words.str.removesuffix(".0") if pd.api.types.is_float_dtype(values) else words


def _plain(table: pd.DataFrame) -> np.ndarray | None:
    """The whole table in one step, where it holds only ordinary numbers and gaps."""
    if (table.dtypes != np.float64).any():
        return None
    numbers = table.to_numpy()
    return None if np.isinf(numbers).any() else numbers
