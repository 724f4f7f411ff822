"""What each lesson says must be what its experiment shows."""

from itertools import pairwise

import numpy as np
import pytest

from mosvm_core.lessons import pitfalls, rivals
from mosvm_core.lessons.construction import RAY_COUNTS, construction, sandwich
from mosvm_core.lessons.toy import NOBODY_IS_ILL, Boundary, Toy, grid_and_rays, l1_svm, toy_front
from mosvm_core.plots.lessons.plane import slack_figure
from mosvm_core.plots.lessons.space import ANCHORS, construction_figure
from mosvm_core.plots.lessons.tallies import spread_figure
from mosvm_core.ui.lessons.pitfalls import PITFALLS


def test_calling_nobody_ill_is_accurate_and_useless():
    metrics = NOBODY_IS_ILL.on_new_people(Toy(case_percent=12))
    assert (metrics.accuracy, metrics.g_mean) == (pytest.approx(1 - 0.12), 0)


def test_weighing_cases_trades_accuracy_for_g_mean():
    plain, weighted = (l1_svm(Toy(), weight).on_new_people(Toy()) for weight in (1, 8))
    assert weighted.accuracy < plain.accuracy and weighted.g_mean > plain.g_mean


@pytest.mark.parametrize("point", [30, 70, 110])
def test_the_drawn_slacks_add_up_to_the_points_objectives(point):
    front = toy_front(Toy())
    figure = slack_figure(Toy(), Boundary(front.coef[point], front.intercept[point]))
    negative, positive = (
        np.hypot(*(np.diff(np.reshape(trace[axis], (-1, 3)))[:, 0] for axis in "xy")).sum()
        for trace in (figure.data[2], figure.data[4])
    )
    drawn = np.array([positive, negative]) * np.linalg.norm(front.coef[point])
    np.testing.assert_allclose(drawn, front.objectives[point, 1:], atol=1e-6)


def test_the_drawn_rays_are_at_right_angles_to_the_plane():
    nbi = construction(10, 45)
    np.testing.assert_allclose(
        (nbi.hits - nbi.references) @ (nbi.anchors[1:] - nbi.anchors[0]).T, 0, atol=1e-5
    )
    assert len(nbi.hits) == 45
    assert (nbi.hits[nbi.dominated, 1:].min(axis=1) < 1e-6).all()  # they ran out of one slack
    assert nbi.dominated.sum() > construction(70, 45).dominated.sum()


@pytest.mark.parametrize("overlap", range(0, 90, 10))
def test_each_anchor_is_named_for_what_it_does(overlap):
    figure = construction_figure(construction(overlap, 15), ANCHORS)
    best, nobody, everyone = labels = figure.layout.scene.annotations
    assert [label.text.strip("“")[:4] for label in labels] == ["Best", "Nobo", "Ever"]
    assert (nobody.y, nobody.z) == pytest.approx((0, 0), abs=1e-6)  # no false alarms and no model
    assert (everyone.x, everyone.z) == pytest.approx((0, 0), abs=1e-6)
    assert best.x + best.y < min(nobody.x, everyone.y)


def test_the_axes_call_slack_by_its_name():
    scene = construction_figure(construction(10, 15), ANCHORS).layout.scene
    flat = spread_figure(grid_and_rays(Toy(), 10, True)[0], np.ones(3)).layout
    assert all("slack" in axis.title.text for axis in (scene.xaxis, scene.yaxis, flat.xaxis, flat.yaxis))


def test_the_certificate_closes_in():
    assert all(more < fewer for fewer, more in pairwise(sandwich(10, n).front.gap for n in RAY_COUNTS))


@pytest.mark.parametrize("logarithmic", [True, False])
def test_a_grid_of_costs_bunches_up(logarithmic):
    grid, rays = grid_and_rays(Toy(), 10, logarithmic)
    assert grid.counts.sum() == 100
    assert len(grid.counts) < 60 < 95 < len(rays.counts)


def test_class_weights_move_psvms_boundary_off_the_cases():
    plain, balanced = (rivals.proximal(Toy(), 1.0, each).on_new_people(Toy()) for each in (False, True))
    assert balanced.sensitivity > plain.sensitivity + 0.2


@pytest.mark.parametrize("balanced", [False, True])
def test_a_weaker_pull_moves_psvms_planes_apart(balanced):
    widths = [2 / np.linalg.norm(rivals.proximal(Toy(), nu, balanced).coef) for nu in (1, 0.1, 0.01, 0.001)]
    assert all(narrow < wide for narrow, wide in pairwise(widths))


def test_a_higher_bar_leaves_fewer_voters_but_never_none():
    low, high = (rivals.voting(Toy(), needed, False).votes for needed in (0.5, 1.0))
    assert high.sum() < low.sum() and high.any(axis=1).all()


@pytest.mark.parametrize("name", PITFALLS)
def test_each_mistake_finds_a_result_in_noise_that_new_people_do_not_bear_out(name):
    pitfall = PITFALLS[name]
    harmless, worst = (pitfalls.repeat_study(pitfall.study, pitfall.amounts[end], 1) for end in (0, -1))
    assert harmless[:, 0].mean() < 0.55
    assert worst[:, 0].mean() > 0.65
    assert worst[:, 1].mean() < 0.52
