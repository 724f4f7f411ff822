"""From a clinic's needs to the points that meet them, and the one to take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mosvm_core.front import Front
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.metrics import Metrics
from mosvm_core.selection.needs import Needs

NO_FEATURE_LIMIT = "Under PCA every original feature has a weight, so their number cannot be limited."
_ROUNDING = 1e-9  # 4 of 5 meets a need of 80%


@dataclass(frozen=True, eq=False)
class Shortlist:
    qualifies: np.ndarray  # one flag a point
    choice: Choice  # the best point that qualifies, or the nearest if none does

    @property
    def met(self) -> bool:
        return bool(self.qualifies.any())


def shortlist(needs: Needs, front: Front, held_out: Sequence[Metrics]) -> Shortlist:
    """Judge each point by its `held_out` metrics."""
    sensitivity, specificity, auc = np.array([(m.sensitivity, m.specificity, m.auc) for m in held_out]).T
    shortfall = (
        np.maximum((needs.min_sensitivity or 0) - sensitivity, 0)
        + np.maximum((needs.min_specificity or 0) - specificity, 0)
        + np.maximum(1 - (needs.max_features or np.inf) / np.maximum(front.n_used, 1), 0)
    )
    shortfall[shortfall < _ROUNDING] = 0
    # Calling everyone a case meets any sensitivity, and tells nobody anything.
    useless = front.dominated | (sensitivity == 0) | (specificity == 0)
    qualifies = (shortfall == 0) & ~useless

    g_mean = np.sqrt(sensitivity * specificity)
    if needs.miss_cost is not None:
        prevalence = needs.prevalence or share_of_cases(held_out[0])
        loss = harm(sensitivity, specificity, prevalence, needs.miss_cost)
        merit = f"does the least harm when a miss counts as {needs.miss_cost:g} false alarms"
    elif needs.min_sensitivity and not needs.min_specificity:
        loss, merit = -specificity, "raises the fewest false alarms"
    elif needs.min_specificity and not needs.min_sensitivity:
        loss, merit = -sensitivity, "misses the fewest cases"
    else:
        loss, merit = -g_mean, "balances missed cases and false alarms best"

    order = (useless, shortfall.round(9), loss.round(9), -g_mean, -auc, front.objectives[:, 0])
    point = int(np.lexsort(order[::-1])[0])
    count = int(qualifies.sum())
    if not count:
        lacks = unmet(needs, held_out[point], int(front.n_used[point]))
        reason = "No useful point meets your needs on the validation rows. This is the nearest"
        reason += f": {' and '.join(lacks)}." if lacks else "."
    elif count == 1:
        reason = "It is the only point that meets your needs on the validation rows."
    else:
        reason = f"Of the {count} points that meet your needs on the validation rows, it {merit}."
    return Shortlist(qualifies, Choice((point,), "needs", reason=reason))


def share_of_cases(metrics: Metrics) -> float:
    cases = metrics.found + metrics.missed
    return cases / (cases + metrics.false_alarms + metrics.cleared)


def harm(sensitivity: np.ndarray, specificity: np.ndarray, prevalence: float, miss_cost: float) -> np.ndarray:
    """The expected cost of a person seen, counted in false alarms."""
    return miss_cost * prevalence * (1 - sensitivity) + (1 - prevalence) * (1 - specificity)


def unmet(needs: Needs, metrics: Metrics, n_used: int) -> list[str]:
    """Each need that a classifier falls short of, as a clause."""
    lacks = [
        f"its {name} is {rate:.0%} where you need {least:.0%}"
        for name, rate, least in (
            ("sensitivity", metrics.sensitivity, needs.min_sensitivity),
            ("specificity", metrics.specificity, needs.min_specificity),
        )
        if least and rate < least - _ROUNDING
    ]
    if needs.max_features and n_used > needs.max_features:
        lacks.append(f"it uses {n_used:,} features where you allow {needs.max_features:,}")
    return lacks
