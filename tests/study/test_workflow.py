from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mosvm_core.datasets import DataSpec
from mosvm_core.errors import InputError
from mosvm_core.selection.needs import Needs
from mosvm_core.statistics.metrics import measure
from mosvm_core.study import Settings, decision, looks, merging, whereabouts, workflow


def test_the_test_rows_change_nothing_that_is_shown(cancer):
    study, problem = cancer
    samples = problem.dataset.samples.copy()
    samples.iloc[study.split.test] *= -50
    changed = replace(problem.dataset, samples=samples)
    other = workflow.solve(*workflow.study_of(study.data, changed, study.settings))
    assert np.array_equal(other.front.coef, study.front.coef)
    assert (other.points, other.recommended) == (study.points, study.recommended)


def test_the_best_point_has_the_best_cross_validated_g_mean(cancer):
    study, _ = cancer
    g_means = [point.cross_validated.g_mean for point in study.points]
    assert g_means[study.best.points[0]] == max(g_means)


def test_a_commit_opens_the_test_rows_for_that_choice_alone(cancer):
    study, problem = cancer
    assert study.commitment is None
    first = workflow.commit(workflow.choose(study, 7), problem, "Decide")
    scores = study.front.scores(problem.matrix(study.split.test))[:, 7]
    assert first.commitment.test == measure(problem.y[study.split.test], scores)
    assert len(workflow.commit(first, problem, "Compare").looks) == 1
    moved = workflow.choose(first, 8)
    assert moved.commitment is None
    assert [look.what for look in workflow.commit(moved, problem, "Compare").looks] == ["Point 7", "Point 8"]


def test_looks_outlive_a_new_seed(cancer):
    study, problem = cancer
    seen = workflow.commit(study, problem, "Decide")
    fresh, _ = workflow.study_of(study.data, problem.dataset, Settings(seed=5))
    successor = merging.succeed(seen, fresh)
    assert [look.seed for look in successor.own_looks] == [0]
    assert merging.succeed(seen, successor).looks == seen.looks


def test_needs_that_carry_over_choose_on_the_new_front(cancer):
    study, needs = cancer[0], Needs(min_sensitivity=0.95)
    previous, settings = decision.state_needs(study, needs), Settings(n_points=30)
    carried = workflow.solve(*workflow.study_of(study.data, cancer[1].dataset, settings, previous))
    study = workflow.solve(*workflow.study_of(study.data, cancer[1].dataset, settings))
    assert carried.choice == decision.state_needs(study, needs).choice != study.choice
    assert "by hand" not in decision.why(carried)


def test_only_a_look_that_could_guide_the_choice_makes_it_optimistic(cancer):
    study, problem = cancer
    after = looks.record_look(workflow.commit(study, problem, "Decide"), "Validate", "all")
    before = workflow.commit(looks.record_look(study, "Validate", "all"), problem, "Decide")
    assert not after.reused
    assert before.reused and len(before.own_looks) == 2


def test_refining_keeps_the_choice_and_its_commitment(cancer):
    study, problem = cancer
    study = workflow.commit(workflow.choose(study, study.best), problem, "Decide")
    finer = workflow.refine(study, problem)(study)
    assert len(finer.points) == len(finer.front) > len(study.front)
    assert (finer.choice, finer.commitment) == (study.choice, study.commitment)


def test_a_point_past_the_front_is_refused(cancer):
    with pytest.raises(InputError, match="points 0 to"):
        workflow.choose(cancer[0], 4000)


def test_changed_data_is_refused_on_reopening(tmp_path, monkeypatch):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=40), "label": [0, 1] * 20})
    table.to_csv(tmp_path / "t.csv", index=False)
    monkeypatch.chdir(tmp_path)
    study, _ = workflow.start_study(DataSpec("t.csv", label="label"))
    monkeypatch.chdir(tmp_path.parent)
    assert len(workflow.reopen(study).dataset) == 40
    table.loc[17, "x"] += 1
    table.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="has changed"):
        workflow.reopen(study)


def test_no_signal_is_explained(tmp_path):
    pd.DataFrame({"x": [1.0, 1, 2, 2] * 10, "label": [0, 1] * 20}).to_csv(tmp_path / "t.csv", index=False)
    study, problem = workflow.start_study(DataSpec(str(tmp_path / "t.csv"), label="label"))
    flat = replace(problem.dataset, samples=problem.dataset.samples * 0)
    assert workflow.solve(*workflow.study_of(study.data, flat, study.settings)).front.note


@pytest.fixture
def seen_table(tmp_path, cancer):
    """A table in a file, and a study that has looked at its test rows."""
    table = cancer[1].dataset.samples.iloc[:, :3].assign(ill=cancer[1].y.astype(int))
    table.to_csv(tmp_path / "old.csv", index=False)
    study, problem = workflow.start_study(
        DataSpec(str(tmp_path / "old.csv"), label="ill"), Settings(n_points=5)
    )
    return table, workflow.commit(workflow.solve(study, problem), problem, "Decide")


def successor(study, table, path):
    table.to_csv(path, index=False)
    return merging.succeed(study, workflow.start_study(DataSpec(str(path), label="ill"))[0])


def test_looks_follow_the_people_into_a_new_file_with_other_columns(seen_table, tmp_path):
    table, study = seen_table
    assert len(successor(study, table.iloc[:, 1:], tmp_path / "v2.csv").own_looks) == 1
    strangers = successor(study, table.assign(ill=table.ill.to_numpy()[::-1]), tmp_path / "others.csv")
    assert (len(strangers.looks), strangers.own_looks) == (1, ())


def test_looks_follow_data_that_is_renamed_and_then_changed(seen_table, tmp_path):
    table, study = seen_table
    spec = replace(study.data, source=str((tmp_path / "old.csv").rename(tmp_path / "new.csv")))
    moved = whereabouts.moved(study, spec, workflow.reopen(replace(study, data=spec)).dataset)
    assert looks.with_looks_of(study, moved).looks == moved.looks  # the older copy adds no second look
    assert len(successor(moved, table[1:], tmp_path / "new.csv").own_looks) == 1


def test_looks_follow_data_that_is_changed_and_then_renamed(seen_table, tmp_path):
    table, study = seen_table
    edited = successor(study, table[1:], tmp_path / "old.csv")
    renamed = successor(edited, table[1:], tmp_path / "final.csv")
    assert len(renamed.own_looks) == len(renamed.looks) == 1
    assert len(looks.with_looks_of(study, renamed).looks) == 1


@pytest.mark.parametrize("elsewhere", ["/home/someone/old.csv", r"C:\Users\someone\old.csv"])
def test_moved_data_is_found_by_its_name(seen_table, tmp_path, elsewhere):
    _, study = seen_table
    lost = replace(study, data=replace(study.data, source=elsewhere))
    assert whereabouts.place_in(lost, tmp_path) == study.data
    assert whereabouts.place_in(lost, tmp_path / "empty") == lost.data
