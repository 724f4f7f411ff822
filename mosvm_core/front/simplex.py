"""The fast solver: which rows and features go into the dense tableau, and which kernels run on it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mosvm_core.front import kernels
from mosvm_core.front.frame import TIE_BREAK, Frame
from mosvm_core.front.kernels import FIRST_WEIGHT, N_LUMPS, N_SPARES
from mosvm_core.front.training import Pulse, Training

_SLICE_WORK = 200_000_000  # steps times entries between pulses: some hundredths of a second
_STEPS_PER_SLOT = 100  # a solve that takes more is cycling
_INSIDE = N_LUMPS  # the group of the window's rows; the lumps are groups 0 to 3
_TRUST = 4  # a Newton step changes each multiplier by at most this factor
_NEAR, _NEAR_A_COLUMN, _CHEAP, _CHEAP_A_ROW, _WHOLE = 1.3, 3, 100, 1.0, 0.6
_NEWTON_ROWS, _FEW_CROSSED, _NEWTON_GAIN = 3000, 100, 0.6


class Simplex:
    """Solves rays or weighted sums in turn. An answer is a solution and the rows' duals, yet to be proven.

    The tableau holds a *window* of the rows near the margin and the features nearly worth their price. The
    other rows enter as four sums, by class and side. The window grows until nothing outside it objects.
    """

    def __init__(self, training: Training, pulse: Pulse, frame: Frame | None = None) -> None:
        self._training, self._pulse = training, pulse
        n_rows, n_columns = training.n_rows, training.n_columns
        self._unit = n_rows / frame.scale if frame else np.ones(3)
        self._step = -frame.direction / frame.scale if frame else np.ones(3)
        self._limits = np.array([0, 0, 0, frame.max_norm * self._unit[0] if frame else 0])
        self._price = np.append(training.price, 0)
        self._n_near = int(_NEAR * n_rows**0.7 + _NEAR_A_COLUMN * n_columns)
        self._n_cheap = int(_CHEAP_A_ROW * n_rows + _CHEAP)
        self._is_tall, self._is_wide = (
            self._n_near < _WHOLE * n_rows,
            self._n_cheap < _WHOLE * n_columns,
        )
        self._rows, self._columns = np.arange(n_rows), np.arange(n_columns + 1)
        self._groups, self._class_groups = (
            np.full(n_rows, _INSIDE, np.int8),
            training.by_class(np.array([0, 2], np.int8)),
        )
        self._sums, self._counts = np.zeros((N_LUMPS + 1, n_columns + 1)), np.zeros(N_LUMPS + 1)
        self._solution, self._duals = np.zeros(n_columns + 1), training.by_class(1 / training.counts)
        self._multipliers = np.zeros(N_SPARES)
        self._is_warm = False

    def weighted(self, costs: np.ndarray, start: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The least ‖w‖₁ + costs·(Σξ+, Σξ−), from `start` or else the last solution."""
        if start is not None:
            self._solution, self._is_warm = start, False
        minimise = partial(self._minimise, np.append(1.0, costs))
        if self._is_warm:
            minimise()
        else:
            self._solve(minimise, self._n_near)
        return self._solution, self._duals

    def shoot(
        self, reference: np.ndarray, guess: np.ndarray, afresh: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """A ray's hit. A guess is its λ followed by its solution."""
        self._limits[:3] = reference * self._unit
        if self._is_warm and not afresh:
            self._follow()
            return self._solution, self._duals
        weights, n_near = guess[:3] / self._unit, self._n_near
        self._solution, self._multipliers = guess[3:], np.append(weights / (weights @ self._step), 0)
        n_before = self._training.n_rows * (self._training.n_rows > _NEWTON_ROWS)
        while n_before >= _FEW_CROSSED:
            n_crossed = self._solve(self._newton_step, n_near, n_near // 4)
            if n_crossed > _NEWTON_GAIN * n_before:
                break
            n_near, n_before = (
                min(self._n_near, 4 * n_crossed + 200 + 4 * self._training.n_columns),
                n_crossed,
            )
        self._solve(self._hit, n_near)
        return self._solution, self._duals

    def _solve(self, method: Callable[[], None], n_near: int, n_ignored: int = 0) -> int:
        """Run `method` on growing windows around the solution, and count the rows that changed side."""
        training, n_cheap, multipliers = self._training, self._n_cheap, self._multipliers
        residuals = 1 - training.signed @ self._solution
        is_short = residuals > 0
        sides, distance = self._class_groups + is_short, np.abs(residuals) / training.row_norms
        columns = np.append(self._solution[:-1] != 0, True)
        pull = self._pull()
        while True:
            if self._is_tall:
                self._rows = _least(distance, n_near)
                groups = sides.copy()
                groups[self._rows] = _INSIDE
                kernels.regroup(training.signed, self._groups, groups, self._sums, self._counts)
            if self._is_wide:
                columns[_least(-pull, n_cheap)] = True
                self._columns = np.flatnonzero(columns)
            self._open()
            method()
            if not (self._is_tall or self._is_wide):
                return 0
            crossed = np.flatnonzero((1 - training.signed @ self._solution) * (is_short - 0.5) < -1e-11)
            unseen = crossed[self._groups[crossed] != _INSIDE]
            pull = self._pull()
            wanted = self._is_wide and pull[~columns[:-1]].max(initial=0) > self._norm_weight * (1 + 1e-9)
            if len(unseen) <= n_ignored and not wanted:
                return len(crossed)
            if n_ignored:
                self._multipliers = multipliers
            if len(unseen):
                distance[self._rows] = -1
                distance[unseen] *= 0.01
                n_near += min(len(unseen), n_near) + n_near // 4

    def _pull(self) -> np.ndarray:
        """The least weight on the norm at which each feature would stay unused."""
        training = self._training
        return (
            np.abs(self._duals @ training.signed)[:-1] / training.price if self._is_wide else training.price
        )

    def _open(self) -> None:
        training = self._training
        self._tableau = kernels.empty_tableau(len(self._columns), len(self._rows))
        window = self._rows, self._columns, self._sums, self._counts
        kernels.open_tableau(
            self._tableau,
            training.signed,
            training.n_positive,
            *window,
            self._price,
            self._unit,
            self._solution,
        )
        self._is_warm = not (self._is_tall or self._is_wide)

    def _weights(self) -> np.ndarray:
        """λ: the cap's multiplier adds to the norm's."""
        weights = self._multipliers[:3] + TIE_BREAK
        weights[0] += self._multipliers[3]
        return weights

    def _minimise(self, weights: np.ndarray) -> None:
        self._descend(weights)
        self._follow()  # which takes the nudges back

    def _hit(self) -> None:
        weights = self._weights()
        self._descend(weights)
        kernels.harden(self._tableau, self._multipliers)
        self._multipliers = np.maximum(-self._follow(), 0)

    def _newton_step(self) -> None:
        """Minimise λ·f along the ray as it is linearised here, and correct λ by that ray's multipliers.

        The dual method takes a step for each row that changes side. This passes hundreds in one.
        """
        tableau, weights, old = self._tableau, self._weights(), self._multipliers
        kernels.weigh(tableau, weights, self._step)
        kernels.aim(tableau, self._limits, False)
        kernels.soften(
            tableau, (1 - _TRUST) * weights[[0, 1, 2, 0]], old * [1, 1 - 1 / _TRUST, 1 - 1 / _TRUST, 1]
        )
        kernels.nudge(tableau)
        self._run(kernels.descend, weights)
        new = np.maximum(old - self._read(), 0)
        new[0] += max((old[0] + old[3]) / _TRUST - new[0] - new[3], 0)
        self._multipliers = new

    def _descend(self, weights: np.ndarray) -> None:
        kernels.weigh(self._tableau, weights, self._step)
        kernels.nudge(self._tableau)
        self._run(kernels.descend, weights)
        kernels.weigh(self._tableau, weights, self._step)

    def _follow(self) -> np.ndarray:
        kernels.aim(self._tableau, self._limits, True)
        self._run(kernels.ascend)
        return self._read()

    def _run(self, kernel: Callable[..., int], *arguments: np.ndarray) -> None:
        """A solve that fails is left as it is, for the proof to refuse."""
        most = _STEPS_PER_SLOT * len(self._tableau.name)
        n_steps = min(_SLICE_WORK // self._tableau.entries.size + 1, most)
        for _ in range(0, most, n_steps):
            self._pulse()
            if (status := kernel(self._tableau, *arguments, n_steps)) != kernels.PAUSED:
                break
        self._is_warm &= status == kernels.SOLVED

    def _read(self) -> np.ndarray:
        """Take the solution and the duals from the tableau, and return the spares' multipliers."""
        values, multipliers = np.empty((2, len(self._tableau.name)))
        kernels.read(self._tableau, values, multipliers)
        spares = len(self._tableau.row)
        lumps, rows = spares + N_SPARES, spares + N_SPARES + N_LUMPS
        self._norm_weight = self._tableau.cost[0] * self._unit[0]
        self._solution, self._duals = values[FIRST_WEIGHT:spares], multipliers[rows:]
        if self._is_wide:
            self._solution = np.zeros(len(self._price))
            self._solution[self._columns] = values[FIRST_WEIGHT:spares]
        if self._is_tall:
            self._duals = (multipliers[lumps : rows + 1] / np.maximum(self._counts, 1)).take(self._groups)
            self._duals[self._rows] = multipliers[rows:]
        return multipliers[spares:lumps]


def _least(values: np.ndarray, count: int) -> np.ndarray:
    return np.sort(values.argpartition(min(count, len(values)) - 1)[:count])


def compile_kernels() -> None:
    """Take a toy problem through every kernel."""
    training = Training.of(np.arange(200.0)[:, None], np.arange(200) % 3 > np.arange(200) / 100)
    simplex = Simplex(training, lambda: None, Frame(np.ones(3), -np.ones(3), 1.0))
    simplex.shoot(np.ones(3), np.ones(5))
    simplex._solve(simplex._newton_step, 200)
