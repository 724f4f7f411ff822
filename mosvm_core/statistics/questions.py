"""How good is each classifier, and is one better than another? For one split or for cross-validation."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from mosvm_core.statistics.estimates import SIGNIFICANCE, UNKNOWN, Z_95, Estimate, wilson
from mosvm_core.statistics.held_out import NEVER_HELD_OUT, NO_SITE, HeldOut
from mosvm_core.statistics.metrics import METRIC_NAMES, measure

_DRAWS = 8000


def intervals(
    held: HeldOut, metrics: Iterable[str] = METRIC_NAMES, error_rate: float = SIGNIFICANCE
) -> list[dict[str, Estimate]]:
    """Each classifier's metrics, with intervals that stay inside 0 to 1 and never lose their width.

    Parameters
    ----------
    held : HeldOut
    metrics : iterable of str, default=all five
    error_rate : float, default=0.05

    Examples
    --------
    >>> y = np.arange(40) < 10
    >>> perfect, backward = intervals(HeldOut(y, np.arange(40)).scoring([y - 0.5, 0.5 - y]))
    >>> perfect["sensitivity"].in_words()
    '1.00 (95% interval 0.72 to 1.00)'
    """
    names = list(metrics)
    return [_intervals(held, scores, names, error_rate) for scores in held.scores]


def differences(
    held: HeldOut, first: int = 0, error_rate: float = SIGNIFICANCE
) -> list[tuple[Estimate, float]]:
    """One classifier's g-mean less each one's, its own included, with the two-sided p-value.

    Parameters
    ----------
    held : HeldOut
    first : int, default=0
        The classifier that the others are set against.
    error_rate : float, default=0.05
        Of each interval. Neither it nor the p-values allow for the number of classifiers.

    Examples
    --------
    >>> y = np.arange(40) < 20
    >>> held = HeldOut(y, np.arange(40)).scoring([y - 0.5, y - 0.5 - (np.arange(40) == 0), 0.5 - y])
    >>> [gap.low <= 0 for gap, _ in differences(held)]  # which cannot be told from the first
    [True, True, False]
    """
    own, own_by_fold = _figures(held, held.scores[first])["g_mean"]
    found = []
    for scores in held.scores:
        value, by_fold = _figures(held, scores)["g_mean"]
        right = np.array([share_right(held.y, held.scores[first]), share_right(held.y, scores)])
        gap, worth = own - value, _worth(held, right[0] - right[1], "g_mean", error_rate)
        if held.fold is None:
            # The four cells: both wrong, only the second right, only the first right, both right.
            shares = _posterior(held.y, 2 * right[0] + right[1], 4, worth)
            draws = _g_means(shares[..., 2] + shares[..., 3]) - _g_means(shares[..., 1] + shares[..., 3])
            found.append(
                (_between(gap, draws, error_rate), 2 * float(min(np.mean(draws < 0), np.mean(draws > 0))))
            )
            continue
        error, freedom = _fold_error(held, own_by_fold - by_fold, "g_mean")
        if np.isnan(error):
            found.append((Estimate(gap, -1.0, 1.0), 1.0))
            continue
        # A few folds can agree by luck, and would then claim certainty.
        error = max(error, _disagreement_error(held.y, right) / worth**0.5, 1e-9)
        reach = error * float(stdtrit(freedom, 1 - error_rate / 2))
        p_value = float(2 * stdtr(freedom, -abs(gap) / error))
        found.append((Estimate(gap, max(gap - reach, -1.0), min(gap + reach, 1.0)), p_value))
    return found


def not_behind(held: HeldOut, first: int) -> np.ndarray:
    """Which of hundreds of classifiers on one split cannot be told from the `first`, by a one-sided test.

    It takes the delta method for all at once, where `differences` draws each one's interval in turn.
    """
    right = np.where(held.y, held.scores[:, 0] > 0, held.scores[:, 0] <= 0)
    rates = np.array([right[:, side].mean(axis=1) for side in (held.y, ~held.y)])
    differing = [(right[:, side] != right[first, side]).mean(axis=1) for side in (held.y, ~held.y)]
    slopes = rates[::-1, first] / np.maximum(4 * rates[:, first], 1e-9)
    variances = differing - (rates - rates[:, [first]]) ** 2
    error = np.sqrt((slopes / np.maximum(held.people, 1)) @ variances.clip(0))
    g_mean = np.sqrt(rates.prod(axis=0))
    return (g_mean[first] - g_mean <= ndtri(1 - SIGNIFICANCE) * error) & (g_mean > 0)


def by_site(held: HeldOut) -> list[HeldOut]:
    """Each site's rows, in the order of the codes, where sites were left out: one model scored each."""
    codes = np.setdiff1d(np.asarray(held.sites), NO_SITE)
    return [replace(held.only(held.sites == code), fold=None) for code in codes]


