import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from benchmarks.coverage import DESIGNS, coverage
from mosvm_core.evaluation.validation.subgroups import subgroups
from mosvm_core.statistics.estimates import fisher_p, holm, wilson
from mosvm_core.statistics.held_out import HeldOut
from mosvm_core.statistics.metrics import measure
from mosvm_core.statistics.questions import differences, intervals
from tests.evaluation.cohorts import centroid_rule, cohort


def cross_validate(X, y, rng, repeats=3):
    """Out-of-fold scores and fold numbers of the nearest-centroid rule; the cases come first in y."""
    scores, fold = np.empty((repeats, len(y))), np.empty((repeats, len(y)), dtype=int)
    for repeat in range(repeats):
        fold[repeat] = np.concatenate([rng.permutation(count) % 5 for count in (y.sum(), (~y).sum())])
        for held_out in (fold[repeat] == number for number in range(5)):
            weights, intercept = centroid_rule(X[~held_out], y[~held_out])
            scores[repeat, held_out] = X[held_out] @ weights + intercept
    return scores, fold


def held_out(y, scores, fold, groups=None):
    return HeldOut(y, np.arange(len(y)) if groups is None else groups, fold=fold).scoring(scores)


def estimate_metrics(*given):
    return intervals(held_out(*given))[0]


def pseudo_values(y, scores, fold):
    """The jackknife of the g-mean over five folds, written out."""
    return [
        5 * measure(y, row).g_mean - 4 * measure(y[numbers != k], row[numbers != k]).g_mean
        for row, numbers in zip(scores, fold, strict=True)
        for k in range(5)
    ]


def draw(rng, y, width, effect):
    return rng.normal(size=(len(y), width)) + np.outer(y, np.eye(width)[0] * effect)


@pytest.mark.parametrize(("width", "effect"), [(5, 2.5), (5, 1.5), (50, 1.0), (50, 0.0)])
def test_intervals_cover_the_truth_about_95_times_in_100(width, effect):
    rng, y = np.random.default_rng(0), np.arange(100) < 30
    truths, smaller = [], np.arange(80) < 24
    for _ in range(1000):
        weights, intercept = centroid_rule(draw(rng, smaller, width, effect), smaller)
        found, cleared = np.array([weights[0] * effect + intercept, -intercept]) / np.linalg.norm(weights)
        truths.append([found, cleared, (found + cleared) / 2**0.5])
    found, cleared, auc = stats.norm.cdf(truths).T
    truth = {"g_mean": np.sqrt(found * cleared), "sensitivity": found, "specificity": cleared, "auc": auc}

    runs = [estimate_metrics(y, *cross_validate(draw(rng, y, width, effect), y, rng)) for _ in range(200)]
    covered = {
        name: np.mean([run[name].low <= values.mean() <= run[name].high for run in runs])
        for name, values in truth.items()
    }
    assert min(covered.values()) >= 0.92
    assert max(covered["g_mean"], covered["auc"]) < 1  # nor are they so wide as never to miss


@pytest.mark.parametrize("folds", [False, True], ids=["one split", "cross-validated"])
@pytest.mark.parametrize("name", [name for name in DESIGNS if "visits" in name or "sites" in name])
def test_intervals_cover_with_repeat_visits_mixed_labels_and_sites_of_one_class(name, folds):
    shares = coverage(DESIGNS[name], 100, folds)
    assert min(shares.values()) >= 0.9, shares  # 0.95, less the luck of 100 runs


def test_many_groups_whose_rows_are_unalike_are_worth_more_than_a_row_each():
    y, group = np.arange(4000) % 2 == 0, np.arange(4000) // 40
    held = HeldOut(y, group).scoring(y - 0.5 + np.random.default_rng(0).normal(size=4000))
    found = intervals(held)[0]["sensitivity"]
    assert held.people == (100, 100)
    assert wilson(found.value, 1000).low < found.low < wilson(found.value, 2000).low


