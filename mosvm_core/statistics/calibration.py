"""Scores read as risks, and whether those risks come true."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from mosvm_core.statistics.estimates import Estimate, wilson
from mosvm_core.statistics.held_out import HeldOut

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


def risk_bands(held: HeldOut, scale: tuple[float, float]) -> tuple[RiskBand, ...]:
    """Bands of about equal size, from the lowest risk up. People of equal risk share a band."""
    y, risk = held.y, expit(scale[0] * held.scores[0, 0] + scale[1])
    n_bands = int(np.clip(len(y) // _PEOPLE_A_BAND, 2, _MAX_BANDS))
    band = np.searchsorted(np.quantile(risk, np.arange(1, n_bands) / n_bands), risk)
    return tuple(
        RiskBand(
            int(rows.sum()),
            float(risk[rows].mean()),
            wilson(y[rows].mean(), rows.sum() * held.row_worth(rows)),
        )
        for rows in band == np.unique(band)[:, None]
    )
