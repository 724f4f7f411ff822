from dataclasses import replace

import numpy as np
import pytest

from mosvm_core.errors import Cancelled
from mosvm_core.evaluation.runs import Fits
from mosvm_core.evaluation.standings import standings
from mosvm_core.models import METHODS, Fitted, Method
from mosvm_core.selection.needs import Needs
from mosvm_core.study import Settings, comparing, workflow
from mosvm_core.study.decision import state_needs
from mosvm_core.study.saving.store import load_study, study_bytes


@pytest.fixture(scope="module")
def solved():
    study, problem = workflow.start_study("breast-cancer", Settings(n_points=20))
    return workflow.solve(study, problem), problem


@pytest.fixture
def spy(monkeypatch):
    """A registered method that notes each fit, and each row that it is asked to score."""
    notes = {"fits": 0, "rows": set()}

    def fit(problem, progress):
        notes["fits"] += 1

        def score(rows):
            notes["rows"].update(rows.tolist())
            return problem.matrix(rows)[:, 0]

        return Fitted(score)

    monkeypatch.setitem(METHODS, "spy", Method("spy", "Spy", "", fit))
    return notes


def test_no_test_row_is_scored_before_a_commitment(solved, spy):
    study = comparing.compare(*solved, ["spy"])
    assert spy["rows"] == set(study.split.validation.tolist())
    assert study.comparison.test is None
    assert not any(len(run.test) for run in study.comparison.scored)
    assert not study.looks


def test_a_commitment_scores_the_classifier_that_the_look_recorded(solved):
    study, problem = solved
    study = comparing.compare(workflow.commit(study, problem, "Compare"), problem, ["psvm"])
    by_method = {standing.run.method: standing for standing in standings(study.comparison)}
    assert by_method["tsvm"].metrics == study.commitment.test
    assert by_method["psvm"].metrics.g_mean > 0.9
    assert len(study.looks) == 1


def test_neither_a_commitment_nor_a_new_click_refits_a_rival(solved, spy):
    study, problem = solved
    fits, rivals = Fits(problem), comparing.rivals_named(["spy"])
    parts = []
    for step in (
        lambda study: study,
        lambda study: workflow.commit(study, problem, "Compare"),
        lambda study: workflow.choose(study, 3),
        lambda study: workflow.commit(study, problem, "Compare"),
    ):
        study = comparing.refresh(step(study), problem)
        for run in comparing.fit_rivals(study, fits, comparing.pending(study, rivals)):
            study = comparing.with_run(study, run)
        parts.append((study.comparison.part, len(study.comparison.scored)))
    assert parts == [("validation", 2), ("test", 2)] * 2
    assert (spy["fits"], study.comparison.choice.settings) == (1, "Point 3")


@pytest.mark.parametrize(
    ("fit", "reason"),
    [
        (lambda problem, progress: 1 / 0, "ZeroDivisionError"),
        (lambda problem, progress: Fitted(lambda rows: np.full(len(rows), np.nan)), "not numbers"),
    ],
)
def test_one_failure_leaves_the_rest_standing(solved, monkeypatch, fit, reason):
    monkeypatch.setitem(METHODS, "broken", Method("broken", "Broken", "", fit))
    comparison = comparing.compare(*solved, ["broken", "lstm", "psvm"]).comparison
    assert [run.method for run in comparison.scored] == ["tsvm", "psvm"]
    absent = {run.method: run for run in comparison.absent}
    assert reason in absent["broken"].failure
    assert [name for name, run in absent.items() if not run.applies] == ["covariates", "lstm"]


def test_cancelling_is_not_a_failure(solved):
    def progress(fraction, step):
        if fraction > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        comparing.compare(*solved, ["adaptive"], progress)


def test_networks_are_fitted_only_when_named_and_then_last():
    assert not any(method.neural for method in comparing.rivals_named())
    assert [method.name for method in comparing.rivals_named(["dnn", "tsvm", "rf"])] == [
        "covariates",
        "rf",
        "dnn",
    ]


def test_a_comparison_survives_the_study_file(solved):
    study, problem = solved
    study = comparing.compare(workflow.commit(study, problem, "Compare"), problem, ["psvm"])
    again = load_study(study_bytes(study))
    assert comparing.refresh(again, problem) is again
    figures = [[replace(each, run=None) for each in standings(one.comparison)] for one in (study, again)]
    assert figures[0] == figures[1]


def test_moving_a_need_moves_every_threshold_and_refits_nothing(solved, spy):
    study, problem = solved
    plain = comparing.compare(study, problem, ["spy", "psvm"])
    stale = comparing.refresh(state_needs(plain, Needs(min_sensitivity=0.8)), problem)
    assert [run.method for run in stale.comparison.scored] == ["tsvm"]
    first = comparing.compare(stale, problem, ["spy", "psvm"])
    fits, strict = spy["fits"], Needs(min_sensitivity=0.98)
    moved = comparing.compare(state_needs(load_study(study_bytes(first)), strict), problem, ["spy", "psvm"])
    back = comparing.compare(state_needs(moved, Needs()), problem, ["spy", "psvm"])
    assert spy["fits"] == fits and spy["rows"].isdisjoint(study.split.test.tolist())
    fresh = comparing.compare(state_needs(study, strict), problem, ["spy", "psvm"])
    for one, other in ((moved, fresh), (back, plain)):
        assert one.comparison.criterion == other.comparison.criterion
        for run, twin in zip(one.comparison.scored, other.comparison.scored, strict=True):
            assert run.validation == pytest.approx(twin.validation)
    assert moved.comparison.scored[2].cut < first.comparison.scored[2].cut


def test_a_rival_that_arrives_after_the_need_has_moved_is_cut_for_the_new_one(solved):
    study, problem = solved
    asked = comparing.refresh(state_needs(study, Needs(min_sensitivity=0.8)), problem)
    (run,) = comparing.fit_rivals(asked, Fits(problem), [METHODS["psvm"]])
    clicked = workflow.choose(state_needs(asked, Needs(min_specificity=0.9)), 3)
    (rival,) = comparing.with_run(comparing.refresh(clicked, problem), run).comparison.scored[1:]
    assert rival.needs == Needs(min_specificity=0.9) and rival.cut != run.cut
