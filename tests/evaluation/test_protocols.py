from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mosvm_core.errors import InputError
from mosvm_core.evaluation.validation.outer_folds import lay_out, remarks, shrink
from mosvm_core.evaluation.validation.plan import Plan
from mosvm_core.evaluation.validation.shuffling import shuffled_labels
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.settings import Settings
from tests.evaluation.cohorts import cohort


@given(st.sampled_from(["nested", "splits", "sites"]), st.booleans(), st.integers(0, 99))
def test_no_group_is_ever_on_two_sides(protocol, published, seed):
    groups = np.random.default_rng(seed).integers(70, size=120)
    dataset = cohort(120, 50, seed=seed, people=True, groups=groups)
    procedure = Procedure.recommended(Settings(published=published))
    folds = lay_out(dataset, Plan(protocol=protocol, repeats=2, procedure=procedure, seed=seed))
    for fold in [*folds, shrink(dataset, folds[0], 0.75)]:
        parts = [set(groups[rows]) for rows in (fold.train, fold.validation, fold.test)]
        assert sum(map(len, parts)) == len(set.union(*parts))
        assert bool(len(fold.validation)) == (published or protocol == "splits")


def test_each_repeat_holds_everyone_out_once_and_differently():
    folds = lay_out(cohort(), Plan())
    assert len(folds) == 5 * 3
    for repeat in range(3):
        assert sorted(np.concatenate([f.test for f in folds if f.repeat == repeat])) == list(range(60))
    assert len({tuple(fold.test) for fold in [*folds, *lay_out(cohort(), Plan(seed=1))]}) == 30


def test_the_papers_protocol_is_ten_splits_of_6_2_2():
    folds = lay_out(cohort(100, 30), Plan(protocol="splits"))
    assert [(len(f.train), len(f.validation), len(f.test)) for f in folds] == [(60, 20, 20)] * 10


def test_rows_without_a_site_are_left_out_and_reported():
    dataset = cohort(covariates=pd.DataFrame({"site": ["A", "B", None] * 20}))
    plan = Plan(protocol="sites")
    first, second = folds = lay_out(dataset, plan)
    assert first.test.tolist() == second.train.tolist() == list(range(0, 60, 3))
    assert remarks(dataset, plan, folds) == ["Rows without a site (20) were not used."]


def test_scarce_cases_make_fewer_folds_and_say_so():
    dataset = cohort(cases=3)
    assert "3 folds were used, not 5" in remarks(dataset, Plan(), lay_out(dataset, Plan()))[0]


@pytest.mark.parametrize(
    ("dataset", "plan", "words"),
    [(cohort(cases=1), Plan(), "at least 2 rows"), (cohort(), Plan(protocol="sites"), "'site' column")],
)
def test_impossible_folds_are_refused(dataset, plan, words):
    with pytest.raises(InputError, match=words):
        lay_out(dataset, plan)


@pytest.mark.parametrize(
    "bad",
    [
        {"folds": 1},
        {"repeats": 0},
        {"permutations": -1},
        {"permutations": 10**6},
        {"methods": ()},
        {"seed": -1},
    ],
)
def test_bad_plans_are_refused(bad):
    with pytest.raises(InputError):
        Plan(**bad)


@given(st.integers(0, 99), st.integers(1, 999))
def test_shuffles_keep_each_sites_count_of_cases(seed, number):
    dataset = cohort(seed=seed, people=True)
    shuffled, site = shuffled_labels(dataset, seed, number), dataset.covariates["site"]
    assert pd.Series(shuffled).groupby(site).sum().equals(pd.Series(dataset.y).groupby(site).sum())
    assert (shuffled != dataset.y).any()
    assert (shuffled_labels(dataset, seed, 0) == dataset.y).all()


@given(st.integers(1, 999))
def test_a_persons_visits_keep_one_label(number):
    groups = np.repeat(np.arange(30), np.arange(30) % 3 + 1)
    dataset = cohort(y=groups < 10, groups=groups)
    labels = pd.Series(shuffled_labels(dataset, 0, number)).groupby(groups)
    assert (labels.nunique() == 1).all()
    assert labels.first().sum() == 10
    assert not labels.first()[:10].all()


def test_a_runs_blocks_are_rotated_not_scattered():
    dataset = replace(cohort(y=np.tile(np.arange(10) < 4, 6)), groups=np.repeat(np.arange(6), 10))
    runs = shuffled_labels(dataset, 0, 1).reshape(6, 10)
    assert (runs.sum(axis=1) == 4).all()
    assert ((runs != np.roll(runs, 1, axis=1)).sum(axis=1) == 2).all()
    assert len(np.unique(runs, axis=0)) > 1
