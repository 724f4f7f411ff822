"""The user's way of choosing from the front, as a method that every fold can repeat."""

from dataclasses import replace
from functools import partial

import numpy as np

from mosvm_core.evaluation.comparison import CHOICE
from mosvm_core.evaluation.plan import Rule
from mosvm_core.front import Front, compute_front
from mosvm_core.models.method import Fitted, Method
from mosvm_core.models.registry import METHODS
from mosvm_core.progress import Progress
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.points import best_point, score_choice
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.recommend import recommendation
from mosvm_core.selection.weighing import choose_for_needs


def method_under(rule: Rule, name: str) -> Method:
    """The registered method, or for the T-SVM under another rule than the usual, one that follows it."""
    method = METHODS[name]
    return replace(method, fit=partial(_fit, rule)) if name == CHOICE and rule != Rule() else method


def _fit(rule: Rule, problem: Problem, progress: Progress) -> Fitted:
    front = compute_front(
        problem.matrix(problem.train),
        problem.y[problem.train],
        n_points=rule.n_points,
        max_norm=rule.max_norm,
        published=problem.published,
        progress=progress,
    )
    if rule.kind == "recommended":
        found = recommendation(problem, front, progress)
        choice, guide = found.choice, found.g_mean
    else:
        choice = _point(rule, problem, front, progress)
        guide = score_choice(problem, front, choice).validation.g_mean
    return Fitted(lambda rows: choice.scores(front, problem.matrix(rows)), choice.title, guide)


def _point(rule: Rule, problem: Problem, front: Front, progress: Progress) -> Choice:
    if rule.kind == "validation":
        return best_point(problem, front)
    if rule.kind == "needs":
        return choose_for_needs(problem, front, rule.needs, progress)
    distances = np.linalg.norm(front.objectives / front.scale - rule.place, axis=1)
    return Choice((int(distances.argmin()),))
