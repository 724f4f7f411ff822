import numpy as np
from nilearn.datasets import load_fsaverage

from mosvm_core.datasets.series.aal import aal_regions
from mosvm_core.evaluation.explanation import Explanation
from mosvm_core.plots import theme
from mosvm_core.plots.brain import brain_figure, surface
from mosvm_core.plots.explanation import matrix_figure

REGIONS = aal_regions(3)
WEIGHTS = np.array([0.0, -2.0, 1.0, 9.0])  # three connections, then an extra predictor
EXPLANATION = Explanation(tuple("abcd"), WEIGHTS, WEIGHTS, np.array([[0, 1], [0, 2], [1, 2]]), REGIONS)


def test_the_brain_joins_the_regions_of_the_strongest_connections():
    strongest, next_one = (
        trace for trace in brain_figure(EXPLANATION, "weight").data if "lines" in getattr(trace, "mode", "")
    )
    np.testing.assert_allclose(
        np.transpose([strongest.x, strongest.y, strongest.z]), REGIONS.centres[[0, 2]], atol=0.06
    )
    assert (strongest.line.color, next_one.line.color) == (theme.NEGATIVE, theme.POSITIVE)
    assert strongest.line.width > next_one.line.width


def test_the_matrix_holds_each_connection_both_ways():
    assert matrix_figure(EXPLANATION, "weight").data[0].z.tolist() == [[0, 0, -2], [0, 0, 1], [-2, 1, 0]]


def test_the_cortex_is_the_one_that_nilearn_loads():
    whole = load_fsaverage("fsaverage5")["pial"].parts["left"].coordinates
    np.testing.assert_array_equal(surface("pial_left"), whole[:2562])
    np.testing.assert_allclose(np.ptp(whole[:2562], axis=0), np.ptp(whole, axis=0), atol=2)
