"""A HiGHS model that stays warm between solves and can be cancelled in the middle of one."""

from collections.abc import Callable
from typing import Any

import highspy
import numpy as np

from mosvm_core.errors import MosvmError

Pulse = Callable[[], None]
"""Called often during a solve; it raises to stop it."""

INFINITY = highspy.kHighsInf
_LONG_SOLVE_ENTRIES = 50_000  # below this a solve ends sooner than anyone can cancel it
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "simplex_scale_strategy": 0,  # Training has scaled the columns
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-9,
}


class SolverError(MosvmError):
    def __init__(self) -> None:
        super().__init__(
            "The solver could not reach a proven optimum. The columns probably differ too much in size: "
            "standardise them and try again."
        )


class Model:
    """min cost·x subject to bounds on x and on matrix @ x."""

    def __init__(self, pulse: Pulse, **options: Any) -> None:
        self.highs = highspy.Highs()
        self._pulse = pulse
        self._long = False
        self.configure(**_OPTIONS | options)

    def configure(self, **options: Any) -> None:
        for name, value in options.items():
            self.highs.setOptionValue(name, value)

    def load(
        self,
        cost: np.ndarray,
        bounds: tuple[np.ndarray, np.ndarray],
        row_bounds: tuple[np.ndarray, np.ndarray],
        columns: tuple[np.ndarray, np.ndarray, np.ndarray],
    ) -> None:
        """Replace the problem. `columns` is the matrix in compressed form: starts, rows, values."""
        n_entries = len(columns[2])
        self._long = n_entries > _LONG_SOLVE_ENTRIES
        sizes = len(cost), len(row_bounds[0]), n_entries
        layout = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMinimize), 0.0
        continuous = np.zeros(len(cost), dtype=np.int32)
        status = self.highs.passModel(*sizes, *layout, cost, *bounds, *row_bounds, *columns, continuous)
        if status == highspy.HighsStatus.kError:
            raise SolverError

    def run(self) -> bool:
        """Solve from the last basis, and say whether HiGHS believes that it found the optimum."""
        self._pulse()
        if self._long:
            self._run_with_pulse()
        else:
            self.highs.run()
        return self.highs.getModelStatus() == highspy.HighsModelStatus.kOptimal

    def run_afresh(self, scale: bool) -> bool:
        """Solve with no memory of earlier solves, on HiGHS's own scaling if asked."""
        self.highs.clearSolver()
        self.configure(simplex_scale_strategy=2 if scale else 0)
        solved = self.run()
        self.configure(simplex_scale_strategy=0)
        return solved

    def _run_with_pulse(self) -> None:
        raised: list[BaseException] = []

        def check(event: Any) -> None:
            try:
                self._pulse()
            except BaseException as error:  # it must not unwind through HiGHS's C++
                raised.append(error)
                event.interrupt()

        self.highs.cbSimplexInterrupt.subscribe(check)
        self.highs.run()
        self.highs.cbSimplexInterrupt.unsubscribe(check)
        if raised:
            raise raised[0]


def compressed(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The compressed form of a matrix whose columns are the rows of `columns`."""
    n_columns, height = columns.shape
    starts = np.arange(n_columns + 1, dtype=np.int32) * height
    return starts, np.tile(np.arange(height, dtype=np.int32), n_columns), columns.ravel()
