"""A ray on tall data, solved by Newton's method on its dual.

The dual is max Σα − λ·reference subject to λ·direction = −1, α·y = 0, |Xᵀ(α∘y)| <= λ₁ and 0 <= α <= λ±.
Were λ known, the last two would be plain bounds, and the basis would have one row a feature, not one a
sample. So write λ = weights∘(1 + δ) and α = β + share·weights±·δ±, with 0 <= β <= weights± and `share` the
last step's α/λ±. That is a linear programme in (β, δ), exact once no row changes side, which takes about
three steps. Rows far from the margin keep their share and enter only through sums.
"""

from copy import copy
from functools import cached_property

import numpy as np
from highspy import HighsBasis

from mosvm_core.front.frame import Frame, Hits
from mosvm_core.front.highs import INFINITY, UNCHECKED, Model, Pulse, compressed
from mosvm_core.front.training import Training, without_dust

_ON_MARGIN = 1e-8
_LEAST_GUESS = 1e-4  # of a normalised weight; the steps can take it lower
_LEAST_WEIGHT = 1e-12
_TRUST = 4.0  # a step changes each weight by at most this factor, at first
_MAX_STEPS = 60
_MAX_MISSES = 4  # steps in which rows outside the window change side, before it is widened
_SAMPLE_FROM = 8_000  # rows
_OPTIONS = UNCHECKED | {
    "dual_feasibility_tolerance": 1e-9,  # the duals are the classifier
    # A step takes about 15 pivots, too few to repay steepest-edge weights or undoing a perturbation.
    "simplex_dual_edge_weight_strategy": 1,  # Devex
    "dual_simplex_cost_perturbation_multiplier": 0.0,
}


