from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.datasets.catalog.simulated_images import write_simulated_images
from mosvm_core.datasets.dataset import Dataset, Regions
from mosvm_core.errors import NotApplicable
from mosvm_core.features import FeatureSettings
from mosvm_core.models import METHODS
from mosvm_core.progress import silent
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.settings import Settings
from mosvm_core.statistics.metrics import measure

ROWS = np.arange(48)
TRAIN, VALIDATION, TEST = np.split(ROWS, [24, 36])
LSTM = METHODS["lstm"]


def cohort(lengths=(60,) * 48, **fields):
    samples = np.empty(len(ROWS), object)
    samples[:] = [np.random.default_rng(row).normal(size=(lengths[row], 8)) for row in ROWS]
    regions = Regions("", tuple("abcdefgh"))
    return Dataset("noise", "series", samples, ROWS % 3 == 0, ROWS.astype(str), regions=regions, **fields)


def under(**settings):
    return Procedure(Settings(**settings))


def problem_of(dataset, validation=VALIDATION, **fields):
    return replace(Problem(dataset, dataset.y, TRAIN, validation), **fields)


def test_the_validation_rows_stop_training_and_no_other_row_or_label_is_read():
    dataset = cohort()
    fitted = LSTM.fit(problem_of(dataset), silent)
    assert fitted.estimator.held_out_.tolist() == VALIDATION.tolist()
    assert fitted.selection_g_mean == measure(dataset.y[VALIDATION], fitted.score(VALIDATION)).g_mean
    assert fitted.settings.startswith(f"epoch {fitted.losses.kept_epoch} of {fitted.losses.kept_epoch + 50}")
    assert fitted.score(ROWS[:0]).shape == (0,)

    altered = replace(cohort([60] * 36 + [90] * 12), y=~dataset.y)
    labels = np.where(TEST[0] <= ROWS, ~dataset.y, dataset.y)
    again = LSTM.fit(problem_of(altered, y=labels), silent)
    np.testing.assert_array_equal(again.score(TRAIN), fitted.score(TRAIN))


@pytest.mark.parametrize("validation", [ROWS[:0], np.array([25, 26])], ids=["none", "one class"])
def test_without_usable_validation_rows_whole_groups_are_held_out_of_training(validation):
    fitted = LSTM.fit(problem_of(cohort(groups=ROWS // 3), validation), silent)
    held_out = fitted.estimator.held_out_
    assert 0 < len(held_out) == 3 * len(set(held_out // 3))
    assert set(held_out) < set(TRAIN)


def test_the_published_network_is_unweighted_and_unused_predictors_are_owned_up_to():
    dataset = cohort(predictors=pd.DataFrame({"age": ROWS * 1.0}))
    fitted = LSTM.fit(problem_of(dataset, procedure=under(published=True)), silent)
    assert fitted.estimator.class_weight is None
    np.testing.assert_array_equal(
        fitted.score(TEST), fitted.estimator.decision_function(dataset.samples[TEST])
    )
    assert "without the extra predictors" in fitted.settings


def test_only_the_dnn_takes_a_table():
    dataset = load_dataset("breast-cancer")
    for name in ("lstm", "sc-cnn"):
        assert "a table has no time series" in METHODS[name].obstacle(dataset)
        with pytest.raises(NotApplicable):
            METHODS[name].fit(problem_of(dataset), silent)
    train, validation, test = np.split(np.random.default_rng(0).permutation(len(dataset)), [96, 160])
    fitted = METHODS["dnn"].fit(problem_of(dataset, validation, train=train), silent)
    assert measure(dataset.y[test], fitted.score(test)).g_mean > 0.9


@pytest.mark.parametrize("name", ["lstm", "dnn", "sc-cnn"])
def test_what_a_network_cannot_do_is_said(name):
    assert METHODS[name].obstacle(cohort()) is None
    assert "have fewer: '47'" in METHODS[name].obstacle(cohort([30] * 47 + [29]))
    dataset = cohort(covariates=pd.DataFrame({"age": ROWS * 1.0}))
    with pytest.raises(NotApplicable, match="age cannot be regressed out"):
        METHODS[name].fit(
            problem_of(dataset, procedure=under(features=FeatureSettings(regress_out=("age",)))), silent
        )


def test_the_di_names_belong_to_a_learned_atlas():
    def titles(dataset):
        return [method.title_for(dataset) for method in METHODS.values() if method.neural]

    assert titles(cohort()) == ["LSTM", "DNN", "SC-CNN-Attention"]
    assert titles(replace(cohort(), kind="scans")) == ["Di-LSTM", "Di-DNN", "SC-CNN-Attention"]


def test_scans_shorter_than_a_crop_are_named(tmp_path):
    folder = write_simulated_images(tmp_path / "images", n_subjects=12, n_volumes=40)
    dataset = load_dataset(DataSpec(str(folder), atlas="learned", drop_volumes=15))
    problem = Problem(
        dataset, dataset.y, ROWS[:12], ROWS[:0], under(features=FeatureSettings(atlas_components=3))
    )
    with pytest.raises(NotApplicable, match="and 9 more"):
        LSTM.fit(problem, silent)
