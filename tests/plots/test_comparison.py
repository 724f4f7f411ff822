import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

from mosvm_core.evaluation.runs import Run
from mosvm_core.evaluation.standings import Comparison
from mosvm_core.plots import comparison as plots
from mosvm_core.statistics.held_out import HeldOut
from mosvm_core.statistics.metrics import measure

ROWS = HeldOut(np.array([True, True, False, False]), np.arange(4))
RIGHT, HALF = np.array([1.0, 1, -1, -1]), np.array([1.0, -1, -1, -1])
COMPARISON = Comparison(
    Run("tsvm", "Choice", validation=RIGHT, test=HALF),
    (Run("rf", "Forest", validation=HALF, test=RIGHT), Run("svm", "Broken", failure="It failed.")),
    ROWS,
    ROWS,
)


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=40))
def test_the_area_under_the_drawn_curve_is_the_auc(values):
    scores, y = np.array(values, dtype=float), np.arange(len(values)) % 2 == 0
    false_alarms, found = plots.roc_points(y, scores)
    assert np.trapezoid(found, false_alarms) == pytest.approx(measure(y, scores).auc)


@pytest.mark.parametrize("ceiling", [np.inf, 2.0], ids=["distinct", "tied at the top"])
def test_a_thinned_curve_keeps_its_shape_where_rare_cases_rank_first(ceiling):
    y = np.arange(50_000) < 150
    scores = np.minimum(np.random.default_rng(0).normal(size=len(y)) + 3 * y, ceiling)
    false_alarms, found = plots.roc_points(y, scores)
    assert len(found) <= 400
    whole_x, whole_y, _ = roc_curve(y, scores)
    # Compared along the diagonal direction, in which a curve with upright steps is still a function.
    drawn = np.interp(whole_x + whole_y, false_alarms + found, found)
    assert np.abs(drawn - whole_y).max() < 0.005


def test_the_ranking_and_the_differences_use_the_test_rows():
    assert plots.ranking_figure(COMPARISON).layout.yaxis.categoryarray == ("Forest", "Choice")
    assert plots.difference_figure(COMPARISON).data[0].x == pytest.approx([0.5**0.5 - 1])
    assert [curve.name for curve in plots.roc_figure(COMPARISON).data] == [
        "Forest, AUC 1.00",
        "Choice, AUC 0.75",
    ]


def test_the_front_is_only_ever_drawn_on_the_validation_rows():
    _, forest, choice = plots.rivals_on_front_figure(COMPARISON, []).data
    assert (choice.y, forest.y) == ((1,), (0.5,))


def test_the_leading_few_are_named_and_the_rest_are_on_hover():
    crowd = tuple(Run(name, name, validation=HALF if name < "e" else RIGHT) for name in "abcdef")
    figure = plots.rivals_on_front_figure(Comparison(COMPARISON.choice, crowd, ROWS), [])
    assert {tag.text for tag in figure.layout.annotations} == {"Choice", "e", "f", "a"}
    assert figure.data[1].hovertext[3] == "a<br>b<br>c<br>d"
