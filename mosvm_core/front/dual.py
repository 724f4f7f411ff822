"""A ray on tall data, solved by Newton's method on its dual.

The dual is max Σα − λ·reference subject to λ·direction = −1, α·y = 0, |Xᵀ(α∘y)| <= λ₁ and 0 <= α <= λ±. Were λ
known, the last two would be plain bounds, and the basis would have one row a feature, not one a sample.
So write λ = weights∘(1 + δ) and α = β + share·weights±·δ±, with 0 <= β <= weights± and `share` the last
step's α/λ±. That is a linear programme in (β, δ), exact once no row changes side, which takes about three
steps. Rows far from the margin keep their share and enter only through sums.
"""

import numpy as np

from mosvm_core.front.frame import Frame, Hits
from mosvm_core.front.highs import INFINITY, Model, Pulse, compressed
from mosvm_core.front.training import Training, without_dust

_ON_MARGIN = 1e-8
_LEAST_GUESS = 1e-4  # of a normalised weight; the steps can take it lower
_TRUST = 4.0  # a step changes each weight by at most this factor
_MAX_STEPS = 60


class DualRays:
    def __init__(self, training: Training, frame: Frame, pulse: Pulse) -> None:
        self._training, self._frame = training, frame
        self._model = Model(pulse)
        self._lengths = np.sqrt(np.einsum("ij,ij->i", training.signed, training.signed))

    def shoot(self, reference: np.ndarray, solution: np.ndarray, weights: np.ndarray) -> Hits | None:
        """The proven hit, starting from a guess of it and of its λ; None if the steps do not settle."""
        training, scale = self._training, self._frame.scale
        point = _Point(training, solution, np.maximum(weights, _LEAST_GUESS * (weights @ scale) / scale))
        n_near = int(1.2 * training.n_rows**0.7) + 3 * training.n_columns
        window, trust, last_change = None, _TRUST, np.zeros(3)
        for _ in range(_MAX_STEPS):
            window = window or _Window(training, point, n_near, self._lengths)
            step = self._step(reference, point, window, trust)
            if step is None:
                if len(window.rows) == training.n_rows and window.basis is None:
                    return None
                n_near, window = min(2 * n_near, training.n_rows), None
                continue
            solution, alpha, change, cap_share = step
            excess = training.signed @ solution - 1
            error = np.maximum(-excess, 0) + point.share * excess  # of the linearised slack
            crossed = error > _ON_MARGIN
            n_unseen = np.count_nonzero(crossed) - np.count_nonzero(crossed[window.rows])
            if n_unseen > n_near / 8:
                n_near, window = min(2 * n_near, training.n_rows), None
                continue
            if error.sum() < _ON_MARGIN * training.n_rows:
                hit = Hits.of(training, reference[None], solution[None], alpha[None])
                if self._frame.pareto_optimal(hit)[0] and self._frame.furthest(hit)[0]:
                    return hit
            trust, last_change = _next_trust(trust, change, last_change), change
            point.move(solution, excess, alpha, change, cap_share)
            window = None if n_unseen else window
        return None

    def _step(
        self, reference: np.ndarray, point: "_Point", window: "_Window", trust: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float] | None:
        """The next solution, α, δ and the cap's share of λ₁; None if the window is too narrow to balance."""
        #            β          γ    δ₁              δ±                   μ (the cap)
        # features   y·x        −I   −λ₁·price·sign  λ±·Σ share·y·x                    within ±λ₁·price
        # intercept  y                               λ±·Σ share·y                      = 0
        # λ·step                     λ₁·step₁        λ±·step±             −λ₁·step₁    constant
        # μ <= λ₁                    −1                                   1            <= 1
        training, weights, columns = self._training, point.weights, window.columns
        split, n_rows = training.n_positive, len(window.rows)
        sums = np.array(
            [point.share[part] @ training.signed[part] for part in (np.s_[:split], np.s_[split:])]
        )
        ceilings = weights[window.objective]
        outside = weights[1:] @ sums - (ceilings * point.share[window.rows]) @ columns[:n_rows, :-2]
        along = weights * self._frame.direction / (weights @ self._frame.direction)
        columns[-4, :-3] = -weights[0] * training.price * point.sign
        columns[-3:-1, :-2] = weights[1:, None] * sums
        columns[-4:, -2] = *along, -along[0]

        gain = np.zeros(len(columns))
        gain[:n_rows] = 1
        gain[-4:-1] = weights * (np.array([0, sums[0, -1], -sums[1, -1]]) - reference)
        gain[-1] = weights[0] * (reference[0] - self._frame.max_norm)
        limits = np.append(weights[0] * training.price, 0)
        used = limits[window.used]
        limits[window.used] = 0
        lower = np.concatenate([np.zeros(n_rows), -used, [1 / trust - 1] * 3, [0]])
        upper = np.concatenate([ceilings, used, [trust - 1] * 3, [trust]])
        level = -point.cap_share * along[0]
        row_bounds = np.append(-limits - outside, [level, -INFINITY]), np.append(limits - outside, [level, 1])

        highs = self._model.highs
        self._model.load(
            columns[:, :-2] @ window.origin - gain, (lower, upper), row_bounds, compressed(columns)
        )
        if window.basis is not None:
            highs.setBasis(window.basis)
        if not self._model.run():
            return None
        window.basis = highs.getBasis()
        answer = highs.getSolution()
        values = np.array(answer.col_value)
        change = values[-4:-1]
        alpha = point.share * training.by_class(weights[1:] * (1 + change[1:]))
        alpha[window.rows] += values[:n_rows] - ceilings * point.share[window.rows]
        return without_dust(window.origin - answer.row_dual[:-2]), alpha, change, values[-1] / (1 + change[0])


