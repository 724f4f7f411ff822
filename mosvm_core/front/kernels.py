"""The simplex method on a dense tableau, for variables whose cost has a kink at 0.

A weight costs price·|w|, and a row's residual r = 1 − margin costs max(r, 0). Each is one variable with a
*side* of its kink, not a pair of opposite signs. The objective rows hold the slopes of the sides in use:

    residual + signed·solution = 1
    spare[k] + defect[k] + Σ slope·variable + step[k]·t = limit[k]     for ‖w‖₁, Σξ+, Σξ− and the cap

`defect` is always 0. Its column is what a change of side adds to the tableau, and its reduced cost is λ.
`descend` is the primal method, which minimises λ·f from any point. `ascend` is the dual method, which goes on
from there to a ray's hit, or from one hit to the next.

The kernels share one file because numba's cache does not notice a change to a callee in another.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite.binding import add_symbol
from numba.extending import get_cython_function_address

# A tableau opens with its slots in this order: 3 defects, t, the solution | 4 spares, 4 lumps, the residuals.
TRAVEL, FIRST_WEIGHT, N_SPARES, N_LUMPS = 3, 4, 4, 4
SPARE = 3  # the kind of a spare; kinds 0 to 2 are the objectives
SOLVED, PAUSED, STUCK = 0, 1, 2

_FEASIBLE = 1e-11
_OPTIMAL = 1e-9  # of the narrowest kink
_LEAST_PIVOT = 1e-9
_NUDGE = 1e-7
_ON_MARGIN = 1e-5
_FAR = 1e100


class Tableau(NamedTuple):
    """Slots are its columns (nonbasic variables) and then its rows (basic ones). A pivot swaps two slots."""

    entries: np.ndarray  # (columns, rows): how fast each basic variable moves with each nonbasic one
    # Pivots are rank-one updates. They are held back, and then applied as one matrix product.
    held_rows: np.ndarray  # (most held, columns)
    held_columns: np.ndarray  # (most held, rows)
    sizes: np.ndarray  # columns, rows, pivots held: as BLAS takes them
    row: np.ndarray  # the pivot's
    column: np.ndarray
    scratch: np.ndarray  # (3, slots + columns)
    picked: np.ndarray  # scratch for slots
    name: np.ndarray  # by slot from here on: the slot in which the variable opened
    kind: np.ndarray
    side: np.ndarray  # ±1
    slope: np.ndarray  # on that side
    kink: np.ndarray  # the jump in slope at 0
    floor: np.ndarray  # _FAR for a weight that may not fall below 0, and otherwise 0
    origin: np.ndarray  # the value where the solution is 0
    value: np.ndarray
    cost: np.ndarray  # reduced
    norm: np.ndarray  # of the column or row, squared


def _kernel(function: Callable[..., Any]) -> Any:
    # Kernels allocate nothing, so they go without reference counts, which cost more than a small pivot.
    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy", "_nrt": False}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written to
        return numba.njit(**options)(function)


def _step(function: Callable[..., Any]) -> Any:
    """A part of a kernel. It compiles sooner for not being callable from Python."""
    return numba.extending.register_jitable(fastmath=True, error_model="numpy", _nrt=False)(function)


# np.dot cannot add to its output, so the held pivots go to SciPy's BLAS directly.
add_symbol("mosvm_dgemm", get_cython_function_address("scipy.linalg.cython_blas", "dgemm"))
_dgemm: Any = numba.types.ExternalFunction("mosvm_dgemm", numba.void(*[numba.types.voidptr] * 13))
_PLAIN, _TRANSPOSED, _ONE = np.array([ord("N")], np.uint8), np.array([ord("T")], np.uint8), np.ones(1)


def empty_tableau(n_weights: int, n_residuals: int) -> Tableau:
    n_columns, n_rows = FIRST_WEIGHT + n_weights, N_SPARES + N_LUMPS + n_residuals
    n_slots = n_columns + n_rows
    most_held = int(2 * (n_columns * n_rows / n_slots) ** 0.5)  # about the quickest, at any shape
    return Tableau(
        np.empty((n_columns, n_rows)),
        np.empty((most_held, n_columns)),
        np.empty((most_held, n_rows)),
        np.array([n_columns, n_rows, 0], dtype=np.int32),
        np.empty(n_columns),
        np.empty(n_rows),
        np.empty((3, n_slots + n_columns)),
        np.empty(n_slots + n_columns, dtype=np.int64),
        *np.empty((2, n_slots), dtype=np.int64),
        *np.zeros((8, n_slots)),
    )


# The tableau's algebra


@_step
def _add(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    if factor != 0:
        for i in range(len(target)):
            target[i] += factor * source[i]


@_step
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@_step
def _fill(target: np.ndarray, value: float) -> None:
    for i in range(len(target)):
        target[i] = value


@_step
def _add_column(t: Tableau, target: np.ndarray, factor: float, j: int) -> None:
    _add(target, factor, t.entries[j])
    for held in range(t.sizes[2]):
        _add(target, factor * t.held_rows[held, j], t.held_columns[held])


@_step
def _add_row(t: Tableau, target: np.ndarray, factor: float, i: int) -> None:
    for j in range(len(target)):
        target[j] += factor * t.entries[j, i]
    for held in range(t.sizes[2]):
        _add(target, factor * t.held_columns[held, i], t.held_rows[held])


@_step
def _load_column(t: Tableau, j: int) -> None:
    _fill(t.column, 0.0)
    _add_column(t, t.column, 1.0, j)


@_step
def _load_row(t: Tableau, i: int) -> None:
    _fill(t.row, 0.0)
    _add_row(t, t.row, 1.0, i)


@_step
def _flush(t: Tableau) -> None:
    """Apply the held pivots, and make the norms exact."""
    n_columns, n_rows, n_held, one = t.sizes.ctypes, t.sizes[1:].ctypes, t.sizes[2:].ctypes, _ONE.ctypes
    _dgemm(
        _PLAIN.ctypes, _TRANSPOSED.ctypes, n_rows, n_columns, n_held,
        one, t.held_columns.ctypes, n_rows, t.held_rows.ctypes, n_columns, one, t.entries.ctypes, n_rows,
    )  # fmt: skip
    t.sizes[2] = 0
    row_norms, counted = t.norm[len(t.row) :], t.scratch[2]
    for i in range(len(row_norms)):
        row_norms[i], counted[i] = 1.0, t.kind[len(t.row) + i] != SPARE
    for j in range(TRAVEL, len(t.row)):
        column, total = t.entries[j], 1.0
        for i in range(len(column)):
            square = column[i] * column[i]
            row_norms[i] += square
            total += square * counted[i]
        t.norm[j] = total


@_step
def _hold(t: Tableau, i: int, factor: float) -> None:
    """Row i becomes factor·row, and the other rows gain that in proportion to `column`."""
    held, n_columns = t.sizes[2], len(t.row)
    for j in range(n_columns):
        t.entries[j, i] = 0
    for earlier in range(held):
        t.held_columns[earlier, i] = 0
    t.column[i] = 1
    row, column, row_norms = t.held_rows[held], t.held_columns[held], t.norm[n_columns:]
    for j in range(n_columns):
        row[j] = factor * t.row[j]
    row_norm, column_norm = 1 + _dot(row[TRAVEL:], row[TRAVEL:]), row_norms[i]
    for j in range(n_columns):
        t.norm[j] = max(t.norm[j], row[j] * row[j] * column_norm)
    for other in range(len(column)):
        column[other] = t.column[other]
        row_norms[other] = max(row_norms[other], column[other] * column[other] * row_norm)
    row_norms[i] = row_norm
    t.sizes[2] += 1
    if t.sizes[2] == len(t.held_rows):
        _flush(t)


@_step
def _exchange(t: Tableau, i: int, j: int) -> None:
    """Pivot on row i and column j, which are loaded."""
    slot = len(t.row) + i
    for whole in (t.name, t.kind):
        whole[slot], whole[j] = whole[j], whole[slot]
    for real in (t.side, t.slope, t.kink, t.floor, t.origin, t.value, t.cost, t.norm):
        real[slot], real[j] = real[j], real[slot]
    _fill(t.entries[j], 0.0)
    for held in range(t.sizes[2]):
        t.held_rows[held, j] = 0
    t.row[j], t.value[j], t.cost[slot], t.norm[j] = -1, 0, 0, 1
    _hold(t, i, -1 / t.column[i])


@_step
def _cross(t: Tableau, slot: int) -> float:
    """Put a variable on the other side of its kink, and return the change in its slope."""
    t.side[slot] *= -1
    t.slope[slot] += t.side[slot] * t.kink[slot]
    return t.side[slot] * t.kink[slot]


@_step
def _tolerance(t: Tableau, weights: tuple[float, ...]) -> float:
    narrowest = _FAR
    for slot in range(len(t.kind)):
        if t.kink[slot] > 0 and t.kind[slot] != SPARE:
            narrowest = min(narrowest, t.kink[slot] * weights[t.kind[slot]])
    return _OPTIMAL * narrowest


# Setting up


@_step
def _define(t: Tableau, slot: int, kind: int, below: float, above: float) -> None:
    """Give a variable its slopes below and above 0, and the side that its value is on."""
    is_above = t.value[slot] > 0 or t.floor[slot] > 0
    t.name[slot], t.kind[slot], t.kink[slot] = slot, kind, above - below
    t.side[slot], t.slope[slot] = (1.0, above) if is_above else (-1.0, below)


@_kernel
def open_tableau(
    t: Tableau,
    signed: np.ndarray,
    n_positive: int,
    price: np.ndarray,
    floored: np.ndarray,
    unit: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    lumps: np.ndarray,
    counts: np.ndarray,
    solution: np.ndarray,
) -> None:
    """Start at `solution`, on these rows and columns. The other rows are summed into `lumps`."""
    n_columns = len(t.row)
    _fill(t.entries.reshape(-1), 0.0)
    for k in range(TRAVEL + 1):
        _define(t, k, k % TRAVEL, 1.0 * (k < TRAVEL), 1.0 * (k < TRAVEL))
        _define(t, n_columns + k, np.int64(SPARE), 0.0, 0.0)
    for j, column in enumerate(columns):
        t.value[FIRST_WEIGHT + j], t.floor[FIRST_WEIGHT + j] = solution[column], _FAR * floored[column]
        _define(t, FIRST_WEIGHT + j, np.int64(0), -unit[0] * price[column], unit[0] * price[column])
    for i in range(N_LUMPS + len(rows)):
        if i < N_LUMPS:
            source, count, kind = lumps[i], counts[i], 1 + i // 2
        else:
            source, count, kind = signed[rows[i - N_LUMPS]], 1.0, 1 + (rows[i - N_LUMPS] >= n_positive)
        residual, share, slot = 1.0, 1 / max(count, 1.0), n_columns + N_SPARES + i
        for j, column in enumerate(columns):
            t.entries[FIRST_WEIGHT + j, N_SPARES + i] = -share * source[column]
            residual -= share * source[column] * solution[column]
        t.origin[slot], t.value[slot] = 1, residual
        _define(t, slot, kind, 0.0, count * unit[kind])
    _find_basis(t)


@_step
def _find_basis(t: Tableau) -> None:
    """Pair the weights in use with rows on the margin, as far as there are any."""
    n_columns, count = len(t.row), 0
    for i in range(N_SPARES + N_LUMPS, len(t.column)):
        t.picked[count] = i
        count += abs(t.value[n_columns + i]) < _ON_MARGIN
    for j in range(n_columns - 1, TRAVEL, -1):
        if count and t.value[j] != 0:
            _load_column(t, j)
            best = 0
            for other in range(count):
                if abs(t.column[t.picked[other]]) > abs(t.column[t.picked[best]]):
                    best = other
            i = t.picked[best]
            if abs(t.column[i]) > 1e-3:
                count -= 1
                t.picked[best] = t.picked[count]
                _load_row(t, i)
                _exchange(t, i, j)


@_kernel
def weigh(t: Tableau, weights: np.ndarray) -> None:
    """Work out the reduced costs of λ·f. The spares must be in their opening rows."""
    _flush(t)
    _nudge(t)
    slopes = t.scratch[0]
    for slot, kind in enumerate(t.kind):
        slopes[slot] = 0.0 if kind == SPARE else weights[kind] * t.slope[slot]
    for j in range(len(t.row)):
        t.cost[j] = slopes[j] + _dot(t.entries[j], slopes[len(t.row) :])


@_step
def _linearise(t: Tableau, step: np.ndarray, near: float) -> None:
    """Write the objective rows. A variable `near` its kink gets the mean of its two slopes."""
    slopes = t.scratch[0]
    for k in range(3):
        for slot, kind in enumerate(t.kind):
            to_mean = t.side[slot] * t.kink[slot] / 2 * (abs(t.value[slot]) < near)
            slopes[slot] = (t.slope[slot] - to_mean) * (kind == k)
        for j in range(len(t.row)):
            t.entries[j, k] = -slopes[j] - _dot(t.entries[j], slopes[len(t.row) :])
        t.entries[TRAVEL, k] = -step[k]
    for j in range(len(t.row)):
        t.entries[j, SPARE] = t.entries[j, 0] * (j != TRAVEL)


@_kernel
def soften(t: Tableau, step: np.ndarray, limits: np.ndarray, below: np.ndarray, above: np.ndarray) -> None:
    """After `weigh`, add the ray as it is linearised here. Its spares take either sign, at these slopes."""
    _linearise(t, step, _ON_MARGIN)
    for k in range(N_SPARES):
        slot = len(t.row) + k
        t.value[slot] = limits[k] - _objective(t, t.value, k % SPARE)
        _define(t, slot, np.int64(SPARE), below[k], above[k])
        _add_row(t, t.cost[: len(t.row)], t.slope[slot], k)


@_step
def _objective(t: Tableau, values: np.ndarray, k: int) -> float:
    total = 0.0
    for slot in range(len(values)):
        total += t.slope[slot] * values[slot] * (t.kind[slot] == k)
    return total


@_step
def _aim(t: Tableau, limits: np.ndarray) -> None:
    """Work out the basic variables afresh for a ray's limits, which also takes back the nudges."""
    n_columns, shift = len(t.row), t.row
    for slot, kind in enumerate(t.kind):
        if kind == SPARE:
            k = t.name[slot] - n_columns
            t.origin[slot] = limits[k] - _objective(t, t.origin, k % SPARE)
        if slot >= n_columns:
            t.value[slot] = t.origin[slot]
    for j in range(n_columns):
        t.value[j] *= abs(t.value[j]) > _ON_MARGIN
        shift[j] = t.value[j] - t.origin[j]
        _add(t.value[n_columns:], shift[j], t.entries[j])
    for held in range(t.sizes[2]):
        _add(t.value[n_columns:], _dot(shift, t.held_rows[held]), t.held_columns[held])


