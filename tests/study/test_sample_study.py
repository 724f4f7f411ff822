"""A study saved in each version of the format must go on opening. Never write these files again."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from mosvm_core.evaluation import Plan, validate
from mosvm_core.report import render_report
from mosvm_core.statistics.metrics import measure
from mosvm_core.study import export_classifier, load_study, predict, reopen
from mosvm_core.study.history import bring_back
from mosvm_core.study.saving import format1
from tests.evaluation.cohorts import cohort


@pytest.fixture(scope="module")
def study():
    return load_study(Path(__file__).parent / "samples" / "study-v1.mosvm")


def test_it_opens_whole(study):
    assert (study.needs.min_sensitivity, study.needs.prevalence) == (0.9, 0.1)
    assert study.pins[0].points == study.choice.points
    assert [look.where for look in study.looks] == ["Decide", "Validate"]
    assert study.commitment == study.looks[0]
    assert [entry.method for entry in study.comparison.scored] == ["tsvm", "l2svm"]
    assert study.validation.complete


def test_its_export_gives_the_committed_figures(study):
    problem, test = reopen(study), study.split.test
    scores = predict(export_classifier(study), problem.dataset).scores
    assert measure(problem.y[test], scores[test]).rates() == pytest.approx(study.commitment.test.rates())


def test_it_reports(study):
    report = render_report(study, reopen(study))
    for words in (study.choice.title, study.summary.digest, "L2-SVM", "--min-sensitivity 0.9", "--folds 2"):
        assert words in report
    assert "solved by HiGHS" in report and "may choose otherwise" in report
    assert "inner folds" not in report and "% confidence, it" not in report


def test_its_people_are_counted_again_where_it_kept_their_groups_and_else_doubted():
    with zipfile.ZipFile(Path(__file__).parent / "samples" / "study-v1.mosvm") as file:
        old = json.loads(file.read("record.json"))["record"]
        arrays = {name: np.load(file.open(name)) for name in file.namelist() if name.endswith(".npy")}
    old["data"]["group"], rows = "person", old["comparison"]["test"]
    arrays[rows["groups"]] *= 0
    assert format1.upgrade(old, arrays.get)["summary"]["people"]["test"] == (1, 1)
    assert "too narrow" in format1.upgrade(old | {"comparison": None}, arrays.get)["summary"]["warnings"][-1]


def test_its_report_gives_each_site_once_sites_were_left_out(study):
    validation = validate(cohort(people=True), Plan(("psvm",), "sites"), jobs=1, resume=False)
    report, site = render_report(study.showing(validation), None), validation.lead.sites[0]
    assert f"A ({site.cases} | {site.controls})" in report and "at only 3 sites" in report


def test_version_2_opens_with_its_history_and_exports_what_was_tested():
    study = load_study(Path(__file__).parent / "samples" / "study-v2.mosvm")
    assert (study.needs.max_features, study.settings.columns.costs) == (3, (("worst radius", 5),))
    assert study.validation.complete and study.choice.weights and len(study.looks) == 3
    for version in (study, bring_back(study, 1)):
        problem, test = reopen(version), version.split.test
        scores = predict(export_classifier(version), problem.dataset).scores[test]
        assert measure(problem.y[test], scores).rates() == pytest.approx(version.commitment.test.rates())
        assert len(version.comparison.scored) == 2
