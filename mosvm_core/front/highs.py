"""A HiGHS model that stays warm between solves and can be cancelled in the middle of one."""

from collections.abc import Callable, Iterator
from typing import Any

import highspy
import numpy as np

from mosvm_core.errors import MosvmError

Pulse = Callable[[], None]
"""Called often during a solve; it raises to stop it."""

INFINITY = highspy.kHighsInf
_SLICE_WORK = 50_000_000  # pivots times matrix entries: about a quarter of a second
_LEAST_GAIN = 1e-6  # of the objective, in one slice
_PERTURBATION = "dual_simplex_cost_perturbation_multiplier"
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "simplex_scale_strategy": 0,  # Training has scaled the columns
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-9,
}
# For solves whose result the caller proves from the data: HiGHS need not test its own factorisation.
UNCHECKED = {"rebuild_refactor_solution_error_tolerance": -1.0, "simplex_initial_condition_check": False}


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
        self._n_entries, self._slice = 0, 1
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
        sizes = len(cost), len(row_bounds[0]), len(columns[2])
        layout = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMinimize), 0.0
        continuous = np.zeros(len(cost), dtype=np.int32)
        status = self.highs.passModel(*sizes, *layout, cost, *bounds, *row_bounds, *columns, continuous)
        self._set_entries(len(columns[2]))
        if status == highspy.HighsStatus.kError:
            raise SolverError

    def add_columns(self, cost: np.ndarray, columns: tuple[np.ndarray, np.ndarray, np.ndarray]) -> None:
        """Add variables that are 0 or more. The basis stays warm."""
        count, n_entries = len(cost), len(columns[2])
        self._set_entries(self._n_entries + n_entries)
        status = self.highs.addCols(
            count, cost, np.zeros(count), np.full(count, INFINITY), n_entries, *columns
        )
        if status == highspy.HighsStatus.kError:
            raise SolverError

    def restore(self, basis: highspy.HighsBasis) -> None:
        """Start the next solve from an earlier basis. Variables that were added since start at 0."""
        statuses = basis.col_status
        if added := self.highs.getNumCol() - len(statuses):
            basis.col_status = statuses + [highspy.HighsBasisStatus.kLower] * added
        self.highs.setBasis(basis)

    def run(self) -> bool:
        """Solve from the last basis, and say whether HiGHS believes that it found the optimum."""
        n_pivots, last = self._slice, np.nan
        while True:
            self._pulse()
            self.highs.setOptionValue("simplex_iteration_limit", n_pivots)
            if n_pivots > self._slice:
                self._run_perturbed()
            else:
                self.highs.run()
            if (status := self.highs.getModelStatus()) != highspy.HighsModelStatus.kIterationLimit:
                return status == highspy.HighsModelStatus.kOptimal
            # Each slice undoes the perturbation that leads out of a degenerate vertex, so equal slices
            # could stay there for ever. One that gains nothing is followed by a longer one.
            value = self.highs.getObjectiveValue()
            stalled = abs(value - last) <= _LEAST_GAIN * abs(value)
            n_pivots, last = min(2 * n_pivots, highspy.kHighsIInf) if stalled else self._slice, value

    def attempts(self) -> Iterator[bool]:
        """Solve warm, refactorised, afresh and on HiGHS's own scaling, while the caller's check fails."""
        yield self.run()
        self.highs.setBasis(self.highs.getBasis())  # a new factorisation sheds the updates' rounding
        yield self.run()
        for scaling in (0, 2):
            self.highs.clearSolver()
            self.configure(simplex_scale_strategy=scaling)
            solved = self.run()
            self.configure(simplex_scale_strategy=0)
            yield solved

    def _run_perturbed(self) -> None:
        """The perturbation is HiGHS's only guard against cycling, and some models turn it off."""
        _, usual = self.highs.getOptionValue(_PERTURBATION)
        self.highs.setOptionValue(_PERTURBATION, 1.0)
        self.highs.run()
        self.highs.setOptionValue(_PERTURBATION, usual)

    def _set_entries(self, n_entries: int) -> None:
        # HiGHS asks its interrupt callback only every 100 or so pivots, and a time limit would make results
        # depend on the machine. So a long solve is cut into slices of pivots, with a pulse between them.
        self._n_entries = n_entries
        pivot_work = n_entries + self.highs.getNumCol() ** 2 // 300  # the second term is for bound flips
        self._slice = max(_SLICE_WORK // pivot_work, 3)


def start_without_helpers() -> None:
    """Call this first in a new thread, or HiGHS gives it helper threads that only spin during a simplex.

    A thread keeps the count of its first solve and refuses any other, so `Model` cannot ask for one itself.
    """
    model = Model(lambda: None)
    model.configure(threads=1)
    model.run()


def compressed(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The compressed form of a matrix whose columns are the rows of `columns`."""
    rows = np.empty(columns.shape, dtype=np.int32)
    rows[:] = np.arange(columns.shape[1], dtype=np.int32)
    return np.arange(0, columns.size + 1, columns.shape[1], dtype=np.int32), rows.ravel(), columns.ravel()