@_kernel
def harden(t: Tableau, step: np.ndarray, multipliers: np.ndarray) -> None:
    """After `weigh`, add the ray. With its spares' multipliers, the least λ·f is where `ascend` can start."""
    _linearise(t, step, 0.0)
    for k in range(N_SPARES):
        slot = len(t.row) + k
        t.side[slot], t.kink[slot], t.cost[slot] = 1, 1, multipliers[k]


@_kernel
def read(t: Tableau, dust: float, values: np.ndarray, multipliers: np.ndarray) -> None:
    """Each variable's value, without specks that would count as features in use, and its dual value."""
    for slot, name in enumerate(t.name):
        values[name] = t.value[slot] if abs(t.value[slot]) > dust else 0.0
        weight = 1.0 if t.kind[slot] == SPARE else t.cost[t.kind[slot]]
        multipliers[name] = weight * t.slope[slot] - t.cost[slot]


# The primal method


@_step
def _nudge(t: Tableau) -> None:
    """Move the basic variables off their kinks by unlike amounts, so that no step has length 0."""
    for slot in range(len(t.row), len(t.kind)):
        amount = _NUDGE * (0.5 + slot * slot * 0.6180339887498949 % 1)
        t.value[slot] = t.side[slot] * (max(t.side[slot] * t.value[slot], 0.0) + amount)