def _next_trust(trust: float, change: np.ndarray, last_change: np.ndarray) -> float:
    """Narrower when the weights swing back and forth, and wider when they keep pressing one way."""
    step, last = np.log1p(change), np.log1p(last_change)
    if step @ last < -0.4 * (last @ last):
        return float(np.exp(max(np.abs(step).max() / 2, 1e-7)))
    if step @ last > 0 and np.abs(step).max() > 0.999 * np.log(trust):
        return min(trust**1.5, _TRUST**2)
    return trust


class _Point:
    """Where the objectives are linearised."""

    def __init__(self, training: Training, solution: np.ndarray, weights: np.ndarray) -> None:
        self._training = training
        self.solution, self.weights = solution, training.sized(weights)
        self.excess = training.signed @ solution - 1
        self.share = np.where(np.abs(self.excess) < _ON_MARGIN, 0.5, self.excess < 0)
        self.sign = np.sign(solution[:-1])
        self.cap_share = 0.0

    def move(
        self,
        solution: np.ndarray,
        excess: np.ndarray,
        alpha: np.ndarray,
        change: np.ndarray,
        cap_share: float,
    ) -> None:
        training, weights = self._training, self.weights * (1 + change)
        shares = np.clip(alpha / training.by_class(weights[1:]), 0, 1)
        self.share = np.where(np.abs(excess) < _ON_MARGIN, shares, excess < 0)
        pull = (alpha @ training.signed)[:-1] / (training.price * weights[0])
        self.sign = np.where(solution[:-1] == 0, np.clip(pull, -1, 1), np.sign(solution[:-1]))
        self.solution, self.excess, self.cap_share = solution, excess, cap_share
        self.weights = training.sized(weights)


class _Window:
    """The rows near the margin.

    Costs are shifted by `origin`, so that a cold simplex starts from that solution and not from w = 0. A
    feature in use then needs a column γ of its own, to carry its share of the shift.
    """

    def __init__(self, training: Training, point: _Point, n_near: int, lengths: np.ndarray) -> None:
        distance = np.abs(point.excess)
        count = min(n_near + np.count_nonzero(distance < _ON_MARGIN), training.n_rows)
        self.rows = np.sort(np.argpartition(distance / lengths, count - 1)[:count])
        self.objective = 1 + (self.rows >= training.n_positive)
        self.origin = point.solution
        self.used = np.flatnonzero(self.origin[:-1])
        self.columns = np.zeros((count + len(self.used) + 4, training.n_columns + 3))
        self.columns[:count, :-2] = training.signed[self.rows]
        self.columns[count + np.arange(len(self.used)), self.used] = -1
        self.columns[[-4, -1], -1] = -1, 1
        self.basis: object = None
