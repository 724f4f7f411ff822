"""A HiGHS model that stays warm between solves and can be cancelled in the middle of one."""

from collections.abc import Callable, Iterator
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
    "dual_simplex_cost_perturbation_multiplier": 0.0,  # it would swamp the rays' tie-break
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

    def __init__(self, pulse: Pulse) -> None:
        self.highs = highspy.Highs()
        self._pulse = pulse
        self._n_entries = 0
        self.configure(**_OPTIONS)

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
        self._n_entries = len(columns[2])
        sizes = len(cost), len(row_bounds[0]), self._n_entries
        layout = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMinimize), 0.0
        continuous = np.zeros(len(cost), dtype=np.int32)
        status = self.highs.passModel(*sizes, *layout, cost, *bounds, *row_bounds, *columns, continuous)
        if status == highspy.HighsStatus.kError:
            raise SolverError

    def add_columns(self, cost: np.ndarray, columns: tuple[np.ndarray, np.ndarray, np.ndarray]) -> None:
        """Add variables that are 0 or more. The basis stays warm."""
        count, n_entries = len(cost), len(columns[2])
        self._n_entries += n_entries
        status = self.highs.addCols(
            count, cost, np.zeros(count), np.full(count, INFINITY), n_entries, *columns
        )
        if status == highspy.HighsStatus.kError:
            raise SolverError

    def restore(self, basis: Any) -> None:
        """Start the next solve from an earlier basis. Variables that were added since start at 0."""
        statuses = basis.col_status
        if added := self.highs.getNumCol() - len(statuses):
            basis.col_status = statuses + [highspy.HighsBasisStatus.kLower] * added
        self.highs.setBasis(basis)

    def run(self) -> bool:
        """Solve from the last basis, and say whether HiGHS believes that it found the optimum."""
        self._pulse()
        if self._n_entries > _LONG_SOLVE_ENTRIES:
            self._run_with_pulse()
        else:
            self.highs.run()
        return self.highs.getModelStatus() == highspy.HighsModelStatus.kOptimal

    def attempts(self) -> Iterator[bool]:
        """Solve warm, then refactorised, then afresh, then on HiGHS's own scaling, for as long as the caller's check fails."""
        yield self.run()
        self.highs.setBasis(self.highs.getBasis())  # a new factorisation sheds the updates' rounding
        yield self.run()
        for scaling in (0, 2):
            self.highs.clearSolver()
            self.configure(simplex_scale_strategy=scaling)
            solved = self.run()
            self.configure(simplex_scale_strategy=0)
            yield solved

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