@_kernel
def descend(t: Tableau, lambdas: np.ndarray, most_steps: int) -> int:
    weights = (lambdas[0], lambdas[1], lambdas[2], 1.0)
    tolerance, n_columns = _tolerance(t, weights), len(t.row)
    for _ in range(most_steps):
        j, way = _steepest_column(t, weights, tolerance)
        if j < 0:
            return SOLVED
        if t.value[j] == 0 and way != t.side[j]:
            t.cost[j] += _cross(t, j) * weights[t.kind[j]]
        _load_column(t, j)
        stop, distance = _line_search(t, weights, j, way)
        if stop < 0:
            return STUCK
        _advance(t, weights, j, way * distance, stop)
        if stop != j:
            _load_row(t, stop - n_columns)
            t.cost[stop] = t.cost[j] / t.row[j]
            _add(t.cost[:n_columns], -t.cost[stop], t.row)
            _exchange(t, stop - n_columns, j)
    return PAUSED


@_step
def _steepest_column(t: Tableau, weights: tuple[float, ...], tolerance: float) -> tuple[int, float]:
    """The nonbasic variable along which the cost falls fastest, and which way; −1 if there is none."""
    best, best_way, steepest = -1, 0.0, 0.0
    for j in range(TRAVEL, len(t.row)):
        width, onward = t.kink[j] * weights[t.kind[j]], -t.side[j] * t.cost[j]
        gain = max(onward, -onward - (width + t.floor[j]) * (t.value[j] == 0))
        if gain * gain > steepest * t.norm[j] and gain > tolerance + 1e-14 * width:
            best, best_way, steepest = j, t.side[j] if onward > 0 else -t.side[j], gain * gain / t.norm[j]
    return best, best_way


