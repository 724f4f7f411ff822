"""The best set of 1, 2, 3, … columns, drawn from the front and refitted.

A small ‖w‖₁ shrinks the weights that it keeps, so the front's small points rank people poorly as they are.
Their heaviest columns are good ones, though, and a logistic regression on those alone undoes the shrinkage.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from mosvm_core.front import Front
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.points import points_in_fold
from mosvm_core.selection.problem import Problem, across
from mosvm_core.selection.rankings.record import Labels, Ranking, on_scale_of
from mosvm_core.selection.rankings.refit import RIDGE, Refit, refit
from mosvm_core.wording import counted

USUAL_SIZES = 10
MAX_POOL = 200  # columns that the search draws on, unless more are asked for
FINALISTS = 6  # sets of each size that are fitted in full, after one Newton step has ranked them all
ALTERNATIVES = 3
AS_GOOD = 1.0  # standard errors of the paired log-likelihood
STEP = "Finding the fewest tests"

Columns = frozenset[int]


def ladder_of(problem: Problem, front: Front, most: int, progress: Progress = silent) -> tuple[Ranking, ...]:
    """A ranking for each size, smallest first. Each fold repeats the whole search on its own front."""
    labels = Labels.of(problem)
    everyone = np.concatenate([problem.train, problem.validation])
    search = _Search(problem, front.coef, everyone, most)
    final = search.best_sets(portion(progress, 0, 0.2))
    final = [one for one in final if len(one.columns) <= USUAL_SIZES or one is final[-1]]
    sizes = [len(one.columns) for one in final]
    searched = across(
        problem.judging_folds, partial(_in_fold, problem, front, sizes), portion(progress, 0.2, 1), STEP
    )
    rankings = []
    for rung, found in enumerate(final):
        folds = [fold[rung] for fold in searched]
        held_out = on_scale_of((search.y, found.fit.scores), folds)
        coef, intercept = search.linear(found)
        size = counted(len(found.columns), problem.columns.noun)
        choice = Choice(
            (),
            "columns",
            (),
            -intercept,
            f"It is the best set of {size} that the front's points suggest, refitted without shrinkage.",
            tuple((int(index), float(coef[index])) for index in np.flatnonzero(coef)),
            f"Best {size}",
        )
        train, validation = (
            found.fit.scores[: len(problem.train)],
            held_out[len(held_out) - len(problem.validation) :],
        )
        others = tuple(tuple(search.names[sorted(columns)].tolist()) for columns in found.alternatives)
        ranking = Ranking(choice, len(found.columns), train, validation, held_out, others)
        rankings.append(ranking.balanced(labels.held_out.y))
    return tuple(rankings)


def _in_fold(
    problem: Problem, front: Front, sizes: Sequence[int], fold: Problem, progress: Progress
) -> list[tuple[tuple[np.ndarray, np.ndarray], np.ndarray]]:
    """For each size: the fold's training labels and scores, and its held-out scores."""
    if not sizes:
        return []
    coef, _ = points_in_fold(problem, front, fold, portion(progress, 0, 0.7))
    search = _Search(fold, coef, fold.train, max(sizes))
    found, scored = search.best_sets(portion(progress, 0.7, 1)), []
    for size in sizes:
        best = next((one for one in reversed(found) if len(one.columns) <= size), None) or search.nothing()
        weights, intercept = search.linear(best)
        scored.append(((search.y, best.fit.scores), fold.matrix(fold.validation) @ weights + intercept))
    return scored


@dataclass(frozen=True, eq=False)
class _Found:
    columns: Columns
    fit: Refit
    alternatives: tuple[Columns, ...] = ()