def test_a_matrix_of_scores_gives_what_each_row_of_it_would():
    y = np.arange(60) < 20
    held = HeldOut(y, np.arange(60) // 2).scoring(y - 0.5 + np.random.default_rng(0).normal(size=(4, 60)))
    assert intervals(held) == [intervals(held.scoring(scores))[0] for scores in held.scores]
    assert differences(held, first=2)[3] == differences(held.scoring(held.scores[2:]))[1]


def test_equally_good_methods_are_seldom_told_apart_though_a_plain_t_test_would():
    rng, y = np.random.default_rng(1), np.arange(100) < 30
    corrected, plain = [], []
    for run in range(200):
        runs = [cross_validate(draw(rng, y, 10, 1.0), y, np.random.default_rng(run)) for _ in range(2)]
        corrected.append(differences(held_out(y, [scores for scores, _ in runs], runs[0][1]))[1][1])
        plain.append(stats.ttest_rel(*(pseudo_values(y, *each) for each in runs)).pvalue)
    assert np.mean(np.less(corrected, 0.05)) <= 0.08
    assert np.mean(np.less(plain, 0.05)) > 0.15


def test_the_corrected_test_is_nadeau_and_bengios():
    rng, y = np.random.default_rng(2), np.arange(100) < 30
    runs = [cross_validate(draw(rng, y, 5, effect), y, np.random.default_rng(0)) for effect in (2, 1)]
    gaps = np.subtract(*(pseudo_values(y, *run) for run in runs))
    lead = np.subtract(*(np.mean([measure(y, row).g_mean for row in scores]) for scores, _ in runs))
    t = lead / np.sqrt((1 / 15 + 20 / 80) * np.var(gaps, ddof=1))
    gap, p_value = differences(held_out(y, [scores for scores, _ in runs], runs[0][1]))[1]
    assert (gap.value, p_value) == pytest.approx((lead, 2 * stats.t.sf(abs(t), 14)))


def test_metrics_are_pooled_within_a_repeat_then_averaged():
    rng, y = np.random.default_rng(3), np.arange(50) < 15
    scores, fold = cross_validate(draw(rng, y, 5, 1.0), y, rng)
    metrics = estimate_metrics(y, scores, fold)
    g_means = [np.sqrt((row[y] > 0).mean() * (row[~y] <= 0).mean()) for row in scores]
    assert metrics["g_mean"].value == pytest.approx(np.mean(g_means))
    assert metrics["auc"].value == pytest.approx(np.mean([roc_auc_score(y, row) for row in scores]))


def test_a_perfect_score_keeps_a_width():
    y = np.arange(50) < 10
    found = estimate_metrics(y, (y - 0.5)[None], (np.arange(50) % 5)[None])["sensitivity"]
    assert (found.low, found.value, found.high) == pytest.approx((10 / (10 + 1.96**2), 1, 1), abs=1e-4)


def test_repeated_visits_do_not_narrow_a_perfect_scores_interval():
    person = np.repeat(np.arange(50), 8)
    y = person < 10
    found = estimate_metrics(y, (y - 0.5)[None], (person % 5)[None], person)["sensitivity"]
    assert found.low == pytest.approx(wilson(1, 10).low)


@pytest.mark.parametrize("visits", [1, 3])
def test_the_error_from_disagreements_is_mcnemars(visits):
    person = np.repeat(np.arange(40), visits)
    y = person < 20
    first, second = (((y & ~np.isin(person, missed)) - 0.5)[None] for missed in ([0, 5], [10, 15]))
    slope = 1 / (2 * 0.9**0.5)  # of the g-mean, at their mean sensitivity and a specificity of 1
    # One fold holds all four, so the folds agree exactly and only this error is left.
    gap, _ = differences(held_out(y, [first, second], (person % 5)[None], person))[1]
    assert gap.high == pytest.approx(stats.t.ppf(0.975, 4) * slope * (2 + 2) ** 0.5 / 20)


@given(st.integers(1, 500), st.floats(0, 1))
def test_wilson_agrees_with_scipy(n, share):
    right = round(share * n)
    ours, theirs = wilson(right / n, n), stats.binomtest(right, n).proportion_ci(method="wilson")
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=1e-9)


