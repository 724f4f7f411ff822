from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from nilearn.connectome import ConnectivityMeasure
from sklearn.base import clone
from sklearn.covariance import EmpiricalCovariance, ledoit_wolf
from threadpoolctl import threadpool_info, threadpool_limits

from mosvm_core.errors import InputError
from mosvm_core.features import Connectivity, connections, connectivity
from mosvm_core.features.settings import CONNECTIVITY_KINDS

NILEARN = {
    "pearson": {"kind": "correlation", "cov_estimator": EmpiricalCovariance()},
    "partial": {"kind": "partial correlation"},
    "tangent": {"kind": "tangent"},
}
every_kind = pytest.mark.parametrize("kind", CONNECTIVITY_KINDS)


def subjects(seed=0, count=8, regions=6):
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(regions, regions))
    return [rng.normal(size=(30 + extra, regions)) @ mixing + 100 for extra in range(count)]


def standard(cohort):
    return [(series - series.mean(axis=0)) / series.std(axis=0) for series in cohort]


def assert_agrees_with_nilearn(kind, train, new):
    peer = ConnectivityMeasure(**NILEARN[kind], vectorize=True, discard_diagonal=True).fit(standard(train))
    found = Connectivity(kind).fit(train).transform(new)
    np.testing.assert_allclose(
        found, peer.transform(standard(new)), atol=2e-4 if kind == "tangent" else 1e-10
    )


@pytest.mark.parametrize("kind", NILEARN)
@given(seed=st.integers(0, 1000), regions=st.integers(2, 12))
def test_agrees_with_nilearn(kind, seed, regions):
    cohort = subjects(seed, regions=regions)
    assert_agrees_with_nilearn(kind, cohort[:6], cohort[6:])


@pytest.mark.parametrize("kind", NILEARN)
def test_agrees_with_nilearn_on_real_series_of_low_rank(kind, real_data):
    cohort = [np.loadtxt(path)[:, :90] for path in sorted((real_data / "adhd200/series").iterdir())[::40]]
    assert_agrees_with_nilearn(kind, cohort[:10], cohort[10:])


def test_log_is_the_matrix_logarithm_of_the_shrunk_correlations():
    cohort = subjects()
    expected = scipy.linalg.logm(ledoit_wolf(standard(cohort)[0])[0])[np.tril_indices(6, -1)]
    np.testing.assert_allclose(Connectivity("log").fit_transform(cohort)[0], expected, atol=1e-10)


def test_the_geometric_mean_of_far_apart_matrices_is_the_closed_form():
    one, other = (connectivity.shrunk_correlation(np.tile(subjects(seed)[0], (300, 1))) for seed in (1, 2))
    expected = one @ scipy.linalg.sqrtm(np.linalg.solve(one, other))
    np.testing.assert_allclose(connectivity.geometric_mean([one, other]), expected, atol=1e-3)


@every_kind
@pytest.mark.parametrize("constant", [0.0, 0.1, 12345.678])
def test_a_constant_region_takes_the_training_mean_and_the_subject_stays(kind, constant):
    cohort = subjects()
    cohort[0][:, 2] = constant
    found = Connectivity(kind).fit_transform(cohort)
    lost = (np.array(np.tril_indices(6, -1)) == 2).any(axis=0)
    np.testing.assert_allclose(found[0, lost], found[1:, lost].mean(axis=0), atol=1e-12)
    assert not np.isclose(found[0, ~lost], found[1:, ~lost].mean(axis=0)).any()


@every_kind
def test_a_region_that_is_constant_in_everyone_leaves_the_others_as_they_were(kind):
    cohort = subjects()
    padded = [np.column_stack([series, np.zeros(len(series))]) for series in cohort]
    found = Connectivity(kind).fit_transform(padded)
    np.testing.assert_allclose(found[:, :15], Connectivity(kind).fit_transform(cohort), atol=1e-4)
    assert not found[:, 15:].any()


@every_kind
def test_degenerate_subjects_give_finite_features(kind):
    cohort = subjects()
    cohort[0][:] = 1
    cohort[1] = cohort[1][:2]
    cohort[2][:] = cohort[2][:, :1]
    cohort[3][:, 1:] = 0
    assert np.isfinite(Connectivity(kind).fit_transform(cohort)).all()


@every_kind
def test_the_units_of_a_region_do_not_matter(kind):
    cohort = subjects()
    rescaled = [series * np.geomspace(1e-6, 1e6, 6) for series in cohort]
    transformer = Connectivity(kind)
    np.testing.assert_allclose(
        clone(transformer).fit_transform(rescaled), transformer.fit_transform(cohort), atol=1e-9
    )


@pytest.mark.parametrize(
    ("kind", "cohort", "message"),
    [
        ("granger", subjects(), "must be one of"),
        ("log", subjects(regions=1), "at least 2 regions"),
        ("log", subjects(regions=3) + subjects(regions=4), "same regions"),
        ("log", [np.full((5, 3), np.nan)], "missing"),
        ("log", [np.zeros((2, 20_000))], "The limit is"),
    ],
)
def test_refusals(kind, cohort, message):
    with pytest.raises(InputError, match=message):
        Connectivity(kind).fit(cohort)


def test_what_is_kept_of_subjects_stays_within_its_bound_under_threads():
    size = 16 * 1024**2  # of a correlation matrix, so that 40 overfill the cache
    kept = connections._SUBJECTS
    cohort, rows = (
        connections.Cohort("test", lambda row: row),
        np.random.default_rng(0).integers(40, size=2000),
    )
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(4) as pool:
        patch.setattr(connectivity, "shrunk_correlation", lambda row: np.broadcast_to(float(row), size // 8))
        found = [matrix[0] for matrix in pool.map(cohort.correlation, rows.tolist())]
    assert found == rows.tolist()
    assert sum(matrix.nbytes for matrix in kept.values()) == kept.maxsize == 16 * size
    kept.clear()


@every_kind
def test_every_subject_is_measured_on_one_blas_thread_and_the_rest_are_given_back(kind):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    series, seen = subjects(count=3), set()
    cohort = connections.Cohort(f"threads {kind}", lambda row: seen.update(threads()) or series[row])
    with threadpool_limits(2):
        before = threads()
        encoder, _ = connections.fit_connections(cohort, np.arange(2), tuple("ABCDEF"), kind)
        encoder.measure(cohort, np.array([2]))
        assert (seen, threads()) == ({1}, before)


def test_the_transformer_knows_its_regions_and_names_its_columns():
    transformer = Connectivity().set_output(transform="pandas").fit(subjects(regions=3))
    assert transformer.n_features_in_ == 3
    assert list(transformer.transform(subjects(regions=3)))[-1] == "Region 2 – Region 3"
    with pytest.raises(InputError, match="have 4 regions, and those of training had 3"):
        transformer.transform(subjects(regions=4))
    with pytest.raises(InputError, match="must name 3 regions"):
        transformer.get_feature_names_out(["A", "B"])
