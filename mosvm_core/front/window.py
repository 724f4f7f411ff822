"""Which rows and features the dense tableau holds."""

from collections.abc import Callable

import numpy as np

from mosvm_core.front import kernels
from mosvm_core.front.kernels import FIRST_WEIGHT, N_LUMPS, N_SPARES
from mosvm_core.front.training import Pulse, Training

EXACT, ROUGH = 1e-10, 1e-5  # what counts as 0; a rough solution still has its nudges
_SLICE_WORK = 200_000_000  # steps times entries between pulses: some hundredths of a second
_STEPS_PER_SLOT = 100  # a solve that takes more is cycling
_INSIDE = N_LUMPS  # the group of the window's rows; the lumps are groups 0 to 3
_NEAR, _NEAR_A_WEIGHT = 1.3, 2  # the first window has 1.3·rows^0.7 rows, and 2 for each weight in use
_CHEAP, _CHEAP_A_WEIGHT = 50, 2  # and this many features


class Window:
    """The rows near the margin and the features nearly worth their price, around a solution.

    The other rows enter as four *lumps*: their sums by class and side. A lump's slack is at most that of its
    rows, so once no row outside has changed side and no feature outside is wanted, the answer is exact.
    """

    tableau: kernels.Tableau

    def __init__(self, training: Training, unit: np.ndarray, pulse: Pulse) -> None:
        self._training, self._unit, self._pulse = training, unit, pulse
        n_rows, n_columns = training.n_rows, training.n_columns
        self.is_tall, self._is_wide = n_rows > 2 * n_columns + 150, n_columns > 2 * n_rows + 150
        self.is_warm = False  # the tableau holds all the data, and is at the solution
        self.n_crossed = 0  # rows that changed side in the last solve
        self._rows, self._columns = np.arange(n_rows), np.arange(n_columns + 1)
        self._price, self._floored = np.append(training.price, 0), np.append(training.floored, False)
        self._groups = np.full(n_rows, _INSIDE, np.int8)
        self._class_groups = training.by_class(np.array([0, 2], np.int8))
        self._sums, self._counts = np.zeros((N_LUMPS + 1, n_columns + 1)), np.zeros(N_LUMPS + 1)
        self.solution, self.duals = np.zeros(n_columns + 1), training.by_class(1 / training.counts)
        self._residuals = np.ones(n_rows)  # kept up to date on tall data alone
        self._pull = self._training.pull(self.duals)

    @property
    def n_ties(self) -> int:
        return int(np.count_nonzero(np.abs(self._residuals) < ROUGH))

    def move(self, solution: np.ndarray) -> None:
        """Start the next solve here."""
        self.solution, self.is_warm = self._training.allowed(solution), False
        if self.is_tall:
            self._residuals = 1 - self._training.signed @ self.solution

    def solve(self, method: Callable[[], bool], n_crossed: int | None = None, rough: bool = False) -> bool:
        """Run `method` on ever larger windows, until nothing outside objects or it gives up.

        `n_crossed` is how many rows are expected to change side. A `rough` answer lets a few outside do so.
        """
        if not (self.is_tall or self._is_wide):
            if not self.is_warm:
                self._open()
            return method()
        n_used, signs = int(np.count_nonzero(self.solution)), np.where(self._residuals > 0, 1.0, -1.0)
        n_near = int(_NEAR * self._training.n_rows**0.7 + _NEAR_A_WEIGHT * n_used)
        n_near = self.n_ties + (n_near if n_crossed is None else min(n_near, 4 * (n_crossed + n_used + 50)))
        distance, columns = np.abs(self._residuals) / self._training.row_norms, self.solution != 0
        columns[-1] = True
        while True:
            if self.is_tall:
                self._choose_rows(_least(distance, n_near), signs)
            if self._is_wide:
                columns[_least(-self._pull, _CHEAP + _CHEAP_A_WEIGHT * n_used)] = True
                self._columns = np.flatnonzero(columns)
            self._open()
            solved = method()
            self.move(self.solution)
            crossed = np.flatnonzero(self._residuals * signs < -(ROUGH if rough else EXACT))
            self.n_crossed, unseen = len(crossed), crossed[self._groups[crossed] != _INSIDE]
            wanted = self._is_wide and self._wants_features(columns)
            if not solved or (len(unseen) <= rough * n_near // 4 and not wanted):
                return solved
            distance[self._rows] = -1
            distance[unseen] *= 0.01
            n_near += min(len(unseen), n_near) + n_near // 4

    def run(self, kernel: Callable[..., int], argument: np.ndarray, most_steps: int | None = None) -> bool:
        """Run a kernel in slices, with a pulse before each, and say whether it finished."""
        most_steps = most_steps or _STEPS_PER_SLOT * len(self.tableau.name)
        n_steps = min(_SLICE_WORK // self.tableau.entries.size + 1, most_steps)
        for _ in range(0, most_steps, n_steps):
            self._pulse()
            if (status := kernel(self.tableau, argument, n_steps)) != kernels.PAUSED:
                break
        self.is_warm &= status == kernels.SOLVED
        return status == kernels.SOLVED

    def read(self, dust: float = EXACT) -> np.ndarray:
        """Take the solution and the duals from the tableau, and return the spares' multipliers."""
        values, multipliers = np.empty(len(self.tableau.name)), np.empty(len(self.tableau.name))
        kernels.read(self.tableau, dust, values, multipliers)
        spares = len(self.tableau.row)
        lumps, rows = spares + N_SPARES, spares + N_SPARES + N_LUMPS
        self.solution, self.duals = values[FIRST_WEIGHT:spares], multipliers[rows:]
        if self._is_wide:
            self.solution = np.zeros(len(self._price))
            self.solution[self._columns] = values[FIRST_WEIGHT:spares]
        self.solution = self._training.allowed(self.solution)
        if self.is_tall:
            self.duals = (multipliers[lumps : rows + 1] / np.maximum(self._counts, 1)).take(self._groups)
            self.duals[self._rows] = multipliers[rows:]
        return multipliers[spares:lumps]

    def _choose_rows(self, rows: np.ndarray, signs: np.ndarray) -> None:
        self._rows, groups = rows, self._class_groups + (signs > 0)
        groups[rows] = _INSIDE
        kernels.regroup(self._training.signed, self._groups, groups, self._sums, self._counts)

    def _wants_features(self, present: np.ndarray) -> bool:
        self._pull = self._training.pull(self.duals)
        norm_weight = self.tableau.cost[0] * self._unit[0]
        return bool(self._pull[~present[:-1]].max(initial=0) > norm_weight * (1 + 1e-9))

    def _open(self) -> None:
        self.tableau = kernels.empty_tableau(len(self._columns), len(self._rows))
        data = self._training.signed, self._training.n_positive, self._price, self._floored, self._unit
        kernels.open_tableau(
            self.tableau, *data, self._rows, self._columns, self._sums, self._counts, self.solution
        )
        self.is_warm = not (self.is_tall or self._is_wide)


def _least(values: np.ndarray, count: int) -> np.ndarray:
    return np.sort(values.argpartition(min(count, len(values)) - 1)[:count])