@given(st.tuples(*[st.integers(0, 40)] * 4))
def test_fishers_test_agrees_with_scipy(counts):
    assert fisher_p(*counts) == pytest.approx(
        stats.fisher_exact(np.reshape(counts, (2, 2)), "greater").pvalue
    )


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([3 * 0.03, 4 * 0.01, 3 * 0.03, 0.9])
    assert holm([]) == []


def test_a_subgroup_that_is_missed_stands_out_with_its_count():
    dataset = cohort(200, 80, people=True)
    missed = dataset.y & (dataset.covariates["sex"] == "F").to_numpy()
    found = subgroups(dataset, np.tile((dataset.y & ~missed) - 0.5, (3, 1)))
    (weak,) = (group for group in found if group.p_value < 0.05)
    assert (weak.factor, weak.level, weak.cases, weak.n) == ("sex", "F", True, missed.sum())
    assert (weak.rate.value, weak.rate_of_others) == (0, 1)
    for factor in ("sex", "age", "site"):
        assert sum(group.n for group in found if group.factor == factor) == 200


@given(st.lists(st.sampled_from([7.0, 7.0, 7.0, 8.5, 9.0, 30.0, 61.25, np.nan]), min_size=30, max_size=30))
def test_age_bands_hold_everyone_whatever_the_ties_and_gaps(ages):
    found = subgroups(cohort(30, 10, covariates=pd.DataFrame({"age": ages})), np.ones((1, 30)))
    assert sum(group.n for group in found) in (0, 30)
    assert len({group.level for group in found} - {"not recorded"}) <= 3


def test_repeated_visits_do_not_narrow_a_subgroups_interval():
    y, sex, right = np.arange(40) < 20, np.array(["F", "M"] * 20), np.arange(40) % 5 > 0

    def first(visits):
        rows = np.repeat(np.arange(40), visits)
        dataset = cohort(y=y[rows], groups=rows, covariates=pd.DataFrame({"sex": sex[rows]}))
        return subgroups(dataset, ((y == right) - 0.5)[None, rows])[0].rate

    assert first(5).low == pytest.approx(first(1).low)


def test_the_paired_auc_is_delongs_with_one_person_added():
    rng, y = np.random.default_rng(0), np.arange(90) < 30
    scores = (rng.normal(size=90) + rng.normal(size=(2, 90)) + np.outer([2, 1], y)).round()
    wins = (np.sign(scores[:, y, None] - scores[:, None, ~y]) + 1) / 2
    sides = [(wins[0] - wins[1]).mean(axis=axis) for axis in (1, 0)]
    error = sum(side.var(ddof=1) / len(side) + (0.5 / len(side)) ** 2 for side in sides) ** 0.5
    lead = roc_auc_score(y, scores[0]) - roc_auc_score(y, scores[1])
    gap, p_value = differences(HeldOut(y, np.arange(90)).scoring(scores), metric="auc")[1]
    assert (gap.value, gap.high) == pytest.approx((lead, lead + stats.t.ppf(0.975, 29) * error))
    assert p_value == pytest.approx(2 * stats.t.sf(abs(lead) / error, 29))


@pytest.mark.parametrize("folds", [False, True])
@pytest.mark.parametrize("metric", ["auc", "sensitivity", "specificity", "accuracy", 0.8])
def test_any_metric_can_be_paired_and_copied_visits_narrow_nothing(metric, folds):
    rng, y = np.random.default_rng(0), np.arange(60) < 20
    scores = rng.normal(size=(2, 60)) + np.outer([2, 1], y - 0.5)

    def gap(visits):
        person = np.repeat(np.arange(60), visits)
        held = HeldOut(y[person], person, fold=(person % 5)[None] if folds else None)
        return differences(held.scoring(scores[:, person]), metric=metric)[1][0]

    assert gap(1).value == pytest.approx(np.subtract(*(measure(y, one).rate(metric) for one in scores)))
    assert gap(1).low < gap(1).value < gap(1).high
    assert (gap(4).low, gap(4).high) == pytest.approx((gap(1).low, gap(1).high), abs=0.01)
