"""The user's columns behind a matrix, and the prices in ‖w‖₁ that a clinic's rules give them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mosvm_core.front import Prices
from mosvm_core.selection.settings import ColumnRules

FREE = 1e-3  # of the usual price; at 0, ‖w‖₁ would leave a separating column's weight unbounded


@dataclass(frozen=True, eq=False)
class Columns:
    """A category is one column to its user, however many indicators it has."""

    names: tuple[str, ...]
    owners: np.ndarray  # for each feature, an index into `names`; a column's features are side by side
    unit: str  # what one feature is called

    @classmethod
    def of(cls, sources: Sequence[str], unit: str) -> "Columns":
        numbers = {name: number for number, name in enumerate(dict.fromkeys(sources))}
        return cls(tuple(numbers), np.array([numbers[name] for name in sources], dtype=int), unit)

    @property
    def noun(self) -> str:
        return self.unit.removesuffix("s")

    def sums(self, values: np.ndarray) -> np.ndarray:
        """From (k, features) to (k, columns)."""
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.owners, prepend=-1)), axis=1)

    def used(self, coef: np.ndarray) -> np.ndarray:
        """Which columns each row of weights needs."""
        return self.sums(np.abs(coef)) > 0

    def behind(self, coef: np.ndarray) -> tuple[str, ...]:
        return tuple(self.names[owner] for owner in np.unique(self.owners[coef != 0]))

    def prices(self, rules: ColumnRules) -> Prices:
        if rules == ColumnRules() or self.unit == "components":
            return Prices()
        amounts = np.where(
            np.isin(self.names, rules.require), 0, [rules.cost_of(name) for name in self.names]
        )
        amounts = np.where(np.isin(self.names, rules.bar), np.inf, amounts.clip(FREE * usual_price(amounts)))
        return Prices(
            amounts[self.owners], np.array([rules.sign_of(name) for name in self.names])[self.owners]
        )


def usual_price(prices: np.ndarray) -> float:
    paid = prices[np.isfinite(prices) & (prices > 0)]
    return float(np.median(paid)) if len(paid) else 1.0


def priced_norm(coef: np.ndarray, prices: Prices) -> float:
    used = coef != 0
    return float(np.abs(coef[used]) @ prices.of_each(len(coef))[0][used])