@_step
def _line_search(t: Tableau, weights: tuple[float, ...], j: int, way: float) -> tuple[int, float]:
    """The slot whose kink ends the fall in cost, and its distance: a weighted quantile, by quickselect."""
    distances, jumps, slots, n_columns = t.scratch[0], t.scratch[1], t.picked, len(t.row)
    distances[0], jumps[0], slots[0] = abs(t.value[j]), t.kink[j] * weights[t.kind[j]] + t.floor[j], j
    count = int(way != t.side[j])
    side, value, kink, kind = t.side[n_columns:], t.value[n_columns:], t.kink[n_columns:], t.kind[n_columns:]
    by_kind, floor = t.scratch[2], t.floor[n_columns:]
    for k in range(SPARE + 1):
        by_kind[k] = weights[k]
    for i in range(len(t.column)):
        rate = -way * side[i] * t.column[i]
        distances[count] = max(side[i] * value[i], 0.0) / max(rate, _LEAST_PIVOT)
        jumps[count], slots[count] = rate * kink[i] * by_kind[kind[i]] + floor[i], n_columns + i
        count += (rate > _LEAST_PIVOT) & (kink[i] > 0)
    fall, stop, distance = abs(t.cost[j]) * (1 - 1e-12), -1, 0.0
    while count:
        probe = 0
        for other in range(count // 8 + 1, count, count // 8 + 1):  # the quantile is a low one
            probe = other if distances[other] < distances[probe] else probe
        stop, distance, passed, met = slots[probe], distances[probe], 0.0, 0.0
        for other in range(count):
            passed += jumps[other] * (distances[other] < distance)
            met += jumps[other] * (distances[other] <= distance)
        if passed < fall <= met:
            break
        way_on, n_kept = (1.0 if met < fall else -1.0), 0
        fall -= met * (met < fall)
        for other in range(count):
            here = distances[other]
            distances[n_kept], jumps[n_kept], slots[n_kept] = here, jumps[other], slots[other]
            n_kept += way_on * (here - distance) > 0
        count = n_kept
    return stop, distance


@_step
def _advance(t: Tableau, weights: tuple[float, ...], j: int, move: float, stop: int) -> None:
    """Move column j's variable. Those that pass their kinks change side, and the costs follow."""
    n_columns = len(t.row)
    t.value[j] += move
    _add(t.value[n_columns:], move, t.column)
    t.value[stop] = 0
    if t.side[j] * t.value[j] < 0 and not t.floor[j]:
        t.cost[j] += _cross(t, j) * weights[t.kind[j]]
    side, value = t.side[n_columns:], t.value[n_columns:]
    for i in range(len(side)):
        if side[i] * value[i] < -1e-14 and not t.floor[n_columns + i]:
            _add_row(t, t.cost[:n_columns], _cross(t, n_columns + i) * weights[t.kind[n_columns + i]], i)


# The dual method


@_kernel
def ascend(t: Tableau, limits: np.ndarray, most_steps: int) -> int:
    _aim(t, limits)
    n_columns = len(t.row)
    # What Harris's rule lets pass stays behind, and the next ray's duals may be ten million times smaller.
    tolerance = 1e-4 * _tolerance(t, (t.cost[0], t.cost[1], t.cost[2], 1.0))
    for _ in range(most_steps):
        i = _leaving_row(t)
        if i < 0:
            return SOLVED
        slot = n_columns + i
        way = 1.0 if t.value[slot] < 0 else -1.0
        j, crosses, distance = _ratio_test(t, slot, way, tolerance)
        if j < 0:
            return STUCK
        _add(t.cost[:n_columns], -way * distance, t.row)
        t.cost[slot] += way * distance
        if j != slot:
            _enter(t, i, j, crosses)
        elif crosses:
            _cross_basic(t, i)
        else:
            t.cost[slot] = 0
    return PAUSED


@_step
def _leaving_row(t: Tableau) -> int:
    """Load the worst row. Norms are estimates between flushes, so a wide tableau repays a few more looks."""
    i, norms = -1, t.norm[len(t.row) :]
    for _ in range(1 + len(t.row) // 32):
        i = _worst_row(t)
        if i < 0:
            break
        _load_row(t, i)
        estimate, norms[i] = norms[i], 1 + _dot(t.row[TRAVEL:], t.row[TRAVEL:])
        if norms[i] < 1.15 * estimate:
            break
    return i


@_step
def _worst_row(t: Tableau) -> int:
    """The basic variable that is furthest on the wrong side, or a spare that is priced but not 0."""
    n_columns, best, worst = len(t.row), -1, 0.0
    side, value, cost = t.side[n_columns:], t.value[n_columns:], t.cost[n_columns:]
    kink, norm, scores = t.kink[n_columns:], t.norm[n_columns:], t.scratch[0]
    for i in range(len(side)):
        is_wrong = (side[i] * value[i] < 0) | (cost[i] > 0)
        scores[i] = value[i] * value[i] / norm[i] * (is_wrong & (abs(value[i]) > _FEASIBLE) & (kink[i] > 0))
    for i in range(len(side)):
        if scores[i] > worst:
            best, worst = i, scores[i]
    return best


@_step
def _ratio_test(t: Tableau, slot: int, way: float, tolerance: float) -> tuple[int, bool, float]:
    """The first reduced cost to reach 0, by Harris's rule: its slot, whether on the far side, and the step.

    Both sides of every nonbasic variable are candidates, and so are those of the leaving one.
    """
    rooms, rates, reach, count = t.scratch[0], t.scratch[1], _FAR, 0
    for j in range(TRAVEL - 1, len(t.row)):
        owner, entry = (j, t.row[j]) if j >= TRAVEL else (slot, -1.0)
        kind, kink = np.uint64(t.kind[owner]), t.kink[owner] * (j < TRAVEL or t.value[j] == 0)
        near = t.side[owner] * t.cost[owner], t.side[owner] * way * entry
        far = kink * t.cost[kind] - near[0], kink * way * t.row[kind] - near[1]
        for crosses in range(2):
            room, rate = far if crosses else near
            if room <= reach * rate and rate > _LEAST_PIVOT and not (crosses and _is_one_sided(t, owner)):
                reach = min(reach, (max(room, 0.0) + tolerance) / rate)
                rooms[count], rates[count], t.picked[count] = room, rate, 2 * owner + crosses
                count += 1
    best, fastest = -1, 0.0
    for other in range(count):
        if rooms[other] <= reach * rates[other] * (1 + 1e-15) and rates[other] > fastest:
            best, fastest = other, rates[other]
    if best < 0:
        return -1, False, 0.0
    return t.picked[best] // 2, t.picked[best] % 2 == 1, max(rooms[best], 0.0) / fastest


@_step
def _is_one_sided(t: Tableau, slot: int) -> bool:
    return t.kind[slot] == SPARE or t.floor[slot] > 0


@_step
def _enter(t: Tableau, i: int, j: int, crosses: bool) -> None:
    """Column j's variable becomes basic, on its far side if it `crosses`, and takes row i's to 0."""
    _load_column(t, j)
    if crosses and t.value[j] == 0:
        _add_column(t, t.column, _cross(t, j), t.kind[j])
    move = -t.value[len(t.row) + i] / t.column[i]
    t.value[j] += move
    _add(t.value[len(t.row) :], move, t.column)
    _exchange(t, i, j)


@_step
def _cross_basic(t: Tableau, i: int) -> None:
    """Row i's variable stays basic on its far side, which changes an objective row and so the tableau."""
    slot = len(t.row) + i
    _fill(t.column, 0.0)
    _add_column(t, t.column, _cross(t, slot), t.kind[slot])
    factor = 1 / (1 - t.column[i])
    value = factor * t.value[slot]
    _add(t.value[len(t.row) :], value, t.column)
    t.value[slot], t.cost[slot], t.norm[slot] = value, 0, 0
    _hold(t, i, factor)


# The rows outside the window


@_kernel
def regroup(
    signed: np.ndarray, old: np.ndarray, new: np.ndarray, sums: np.ndarray, counts: np.ndarray
) -> None:
    """Keep each group's sum and count up to date, as rows move from their `old` groups to `new` ones."""
    for i in range(len(old)):
        if old[i] != new[i]:
            _add(sums[old[i]], -1.0, signed[i])
            _add(sums[new[i]], 1.0, signed[i])
            counts[old[i]] -= 1
            counts[new[i]] += 1
            old[i] = new[i]
