"""How often a needed sensitivity or specificity held on the people whom a fold left out."""

from dataclasses import dataclass

import numpy as np

from mosvm_core.evaluation.validation.record import MethodResult, Validation
from mosvm_core.statistics.held_out import NEVER_HELD_OUT
from mosvm_core.statistics.metrics import measure


@dataclass(frozen=True)
class Keeping:
    n_folds: int  # that held out anyone whom the needs are about
    n_held: int
    n_unpromised: int | None  # as in MethodResult
    lowest: dict[str, float]  # each needed rate, in its worst fold


def keeping(validation: Validation, method: MethodResult) -> Keeping | None:
    """None where no rate is needed."""
    if not (floors := validation.criterion.floors):
        return None
    folds = [
        measure(validation.y[numbers == number], scores[numbers == number])
        for numbers, scores in zip(validation.fold, method.scores, strict=True)
        for number in np.setdiff1d(numbers, NEVER_HELD_OUT)
    ]
    rates = np.array([[fold.rate(name) for name in floors] for fold in folds])
    rates = rates[~np.isnan(rates).all(axis=1)]
    short = (rates < np.array(list(floors.values())) - 1e-9).any(axis=1)
    lowest = dict(zip(floors, np.nanmin(rates, axis=0).tolist(), strict=True))
    return Keeping(len(rates), int((~short).sum()), method.n_unpromised, lowest)
