"""A comparison's ranking, with intervals and each rival's paired difference from the choice.

Intervals are Jeffreys posterior intervals, which keep a width even where every case was found. Where rows
come in groups, the counts are first shrunk to an effective size (Korn and Graubard).
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from mosvm_core.evaluation.answers import with_interval
from mosvm_core.evaluation.comparison import MAJORITY, Comparison, Entry, HeldOut
from mosvm_core.evaluation.validation.record import Estimate
from mosvm_core.selection.metrics import METRIC_NAMES, Metrics, measure
from mosvm_core.selection.points import OPTIMISM
from mosvm_core.wording import counted

BETTER, WORSE, UNDECIDED = "better", "worse", "cannot be told apart"
ERROR_RATE = 0.05
_DRAWS = 8000


@dataclass(frozen=True)
class Standing:
    entry: Entry
    metrics: Metrics
    g_mean: Estimate
    difference: Estimate | None = None  # the choice's g-mean less this rival's; on the test rows only

    @property
    def verdict(self) -> str:
        """How this rival stands to the choice; empty on the validation rows, which allow no verdict."""
        if self.difference is None:
            return ""
        return WORSE if self.difference.low > 0 else BETTER if self.difference.high < 0 else UNDECIDED


@lru_cache(maxsize=16)
def standings(comparison: Comparison) -> tuple[Standing, ...]:
    """Best g-mean first. The differences' intervals hold for all the rivals at once (Bonferroni)."""
    rows, chosen = comparison.rows, comparison.scores(comparison.choice)
    error_rate = ERROR_RATE / max(len(comparison.scored) - 1, 1)
    ranked = []
    for entry in comparison.scored:
        scores = comparison.scores(entry)
        paired = comparison.test and entry is not comparison.choice
        if entry.method == MAJORITY:  # only the choice's side of the difference is uncertain
            g_mean = Estimate(0.0, 0.0, 0.0)
            difference = g_mean_interval(rows, chosen, error_rate) if paired else None
        else:
            g_mean = g_mean_interval(rows, scores)
            difference = paired_difference(rows, chosen, scores, error_rate) if paired else None
        ranked.append(Standing(entry, measure(rows.y, scores), g_mean, difference))
    return tuple(sorted(ranked, key=lambda standing: -standing.g_mean.value))


def g_mean_interval(rows: HeldOut, scores: np.ndarray, error_rate: float = ERROR_RATE) -> Estimate:
    value = measure(rows.y, scores).g_mean
    right = (scores > 0) == rows.y
    shares = _posterior(rows, right.astype(int), 2, _influence(rows.y, right), error_rate)
    return _estimate(value, _g_means(shares[..., 1]), error_rate)


def paired_difference(
    rows: HeldOut, first: np.ndarray, second: np.ndarray, error_rate: float = ERROR_RATE
) -> Estimate:
    """The first scores' g-mean less the second's, on the same rows."""
    right = [(scores > 0) == rows.y for scores in (first, second)]
    influence = _influence(rows.y, right[0]) - _influence(rows.y, right[1])
    # The four cells: both wrong, only the second right, only the first right, both right.
    shares = _posterior(rows, 2 * right[0] + right[1], 4, influence, error_rate)
    draws = _g_means(shares[..., 2] + shares[..., 3]) - _g_means(shares[..., 1] + shares[..., 3])
    value = measure(rows.y, first).g_mean - measure(rows.y, second).g_mean
    return _estimate(value, draws, error_rate)


def _g_means(rates: np.ndarray) -> np.ndarray:
    """From (2 classes, draws) rates."""
    return np.sqrt(rates.prod(axis=0))


def _posterior(
    rows: HeldOut, cells: np.ndarray, n_cells: int, influence: np.ndarray, error_rate: float
) -> np.ndarray:
    """(2 classes, draws, cells): plausible shares of each class's rows that fall in each cell."""
    worth, random = _row_worth(rows, influence, error_rate), np.random.default_rng(0)
    shares = []
    for side in (~rows.y, rows.y):
        sizes = np.bincount(rows.groups[side])
        least = sizes.sum() / (sizes @ sizes)  # at worst, the rows of a group are copies of one row
        counts = max(worth, least) * np.bincount(cells[side], minlength=n_cells)
        shares.append(random.dirichlet(counts + 0.5, _DRAWS))
    return np.array(shares)


