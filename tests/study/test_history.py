"""No result is lost to new settings, other data, or someone else's save."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.errors import InputError
from mosvm_core.evaluation import Plan, validate
from mosvm_core.features import FeatureSettings
from mosvm_core.selection.needs import Needs
from mosvm_core.study import Settings, comparing, decision, history, load_study, save_study, workflow
from mosvm_core.study.merging import merge
from mosvm_core.study.saving.store import StudyFile, study_bytes
from mosvm_core.study.validations import judges_choice, keep, plan_for

NEEDS = Needs(min_sensitivity=0.8)


def under(study, problem, settings):
    return workflow.study_of(study.data, problem.dataset, settings, study)


def validated(study, problem, method="psvm"):
    plan = plan_for(study, Plan((method,), folds=2, repeats=1))
    return keep(study, validate(problem.dataset, plan, jobs=1))


@pytest.fixture(scope="module")
def worked(cancer):
    study, problem = cancer
    study = decision.pin(decision.state_needs(study, NEEDS))
    study = comparing.compare(workflow.commit(study, problem, "Compare"), problem, ["psvm"])
    return validated(study, problem), problem


@pytest.mark.parametrize("change", [{"n_points": 12}, {"seed": 1}, {"published": True}, {"max_norm": 3.0}])
def test_earlier_settings_bring_their_results_back_without_solving(worked, change):
    study, problem = worked
    other = workflow.solve(*under(study, problem, replace(study.settings, **change)))
    assert (other.comparison, other.validation, other.needs) == (None, None, NEEDS)
    back, _ = under(load_study(study_bytes(other)), problem, study.settings)
    assert (back.choice, back.pins, back.commitment) == (study.choice, study.pins, study.commitment)
    assert np.array_equal(back.validation.lead.scores, study.validation.lead.scores)
    assert len(back.comparison.scored) == 2
    assert [version.settings for version in back.history] == [other.settings]


def test_switching_back_from_the_papers_protocol_finds_the_settings_that_were_left(cancer):
    own = Settings(n_points=10, max_norm=4.0, features=FeatureSettings(pca=True))
    study = workflow.solve(*under(*cancer, own))
    published = workflow.solve(*under(study, cancer[1], history.switched(study, True)))
    assert history.switched(published, False) == own


def test_each_validation_is_a_line_that_can_be_brought_back(worked):
    study = validated(*worked, "elm")
    assert ["psvm (" in line.results for line in history.milestones(study)] == [True, False]
    back = history.bring_back(study, 1)
    assert [one.plan.methods[0] for one in back.validations] == ["elm", "psvm"]
    with pytest.raises(InputError, match="lines 1 to 2"):
        history.bring_back(study, 3)


def test_a_validation_follows_the_choice_only_if_it_tried_the_choice(worked):
    study, problem = worked
    assert plan_for(workflow.choose(study, 3), study.validation.plan) == study.validation.plan
    first = validated(workflow.choose(study, 3), problem, "tsvm")
    second = validated(workflow.choose(first, 4), problem, "tsvm")
    assert not judges_choice(workflow.choose(second, 5))
    assert workflow.choose(second, 3).validation is first.validation


def test_the_history_leaves_large_features_to_be_fitted_again():
    study, problem = workflow.start_study("simulated-adhd", Settings(n_points=8))
    study = first = workflow.choose(workflow.solve(study, problem), 5)
    for seed in (1, 2):
        study = workflow.solve(*under(study, problem, Settings(seed, n_points=8)))
    assert len(study_bytes(study)) < 1.05 * len(study_bytes(first))
    back = history.bring_back(study, 1)
    back = workflow.solve(back, workflow.problem_of(back, problem.dataset))
    assert back.front is first.front and back.choice == first.choice


def test_settings_outlive_a_change_of_columns_and_not_of_data(cancer):
    own = Settings(n_points=10, max_norm=4.0)
    study, _ = under(*cancer, own)
    fewer, other = replace(study.data, ignore=("mean area",)), DataSpec("digits")
    assert workflow.settings_for(study, fewer, load_dataset(fewer)) == own
    assert workflow.settings_for(study, other, load_dataset(other)) == Settings(n_points=10)


def test_a_stored_split_outlives_new_settings(cancer):
    study, problem = cancer
    odd = replace(study.split, validation=study.split.test, test=study.split.validation)
    assert under(replace(study, split=odd), problem, Settings(n_points=5))[0].split is odd


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_three_users_of_one_file_all_keep_their_work(cancer, worked, tmp_path, order):
    save_study(cancer[0], path := tmp_path / "a.mosvm")
    steps = [
        lambda study: keep(study, worked[0].validation),
        lambda study: comparing.compare(study, cancer[1], ["majority"]),
        lambda study: decision.state_needs(study, NEEDS),
    ]
    files = [StudyFile(path) for _ in steps]
    done = [step(file.load()) for step, file in zip(steps, files, strict=True)]
    for turn in (*order, order[0]):
        files[turn].save(done[turn])
    study = load_study(path)
    assert (study.needs, study.choice, study.history) == (NEEDS, done[2].choice, ())
    assert study.validation.complete and len(study.comparison.scored) == 2 and len(study.looks) == 1


def test_a_late_result_joins_the_settings_that_made_it(cancer, worked):
    base, problem = cancer
    theirs = workflow.solve(*under(base, problem, Settings(n_points=9)))
    study = merge(keep(base, worked[0].validation), theirs, base)
    assert (study.settings.n_points, study.validation) == (9, None)
    assert study.history[0].validation is worked[0].validation


def test_a_pin_that_was_removed_stays_removed(worked):
    base = worked[0]
    assert (
        merge(replace(base, pins=()), base, base).pins == () == merge(base, replace(base, pins=()), base).pins
    )


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from([4, 6]), st.integers(0, 1), st.integers(0, 3)), max_size=5))
def test_any_walk_through_settings_keeps_each_last_choice(cancer, walk):
    (study, problem), expected = cancer, {cancer[0].settings: cancer[0].choice}
    for n_points, seed, point in walk:
        study, problem = under(study, problem, Settings(seed, n_points=n_points))
        study = workflow.choose(study if study.front else workflow.solve(study, problem), point)
        expected[study.settings] = study.choice
    assert {version.settings: version.choice for version in study.versions} == expected
    assert len(study.versions) == len(expected)


def test_processes_take_turns_and_leave_no_lock_behind(tmp_path):
    script = """