class DualRays:
    def __init__(self, training: Training, frame: Frame, pulse: Pulse) -> None:
        self._training, self._frame, self._pulse = training, frame, pulse
        self._model = Model(pulse)
        self._model.configure(**_OPTIONS)
        self._squares = np.square(training.signed, dtype=np.float32)

    def shoot(self, reference: np.ndarray, guess: np.ndarray, rough: bool = True) -> Hits | None:
        """The proven hit, from a guess of its λ and solution; None if the steps do not settle.

        A `rough` guess that proves to be far out is replaced by the same ray's hit on a sample of the rows.
        """
        training, scale = self._training, self._frame.scale
        point = _Point(training, guess[3:], np.maximum(guess[:3], _LEAST_GUESS * (guess[:3] @ scale) / scale))
        # How fast each row's margin moves with the weights that are in use, or may come into use.
        mobility = np.sqrt(self._squares @ np.where(point.solution, 1, 0.1).astype(np.float32))
        n_near = int(1.3 * training.n_rows**0.7) + 3 * training.n_columns
        window = _Window(training, point, n_near, mobility)
        trust, last_change, n_misses = _TRUST, np.zeros(3), 0
        for _ in range(_MAX_STEPS):
            if step := self._step(reference, point, window, trust):
                solution, alpha, change, cap_share = step
                excess = training.signed @ solution - 1
                error = (point.share - (excess < 0)) * excess  # of the linearised slack
                crossed = error > _ON_MARGIN
                n_crossed = int(np.count_nonzero(crossed))
                n_unseen = n_crossed - np.count_nonzero(crossed[window.rows])
            elif len(window.rows) == training.n_rows and window.basis is None:
                return None
            if window.wider and (not step or n_unseen):
                window = window.wider
                continue
            n_misses += bool(step and n_unseen)
            if not step or n_unseen > n_near / 4 or n_misses > _MAX_MISSES:
                if rough and (better := self._guess_from_sample(reference, guess)) is not None:
                    return self.shoot(reference, better, rough=False)
                n_near, n_misses, rough = min(2 * n_near, training.n_rows), 0, False
                window = _Window(training, point, n_near, mobility)
                continue
            if error.sum() < _ON_MARGIN * training.n_rows:
                capped = solution.copy()  # HiGHS may pass the cap by its tolerance
                capped[:-1] /= max(training.price @ np.abs(solution[:-1]) / self._frame.max_norm, 1)
                hit = Hits.of(training, reference[None], capped[None], alpha[None])
                if self._frame.proven(hit)[0]:
                    return hit
            trust, last_change = _next_trust(trust, change, last_change), change
            point.move(solution, excess, alpha, change, cap_share)
            if min(point.weights * scale) < _LEAST_WEIGHT * (point.weights @ scale):
                return None
            if n_unseen and not window.follow(point, mobility):
                window = _Window(training, point, n_near, mobility)
            else:  # the next step is shorter than this one
                window = window.narrowed(self._model, point, 4 * n_crossed + training.n_columns, mobility)
        return None

    def _guess_from_sample(self, reference: np.ndarray, guess: np.ndarray) -> np.ndarray | None:
        if self._training.n_rows < _SAMPLE_FROM:
            return None
        sample, shrink = self._sample
        hit = sample.shoot(reference * shrink, np.append(guess[:3] / shrink, guess[3:]))
        return np.append(hit.plane[0, :3] * shrink, hit.solution) if hit else None

    @cached_property
    def _sample(self) -> tuple["DualRays", np.ndarray]:
        """The same problem on some of each class's rows, and how much smaller its objectives are."""
        training, frame = self._training, self._frame
        sample = training.sample(6)
        shrink = np.append(1, sample.counts / training.counts)
        smaller = Frame(frame.scale * shrink, frame.direction * shrink, frame.max_norm)
        return DualRays(sample, smaller, self._pulse), shrink

    def _step(
        self, reference: np.ndarray, point: "_Point", window: "_Window", trust: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float] | None:
        """The next solution, α, δ and the cap's share of λ₁; None if the window is too narrow to balance."""
        #            β     γ    δ₁              δ±               μ (the cap)
        # features   y·x   −I   −λ₁·price·sign  λ±·Σ share·y·x                  within ±λ₁·price
        # intercept  y                          λ±·Σ share·y                    = 0
        # λ·step                λ₁·step₁        λ±·step±         −λ₁·step₁      constant
        # μ <= λ₁               −1                               1              <= 1
        training, weights, columns = self._training, point.weights, window.columns
        split, n_rows = training.n_positive, len(window.rows)
        alpha = point.share * training.by_class(weights[1:])
        inside, ceilings = alpha[window.rows], weights[1 + (window.rows >= split)]
        limits, along = weights[0] * training.price, weights * self._frame.direction
        along /= along.sum()
        columns[-4, :-3] = -limits * point.sign
        columns[-3, :-2] = alpha[:split] @ training.signed[:split]
        columns[-2, :-2] = alpha[split:] @ training.signed[split:]
        columns[-4:-1, -2], columns[-1, -2] = along, -along[0]

        cost = columns[:, :-2] @ window.origin
        cost[:n_rows] -= 1
        cost[-4:-1] += weights * reference - (0, columns[-3, -3], -columns[-2, -3])
        cost[-1] = weights[0] * (self._frame.max_norm - reference[0])
        lower = np.concatenate([np.zeros(n_rows), -limits[window.used], [1 / trust - 1] * 3 + [0]])
        upper = np.concatenate([ceilings, limits[window.used], [trust - 1] * 3 + [trust]])
        limits[window.used] = 0
        centre = inside @ columns[:n_rows] - columns[-3] - columns[-2]
        centre[-2:] = -point.cap_share * along[0], 1
        row_lower, row_upper = centre.copy(), centre
        row_lower[:-3] -= limits
        row_upper[:-3] += limits
        row_lower[-1] = -INFINITY

        highs = self._model.highs
        self._model.load(cost, (lower, upper), (row_lower, row_upper), compressed(columns))
        if window.basis is not None:
            highs.setBasis(window.basis)
        if not self._model.run():
            return None
        window.basis = highs.getBasis()
        answer = highs.getSolution()
        values = np.fromiter(answer.col_value, float, len(cost))
        change = values[-4:-1]
        alpha *= training.by_class(1 + change[1:])
        alpha[window.rows] += values[:n_rows] - inside
        return without_dust(window.origin - answer.row_dual[:-2]), alpha, change, values[-1] / (1 + change[0])


