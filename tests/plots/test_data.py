from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from mosvm_core.datasets import Dataset
from mosvm_core.datasets.catalog.simulated import simulate_cohort
from mosvm_core.plots import data


def table(values):
    rows = np.arange(len(values))
    return Dataset(
        "t", "table", pd.DataFrame(values).rename(columns=str), rows % 3 == 0, rows.astype(str), "<b>"
    )


@pytest.mark.parametrize("n_columns", [4, 60])
def test_the_overview_is_the_pca_of_the_given_rows(n_columns):
    values = np.random.default_rng(0).normal(size=(40, n_columns))
    expected = PCA(2, svd_solver="full").fit_transform(scale(values[:30]))
    figure = data.overview_figure(table(values), np.arange(30))
    for trace in figure.data:
        np.testing.assert_allclose(
            np.abs(trace.x), np.abs(expected[list(map(int, trace.text)), 0]), atol=1e-5
        )
    assert figure.data[1].name == "Cases (&lt;b&gt;)"


def test_one_constant_column_is_still_drawn():
    assert not data.overview_figure(table(np.ones((9, 1))), np.arange(9)).data[0].x.any()


def test_mean_connectivity_passes_over_constant_regions():
    dataset = simulate_cohort(12, 30, 0)
    samples = dataset.samples.copy()
    samples[0] = samples[0] * (np.arange(90) > 0)
    means = data.mean_connectivity(replace(dataset, samples=samples), np.arange(4))
    matrices = np.array([np.corrcoef(series.T) for series in dataset.samples[:4]])
    assert means[0, 1] == pytest.approx(matrices[1:, 0, 1].mean(), abs=1e-6)
    assert means[2, 1] == pytest.approx(matrices[:, 2, 1].mean(), abs=1e-6)
