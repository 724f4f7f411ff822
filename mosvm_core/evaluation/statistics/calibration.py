"""Scores read as risks, and whether those risks come true."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from mosvm_core.evaluation.statistics.inference import count_people, wilson
from mosvm_core.evaluation.validation.record import Estimate

_PEOPLE_A_BAND = 10
_MAX_BANDS = 10


@dataclass(frozen=True)
class RiskBand:
    n: int
    predicted: float
    observed: Estimate


def platt_scale(y: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """The slope and offset that turn scores into log odds. The slope is never negative.

    Platt's softened targets keep them finite where the scores part the classes perfectly.
    """
    from scipy.optimize import minimize

    cases, controls = y.sum(), (~y).sum()
    target = np.where(y, (cases + 1) / (cases + 2), 1 / (controls + 2))
    centre, spread = scores.mean(), scores.std() or 1.0
    design = np.column_stack([(scores - centre) / spread, np.ones(len(y))])

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ line
        value = -np.mean(target * log_expit(odds) + (1 - target) * log_expit(-odds))
        return value, (expit(odds) - target) @ design / len(y)

    slope, offset = minimize(loss, [0, logit(target.mean())], jac=True, bounds=[(0, None), (None, None)]).x
    return float(slope / spread), float(offset - slope * centre / spread)


def risk_bands(
    y: np.ndarray, scores: np.ndarray, scale: tuple[float, float], groups: np.ndarray | None = None
) -> tuple[RiskBand, ...]:
    """Bands of about equal size, from the lowest risk up. People of equal risk share a band."""
    risk = expit(scale[0] * scores + scale[1])
    n_bands = int(np.clip(len(y) // _PEOPLE_A_BAND, 2, _MAX_BANDS))
    band = np.searchsorted(np.quantile(risk, np.arange(1, n_bands) / n_bands), risk)
    members = (np.flatnonzero(band == number) for number in np.unique(band))
    return tuple(
        RiskBand(
            len(rows), float(risk[rows].mean()), wilson(y[rows].mean(), sum(count_people(y, groups, rows)))
        )
        for rows in members
    )
