"""Columns of numbers and words as a matrix of numbers without gaps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mosvm_core.datasets.tables.cells import as_categories, require_numbers
from mosvm_core.datasets.tables.columns import matching_column
from mosvm_core.errors import InputError
from mosvm_core.wording import counted, listed

MAX_LEVELS = 50  # the commonest categories of a column; the rest count as gaps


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

    def encode(self, values: pd.Series, ids: np.ndarray) -> np.ndarray:
        """One column for each of `names`, with NaN for gaps."""
        if not self.levels:
            return require_numbers(values, ids)[:, None]
        places, spellings = pd.factorize(values, use_na_sentinel=False)
        codes = self._codes(as_categories(pd.Series(spellings)))
        return np.where(codes < 0, np.nan, codes == np.arange(len(self.levels))[:, None]).take(places, 1).T

    def unfamiliar(self, values: pd.Series) -> list[str]:
        words = as_categories(values.drop_duplicates()).dropna()
        return sorted(set(words[self._codes(words) < 0]))

    def _codes(self, words: pd.Series) -> np.ndarray:
        known = self.levels if self.baseline is None else (*self.levels, self.baseline)
        return pd.Index(known).get_indexer(words)


@dataclass(frozen=True)
class TableEncoder:
    """Finds its columns by name, and ignores any others."""

    columns: tuple[Column, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.names)

    @property
    def fill(self) -> np.ndarray:
        return np.array([fill for column in self.columns for fill in column.fill])

    def transform(self, table: pd.DataFrame, rows: np.ndarray, ids: np.ndarray | None = None) -> np.ndarray:
        matrix = self.measure(table, rows, ids)
        return np.where(np.isnan(matrix), self.fill, matrix)

    def measure(self, table: pd.DataFrame, rows: np.ndarray, ids: np.ndarray | None = None) -> np.ndarray:
        """The given rows with NaN for gaps. `ids`, one a row of the table, name a refused row."""
        if not self.columns:
            return np.empty((len(rows), 0))
        table = self._own_columns(table).iloc[rows]
        all_numbers = (table.dtypes == np.float64).all() and not any(column.levels for column in self.columns)
        matrix = table.to_numpy() if all_numbers else None  # far quicker for thousands of columns
        if matrix is None or np.isinf(matrix).any():
            named = rows + 1 if ids is None else ids[rows]
            matrix = np.vstack([column.encode(table[column.name], named).T for column in self.columns]).T
        return matrix

    def unfamiliar(self, table: pd.DataFrame) -> dict[str, list[str]]:
        """By column, the words that have no indicator, which `transform` treats as gaps."""
        if not self.columns:
            return {}
        table = self._own_columns(table)
        found = {
            column.name: column.unfamiliar(table[column.name]) for column in self.columns if column.levels
        }
        return {name: words for name, words in found.items() if words}

    def _own_columns(self, table: pd.DataFrame) -> pd.DataFrame:
        wanted, given = [column.name for column in self.columns], set(table.columns)
        spare = given.difference(wanted)
        found = [name if name in given else matching_column(spare, name) for name in wanted]
        if absent := [name for name, match in zip(wanted, found, strict=True) if match is None]:
            raise InputError(
                f"The data lacks {counted(len(absent), 'column')} that the classifier was trained on: "
                f"{listed(absent)}. Add what is missing, under the same name."
            )
        return table[found].set_axis(wanted, axis=1)


def fit_table_encoder(table: pd.DataFrame, rows: np.ndarray) -> TableEncoder:
    """Learn the categories, and what fills a gap, from the given rows alone.

    Parameters
    ----------
    table : DataFrame
        Columns of numbers or text, with NaN for gaps.
    rows : ndarray of int
        The training rows.

    Examples
    --------
    >>> table = pd.DataFrame({"age": [8, 10, 12, None], "sex": ["F", "F", "M", "M"]})
    >>> encoder = fit_table_encoder(table, np.arange(4))
    >>> encoder.names, encoder.transform(table, np.array([3])).tolist()
    (('age', 'sex = m'), [[10.0, 1.0]])
    """
    if table.columns.empty:
        return TableEncoder()
    table = table.iloc[rows]
    medians = table.select_dtypes(["number", "bool"]).astype(float).median().fillna(0.0).to_dict()
    columns = (
        Column(name, (medians[name],)) if name in medians else _categorical(name, table[name])
        for name in table.columns
    )
    return TableEncoder(tuple(column for column in columns if column.fill))


def most_columns(table: pd.DataFrame) -> int:
    """No choice of training rows is encoded in more columns than this."""
    text = table.select_dtypes(exclude=["number", "bool"])
    return sum(len(_categorical(name, text[name]).fill) - 1 for name in text) + table.shape[1]


def _categorical(name: str, values: pd.Series) -> Column:
    counts = as_categories(values).value_counts().sort_index()
    # One row teaches nothing about its category, and its text may name the person.
    counts = counts[counts > 1].nlargest(MAX_LEVELS).sort_index()
    levels, shares = tuple(counts.index), tuple((counts / counts.sum()).tolist())
    if len(levels) == 2:
        return Column(name, shares[1:], levels[1:], baseline=levels[0])
    return Column(name, shares, levels)
