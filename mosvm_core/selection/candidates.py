"""Applying a Procedure: a front, the classifiers that its rules would take, and the one that it takes."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mosvm_core.errors import InputError
from mosvm_core.front import Front, compute_front
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.selection.blend import STEP, Rows, blend_front
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.needs import Needs
from mosvm_core.selection.points import PointScores, best_point, blend_objectives, score_choice, score_points
from mosvm_core.selection.problem import Problem, fit_features_of
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.weighing import Shortlist, shortlist


@dataclass(frozen=True)
class Blended:
    """The blend with its figures, which no entry of `Candidates.points` has."""

    choice: Choice
    scores: PointScores
    objectives: tuple[float, ...]
    g_mean: float  # on the held-out rows that shaped it, so optimistic; NaN without any


@dataclass(frozen=True, eq=False)
class Candidates:
    """All that a rule chooses from. It needs no data, so a saved study can choose again without any."""

    front: Front
    unit: str  # what one feature is called
    points: tuple[PointScores, ...] = ()
    blend: Blended | None = None
    finished: bool = True  # False for a coarse front, shown while the rest is computed
    seconds: float = 0.0  # without the features

    @property
    def best(self) -> Choice:
        return best_point(self.front, self.points)

    def choose(self, procedure: Procedure) -> Choice:
        if procedure.rule == "place":
            distances = np.linalg.norm(self.front.objectives / self.front.scale - procedure.place, axis=1)
            return Choice((int(distances.argmin()),))
        if procedure.rule == "needs" and (listed := self.shortlist(procedure.needs)):
            return listed.choice
        return self.blend.choice if self.blend and procedure.rule != "best" else self.best

    def followable(self, procedure: Procedure) -> Procedure:
        """An unfinished front has no blend, so what is chosen there, and validated, is its best point."""
        return procedure.by("best") if procedure.rule == "blend" and not self.blend else procedure

    def place_of(self, choice: Choice) -> tuple[float, ...]:
        return tuple((choice.shares @ self.front.objectives[list(choice.points)] / self.front.scale).tolist())

    def applicable(self, needs: Needs) -> Needs:
        """Needs outlive a change of settings, and a limit on features means nothing under PCA."""
        return replace(needs, max_features=None) if self.unit == "components" else needs

    def shortlist(self, needs: Needs) -> Shortlist | None:
        """None while no need that applies is stated."""
        needs = self.applicable(needs)
        return shortlist(needs, self.front, [one.validation for one in self.points]) if needs.stated else None

    def scores_of(self, choice: Choice) -> PointScores:
        if self.blend and choice == self.blend.choice:
            return self.blend.scores
        if choice.is_blend:
            raise InputError("There are no figures for this blend. Choose a point, or the recommended blend.")
        return self.points[choice.points[0]]

    def guide(self, choice: Choice) -> float:
        """The optimistic g-mean that led to a choice, or NaN if none did."""
        if self.blend and choice == self.blend.choice:
            return self.blend.g_mean
        return self.scores_of(choice).validation.g_mean if self.points else float("nan")


def apply_procedure(
    problem: Problem,
    progress: Progress = silent,
    *,
    every_rule: bool = False,
    on_partial: Callable[[Candidates], None] | None = None,
) -> tuple[Candidates, Choice]:
    """Compute the front and choose from it, as `problem.procedure` says.

    Only what its rule needs is worked out, unless `every_rule` is to be offered.
    """
    procedure, settings = problem.procedure, problem.settings
    unit = problem.prepare(portion(progress, 0, 0.15))
    began = time.perf_counter()

    def around(front: Front) -> Candidates:
        scored = every_rule or procedure.rule in ("best", "needs")
        return Candidates(front, unit, score_points(problem, front) if scored else (), finished=False)

    front = compute_front(
        *_labelled(problem, problem.train),
        n_points=settings.n_points,
        max_norm=settings.max_norm,
        published=settings.published,
        progress=portion(progress, 0.15, 0.7),
        on_partial=(lambda coarse: on_partial(around(coarse))) if on_partial else None,
    )
    candidates = around(front)
    if on_partial:
        on_partial(candidates)
    usual = Procedure.recommended(settings).rule
    falls_back = procedure.rule == "needs" and not candidates.applicable(procedure.needs).stated
    if "blend" in (procedure.rule, usual if every_rule or falls_back else None):
        candidates = replace(candidates, blend=blend_of(problem, front, portion(progress, 0.7, 1)))
    candidates = replace(candidates, finished=True, seconds=time.perf_counter() - began)
    return candidates, candidates.choose(procedure)


def blend_of(problem: Problem, front: Front, progress: Progress = silent) -> Blended:
    fit_features_of(problem.inner, portion(lambda done, _: progress(done, STEP), 0, 0.3))
    train, validation = _train_and_held_out(problem)
    folds = [partial(_train_and_held_out, fold) for fold in problem.inner]
    found = blend_front(front, train, folds, validation, portion(progress, 0.3, 1))
    objectives = tuple(blend_objectives(problem, front, found.choice).tolist())
    return Blended(found.choice, score_choice(problem, front, found.choice), objectives, found.g_mean)


def _labelled(problem: Problem, rows: np.ndarray) -> Rows:
    return problem.matrix(rows), problem.y[rows]


def _train_and_held_out(problem: Problem) -> tuple[Rows, Rows]:
    return _labelled(problem, problem.train), _labelled(problem, problem.validation)
