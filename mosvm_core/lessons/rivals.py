"""Two rivals on the toy set. scikit-learn loads only when one of them is asked for."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from mosvm_core import models
from mosvm_core.lessons.toy import Boundary, Toy
from mosvm_core.statistics.metrics import Metrics, measure

if TYPE_CHECKING:
    from mosvm_core.models import AdaptiveSVMEnsemble

N_MEMBERS = 20
_MAP_SIDE = 90


@dataclass(frozen=True, eq=False)
class Voting:
    """The ensemble, read off on a square of points."""

    ticks: np.ndarray  # of both axes
    neighbourhood: np.ndarray  # (ticks, ticks)
    score: np.ndarray  # (ticks, ticks)
    competence: np.ndarray  # (neighbourhoods, members)
    votes: np.ndarray  # the same shape, boolean
    on_new_people: Metrics


def proximal(toy: Toy, nu: float, balanced: bool) -> Boundary:
    model = models.PSVM(nu, class_weight="balanced" if balanced else None).fit(*toy.people())
    return Boundary(model.coef_[0], float(model.intercept_[0]))


@lru_cache(maxsize=64)
def voting(toy: Toy, min_accuracy: float, balanced: bool) -> Voting:
    ensemble = _pool(toy, balanced).with_min_accuracy(min_accuracy)
    ticks = np.linspace(-toy.reach, toy.reach, _MAP_SIDE)
    square = np.dstack(np.meshgrid(ticks, ticks)).reshape(-1, 2)
    X, y = toy.new_people()
    return Voting(
        ticks,
        ensemble.neighbourhood(square).reshape(_MAP_SIDE, -1),
        ensemble.decision_function(square).reshape(_MAP_SIDE, -1),
        ensemble.competence_,
        ensemble.selection() > 0,
        measure(y, ensemble.decision_function(X)),
    )


@lru_cache(maxsize=32)
def _pool(toy: Toy, balanced: bool) -> "AdaptiveSVMEnsemble":
    pool = models.AdaptiveSVMEnsemble(n_estimators=N_MEMBERS, class_weight="balanced" if balanced else None)
    return pool.fit(*toy.people())
