import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mosvm_core.errors import InputError
from mosvm_core.models.networks.crops import cut_crops, holds_series


@given(st.lists(st.integers(30, 400), min_size=1, max_size=5), st.integers(2, 12))
def test_crops_are_unbroken_and_reach_from_the_start_to_the_end(lengths, n_crops):
    clocks = [np.arange(length)[:, None] for length in lengths]
    crops = cut_crops(clocks, n_crops, 30, standardize=False)[..., 0]
    assert (np.diff(crops, axis=2) == 1).all()
    assert (crops[:, 0, 0] == 0).all()
    assert (crops[:, -1, -1] + 1).tolist() == lengths
    assert (np.ptp(np.diff(crops[:, :, 0]), axis=1) <= 1).all()


@given(st.floats(1e-6, 1e6), st.floats(-1e4, 1e4))
def test_scanner_units_change_nothing_and_a_constant_region_is_zero(gain, level):
    series = np.random.default_rng(0).normal(size=(47, 3))
    series[:, 1] = 0.1
    plain, scaled = cut_crops([series, (series + level) * gain], 3, 30, standardize=True)
    np.testing.assert_allclose(scaled, plain, atol=1e-5)
    assert not scaled[..., 1].any()


def test_the_callers_series_are_left_alone():
    series = np.arange(80.0).reshape(1, 40, 2)
    cut_crops(series, 2, 30, standardize=True)
    assert series.ravel().tolist() == list(range(80))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (np.ones((29, 3)), "Series 1 has 29 time points, and needs 30"),
        (np.ones((3, 40)), r"series 1 has shape \(3, 40\)"),
        (np.ones(40), "time × regions"),
        (np.full((40, 3), np.nan), "NaN"),
        ([["a"] * 3] * 40, "not a matrix of numbers"),
    ],
)
def test_a_bad_series_is_named(second, message):
    with pytest.raises(InputError, match=message):
        cut_crops([np.ones((40, 3)), second], 10, 30, standardize=True)


def test_series_are_told_from_tables():
    ragged = [np.ones((40, 3)), np.ones((50, 3))]
    series = [ragged, np.array(ragged, object), np.ones((2, 40, 3)), [pd.DataFrame(ragged[0])]]
    tables = [ragged[0], ragged[0].tolist(), pd.DataFrame(ragged[0]), [], np.ones(3)]
    assert all(map(holds_series, series))
    assert not any(map(holds_series, tables))
