"""Blending the front's class-balanced ridge, on plain arrays.

The ridge runs from the smallest useful model to the largest, through the points that weigh the two classes
alike. It is sampled at *levels*: multiples of the least cost of slack at which a model uses any feature.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from mosvm_core.front import Front, solve_weighted
from mosvm_core.front.threads import HEAVY_FOLD, side_by_side
from mosvm_core.progress import Progress, silent
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.metrics import measure
from mosvm_core.selection.threshold import balanced_threshold

LEVELS = 1.25 * 1.6 ** np.arange(40)
MAX_FOLD_ROWS = 2_000  # of each class; more would slow a fold's fit and hardly change it
STEP = "Choosing by inner cross-validation"

Rows = tuple[np.ndarray, np.ndarray]
"""A matrix and its boolean labels."""
Fold = Callable[[], tuple[Rows, Rows]]
"""Gives a fold's training and held-out rows when they are needed, so that not all are copied at once."""


@dataclass(frozen=True)
class Blend:
    choice: Choice
    g_mean: float  # on the held-out rows that shaped the choice, so optimistic; NaN without any


def blend_front(
    front: Front,
    train: Rows,
    folds: Sequence[Fold],
    validation: Rows | None = None,
    progress: Progress = silent,
) -> Blend:
    """Average the ridge's points, favouring those that rank held-out rows well, and set the threshold."""
    levels, points = _ridge(front, *train)
    if not len(points):
        smallest = int(front.objectives[:, 0].argmin())
        reason = "No point of the front tells the classes apart, so this is the simplest one."
        return Blend(Choice((smallest,), "blend", reason=reason), float("nan"))

    coef, offset = _on_one_scale(front.coef[points], *train)
    labels, blocks = [np.empty(0, dtype=bool)], [np.empty((0, len(points)))]
    tasks = [partial(_held_out_scores, fold, levels) for fold in folds]
    for y, scores in side_by_side(tasks, progress, STEP, heavy=train[0].size > HEAVY_FOLD):
        labels.append(y)
        blocks.append(scores)
    if validation is not None:
        labels.append(validation[1])
        blocks.append(validation[0] @ coef.T + offset)
    y, scores = np.concatenate(labels), np.vstack(blocks)

    weights = _weights(y, scores)
    cut = balanced_threshold(y, scores @ weights)
    # Undo the common scale, so that the shares apply to the points as they are.
    shares = weights * np.abs(coef).sum(axis=1) / np.abs(front.coef[points]).sum(axis=1)
    threshold = (shares @ front.intercept[points] - weights @ offset + cut) / shares.sum()
    by_point = np.bincount(points, shares / shares.sum())
    members = np.flatnonzero(by_point)
    judged = y.any() and not y.all()
    reason = "It averages points that weigh both classes alike" + (
        ", favouring those that did well on held-out rows, which also set its threshold."
        if judged
        else ". There are too few cases to test them on held-out rows."
    )
    choice = Choice(
        tuple(members.tolist()), "blend", tuple(by_point[members].tolist()), float(threshold), reason
    )
    return Blend(choice, measure(y, scores @ weights - cut).g_mean)


def _ridge(front: Front, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The levels that the front covers, and its best point at each."""
    difference = _class_difference(X, y)
    useful = np.flatnonzero(front.coef @ difference > 1e-9)
    if not len(useful):
        return LEVELS[:0], useful
    norm, slack = front.objectives[useful, 0], front.objectives[useful, 1:] @ (1 / _counts(y))
    best = (norm * np.abs(difference).max() + LEVELS[:, None] * slack).argmin(axis=1)
    # Past the front's cap every level has the same points. With no model, this slack is 2.
    least = slack[best[-1]]
    last = np.argmax(slack[best] <= least + 0.002 * abs(2 - least))
    return LEVELS[: last + 1], useful[best[: last + 1]]


def _held_out_scores(fold: Fold, levels: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """A fold's held-out labels, and their scores under its own ridge at the same levels."""
    (X, y), (held_out, labels) = fold()
    if y.all() or not y.any():
        return labels[:0], np.empty((0, len(levels)))
    rows = np.concatenate([_thinned(np.flatnonzero(y)), _thinned(np.flatnonzero(~y))])
    signal = np.abs(_class_difference(X[rows], y[rows])).max(initial=0)
    if signal <= 1e-12 * np.abs(X[rows]).max(initial=0):
        return labels, np.zeros((len(labels), len(levels)))
    costs = levels / signal / _counts(y[rows])[:, None]
    coef, _ = solve_weighted(X[rows], y[rows], costs[0], costs[1], progress)
    coef, offset = _on_one_scale(coef, X, y)
    return labels, held_out @ coef.T + offset


def _on_one_scale(coef: np.ndarray, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights and intercepts that put the training classes' mean scores at ±½.

    A hinge loss leaves the intercept nearly free, so raw scores do not compare between levels or folds.
    """
    gap = coef @ _class_difference(X, y)
    coef = coef / np.where(gap > 1e-9, gap, np.inf)[:, None]
    return coef, -coef @ (X[y].mean(axis=0) + X[~y].mean(axis=0)) / 2


def _weights(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each level's share. Larger models start ahead, and a level fades as its AUC is clearly beaten."""
    weights = np.arange(1.0, scores.shape[1] + 1)
    if _counts(y).min() > 1:
        # DeLong's placements: the AUC is their mean, and their spread gives its paired standard error.
        cases, controls = _placements(scores[y], scores[~y]), _placements(scores[~y], scores[y])
        auc = cases.mean(axis=0)
        best = [auc.argmax()]
        variance = sum((side - side[:, best]).var(axis=0) / len(side) for side in (cases, controls))
        weights *= np.exp(-((auc.max() - auc) ** 2) / (4 * variance + 1e-12))
    weights[weights < 0.02 * weights.max()] = 0
    return weights / weights.sum()


def _placements(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of `others` below each score, column by column. A tie counts as half."""
    columns = [
        np.searchsorted(ordered, column, "left") + np.searchsorted(ordered, column, "right")
        for column, ordered in zip(scores.T, np.sort(others.T), strict=True)
    ]
    return np.column_stack(columns) / (2 * len(others))


def _thinned(rows: np.ndarray) -> np.ndarray:
    if len(rows) <= MAX_FOLD_ROWS:
        return rows
    return np.random.default_rng(0).choice(rows, MAX_FOLD_ROWS, replace=False)


def _class_difference(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return X[y].mean(axis=0) - X[~y].mean(axis=0)


def _counts(y: np.ndarray) -> np.ndarray:
    return np.array([y.sum(), (~y).sum()])
