import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from mosvm_core import text
from mosvm_core.evaluation.runs import Run
from mosvm_core.evaluation.standings import (
    Comparison,
    standings,
    standings_table,
    summary,
)
from mosvm_core.statistics.held_out import HeldOut
from mosvm_core.statistics.questions import differences, intervals


def rows_of(n, groups=None):
    return HeldOut(np.arange(n) % 4 == 0, np.arange(n) if groups is None else groups)


def g_mean_interval(rows, scores):
    return intervals(rows.scoring(scores), ["g_mean"])[0]["g_mean"]


def paired_difference(rows, first, second):
    return differences(rows.scoring([first, second]))[1][0]


def noisy(rows, skill, random):
    """Scores whose sensitivity, specificity and g-mean are all Φ(skill)."""
    return skill * np.where(rows.y, 1, -1) + random.normal(size=len(rows.y))


def contest(rows, choice, tested=True, **rivals):
    def entry(name, scores):
        return Run(name, name, validation=scores, test=scores)

    entries = tuple(entry(name, scores) for name, scores in rivals.items())
    return Comparison(entry("tsvm", choice), entries, rows, rows if tested else None)


@pytest.mark.parametrize("n", [20, 200])
def test_the_interval_covers_the_truth_at_about_its_stated_rate(n):
    random, rows = np.random.default_rng(0), rows_of(n)
    intervals = [g_mean_interval(rows, noisy(rows, 0.7, random)) for _ in range(300)]
    assert 0.91 <= np.mean([each.low <= ndtr(0.7) <= each.high for each in intervals]) <= 0.99


def test_groups_widen_the_interval_enough_to_keep_its_coverage():
    random, rows = np.random.default_rng(0), rows_of(320, np.arange(320) // 40)
    covered = {"grouped": 0, "ignored": 0}
    for _ in range(150):
        skill = 0.7 + random.normal(size=8)[rows.groups]  # some runs are easy and some hard
        scores = noisy(rows, skill, random)
        for name, judged in (("grouped", rows), ("ignored", rows_of(320))):
            interval = g_mean_interval(judged, scores)
            covered[name] += interval.low <= ndtr(0.7 / 2**0.5) <= interval.high
    assert covered["grouped"] / 150 >= 0.92
    assert covered["ignored"] / 150 < 0.6


def test_a_perfect_score_on_few_cases_keeps_a_wide_interval():
    rows = rows_of(12)
    interval = g_mean_interval(rows, np.where(rows.y, 1.0, -1.0))
    assert (interval.value, interval.high) == (1, 1)
    assert interval.low < 0.75


def test_equal_rivals_are_seldom_told_apart():
    random, rows = np.random.default_rng(0), rows_of(120)
    alarms = 0
    for _ in range(60):
        comparison = contest(rows, noisy(rows, 0.7, random), **{k: noisy(rows, 0.7, random) for k in "abcde"})
        alarms += any(standing.verdict in ("better", "worse") for standing in standings(comparison))
    assert alarms <= 6


def test_real_differences_are_named():
    random, rows = np.random.default_rng(0), rows_of(400)
    choice = noisy(rows, 0.7, random)
    comparison = contest(rows, choice, strong=noisy(rows, 3, random), twin=choice, flat=np.full(400, -1.0))
    verdicts = [(standing.run.method, standing.verdict) for standing in standings(comparison)]
    assert verdicts == [
        ("strong", "better"),
        ("tsvm", ""),
        ("twin", "cannot be told apart"),
        ("flat", "worse"),
    ]
    assert "Better than it: strong. Worse than it: flat. twin cannot be told apart" in summary(comparison)


def test_only_the_majority_class_is_certain_to_find_nothing():
    """A stump can give a few test rows one score by luck."""
    rows, flat = rows_of(4), np.full(4, -1.0)
    ranked = standings(contest(rows, np.where(rows.y, 1.0, -1.0), majority=flat, stump=flat))
    assert [standing.verdict for standing in ranked] == ["", "worse", "cannot be told apart"]
    assert ranked[1].g_mean.high == 0 < ranked[2].g_mean.high


def test_pairing_finds_a_gap_that_overlapping_intervals_hide():
    rows = rows_of(400)
    first = noisy(rows, 0.5, np.random.default_rng(0))
    second = first + 0.15 * np.where(rows.y, 1, -1)
    assert g_mean_interval(rows, second).low < g_mean_interval(rows, first).high
    assert paired_difference(rows, second, first).low > 0


def test_the_validation_rows_allow_no_verdict():
    random, rows = np.random.default_rng(0), rows_of(400)
    comparison = contest(rows, noisy(rows, 0, random), tested=False, strong=noisy(rows, 3, random))
    assert [standing.difference for standing in standings(comparison)] == [None, None]
    assert "optimistic" in summary(comparison)
    assert "Against your choice" not in standings_table(comparison)


def test_the_csv_has_numbers_and_names_its_rows():
    random, rows = np.random.default_rng(0), rows_of(400)
    comparison = contest(rows, noisy(rows, 0, random), strong=noisy(rows, 3, random))
    content = text.csv(standings_table(comparison, plain=True))
    row, lead = pd.read_csv(io.BytesIO(content)).iloc[0], standings(comparison)[0].difference
    assert b"'" not in content and (row["Rows"], row["Number of rows"]) == ("test", 400)
    assert [row["Your lead"], row["Your lead low"], row["Your lead high"]] == pytest.approx(
        list(vars(lead).values())
    )


def test_one_group_is_no_evidence_between_two_classifiers():
    random, rows = np.random.default_rng(0), rows_of(400, np.zeros(400, dtype=int))
    comparison = contest(rows, noisy(rows, 0, random), strong=noisy(rows, 3, random))
    assert standings(comparison)[0].verdict == "cannot be told apart"
    assert "only 1 group" in summary(comparison)


@given(st.integers(2, 40), st.integers(1, 6), st.integers(0, 99))
def test_a_difference_lies_within_its_interval_and_flips_with_the_sides(n, group_size, seed):
    random, rows = np.random.default_rng(seed), rows_of(n, np.arange(n) // group_size)
    first, second = noisy(rows, 1, random), noisy(rows, 0, random)
    forward, back = paired_difference(rows, first, second), paired_difference(rows, second, first)
    assert -1 <= forward.low <= forward.value <= forward.high <= 1
    assert (back.low, back.value, back.high) == pytest.approx(
        (-forward.high, -forward.value, -forward.low), abs=0.05
    )
