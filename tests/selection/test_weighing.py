from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mosvm_core.selection.weighing import shortlist

from mosvm_core.errors import InputError
from mosvm_core.selection.needs import Needs
from mosvm_core.statistics.metrics import Metrics

# Cases found of 10, others cleared of 40, features used.
POINTS = [(10, 0, 0), (9, 20, 6), (8, 30, 5), (8, 28, 2), (6, 38, 3), (0, 40, 0)]


def weigh(needs, points=POINTS, dominated=()):
    used = np.array([used for _, _, used in points])
    front = SimpleNamespace(
        n_used=used, dominated=np.isin(range(len(points)), dominated), objectives=np.tile(used[:, None], 3)
    )
    metrics = [Metrics(found, 10 - found, 40 - cleared, cleared, 0.5) for found, cleared, _ in points]
    return shortlist(needs, front, metrics)


@pytest.mark.parametrize(
    ("needs", "qualifying", "best"),
    [
        (Needs(min_sensitivity=0.8), [1, 2, 3], 2),
        (Needs(min_specificity=0.5), [1, 2, 3, 4], 1),
        (Needs(min_sensitivity=0.8, max_features=2), [3], 3),
        (Needs(min_sensitivity=0.6, min_specificity=0.7), [2, 3, 4], 2),
        (Needs(miss_cost=1), [1, 2, 3, 4], 4),  # 4 + 2 errors
        (Needs(miss_cost=20), [1, 2, 3, 4], 1),  # 20 * 1 + 20 against 20 * 2 + 10
        (Needs(miss_cost=20, prevalence=0.01), [1, 2, 3, 4], 4),
    ],
)
def test_the_best_qualifying_point_is_recommended(needs, qualifying, best):
    listed = weigh(needs)
    assert np.flatnonzero(listed.qualifies).tolist() == qualifying
    assert (listed.choice.points, listed.choice.rule) == ((best,), "needs")


def test_the_nearest_is_shown_when_only_calling_everyone_would_do():
    listed = weigh(Needs(min_sensitivity=0.95))
    assert not listed.met
    assert listed.choice.points == (1,)
    assert "nearest: its sensitivity is 90% where you need 95%" in listed.choice.reason


def test_a_dominated_point_never_qualifies():
    assert weigh(Needs(min_sensitivity=0.8), dominated=[2]).choice.points == (3,)


@pytest.mark.parametrize(
    "wrong", [{"min_sensitivity": 80}, {"prevalence": 0}, {"miss_cost": float("nan")}, {"max_features": 0}]
)
def test_impossible_needs_are_refused(wrong):
    with pytest.raises(InputError, match="must be"):
        Needs(**wrong)


@given(
    st.lists(st.tuples(st.integers(1, 10), st.integers(1, 40), st.integers(1, 9)), min_size=1, max_size=12),
    st.integers(1, 10),
)
def test_no_qualifying_point_raises_fewer_false_alarms(points, least):
    listed = weigh(Needs(min_sensitivity=least / 10), points)
    assert listed.qualifies.tolist() == [found >= least for found, _, _ in points]
    found, cleared, _ = points[listed.choice.points[0]]
    if listed.met:
        assert (found >= least, cleared) == (True, max(c for f, c, _ in points if f >= least))
    else:
        assert found == max(f for f, _, _ in points)
