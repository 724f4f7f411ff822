"""The fast solver: which of the kernels' methods run in turn, for a ray or for a weighted sum."""

from functools import cached_property, partial

import numpy as np

from mosvm_core.front import kernels
from mosvm_core.front.frame import TIE_BREAK, Frame
from mosvm_core.front.highs import Mixtures
from mosvm_core.front.training import Pulse, Training
from mosvm_core.front.window import ROUGH, Window

_NEWTON_ROWS = 800  # on fewer rows the dual method is quicker alone
_FEW_CROSSINGS = 200  # which the dual method makes sooner than another Newton step
_TRUST = 4  # a Newton step changes each λ by at most this factor
_MOST_FALL = 1 - np.array([0, 1, 1, 0]) / _TRUST  # the norm's λ is shared between its spare and the cap's
_MIXING_ROWS = 3_000
_PATIENCE = 1_000  # dual steps on that many rows, before mixing is the quicker way
_MOST_MIXINGS = 100


class Simplex:
    """Solves rays or weighted sums in turn. An answer is a solution and the rows' duals, yet to be proven.

    Where one tableau holds all the data, the dual method goes from each hit to the next. Otherwise a ray
    starts at its guess: the primal method finds the least λ·f, and the dual method goes on from there. That
    takes a step for each row that changes side, so on tall data λ is first put right, by Newton or by mixing.
    """

    def __init__(self, training: Training, pulse: Pulse, frame: Frame | None = None) -> None:
        self._training, self._frame = training, frame or Frame(np.full(3, training.n_rows), -np.ones(3), 0)
        self._unit = training.n_rows / self._frame.scale  # of the objectives in the tableau
        self._step = -self._frame.direction / self._frame.scale
        self._window = Window(training, self._unit, pulse)
        self._limits = np.array([0, 0, 0, self._frame.max_norm * self._unit[0]])
        self._multipliers = np.zeros(kernels.N_SPARES)  # of the three objectives' limits and of the cap

    def weighted(self, costs: np.ndarray, start: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The least ‖w‖₁ + costs·(Σξ+, Σξ−), from `start` or else the last solution."""
        if start is not None:
            self._window.move(start)
        self._window.solve(partial(self._minimise, np.append(1.0, costs)))
        return self._window.solution, self._window.duals

    def shoot(
        self, reference: np.ndarray, guess: np.ndarray, afresh: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """A ray's hit. A guess is its λ followed by its solution."""
        window = self._window
        self._limits[:3] = reference * self._unit
        if window.is_warm and not afresh:
            window.run(kernels.ascend, self._limits)
            window.read()
            return window.solution, window.duals
        window.move(guess[3:])
        weights = guess[:3] / self._unit
        self._multipliers = np.append(weights / (weights @ self._step), 0)
        n_crossed = self._newton() if window.is_tall and self._training.n_rows > _NEWTON_ROWS else None
        can_mix = window.is_tall and self._training.n_rows > _MIXING_ROWS and not afresh
        patience = _PATIENCE + 10 * int(np.count_nonzero(window.solution)) if can_mix else None
        if (can_mix and window.n_ties > _PATIENCE) or not window.solve(
            partial(self._hit, patience), n_crossed
        ):
            return self._mix(reference)
        return window.solution, window.duals

    @property
    def _weights(self) -> np.ndarray:
        """λ: the cap's multiplier adds to the norm's."""
        weights = self._multipliers[:3] + TIE_BREAK
        weights[0] += self._multipliers[3]
        return weights

    def _minimise(self, weights: np.ndarray) -> bool:
        window = self._window
        kernels.weigh(window.tableau, weights)
        window.run(kernels.descend, weights)
        solved = window.run(kernels.ascend, self._limits)  # with free spares, it only takes back the nudges
        window.read()
        return solved

    def _hit(self, most_steps: int | None) -> bool:
        window, weights = self._window, self._weights
        kernels.weigh(window.tableau, weights)
        window.run(kernels.descend, weights)
        kernels.weigh(window.tableau, weights)
        kernels.harden(window.tableau, self._step, self._multipliers)
        solved = window.run(kernels.ascend, self._limits, most_steps)
        self._multipliers = np.maximum(-window.read(), 0)
        return solved or most_steps is None

    def _newton(self) -> int | None:
        """Step while that pays, and return how many rows the last step took across the margin."""
        window, n_crossed = self._window, None
        while n_crossed is None or n_crossed > _FEW_CROSSINGS:
            before = n_crossed or self._training.n_rows
            window.solve(partial(self._newton_step, self._weights, self._multipliers), n_crossed, rough=True)
            if (n_crossed := window.n_crossed) > 0.6 * before or window.n_ties > _PATIENCE:
                return None
        return n_crossed

    def _newton_step(self, weights: np.ndarray, old: np.ndarray) -> bool:
        """Minimise λ·f along the ray as it is linearised here, and correct λ by that ray's multipliers."""
        window, most_rise = self._window, (_TRUST - 1) * weights[[0, 1, 2, 0]]
        kernels.weigh(window.tableau, weights)
        kernels.soften(window.tableau, self._step, self._limits, -most_rise, old * _MOST_FALL)
        window.run(kernels.descend, weights)
        self._multipliers = new = np.maximum(old - window.read(ROUGH), 0)
        new[0] += max((old[0] + old[3]) / _TRUST - new[0] - new[3], 0)
        return True

    def _mix(self, reference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Add weighted optima until their best mixture is the hit.

        Columns with few values put thousands of rows on the margin at once. The front then has large flat
        faces, which defeat Newton's method and which this finds in a few rounds.
        """
        window, mixtures = self._window, self._mixtures
        mixtures.add(window.solution)
        for _ in range(_MOST_MIXINGS):
            mixture, self._multipliers, level = mixtures.shoot(reference)
            window.move(mixture)
            window.solve(partial(self._minimise, self._weights))
            if self._weights @ mixtures.add(window.solution) > level - 1e-9:
                break
        return mixture, window.duals

    @cached_property
    def _mixtures(self) -> Mixtures:
        return Mixtures(self._training, self._frame)


def compile_kernels() -> None:
    """Take a toy problem through every kernel."""
    rows = np.arange(2 * _NEWTON_ROWS)
    training = Training.of(rows[:, None], rows % 3 > rows / _NEWTON_ROWS)
    frame = Frame(np.array([1e-3, 1e3, 1e3]), -np.array([1e-3, 1e3, 1e3]), 1e-3)
    Simplex(training, lambda: None, frame).shoot(frame.scale / 3, np.append(1 / frame.scale, [0, 0]))
