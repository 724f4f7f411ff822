"""The user's way of choosing from the front, as a method that every fold can repeat."""

from dataclasses import replace
from functools import partial

import numpy as np

from mosvm_core.evaluation.comparison import CHOICE
from mosvm_core.evaluation.validation.plan import Rule
from mosvm_core.front import Front
from mosvm_core.models.method import Method
from mosvm_core.models.registry import METHODS
from mosvm_core.models.svm.sparse import fit_tsvm
from mosvm_core.progress import Progress
from mosvm_core.selection.blend import Blend
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.points import best_point, score_choice
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.recommend import recommendation
from mosvm_core.selection.weighing import choose_for_needs


def method_under(rule: Rule, name: str) -> Method:
    """The registered method, or for the T-SVM under another rule than the usual, one that follows it."""
    method = METHODS[name]
    if name != CHOICE or rule == Rule():
        return method
    fit = partial(fit_tsvm, choose=partial(_choose, rule), n_points=rule.n_points, max_norm=rule.max_norm)
    return replace(method, fit=fit)


def _choose(rule: Rule, problem: Problem, front: Front, progress: Progress) -> Blend:
    if rule.kind == "recommended":
        return recommendation(problem, front, progress)
    choice = _point(rule, problem, front, progress)
    return Blend(choice, score_choice(problem, front, choice).validation.g_mean)


def _point(rule: Rule, problem: Problem, front: Front, progress: Progress) -> Choice:
    if rule.kind == "validation":
        return best_point(problem, front)
    if rule.kind == "needs":
        return choose_for_needs(problem, front, rule.needs, progress)
    distances = np.linalg.norm(front.objectives / front.scale - rule.place, axis=1)
    return Choice((int(distances.argmin()),))
