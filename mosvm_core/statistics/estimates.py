"""A figure with its interval, and the textbook tests on counts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, ndtri, softmax

SIGNIFICANCE = 0.05
Z_95 = float(ndtri(1 - SIGNIFICANCE / 2))


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. All are NaN where it cannot be measured."""

    value: float
    low: float
    high: float

    def in_words(self, form: str = ".2f") -> str:
        words = f"{self.value:{form}} (95% interval {self.low:{form}} to {self.high:{form}})"
        return words.replace("-", "−")


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def wilson(rate: float, n: float) -> Estimate:
    """The 95% score interval of a rate among `n` people, who need not be a whole number."""
    if not n > 0 or np.isnan(rate):
        return UNKNOWN
    pull = Z_95**2 / n
    centre = (rate + pull / 2) / (1 + pull)
    reach = (pull * rate * (1 - rate) + pull**2 / 4) ** 0.5 / (1 + pull)
    low, high = np.clip([centre - reach, centre + reach], [0, rate], [rate, 1]).tolist()
    return Estimate(float(rate), low, high)


def fisher_p(*table: float) -> float:
    """Fisher's one-sided test that a of a + b is a larger share than c of c + d, given a, b, c and d.

    Not scipy.stats's, whose import would add 0.4 s to every command that gives cautions.
    """
    a, b, c, d = map(round, table)
    shift = np.arange(-min(a, d), min(b, c) + 1)
    cells = np.array([a + shift, b - shift, c - shift, d + shift])
    return float(softmax(-gammaln(cells + 1).sum(axis=0))[shift >= 0].sum())


def holm(p_values: list[float]) -> list[float]:
    """P-values corrected for how many were asked for."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).tolist()