def _influence(y: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Each row's part in the error of the g-mean, to first order."""
    sizes = np.bincount(y)
    rates = np.bincount(y, right) / sizes
    smoothed = (rates * sizes + 0.5) / (sizes + 1)
    side = y.astype(int)
    return (right - rates[side]) * (np.sqrt(smoothed[::-1] / smoothed) / sizes / 2)[side]


def _row_worth(rows: HeldOut, influence: np.ndarray, error_rate: float) -> float:
    """How many independent rows one row is worth: 1 without groups, and 0 where a class is in one group."""
    if not _is_grouped(rows):
        return 1.0
    if not (freedom := _fewest_groups(rows) - 1):
        return 0.0
    within, between = influence @ influence, (np.bincount(rows.groups, influence) ** 2).sum()
    effect = between / within * (freedom + 1) / freedom if within > 1e-20 else 1.0
    tail = 1 - error_rate / 2
    return 1 / (max(effect, 1.0) * float(stdtrit(freedom, tail) / ndtri(tail)) ** 2)


def _is_grouped(rows: HeldOut) -> bool:
    return bool(rows.groups.max() + 1 < len(rows.y))


def _fewest_groups(rows: HeldOut) -> int:
    return min(len(np.unique(rows.groups[rows.y == side])) for side in (False, True))


def _estimate(value: float, draws: np.ndarray, error_rate: float) -> Estimate:
    low, high = np.quantile(draws, [error_rate / 2, 1 - error_rate / 2]).tolist()
    return Estimate(value, min(low, value), max(high, value))


def summary(comparison: Comparison) -> str:
    """The result in a few plain sentences."""
    ranked, rows = standings(comparison), comparison.rows
    (chosen,) = (standing for standing in ranked if standing.entry is comparison.choice)
    metrics = chosen.metrics
    counts = (
        f"On the {len(rows.y):,} {comparison.part} rows, your choice finds {metrics.found:,} of "
        f"{rows.y.sum():,} cases with {counted(metrics.false_alarms, 'false alarm')}"
    )
    if not comparison.test:
        return f"{counts}. {OPTIMISM} They allow no verdict.{_few_groups(rows)}"
    sentences = [f"{counts}: g-mean {with_interval(chosen.g_mean)}."]
    titles = {
        verdict: [standing.entry.title for standing in ranked if standing.verdict == verdict]
        for verdict in (BETTER, WORSE, UNDECIDED)
    }
    if titles[BETTER]:
        sentences.append(f"Better than it: {', '.join(titles[BETTER])}.")
    if titles[WORSE]:
        sentences.append(f"Worse than it: {', '.join(titles[WORSE])}.")
    if undecided := titles[UNDECIDED]:
        some = "The other " if titles[BETTER] or titles[WORSE] else "The "
        who = undecided[0] if len(undecided) == 1 else f"{some}{len(undecided)} rivals"
        sentences.append(f"{who} {UNDECIDED} from it on these rows.")
    return " ".join(sentences) + _few_groups(rows)


def _few_groups(rows: HeldOut) -> str:
    if not _is_grouped(rows) or (groups := _fewest_groups(rows)) >= 5:
        return ""
    return (
        f" A class is in only {counted(groups, 'group')} of these rows, so the intervals are wide. "
        "Validate uses every group."
    )


def standings_table(comparison: Comparison) -> pd.DataFrame:
    """One row a method, best first."""

    def row(standing: Standing) -> dict[str, object]:
        entry, g_mean, difference = standing.entry, standing.g_mean, standing.difference
        rates = {METRIC_NAMES[name]: value for name, value in standing.metrics.rates().items()}
        versus = {
            "Your lead": f"{difference.value:+.2f} ({difference.low:+.2f} to {difference.high:+.2f})"
            if difference
            else "",
            "Against your choice": standing.verdict,
        }
        return {
            "Method": entry.title,
            "g-mean": g_mean.value,
            "95% interval": f"{g_mean.low:.2f} to {g_mean.high:.2f}",
            **(versus if comparison.test else {}),
            **rates,
            "Fit (s)": entry.fit_seconds,
            "Decide (ms)": 1000 * entry.decision_seconds,
            "Settings": entry.settings,
        }

    return pd.DataFrame([row(standing) for standing in standings(comparison)])
