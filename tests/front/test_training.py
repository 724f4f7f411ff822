import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mosvm_core import compute_front
from mosvm_core.errors import InputError
from mosvm_core.front import refine_front

X = [[0.0], [1.0], [2.0], [3.0]]
Y = [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("case", "control", "positive"),
    [("ADHD", "control", "ADHD"), (1, 2, 1), (0, 1, 0), (1, -1, None), (1.0, 0.0, None), (2.5, "no", 2.5)],
)
def test_any_two_labels_give_the_same_front(problem, case, control, positive):
    rows, y = problem(0)
    labels = pd.Series([case if is_case else control for is_case in y])
    front = compute_front(pd.DataFrame(rows), labels, positive, n_points=15)
    assert np.array_equal(front.coef, compute_front(rows, y, n_points=15).coef)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": [1, 1, 1, 1]}, "one class only"),
        ({"y": [0, 1, 2, 2]}, "3 classes"),
        ({"y": [0, 1, np.nan, 1]}, "missing labels"),
        ({"y": pd.Series(["a", None, "b", "b"], dtype="string")}, "missing labels"),
        ({"y": [0, 1]}, "one label for each"),
        ({"y": [1, 1, 2, 2]}, "Say which of 1, 2"),
        ({"positive": "1"}, "'1' is not in y"),
        ({"X": [[0], [1], [np.nan], [3]]}, r"X\[2, 0\] is nan"),
        ({"X": [["a"], ["b"], ["c"], ["d"]]}, "real numbers"),
        ({"X": np.array(X) * 1j}, "real numbers"),
        ({"X": [[0], [1, 2], [2], [3]]}, "real numbers"),
        ({"X": [0, 1, 2, 3]}, "rows by features"),
        ({"X": sparse.csr_array(X)}, "rows by features"),
        ({"X": np.broadcast_to(0.0, (3_000, 3_000))}, "3,000 × 3,000. The limit"),
        ({"X": np.broadcast_to(0.0, (10**9, 30))}, "The limit"),
        ({"n_points": 1}, "from 2 to 2,000"),
        ({"n_points": 10**6}, "from 2 to 2,000"),
        ({"n_points": 20.5}, "whole number"),
        ({"max_norm": 0}, "above 0"),
        ({"max_norm": np.nan}, "above 0"),
        ({"max_norm": 5, "published": True}, "has no cap"),
        (
            {"X": np.arange(10_002.0)[:, None], "y": [0, 1] * 5_001, "published": True},
            "up to 10,000 training",
        ),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        compute_front(**{"X": X, "y": Y} | arguments)


@pytest.mark.parametrize("offset", [0, 0.3, 1e6])
def test_a_column_of_rounding_noise_counts_as_constant(problem, offset):
    rows, y = problem(0)
    specks = np.random.default_rng(0).normal(size=len(y))
    front = compute_front(np.column_stack([rows, offset + 3e-16 * (1 + offset) * specks]), y, n_points=15)
    assert np.array_equal(front.objectives, compute_front(rows, y, n_points=15).objectives)


@pytest.mark.parametrize("unit", [2.0**-60, 2.0**40])
def test_the_unit_of_x_changes_only_the_norm(problem, unit):
    rows, y = problem(0)
    plain, scaled = (compute_front(X, y, n_points=11) for X in (rows, rows * unit))
    assert scaled.max_norm * unit == pytest.approx(plain.max_norm)
    np.testing.assert_allclose(
        np.sort(scaled.objectives * [unit, 1, 1], axis=0), np.sort(plain.objectives, axis=0), atol=1e-6
    )


def test_refining_on_other_data_is_refused(problem):
    front = compute_front(*problem(0), n_points=12)
    with pytest.raises(InputError, match="computed from other data"):
        refine_front(front, *problem(1), 3)
    with pytest.raises(InputError, match="from 0 to 11"):
        refine_front(front, *problem(0), 12)
