"""The reference solver: the programme as it is written, on one HiGHS model.

It solves the published NBI, repairs an answer that fails its proof, and serves where numba is absent.
"""

import highspy
import numpy as np
from scipy import sparse

from mosvm_core.front.frame import TIE_BREAK, Frame
from mosvm_core.front.training import Pulse, SolverError, Training

_INFINITY = highspy.kHighsInf
_COST_SIZE = 1e4  # lifts the tie-break clear of HiGHS's dual tolerance
_MOST_WORK = 5e9  # rows² × columns; a front of this size takes HiGHS about a quarter of an hour
_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-9,
}


def most_rows(training: Training) -> int:
    """How many rows of this width the model takes."""
    return int((_MOST_WORK / max(training.n_columns, 50)) ** 0.5)


class Reference:
    """Answers as `Simplex` does. `exact` rays are the published ones: f = reference + t·direction."""

    #            w+     w−     b   ξ   t
    # margins    y·x    −y·x   y   I               >= 1
    # ‖w‖₁       price  price          −direction  <= reference
    # Σξ+, Σξ−                     1   −direction  <= reference
    # cap        price  price                      <= max_norm

    def __init__(
        self, training: Training, pulse: Pulse, frame: Frame | None = None, exact: bool = False
    ) -> None:
        self._training, self._pulse, self._exact = training, pulse, exact
        n_rows, n_signs = training.n_rows, 2 * training.n_columns
        self._objectives = np.zeros((3, n_signs + n_rows + 2))
        self._objectives[0, :n_signs] = np.tile(training.price, 2)
        self._objectives[1:, n_signs + 1 : -1] = training.by_class(np.eye(2))
        self._highs = highspy.Highs()
        self._configure(**_OPTIONS, simplex_scale_strategy=0)  # Training has scaled the columns
        self._highs.cbSimplexInterrupt.subscribe(lambda _: pulse())

        lower = np.zeros(n_signs + n_rows + 2)
        lower[[n_signs, -1]] = -_INFINITY
        _check(self._highs.addVars(len(lower), lower, np.full(len(lower), _INFINITY)))
        signed, nothing = training.signed, np.zeros((n_rows, 1))
        blocks = [signed[:, :-1], -signed[:, :-1], signed[:, -1:], sparse.eye_array(n_rows), nothing]
        self._add_rows(sparse.hstack(blocks), 1, _INFINITY)
        if frame:
            self._row_size = np.array([n_rows / frame.scale[0], 1, 1])
            limited = self._objectives[[0, 1, 2, 0]]
            limited[:3, -1] = -frame.direction
            self._add_rows(limited * self._row_size[[0, 1, 2, 0], None], -_INFINITY, _INFINITY)
            _check(self._highs.changeRowBounds(n_rows + 3, -_INFINITY, frame.max_norm * self._row_size[0]))
            costs = (not exact) * TIE_BREAK / frame.scale @ self._objectives
            costs[-1] = -1
            self._set_costs(_COST_SIZE * n_rows * costs)

    def weighted(self, costs: np.ndarray, start: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        # This multiple of the costs is the furthest from HiGHS's tolerances.
        size = (costs.max() * self._training.price.min(initial=1e60)) ** -0.5
        self._set_costs(size * np.append(1, costs) @ self._objectives)
        solution, duals = self._run(afresh=False)
        return solution, duals / size

    def shoot(
        self, reference: np.ndarray, guess: np.ndarray | None = None, afresh: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        for row, limit in enumerate(reference * self._row_size, self._training.n_rows):
            _check(self._highs.changeRowBounds(row, limit if self._exact else -_INFINITY, limit))
        return self._run(afresh)

    def _run(self, afresh: bool) -> tuple[np.ndarray, np.ndarray]:
        self._pulse()
        # Where a slack has run out, the duals are only of the tie-break's size and need the finest tolerance.
        self._configure(dual_feasibility_tolerance=1e-10 if afresh else 1e-7)
        if afresh:
            _check(self._highs.clearSolver())
        self._highs.run()
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal and not afresh:
            return self._run(afresh=True)
        answer, n_columns = self._highs.getSolution(), self._training.n_columns
        values = np.array(answer.col_value[: 2 * n_columns + 1])
        solution = np.append(values[:n_columns] - values[n_columns:-1], values[-1])
        solution[np.abs(solution) < 1e-10] = 0  # specks of rounding would count as features in use
        return solution, np.array(answer.row_dual[: self._training.n_rows])

    def _configure(self, **options: bool | float | str) -> None:
        for name, value in options.items():
            _check(self._highs.setOptionValue(name, value))

    def _set_costs(self, costs: np.ndarray) -> None:
        _check(self._highs.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs))

    def _add_rows(self, rows: np.ndarray | sparse.sparray, lower: float, upper: float) -> None:
        matrix = sparse.csr_array(rows)
        count = matrix.shape[0]
        bounds = np.full(count, lower, dtype=float), np.full(count, upper)
        _check(self._highs.addRows(count, *bounds, matrix.nnz, matrix.indptr, matrix.indices, matrix.data))


def _check(status: highspy.HighsStatus) -> None:
    """HiGHS refuses by its return value alone. It also warns, of entries too small to keep."""
    if status == highspy.HighsStatus.kError:
        raise SolverError