def _next_trust(trust: float, change: np.ndarray, last_change: np.ndarray) -> float:
    """Narrower when the weights swing back and forth, and wider when they keep pressing one way."""
    step, last = np.log1p(change), np.log1p(last_change)
    agreement = step @ last
    if agreement < -0.4 * (last @ last):
        return float(np.exp(max(np.abs(step).max() / 2, 1e-7)))
    if agreement > 0 and np.abs(step).max() > 0.999 * np.log(trust):
        return min(trust**1.5, _TRUST**2)
    return trust


class _Point:
    """Where the objectives are linearised."""

    def __init__(self, training: Training, solution: np.ndarray, weights: np.ndarray) -> None:
        self._training = training
        self.solution, self.weights = solution, training.sized(weights)
        excess = training.signed @ solution - 1
        self.distance = np.abs(excess)
        self.share = np.where(self.distance < _ON_MARGIN, 0.5, excess < 0)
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
        self.solution, self.weights, self.cap_share = solution, training.sized(weights), cap_share
        self.distance = np.abs(excess)
        shares = (alpha / training.by_class(weights[1:])).clip(0, 1)
        self.share = np.where(self.distance < _ON_MARGIN, shares, excess < 0)
        pull = (alpha @ training.signed)[:-1] / (training.price * weights[0])
        self.sign = np.where(solution[:-1], np.sign(solution[:-1]), pull.clip(-1, 1))


class _Window:
    """The rows near the margin.

    Costs are shifted by `origin`, so that a cold simplex starts from that solution and not from w = 0. A
    feature in use then needs a column γ of its own, to carry its share of the shift.
    """

    def __init__(self, training: Training, point: _Point, n_near: int, mobility: np.ndarray) -> None:
        count = min(n_near + int(np.count_nonzero(point.distance < _ON_MARGIN)), training.n_rows)
        self._signed = training.signed
        self.rows = np.sort((point.distance / mobility).argpartition(count - 1)[:count])
        self.origin = point.solution
        self.used = self.origin[:-1].nonzero()[0]
        self.columns = np.zeros((count + len(self.used) + 4, training.n_columns + 3))
        self.columns[:count, :-2] = training.signed[self.rows]
        self.columns[count + np.arange(len(self.used)), self.used] = -1
        self.columns[-4, -1], self.columns[-1, -1] = -1, 1
        self.basis: HighsBasis | None = None
        self.wider: _Window | None = None

    def narrowed(self, model: Model, point: _Point, n_near: int, mobility: np.ndarray) -> "_Window":
        """This window, which `model` has just solved, without its far rows and with the same basis."""
        distance = point.distance[self.rows]
        count = n_near + int(np.count_nonzero(distance < _ON_MARGIN))
        if count > 0.7 * len(self.rows):
            return self
        kept = np.ones(len(self.columns), dtype=bool)
        kept[(distance / mobility[self.rows]).argpartition(count)[count:]] = False
        model.highs.deleteCols(len(self.rows) - count, (~kept).nonzero()[0].astype(np.int32))
        narrow = copy(self)
        narrow.rows, narrow.columns = self.rows[kept[: len(self.rows)]], self.columns[kept]
        narrow.basis, narrow.wider = model.highs.getBasis(), self
        return narrow

    def follow(self, point: _Point, mobility: np.ndarray) -> bool:
        """Swap far rows for near ones, which keeps the basis. False if the rows on the margin fill it."""
        count = len(self.rows)
        if np.count_nonzero(point.distance < _ON_MARGIN) > count / 2:
            return False
        wanted = np.zeros(len(mobility), dtype=bool)
        wanted[(point.distance / mobility).argpartition(count - 1)[:count]] = True
        places = (~wanted[self.rows]).nonzero()[0]
        wanted[self.rows] = False
        self.rows[places] = wanted.nonzero()[0]
        self.columns[places, :-2] = self._signed[self.rows[places]]
        return True
