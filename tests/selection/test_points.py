"""Every point's cross-validated figures."""

from dataclasses import replace

import numpy as np
import pytest

from mosvm_core import compute_front
from mosvm_core.front import same_rays
from mosvm_core.selection import problem as problems
from mosvm_core.selection.applying import apply_procedure
from mosvm_core.selection.problem import PlainProblem
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.settings import Settings
from mosvm_core.statistics.metrics import g_means
from mosvm_core.study import solve, workflow


def drawn(n, seed, shift=1.2):
    y = np.arange(n) % 4 == 0
    X = np.random.default_rng(seed).normal(size=(n, 6))
    X[y, :2] += shift / 2**0.5
    return X, y


def offered(X, y, n_validation):
    rows = np.arange(len(y))
    problem = PlainProblem.of(X, y, None, Procedure(Settings(n_points=30)))
    problem = replace(problem, train=rows[n_validation:], validation=rows[:n_validation])
    return apply_procedure(problem, every_rule=True)[0]


def test_it_is_much_nearer_the_truth_than_the_validation_figure():
    errors = []
    for seed in range(12):
        candidates, (X, y) = offered(*drawn(240, seed), 60), drawn(8000, 99)
        shown = [(point.cross_validated.g_mean, point.validation.g_mean) for point in candidates.points]
        errors.append(np.array(shown) - g_means(y, candidates.front.scores(X))[:, None])
    crossed, validated = np.sqrt((np.vstack(errors) ** 2).mean(axis=0))
    assert crossed < 0.7 * validated


def test_noise_gives_chance():
    aucs = [
        np.mean([p.cross_validated.auc for p in offered(*drawn(200, seed, 0), 50).points])
        for seed in range(30)
    ]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.03)


def test_everyone_outside_the_test_rows_is_counted_once(cancer):
    study = cancer[0]
    cases = study.summary.counts["train"][0] + study.summary.counts["validation"][0]
    assert {point.cross_validated.found + point.cross_validated.missed for point in study.points} == {cases}


def test_the_region_holds_the_best_point_and_starts_with_its_simplest(cancer):
    study = cancer[0]
    tied, used = list(study.offered.tied), study.front.n_used
    g_mean = np.array([point.cross_validated.g_mean for point in study.points])
    assert study.best.points[0] in tied and g_mean[study.best.points[0]] == g_mean.max()
    assert used[tied[0]] == used[tied].min()
    assert g_mean.max() - 0.06 < g_mean[tied].min() and len(tied) < len(g_mean)


@pytest.mark.parametrize(("ample", "n_inner"), [(10, 0), (20, 1), (30, 2), (300, 5)])
def test_ample_rows_take_fewer_folds(monkeypatch, ample, n_inner):
    monkeypatch.setattr(problems, "AMPLE", ample)
    assert len(offered(*drawn(240, 0), 60).labels.held_out.y) == 60 + 36 * n_inner


def test_the_papers_protocol_stays_on_the_validation_rows(cancer):
    settings = Settings(n_points=15).as_published()
    study = solve(*workflow.study_of(cancer[0].data, cancer[1].dataset, settings))
    assert not any(point.cross_validated for point in study.points) and not study.offered.tied
    assert study.offered.scores_of(study.choice).validation.g_mean == max(
        p.validation.g_mean for p, out in zip(study.points, study.front.dominated, strict=True) if not out
    )


def test_the_same_rays_on_each_row_twice_hit_the_same_trade_offs():
    X, y = drawn(80, 0)
    front = compute_front(X, y, n_points=25, max_norm=1.5)
    coef, intercept = same_rays(front, np.vstack([X, X]), np.tile(y, 2), keep_cap=True)
    slack = np.maximum(1 - np.where(y, 1, -1)[:, None] * (X @ coef.T + intercept), 0)
    again = np.column_stack([np.abs(coef).sum(axis=1), slack[y].sum(axis=0), slack[~y].sum(axis=0)])
    assert again / front.scale == pytest.approx(front.objectives / front.scale, abs=1e-5)