def share_right(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row, the share of its repeats in which it was called rightly; NaN if it was never held out."""
    with np.errstate(invalid="ignore"):
        return np.where(y, scores > 0, scores <= 0).sum(axis=0) / (~np.isnan(scores)).sum(axis=0)


def _intervals(held: HeldOut, scores: np.ndarray, names: list[str], error_rate: float) -> dict[str, Estimate]:
    """Wilson's, for as many people as the rows are worth, or as few as the folds' variance implies."""
    right, figures = share_right(held.y, scores), _figures(held, scores)
    cases, controls = (int((side & ~np.isnan(right)).sum()) for side in (held.y, ~held.y))
    rows = {
        "accuracy": cases + controls,
        "sensitivity": cases,
        "specificity": controls,
        "g_mean": 4 * cases * controls / (cases + controls),  # a balanced sample that is as informative
        # Mann and Whitney's variance at chance. Cross-validation doubles it there: each of two people
        # helps to score the other, so a likeness that is mere luck counts twice.
        "auc": 3 * cases * controls / (cases + controls + 1) / (1 if held.fold is None else 2),
    }
    tail = 1 - error_rate / 2

    def interval(name: str) -> Estimate:
        (value, by_fold), worth = figures[name], _worth(held, right, name, error_rate)
        if np.isnan(value):
            return UNKNOWN
        if name == "g_mean" and held.fold is None:
            return _between(value, _g_means(_posterior(held.y, right, 2, worth)[..., 1]), error_rate)
        n = worth * rows[name] * (Z_95 / ndtri(tail)) ** 2
        error, freedom = _fold_error(held, by_fold, name)
        if error > 0 and 0 < value < 1:
            n = min(n, value * (1 - value) * (Z_95 / (error * stdtrit(freedom, tail))) ** 2)
        return wilson(value, n)

    return {name: interval(name) for name in names}


def _figures(held: HeldOut, scores: np.ndarray) -> dict[str, tuple[float, np.ndarray]]:
    """Each metric on a repeat's pooled scores, averaged over repeats, and what each fold says of it.

    A fold's value is its jackknife pseudo-value, which exists even where the fold holds one class only.
    """

    def rates(repeat: int, rows: np.ndarray) -> np.ndarray:
        return np.array(list(measure(held.y[rows], scores[repeat, rows]).rates().values()))

    pooled, by_fold = [], []
    for repeat, numbers in enumerate(np.zeros(scores.shape) if held.fold is None else held.fold):
        scored = numbers != NEVER_HELD_OUT
        pooled.append(rates(repeat, scored))
        for number in (present := np.unique(numbers[scored])):
            without = rates(repeat, scored & (numbers != number)) if len(present) > 1 else 0
            by_fold.append(len(present) * pooled[-1] - (len(present) - 1) * without)
    figures = zip(np.mean(pooled, axis=0).tolist(), np.transpose(by_fold), strict=True)
    return dict(zip(METRIC_NAMES, figures, strict=True))


def _classes(y: np.ndarray, metric: str) -> list[np.ndarray]:
    """The sets of rows whose rates make a metric."""
    return {"sensitivity": [y], "specificity": [~y], "accuracy": [y | ~y]}.get(metric, [y, ~y])


def _worth(held: HeldOut, values: np.ndarray, metric: str, error_rate: float) -> float:
    weights, residuals = np.zeros((2, len(values)))
    for side in _classes(held.y, metric):
        if (rows := side & ~np.isnan(values)).any():
            weights[rows], residuals[rows] = 1 / rows.sum(), values[rows] - values[rows].mean()
    return held.row_worth(weights, residuals, error_rate)


def _fold_error(held: HeldOut, by_fold: np.ndarray, metric: str) -> tuple[float, int]:
    """The standard error of a mean over folds whose training sets overlap (Nadeau and Bengio).

    Its degrees of freedom count only the folds that hold a class, since a site may have no cases.
    """
    if held.fold is None:
        return np.nan, 0

    def n_folds(rows: np.ndarray) -> int:
        return sum(len(np.setdiff1d(numbers[rows], NEVER_HELD_OUT)) for numbers in np.asarray(held.fold))

    known = by_fold[~np.isnan(by_fold)]
    freedom = min(len(known), *map(n_folds, _classes(held.y, metric))) - 1
    if freedom < 1:
        return np.nan, 0
    tested = (held.fold != NEVER_HELD_OUT).sum() / len(by_fold)
    return float(np.sqrt((1 / len(known) + tested / (len(held.y) - tested)) * known.var(ddof=1))), freedom


def _disagreement_error(y: np.ndarray, right: np.ndarray) -> float:
    """McNemar's standard error in each class, carried to the g-mean by the delta method."""
    classes = [right[:, side & ~np.isnan(right[0])] for side in (y, ~y)]
    variances = (
        other.mean() / (4 * own.mean()) * np.mean((own[0] - own[1]) ** 2) / own.shape[1]
        for own, other in (classes, classes[::-1])
        if own.any()
    )
    return float(np.sqrt(sum(variances)))


def _posterior(y: np.ndarray, cells: np.ndarray, n_cells: int, worth: float) -> np.ndarray:
    """(2 classes, draws, cells): plausible shares of each class in each cell, under Jeffreys' prior."""
    random = np.random.default_rng(0)
    counts = (worth * np.bincount(cells[side].astype(int), minlength=n_cells) for side in (~y, y))
    return np.array([random.dirichlet(count + 0.5, _DRAWS) for count in counts])


def _g_means(rates: np.ndarray) -> np.ndarray:
    return np.sqrt(rates.prod(axis=0))


def _between(value: float, draws: np.ndarray, error_rate: float) -> Estimate:
    low, high = np.quantile(draws, [error_rate / 2, 1 - error_rate / 2]).tolist()
    return Estimate(value, min(low, value), max(high, value))
