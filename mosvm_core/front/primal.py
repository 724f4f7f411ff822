"""A ray's linear programme as it is written, on one warm model that takes in features as they are needed."""

import numpy as np
from highspy import HighsBasis
from scipy.spatial.distance import cdist

from mosvm_core.front.frame import Frame, Hits
from mosvm_core.front.highs import INFINITY, UNCHECKED, Model, Pulse, SolverError, compressed
from mosvm_core.front.training import Training, without_dust

MAX_PRIMAL_ROWS = 10_000  # the basis has one row a sample
_TIE_BREAK = 1e-7
_COST_SIZE = 1e4  # lifts the tie-break clear of HiGHS's dual tolerance
_NEARLY_NEEDED = 0.7
_FEATURES_AT_ONCE = 80
_MUCH_NEARER = 0.4
_FEW_ROWS = 100  # a larger basis drifts more, and testing it is a small part of a solve
_DUAL_SIMPLEX, _PRIMAL_SIMPLEX = 1, 4

Answer = tuple[np.ndarray, list[float], np.ndarray]  # features present, column values, row duals


class PrimalRays:
    """max t − tie_break·Σ f/scale subject to f <= reference + t·direction and ‖w‖₁ <= max_norm.

    The tie-break gives every objective a weight above 0, so a ray that passes the front's rim returns a
    Pareto-optimal point below its hit. `published` drops it and asks for f = reference + t·direction.
    """

    #            b   t           ξ   |w|, one column for each sign
    # margins    y               I   ±y·x      >= 1
    # ‖w‖₁           −direction      price     <= reference
    # Σξ+, Σξ−       −direction  1             <= reference
    # cap                            price     <= max_norm

    def __init__(self, training: Training, frame: Frame, pulse: Pulse, published: bool = False) -> None:
        self._training, self._frame, self._published = training, frame, published
        self._model = Model(pulse)
        if not published:  # HiGHS's perturbation of the costs would swamp the tie-break
            self._model.configure(dual_simplex_cost_perturbation_multiplier=0.0)
            if training.n_rows <= _FEW_ROWS:
                self._model.configure(**UNCHECKED)
        self._places = np.empty((0, 3))
        self._bases: list[HighsBasis] = []
        n_rows = training.n_rows
        self._row_size = np.array([n_rows / frame.scale[0], 1, 1])
        self._prices = np.tile(training.price, 2) * self._row_size[0]
        self._tie_costs = (not published) * _TIE_BREAK * _COST_SIZE * n_rows / (frame.scale * self._row_size)
        self._load_without_features()
        self._present = np.empty(0, dtype=int)  # signed features: j for w_j > 0, n_columns + j for w_j < 0
        self._absent = 1 / self._prices  # 0 once a feature is present
        if published:
            self._add(np.arange(len(self._prices)))

    @property
    def n_done(self) -> int:
        return len(self._bases)

    def shoot(self, references: np.ndarray) -> Hits:
        """One hit a ray, in rare cases unproven. Neighbouring rays in turn are the quickest."""
        answers = []
        for reference, start in zip(references, self._starts(references), strict=True):
            self._aim(reference)
            if start >= 0:
                self._model.restore(self._bases[start])
            answers.append(self._complete(self._model.run()))
            self._bases.append(self._model.highs.getBasis())
        hits = self._hits(references, answers)
        if not self._published and (doubtful := np.flatnonzero(~self._frame.proven(hits))).size:
            for ray in doubtful:
                answers[ray] = self._insist(references[ray])
            hits = self._hits(references, answers)
        return hits

    def _insist(self, reference: np.ndarray) -> Answer:
        self._aim(reference)
        # Where a slack has run out, the duals are only of the tie-break's size and need the finest tolerance.
        self._model.configure(dual_feasibility_tolerance=1e-10)
        for solved in self._model.attempts():
            answer = self._complete(solved)
            if self._frame.proven(self._hits(reference[None], [answer]))[0]:
                break
        self._model.configure(dual_feasibility_tolerance=1e-7)
        return answer

    def _aim(self, reference: np.ndarray) -> None:
        for row, limit in enumerate((reference * self._row_size).tolist(), self._training.n_rows):
            self._model.highs.changeRowBounds(row, limit if self._published else -INFINITY, limit)

    def _complete(self, solved: bool) -> Answer:
        """Take in the absent features that would improve the optimum, until none would."""
        if not solved and not any(self._model.attempts()):
            raise SolverError
        solution = self._model.highs.getSolution()
        duals = np.array(solution.row_dual)
        pull = (duals[:-4] @ self._training.signed)[:-1]
        need = np.concatenate([pull, -pull]) * self._absent
        norm_weight = max(self._tie_costs[0] - duals[-4] - duals[-1], 0)
        if not self._published and need.max() > norm_weight * (1 + 1e-9):
            wanted = np.argsort(-need)[:_FEATURES_AT_ONCE]
            self._add(wanted[need[wanted] > _NEARLY_NEEDED * norm_weight])
            self._model.configure(simplex_strategy=_PRIMAL_SIMPLEX)  # the basis is still primal feasible
            solved = self._model.run()
            self._model.configure(simplex_strategy=_DUAL_SIMPLEX)
            return self._complete(solved)
        return self._present, solution.col_value, duals

    def _starts(self, references: np.ndarray) -> list[int]:
        """For each ray, an earlier one so much nearer than the last that its basis is worth a factorisation.

        −1 means that there is none.
        """
        turns = len(self._places) + np.arange(len(references))
        self._places = np.vstack([self._places, references / self._frame.scale])
        distance = cdist(self._places[turns], self._places)
        distance[turns[:, None] <= np.arange(len(self._places))] = np.inf
        from_last = distance[np.arange(len(turns)), turns - 1]
        return np.where(distance.min(axis=1) < _MUCH_NEARER * from_last, distance.argmin(axis=1), -1).tolist()

    def _hits(self, references: np.ndarray, answers: list[Answer]) -> Hits:
        n_rows, n_columns = self._training.n_rows, self._training.n_columns
        sizes = np.zeros((len(answers), 2 * n_columns))
        for row, (present, values, _) in zip(sizes, answers, strict=True):
            row[present] = values[2 + n_rows :]
        intercepts = [values[0] for _, values, _ in answers]
        solutions = without_dust(np.column_stack([sizes[:, :n_columns] - sizes[:, n_columns:], intercepts]))
        return Hits.of(self._training, references, solutions, np.array([duals[:-4] for *_, duals in answers]))

    def _load_without_features(self) -> None:
        training, n_rows = self._training, self._training.n_rows
        rows, objective = np.arange(n_rows), training.by_class([1, 2])
        starts = np.append([0, n_rows], n_rows + 3 + 2 * np.arange(n_rows + 1))
        indices = np.append(np.arange(n_rows + 3), np.column_stack([rows, n_rows + objective]))
        entries = [training.signed[:, -1], -self._frame.direction * self._row_size, np.ones(2 * n_rows)]
        cost = np.append([0, -_COST_SIZE * n_rows], self._tie_costs[objective])
        bounds = np.append([-INFINITY] * 2, np.zeros(n_rows)), np.full(n_rows + 2, INFINITY)
        cap = self._frame.max_norm * self._row_size[0]
        row_bounds = (
            np.append(np.ones(n_rows), [-INFINITY] * 4),
            np.append(np.full(n_rows + 3, INFINITY), cap),
        )
        self._model.load(cost, bounds, row_bounds, (starts, indices, np.concatenate(entries)))

    def _add(self, features: np.ndarray) -> None:
        backward, columns = np.divmod(features, self._training.n_columns)
        block = np.zeros((len(features), self._training.n_rows + 4))
        block[:, :-4] = (self._training.signed[:, columns] * (1 - 2 * backward)).T
        block[:, -4] = block[:, -1] = prices = self._prices[features]
        self._model.add_columns(prices * self._tie_costs[0], compressed(block))
        self._present = np.append(self._present, features)
        self._absent[features] = 0
