"""Intervals and tests for cross-validated figures, whose folds are not independent."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from mosvm_core.evaluation.validation.record import NEVER_HELD_OUT, Estimate
from mosvm_core.selection.metrics import METRIC_NAMES, measure

_UPPER_TAIL = 0.975
Z_95 = float(ndtri(_UPPER_TAIL))
# Near chance, the folds' AUCs move together more than the correction allows: in simulation its intervals
# covered 88% to 92%. This much more width restores 95% there.
_AUC_WIDENING = 1.2
UNKNOWN = Estimate(np.nan, np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class FoldValues:
    """One metric of one method."""

    mean: float  # over repeats, of the figure on a repeat's pooled predictions
    by_fold: np.ndarray
    test_to_train: float


def fold_values(y: np.ndarray, scores: np.ndarray, fold: np.ndarray) -> dict[str, FoldValues]:
    """Each metric, with what each fold says of it. `scores` and `fold` are (repeats, rows).

    A fold's value is its jackknife pseudo-value, which exists even where the fold holds one class only.
    """

    def rates(repeat: int, rows: np.ndarray) -> np.ndarray:
        return np.array(list(measure(y[rows], scores[repeat, rows]).rates().values()))

    pooled, by_fold, test_sizes = [], [], []
    for repeat, numbers in enumerate(fold):
        held_out = numbers != NEVER_HELD_OUT
        pooled.append(rates(repeat, held_out))
        present, sizes = np.unique(numbers[held_out], return_counts=True)
        test_sizes += sizes.tolist()
        for number in present:
            without = rates(repeat, held_out & (numbers != number)) if len(present) > 1 else 0
            by_fold.append(len(present) * pooled[-1] - (len(present) - 1) * without)
    ratio = float(np.mean(test_sizes) / (len(y) - np.mean(test_sizes)))
    return {
        name: FoldValues(float(mean), values, ratio)
        for name, mean, values in zip(
            METRIC_NAMES, np.mean(pooled, axis=0), np.transpose(by_fold), strict=True
        )
    }


def estimate_metrics(
    y: np.ndarray, scores: np.ndarray, fold: np.ndarray, groups: np.ndarray | None = None
) -> dict[str, Estimate]:
    """Each metric with its 95% interval.

    The corrected variance between folds gives an effective number of people (Korn and Graubard), which is
    never let exceed the real number. So an interval stays inside 0 to 1, and a perfect score keeps a width.
    """
    rows = np.flatnonzero((fold != NEVER_HELD_OUT).any(axis=0))
    cases, controls = count_people(y, groups, rows)
    people = {"accuracy": cases + controls, "sensitivity": cases, "specificity": controls}
    both = 4 * cases * controls / (cases + controls)  # the size of a balanced sample that is as informative
    estimates = {}
    for name, values in fold_values(y, scores, fold).items():
        n = people.get(name, both)
        error, freedom = _standard_error(values.by_fold, values.test_to_train)
        if error > 0 and 0 < values.mean < 1:
            reach = error * stdtrit(freedom, _UPPER_TAIL) * (_AUC_WIDENING if name == "auc" else 1)
            n = min(n, values.mean * (1 - values.mean) * (Z_95 / reach) ** 2)
        estimates[name] = wilson(values.mean, n)
    return estimates


def people_of(y: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Who each row is. A group with one label (visits) is one person; one with both (a run) is not."""
    rows = np.arange(len(y))
    if groups is None:
        return rows
    _, first_row, group, size = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    cases = np.bincount(group, y)
    return np.where(((cases == 0) | (cases == size))[group], first_row[group], rows)


def count_people(y: np.ndarray, groups: np.ndarray | None, rows: np.ndarray) -> tuple[int, int]:
    """How many cases and controls these rows come from."""
    labels = y[np.unique(people_of(y, groups)[rows])]
    return int(labels.sum()), int((~labels).sum())


def share_right(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row, the share of its repeats in which it was called rightly; NaN if it was never held out."""
    with np.errstate(invalid="ignore"):
        return np.where(y, scores > 0, scores <= 0).sum(axis=0) / (~np.isnan(scores)).sum(axis=0)


def disagreement_error(
    y: np.ndarray, first: np.ndarray, second: np.ndarray, groups: np.ndarray | None
) -> float:
    """The standard error of a difference in g-mean, from the people on whom two methods' scores disagree.

    It is McNemar's variance in each class, carried to the g-mean by the delta method.
    """
    right, people = np.array([share_right(y, first), share_right(y, second)]), people_of(y, groups)
    classes = [(y == label) & ~np.isnan(right[0]) for label in (True, False)]
    rates = [right[:, rows].mean() for rows in classes]
    variance = 0.0
    for rows, rate, other_rate in zip(classes, rates, rates[::-1], strict=True):
        if rate > 0:
            gaps = np.bincount(people[rows], right[0, rows] - right[1, rows]) / rows.sum()
            variance += other_rate / (4 * rate) * (gaps**2).sum()
    return float(np.sqrt(variance))


def paired_difference(
    first: FoldValues, second: FoldValues, least_error: float = 0.0
) -> tuple[Estimate, float]:
    """The difference with its 95% interval, and the two-sided p-value of the corrected t-test."""
    gap = first.mean - second.mean
    error, freedom = _standard_error(first.by_fold - second.by_fold, first.test_to_train)
    if np.isnan(error):
        return Estimate(gap, -1.0, 1.0), 1.0
    error = max(error, least_error)  # a few folds can agree by luck, and would then claim certainty
    reach = error * float(stdtrit(freedom, _UPPER_TAIL))
    p_value = float(2 * stdtr(freedom, -abs(gap) / max(error, 1e-9)))
    return Estimate(gap, max(gap - reach, -1.0), min(gap + reach, 1.0)), p_value


def holm(p_values: list[float]) -> list[float]:
    """P-values corrected for how many were asked for."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).tolist()


def wilson(rate: float, n: float) -> Estimate:
    """The 95% score interval of a rate among `n` people, who need not be a whole number."""
    if not n > 0 or np.isnan(rate):
        return UNKNOWN
    pull = Z_95**2 / n
    centre = (rate + pull / 2) / (1 + pull)
    reach = (pull * rate * (1 - rate) + pull**2 / 4) ** 0.5 / (1 + pull)
    low, high = np.clip([centre - reach, centre + reach], [0, rate], [rate, 1]).tolist()
    return Estimate(float(rate), low, high)


def _standard_error(by_fold: np.ndarray, test_to_train: float) -> tuple[float, int]:
    """Of the mean over folds whose training sets overlap (Nadeau and Bengio), and its degrees of freedom."""
    known = by_fold[~np.isnan(by_fold)]
    if len(known) < 2:
        return np.nan, 0
    return float(np.sqrt((1 / len(known) + test_to_train) * known.var(ddof=1))), len(known) - 1
