"""How each point of a front does on the training and validation rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mosvm_core.front import Front
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.metrics import Metrics, measure
from mosvm_core.selection.problem import Problem

OPTIMISM = (
    "Validation figures are optimistic: these same rows guide the choice, so expect less on new people."
)


@dataclass(frozen=True)
class PointScores:
    train: Metrics
    validation: Metrics


def score_choice(problem: Problem, front: Front, choice: Choice) -> PointScores:
    train, validation = (
        measure(problem.y[rows], choice.scores(front, problem.matrix(rows)))
        for rows in (problem.train, problem.validation)
    )
    return PointScores(train, validation)


def score_points(problem: Problem, front: Front) -> tuple[PointScores, ...]:
    return tuple(score_choice(problem, front, Choice((point,))) for point in range(len(front)))


def best_point(front: Front, points: Sequence[PointScores]) -> Choice:
    """The best validation g-mean. A tie goes to the smaller model."""
    g_mean = np.array([point.validation.g_mean for point in points])
    point = int(np.lexsort((front.objectives[:, 0], -g_mean, front.dominated))[0])
    return Choice((point,), "validation", reason="It has the best validation g-mean of any single point.")


def blend_objectives(problem: Problem, front: Front, choice: Choice) -> np.ndarray:
    """Where a blend lies beside the front: its own ‖w‖₁, Σξ+ and Σξ−."""
    y = problem.y[problem.train]
    scores = choice.scores(front, problem.matrix(problem.train))
    slack = np.maximum(0, 1 - np.where(y, scores, -scores))
    return np.array([np.abs(choice.linear(front)[0]).sum(), slack[y].sum(), slack[~y].sum()])