class _Search:
    """Columns are numbered within the pool: the user's columns that lead in some point of the front."""

    def __init__(self, problem: Problem, coef: np.ndarray, rows: np.ndarray, most: int) -> None:
        X, self.y, self._most = problem.matrix(rows), problem.y[rows], most
        columns, rules = problem.columns, problem.settings.columns
        spread = X.std(axis=0)
        heaviness = columns.sums(np.abs(coef) * spread)
        required = np.isin(columns.names, rules.require) & (columns.sums(spread[None])[0] > 0)
        heaviness[:, required] = np.inf
        leading = np.argsort(-heaviness, axis=1, stable=True)[:, :most]
        orders = [order[weights[order] > 0] for order, weights in zip(leading, heaviness, strict=True)]
        votes = np.bincount(np.concatenate(orders), minlength=len(columns.names))
        pool = np.sort(
            np.argsort(-votes, stable=True)[: min(np.count_nonzero(votes), max(MAX_POOL, 2 * most))]
        )
        self._orders = {
            tuple(np.searchsorted(pool, order[np.isin(order, pool)]).tolist()) for order in orders
        }
        self._required = frozenset(np.flatnonzero(required[pool]).tolist())
        self.names = np.array(columns.names, dtype=object)[pool]
        self._costs = np.array([rules.cost_of(name) for name in self.names])

        self._width = X.shape[1]
        self._features = np.flatnonzero(np.isin(columns.owners, pool) & (spread > 0))
        self._owners = np.searchsorted(pool, columns.owners[self._features])
        self._mean, self._spread = X[:, self._features].mean(axis=0), spread[self._features]
        self._X = np.column_stack([(X[:, self._features] - self._mean) / self._spread, np.ones(len(X))])
        self._signs = np.append([rules.sign_of(name) for name in self.names[self._owners]], 0)

    def nothing(self) -> _Found:
        return self._fitted(frozenset(), np.zeros(self._X.shape[1]))

    def best_sets(self, progress: Progress) -> list[_Found]:
        """One for each size, from the required columns up."""
        found = [self.nothing()]
        for size in range(
            max(len(self._required), 1), min(max(self._most, len(self._required)), len(self.names)) + 1
        ):
            progress(min(size / self._most, 1), STEP)
            found.append(self._best_of(size, found[-1]))
        return found[1:]

    def linear(self, found: _Found) -> tuple[np.ndarray, float]:
        """The weights and intercept on the problem's own matrix."""
        weights, coef = self._spelled_out(found), np.zeros(self._width)
        coef[self._features] = weights[:-1] / self._spread
        return coef, float(weights[-1] - coef[self._features] @ self._mean)

    def _best_of(self, size: int, smaller: _Found) -> _Found:
        """Of the sets that fit as well as the best, the cheapest."""
        start = self._spelled_out(smaller)
        finalists = [self._fitted(columns, start) for columns in self._finalists(size, smaller)]
        finalists.sort(key=lambda one: one.fit.losses.sum())

        def is_as_good(one: _Found) -> bool:
            behind = one.fit.losses - finalists[0].fit.losses
            return bool(behind.sum() <= AS_GOOD * behind.std() * np.sqrt(len(behind)))

        good = list(filter(is_as_good, finalists))
        best = min(good, key=lambda one: self._costs[sorted(one.columns)].sum())
        return _Found(
            best.columns, best.fit, tuple(one.columns for one in good if one is not best)[:ALTERNATIVES]
        )

    def _finalists(self, size: int, smaller: _Found) -> list[Columns]:
        """The sets that gain most by one Newton step from the best smaller set."""
        risk = expit(smaller.fit.scores)
        curvature = (self._X.T * (risk * (1 - risk))) @ self._X + RIDGE * np.eye(self._X.shape[1])
        pull = self._X.T @ (risk * (1 - risk) * smaller.fit.scores + self.y - risk)

        def gain(columns: Columns) -> float:
            own = self._indices(columns)
            weights = np.linalg.solve(curvature[own[:, None], own], pull[own])
            return float(weights @ pull[own]) if (weights * self._signs[own]).min() >= 0 else 0

        return sorted(dict.fromkeys(self._suggested(size, smaller.columns)), key=gain, reverse=True)[
            :FINALISTS
        ]

    def _suggested(self, size: int, smaller: Columns) -> Iterator[Columns]:
        """Each point's heaviest columns, and the best smaller set with any one column of the pool."""
        yield from (frozenset(order[:size]) for order in sorted(self._orders) if len(order) >= size)
        base = smaller | self._required
        yield from (grown for column in range(len(self.names)) if len(grown := base | {column}) == size)

    def _fitted(self, columns: Columns, start: np.ndarray) -> _Found:
        own = self._indices(columns)
        return _Found(columns, refit(self._X[:, own], self.y, self._signs[own], start[own]))

    def _spelled_out(self, found: _Found) -> np.ndarray:
        weights = np.zeros(self._X.shape[1])
        weights[self._indices(found.columns)] = found.fit.weights
        return weights

    def _indices(self, columns: Columns) -> np.ndarray:
        """Into the pool's matrix, with its column of ones."""
        wanted = np.zeros(len(self.names), dtype=bool)
        wanted[list(columns)] = True
        return np.flatnonzero(np.append(wanted[self._owners], True))