import pathlib, sys
from mosvm_core.storage import locked
for _ in range(150):
    with locked(path := pathlib.Path(sys.argv[1])):
        path.write_text(str(int(path.read_text()) + 1))
"""
    (path := tmp_path / "count").write_text("0")
    writers = [subprocess.Popen([sys.executable, "-c", script, path]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert (path.read_text(), list(tmp_path.iterdir())) == ("450", [path])


def test_a_click_or_a_prevalence_keeps_a_need_that_was_saved_meanwhile(cancer):
    base = cancer[0]
    theirs = decision.state_needs(base, NEEDS)
    clicked = merge(workflow.choose(base, 3), theirs, base)
    assert (clicked.needs, clicked.choice.points) == (NEEDS, (3,))
    rare = merge(decision.state_needs(base, Needs(prevalence=0.1)), theirs, base)
    assert (rare.needs, rare.choice) == (replace(NEEDS, prevalence=0.1), theirs.choice)


def test_a_refinement_and_a_search_for_the_fewest_tests_both_stay(cancer):
    base, problem = cancer
    theirs = workflow.solve(decision.state_needs(base, Needs(max_features=2)), problem)
    study = merge(workflow.refine(base, problem)(base), theirs, base)
    assert len(study.front) > len(base.front) and study.choice == theirs.choice
    assert study.offered.scores_of(study.choice) == theirs.offered.scores_of(theirs.choice)


def test_a_validation_comes_back_with_the_need_that_it_tried(cancer):
    first = validated(decision.state_needs(cancer[0], NEEDS), cancer[1], "tsvm")
    study = decision.state_needs(first, Needs(min_sensitivity=0.95))
    assert ["80%" in line.results for line in history.milestones(study)] == [True, False]
    back = history.bring_back(study, 1)
    assert back.choice == first.choice and judges_choice(back)
    assert back.history[0].needs == study.needs


def test_a_new_need_does_not_erase_the_point_that_other_settings_were_left_with(cancer):
    study, problem = workflow.choose(cancer[0], 4), cancer[1]
    other = decision.state_needs(workflow.solve(*under(study, problem, Settings(n_points=9))), NEEDS)
    back, _ = under(other, problem, study.settings)
    assert back.needs == NEEDS and study.choice in [version.choice for version in back.history]
