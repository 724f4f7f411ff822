"""What a fold repeats is what the page chose."""

from dataclasses import replace

import pytest

from mosvm_core.features import FeatureSettings
from mosvm_core.selection.applying import apply_procedure
from mosvm_core.selection.needs import Needs
from mosvm_core.study import Settings, choose, decision, solve, workflow


@pytest.mark.parametrize(
    ("act", "rule"),
    [
        (lambda study: study, "blend"),
        (lambda study: choose(study, study.best), "best"),
        (lambda study: choose(study, 11), "place"),
        (lambda study: decision.state_needs(study, Needs(min_sensitivity=0.8)), "needs"),
        (lambda study: decision.state_needs(study, Needs(min_sensitivity=0.8, max_features=4)), "needs"),
    ],
)
def test_the_stored_procedure_gives_the_choice_again(cancer, act, rule):
    study = solve(act(cancer[0]), cancer[1])
    assert study.procedure.rule == rule
    assert apply_procedure(replace(cancer[1], procedure=study.procedure))[1] == study.choice


def test_a_limit_on_features_is_set_aside_under_pca(cancer):
    limited = decision.state_needs(cancer[0], Needs(max_features=3))
    settings = Settings(n_points=20, features=FeatureSettings(pca=True))
    study, problem = workflow.study_of(limited.data, cancer[1].dataset, settings, limited)
    study = solve(study, problem)
    assert study.needs.max_features == 3
    assert apply_procedure(problem)[1] == study.choice == study.recommended


def test_an_unfinished_front_follows_its_best_point_until_it_is_finished(cancer):
    study, problem = workflow.study_of(cancer[0].data, cancer[1].dataset, Settings())
    shown = []
    whole = solve(study, problem, on_partial=shown.append)
    coarse = shown[0]
    assert (coarse.unfinished, coarse.procedure.rule, coarse.choice) == (True, "best", coarse.best)
    finished = solve(coarse, problem)
    assert (finished.unfinished, finished.choice, finished.history) == (False, whole.choice, ())
